// SPDX-License-Identifier: GPL-2.0
/* System call names, from the lists that the kernel builds its own tables from. */
#include "probes/syscalls/arch.h"

#include "probes/syscalls/arm32.h"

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

#define listed_symbol(abi, nr) symbols[abi][nr]

#elif defined(CONFIG_ARM64)
#define listed_symbol(abi, nr) \
	((abi) == SYSCALL_NATIVE ? NULL : kt_syscall_arm32_symbol(nr))
#else
#define listed_symbol(abi, nr) NULL
#endif

const char *kt_syscall_symbol(enum syscall_abi abi, unsigned int nr)
{
	const char *symbol = listed_symbol(abi, nr);

	if (!symbol || !strcmp(symbol, "sys_ni_syscall"))
		return NULL;
	return strcmp(symbol, "sys_mmap_pgoff") ? symbol : "sys_mmap2";
}

const char *kt_syscall_name_of(const char *symbol)
{
	symbol += str_has_prefix(symbol, "compat_");
	symbol += strlen("sys_");
	symbol += str_has_prefix(symbol, "aarch32_");
	return symbol + str_has_prefix(symbol, "arm64_");
}

bool kt_syscall_may_be_an_exec(enum syscall_abi abi, unsigned int nr)
{
	if (!IS_ENABLED(CONFIG_ARM64))
		return false;
	/* The 32-bit execveat has a number that no 64-bit call has. */
	if (abi == SYSCALL_NATIVE)
		return nr == ARM32_NR_EXECVE;
	return nr == __NR_execve || nr == __NR_execveat;
}
