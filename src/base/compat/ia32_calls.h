/* SPDX-License-Identifier: GPL-2.0 */
/* Expands to __SYSCALL(nr, symbol) for each 32-bit call of x86-64. */

/* Events are named as on a 32-bit kernel, not after the compat wrappers. */
#define __SYSCALL_WITH_COMPAT(nr, symbol, compat) __SYSCALL(nr, symbol)
#define __SYSCALL_I386 __SYSCALL
#define CONFIG_X86_32 1
#include <asm/syscalls_32.h>
#undef CONFIG_X86_32
