/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_PROBES_SYSCALLS_DECODERS_H
#define KTRAIL_PROBES_SYSCALLS_DECODERS_H

#include "lib/port.h"
#include "probes/syscalls/cursor.h"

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
const struct syscall_decoder *syscall_find_decoder(const char *name);

#endif
