// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/uprobes.h>

const void *const test = uprobe_unregister_nosync;
