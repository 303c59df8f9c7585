// SPDX-License-Identifier: GPL-2.0
#include <linux/uprobes.h>

const int test = UPROBE_FILTER_REGISTER;
