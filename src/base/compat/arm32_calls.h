/* SPDX-License-Identifier: GPL-2.0 */
/* Expands to __SYSCALL(nr, symbol) for each 32-bit call of arm64. */
#include "generated/features.h"

#ifdef KTRAIL_HAVE_ARM32_CALL_TABLE
#define __SYSCALL_WITH_COMPAT(nr, symbol, compat) __SYSCALL(nr, compat)
#include <asm/syscall_table_32.h>
#else
#include <asm/unistd32.h>
#endif
