// SPDX-License-Identifier: GPL-2.0
#include <linux/preempt.h>

unsigned char (*const test)(void) = interrupt_context_level;
