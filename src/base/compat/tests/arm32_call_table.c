// SPDX-License-Identifier: GPL-2.0
/* arm64 generates its list of 32-bit system calls, which was once written out. */
#if !__has_include(<asm/syscall_table_32.h>)
#error
#endif
