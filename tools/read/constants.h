/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel's numbers. */
#ifndef KTRAIL_READ_CONSTANTS_H
#define KTRAIL_READ_CONSTANTS_H

#include <stdint.h>

/* A list of these ends with a NULL name. */
struct constant {
	uint32_t value;
	const char *name;
};

/**
 * struct constants - how one kind of number is spelt
 * @format: its name, in tools/read/call_kinds.c
 * @choices: for the bits of @mask, which hold one value; or NULL
 * @mask: of those bits
 * @flags: for the other bits, or NULL. One with several bits comes before its parts
 */
struct constants {
	const char *format;
	const struct constant *choices;
	uint32_t mask;
	const struct constant *flags;
};

/* NULL if @format is none of these. @machine is the traced one, as "uname -m" has it. */
const struct constants *find_constants(const char *format, const char *machine);

/* Also for the kernel's own, which a tracer sees. NULL if it has none. */
const char *error_name(int error);

#endif
