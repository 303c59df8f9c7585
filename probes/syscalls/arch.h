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

#define SYSCALL_ARGS 6

/* The values of a hit. The arguments come first. */
enum {
	SYSCALL_RET = SYSCALL_ARGS,
	SYSCALL_NUMBER,
	SYSCALL_VALUES,
};

/* Which word of struct pt_regs is this value of a native call? -1 if none is. */
static inline int syscall_register_of(unsigned int value)
{
#ifdef CONFIG_X86_64
	static const u8 offsets[SYSCALL_RET + 1] = {
		offsetof(struct pt_regs, di), offsetof(struct pt_regs, si),
		offsetof(struct pt_regs, dx), offsetof(struct pt_regs, r10),
		offsetof(struct pt_regs, r8), offsetof(struct pt_regs, r9),
		offsetof(struct pt_regs, ax),
	};

	if (value < ARRAY_SIZE(offsets))
		return offsets[value] / sizeof(long);
#endif
	return -1;
}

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
const char *kt_syscall_symbol(enum syscall_abi abi, unsigned int nr);

/* "read", say: the symbol without the prefixes that the kernel gives it. */
const char *kt_syscall_name_of(const char *symbol);

/*
 * arm64 keeps an exec's number when the new program has the other ABI, in which
 * that number is another call's. Is this such a call?
 */
bool kt_syscall_may_be_an_exec(enum syscall_abi abi, unsigned int nr);

#endif
