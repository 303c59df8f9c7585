// SPDX-License-Identifier: GPL-2.0
#include <linux/tracepoint.h>

/* Older kernels have a tracepoint_srcu too, but none of this flavour. */
void test(void);
void test(void)
{
	srcu_read_lock_fast_notrace(&tracepoint_srcu);
}
