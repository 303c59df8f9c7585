/* SPDX-License-Identifier: GPL-2.0 */
/* Building a payload from a call's memory, with preemption off. */
#ifndef KTRAIL_PROBES_SYSCALLS_DECODERS_H
#define KTRAIL_PROBES_SYSCALLS_DECODERS_H

#include "probes/common/common.h"
#include "probes/syscalls/abi.h"

/* The least room that kt_cursor_put_text() needs: any of its markers fits. */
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
bool kt_cursor_read(struct cursor *cursor, void *to, unsigned long address,
		    size_t size);

/*
 * Writes the string at @address, which ends at a NUL or after @length bytes,
 * in at most @room bytes. Returns false if it had to be cut.
 */
bool kt_cursor_put_text(struct cursor *cursor, unsigned long address,
			size_t length, size_t room);

/*
 * Reads what the current task would find at @address if it took a page fault
 * there, provided that is in the page cache. The bytes lie within one page.
 * It never waits, and is for a system call's probe, where no lock is held.
 */
bool kt_syscall_read_page_cache(void *to, unsigned long address, size_t size);

/**
 * struct syscall_decoder - records what an argument means or points to
 * @name: what the table calls it
 * @write: writes @fields. @arg points at the argument, among the call's others
 * @fields: one with no name takes the name that the table gives
 * @field_count: how many there are
 * @reads_constant: it reads memory that the call reads too, and leaves unchanged
 */
struct syscall_decoder {
	const char *name;
	void (*write)(struct cursor *cursor, const unsigned long *arg);
	const struct ctf_field *fields;
	unsigned int field_count;
	bool reads_constant;
};

/* NULL if there is none of that name. */
const struct syscall_decoder *kt_syscall_find_decoder(const char *name);

#endif
