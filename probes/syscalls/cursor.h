/* SPDX-License-Identifier: GPL-2.0 */
/* Building a payload from a call's memory, with preemption off. */
#ifndef KTRAIL_PROBES_SYSCALLS_CURSOR_H
#define KTRAIL_PROBES_SYSCALLS_CURSOR_H

#include <linux/string.h>
#include <linux/types.h>

#include "probes/syscalls/arch.h"

#define CURSOR_UNREADABLE "<unreadable>"

/* The least room that cursor_put_text() needs: any of its markers fits. */
#define CURSOR_TEXT_MIN 16

/**
 * struct cursor - a payload in the making
 * @at: where its next byte goes
 * @share: the most that one decoder may write; never under 1 KiB
 * @values: the arguments, then SYSCALL_RET
 * @is_exit: the call has run
 * @is_compat: its pointers have 32 bits
 * @has_missed: some memory could not be read
 */
struct cursor {
	u8 *at;
	size_t share;
	unsigned long values[SYSCALL_VALUES];
	bool is_exit;
	bool is_compat;
	bool has_missed;
};

/* Returns the place of the next @size bytes, which the caller must fill. */
static inline void *cursor_claim(struct cursor *cursor, size_t size)
{
	void *place = cursor->at;

	cursor->at += size;
	return place;
}

static inline void cursor_put(struct cursor *cursor, const void *bytes,
			      size_t size)
{
	memcpy(cursor_claim(cursor, size), bytes, size);
}

/* Reads at most 4 KiB. If it cannot, gives zeroes and false. */
bool cursor_read(struct cursor *cursor, void *to, unsigned long address,
		 size_t size);

/*
 * Writes the string at @address, which ends at a NUL or after @length bytes,
 * in at most @room bytes. Returns false if it had to be cut.
 */
bool cursor_put_text(struct cursor *cursor, unsigned long address,
		     size_t length, size_t room);

#endif
