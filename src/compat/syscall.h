/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_SYSCALL_H
#define KTRAIL_COMPAT_SYSCALL_H

#include <linux/compiler.h>

#include "generated/features.h"

/* Does a probe on sys_enter or sys_exit run with preemption on? */
#ifdef KTRAIL_HAVE_FAULTABLE_TRACEPOINTS
#define SYSCALL_PROBES_ARE_PREEMPTIBLE true
#else
#define SYSCALL_PROBES_ARE_PREEMPTIBLE false
#endif

#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#endif
