// SPDX-License-Identifier: GPL-2.0
/* System call names, from the lists that x86 builds its own tables from. */
#include "probes/syscalls/arch.h"

#ifdef CONFIG_X86_64

/* Every macro that a supported kernel's lists use. */
#undef __SYSCALL
#define __SYSCALL(nr, symbol) [nr] = #symbol,
#define __SYSCALL_64 __SYSCALL
#define __SYSCALL_COMMON __SYSCALL
#define __SYSCALL_I386 __SYSCALL
#define __SYSCALL_NORETURN __SYSCALL
#define __SYSCALL_WITH_COMPAT(nr, symbol, compat) __SYSCALL(nr, symbol)
#define __SYSCALL_X32(nr, symbol)

static const char *const symbols[SYSCALL_ABIS][NR_syscalls] = {
	[SYSCALL_NATIVE] = {
#include <asm/syscalls_64.h>
	},
#ifdef CONFIG_IA32_EMULATION
	[SYSCALL_COMPAT] = {
/* Events are named as on a 32-bit kernel, not after the compat wrappers. */
#define CONFIG_X86_32 1
#include <asm/syscalls_32.h>
#undef CONFIG_X86_32
	},
#endif
};

const char *syscall_symbol(enum syscall_abi abi, unsigned int nr)
{
	const char *symbol = symbols[abi][nr];

	if (!symbol || !strcmp(symbol, "sys_ni_syscall"))
		return NULL;
	return strcmp(symbol, "sys_mmap_pgoff") ? symbol : "sys_mmap2";
}

#else

const char *syscall_symbol(enum syscall_abi abi, unsigned int nr)
{
	return NULL;
}

#endif
