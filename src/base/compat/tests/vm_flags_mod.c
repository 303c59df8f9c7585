// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

const void *const test = vm_flags_mod;
