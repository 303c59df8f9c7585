/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of each call by its name. */
#ifndef KTRAIL_PROBES_SYSCALLS_TABLE_H
#define KTRAIL_PROBES_SYSCALLS_TABLE_H

#include <linux/bits.h>
#include <linux/types.h>

/* The exit event repeats the arguments of the entry. */
#define ECHO BIT(0)
/* The call returns an address. */
#define HEX_RET BIT(1)
/* The call replaces the registers, and with them its own number. */
#define NEW_REGS BIT(2)

/* table.c explains the notation of @args. */
struct syscall_row {
	const char *name;
	const char *args;
	unsigned int flags;
};

/* NULL if the call has no row. */
const struct syscall_row *kt_syscall_find_row(const char *name, bool is_32_bit);

#define SYNONYMS_SIZE 96

/*
 * Writes what strace and the manual call the call that the kernel calls @name,
 * with blanks between. Returns the length, which is 0 if they call it the same.
 */
size_t kt_syscall_synonyms(char to[SYNONYMS_SIZE], const char *name,
			   bool is_32_bit);

#endif
