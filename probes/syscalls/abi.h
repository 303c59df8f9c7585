/* SPDX-License-Identifier: GPL-2.0 */
/* How system calls are numbered, and where their values are. */
#ifndef KTRAIL_PROBES_SYSCALLS_ABI_H
#define KTRAIL_PROBES_SYSCALLS_ABI_H

#include <linux/compat.h>
#include <asm/syscall.h>

#include "src/base/arch.h"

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
	static const u16 offsets[] = { ARCH_CALL_REGISTERS };

	if ((int)value < (int)ARRAY_SIZE(offsets))
		return offsets[value] / sizeof(long);
	return -1;
}

/* The numbering that the current call uses. */
static __always_inline enum syscall_abi syscall_current_abi(void)
{
	return IS_ENABLED(CONFIG_COMPAT) && arch_in_compat_call();
}

static inline bool syscall_abi_is_32_bit(enum syscall_abi abi)
{
	return abi != SYSCALL_NATIVE || BITS_PER_LONG == 32;
}

/* "sys_read", say, or NULL if the headers do not tell. @nr < NR_syscalls. */
const char *kt_syscall_symbol(enum syscall_abi abi, unsigned int nr);

/* "read", say: the symbol without the prefixes that the kernel gives it. */
const char *kt_syscall_name_of(const char *symbol);

#endif
