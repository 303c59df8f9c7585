/* SPDX-License-Identifier: GPL-2.0 */
/* All that the system call events know of the architecture. */
#ifndef KTRAIL_PROBES_SYSCALLS_ARCH_H
#define KTRAIL_PROBES_SYSCALLS_ARCH_H

#include <linux/compat.h>
#include <asm/syscall.h>

enum syscall_abi {
	SYSCALL_NATIVE,
#ifdef CONFIG_COMPAT
	SYSCALL_COMPAT,
#endif
	SYSCALL_ABIS,
};

/* The numbering that the current call uses. */
static __always_inline enum syscall_abi syscall_current_abi(void)
{
#ifdef CONFIG_X86_64
	/* An x32 call is a native one, with a number far beyond the table. */
	return in_ia32_syscall();
#else
	return in_compat_syscall();
#endif
}

/* "sys_read", say, or NULL if the headers do not tell. @nr < NR_syscalls. */
const char *syscall_symbol(enum syscall_abi abi, unsigned int nr);

/* "read", say: the symbol without the prefixes that the kernel gives it. */
const char *syscall_name_of(const char *symbol);

/*
 * arm64 keeps an exec's number when the new program has the other ABI, in which
 * that number is another call's. Is this such a call?
 */
bool syscall_may_be_an_exec(enum syscall_abi abi, unsigned int nr);

#endif
