// SPDX-License-Identifier: GPL-2.0
/* This list may define __NR_* anew, so it cannot share a file with <asm/unistd.h>. */
#include <linux/stddef.h>

#include "probes/syscalls/lists.h"

static const char *const symbols[] = {
#ifdef ARCH_COMPAT_CALL_LIST
#include ARCH_COMPAT_CALL_LIST
#endif
	NULL
};

const char *kt_syscall_compat_symbol(unsigned int nr)
{
	return symbol_in(symbols, nr);
}
