// SPDX-License-Identifier: GPL-2.0
/* This list may define __NR_* anew, so it cannot share a file with <asm/unistd.h>. */
#include "probes/syscalls/arm32.h"

#include <linux/stddef.h>

#ifdef CONFIG_ARM64

#define __SYSCALL(nr, symbol) [nr] = #symbol,

static const char *const symbols[] = {
#include "src/base/compat/arm32_calls.h"
};

const char *kt_syscall_arm32_symbol(unsigned int nr)
{
	return nr < sizeof(symbols) / sizeof(*symbols) ? symbols[nr] : NULL;
}

#endif
