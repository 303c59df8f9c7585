// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

const void *const test = get_kretprobe;
