/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_PROBES_SYSCALLS_SYNONYMS_H
#define KTRAIL_PROBES_SYSCALLS_SYNONYMS_H

#include <linux/types.h>

#define SYNONYMS_SIZE 96

/*
 * Writes what strace and the manual call the call that the kernel calls @name,
 * with blanks between. Returns the length, which is 0 if they call it the same.
 */
size_t syscall_synonyms(char to[SYNONYMS_SIZE], const char *name,
			bool is_32_bit);

#endif
