/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that lib/ asks of its surroundings. It is written in the kernel's
 * idiom, and port_user.h supplies that idiom in user space.
 */
#ifndef KTRAIL_LIB_PORT_H
#define KTRAIL_LIB_PORT_H

#ifdef __KERNEL__

#include <linux/atomic.h>
#include <linux/bits.h>
#include <linux/cache.h>
#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/jump_label.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/stringify.h>
#include <linux/timekeeping.h>
#include <linux/types.h>
#include <asm/byteorder.h>
#include <asm/local64.h>

#define PORT_BIG_ENDIAN __is_defined(PORT_IS_BIG_ENDIAN)
#ifdef __BIG_ENDIAN
#define PORT_IS_BIG_ENDIAN 1
#endif

/* The module may hand in another clock than the kernel's, by setting both. */
DECLARE_STATIC_KEY_FALSE(kt_port_has_clock);
extern u64 (*kt_port_read_clock)(void);

/* Any context. May step back a little: between CPUs, and inside an NMI. */
static __always_inline u64 port_clock(void)
{
	if (static_branch_unlikely(&kt_port_has_clock))
		return kt_port_read_clock();
	return ktime_get_mono_fast_ns();
}

/* One turn of a short wait for another CPU. May sleep. */
static inline void port_relax(void)
{
	cpu_relax();
	cond_resched();
}

#else
#include "lib/port_user.h"
#endif

/* Field descriptions. They need the kernel's types, which come from above. */
#include "include/ktrail/ctf.h"

#endif
