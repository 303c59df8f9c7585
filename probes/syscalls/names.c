// SPDX-License-Identifier: GPL-2.0
/* System call names, from the lists that the kernel builds its own tables from. */
#include "probes/syscalls/abi.h"

#include "probes/syscalls/lists.h"

#define __SYSCALL_WITH_COMPAT(nr, symbol, compat) __SYSCALL(nr, symbol)

static const char *const symbols[] = {
#ifdef ARCH_CALL_LIST
#include ARCH_CALL_LIST
#endif
	NULL
};

const char *kt_syscall_symbol(enum syscall_abi abi, unsigned int nr)
{
	const char *symbol = abi == SYSCALL_NATIVE ?
				     symbol_in(symbols, nr) :
				     kt_syscall_compat_symbol(nr);

	return symbol && strcmp(symbol, "sys_ni_syscall") ? symbol : NULL;
}

const char *kt_syscall_name_of(const char *symbol)
{
	static const char *const wrappers[] = { "aarch32_", "arm64_",
						"ppc64_" };
	size_t i;

	symbol += str_has_prefix(symbol, "compat_");
	symbol += strlen("sys_");
	/* Such a one only prepares for the common call. */
	for (i = 0; i < ARRAY_SIZE(wrappers); i++)
		symbol += str_has_prefix(symbol, wrappers[i]);
	return strcmp(symbol, "mmap_pgoff") ? symbol : "mmap2";
}
