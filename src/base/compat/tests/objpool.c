// SPDX-License-Identifier: GPL-2.0
#include <linux/objpool.h>

struct objpool_head test;
