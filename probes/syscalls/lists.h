/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a list that the kernel builds its own table from into an array of symbols. */
#ifndef KTRAIL_PROBES_SYSCALLS_LISTS_H
#define KTRAIL_PROBES_SYSCALLS_LISTS_H

#include <linux/stringify.h>

#include "src/base/arch.h"

/* Every macro that a supported kernel's lists use. */
#undef __SYSCALL
#define __SYSCALL(nr, symbol) [nr] = __stringify(symbol),
#define __SYSCALL_64 __SYSCALL
#define __SYSCALL_COMMON __SYSCALL
#define __SYSCALL_NORETURN __SYSCALL
#define __SYSCALL_X32(nr, symbol)
#define NATIVE __SYSCALL

/* Wrappers go by the names of their calls. */
#define sys_arm_fadvise64_64 sys_fadvise64_64
#define sys_fstatfs64_wrapper sys_fstatfs64
#define sys_rt_sigreturn_wrapper sys_rt_sigreturn
#define sys_sigreturn_wrapper sys_sigreturn
#define sys_statfs64_wrapper sys_statfs64

#define symbol_in(symbols, nr) \
	((nr) < sizeof(symbols) / sizeof(*symbols) ? symbols[nr] : NULL)

/* The function of a 32-bit call on a 64-bit kernel, or NULL. */
const char *kt_syscall_compat_symbol(unsigned int nr);

#endif
