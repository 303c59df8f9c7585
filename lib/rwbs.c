// SPDX-License-Identifier: GPL-2.0
/*
 * The letters are: 'F' for a flush beforehand, the operation, and its flags. A
 * letter means what its place says: 'F' is also the operation "flush", half of
 * "finish a zone", and the flag "force unit access".
 */
#include "lib/rwbs.h"

/* The first match wins. Zone management moves no data, so it has no flag. */
static const struct {
	char letters[4];
	u32 flags;
} operations[] = {
	{ "R", RWBS_READ },    { "W", RWBS_WRITE },
	{ "F", RWBS_FLUSH },   { "DE", RWBS_DISCARD | RWBS_SECURE },
	{ "D", RWBS_DISCARD }, { "ZA", RWBS_WRITE },
	{ "ZRA", 0 },	       { "ZR", 0 },
	{ "ZF", 0 },
};

/* Consumes the operation at *@at, and returns its flags. */
static u32 take_operation(const char **at, const char *end)
{
	size_t i, length;

	for (i = 0; i < ARRAY_SIZE(operations); i++) {
		const char *wanted = operations[i].letters;

		for (length = 0; *at + length < end && wanted[length] &&
				 wanted[length] == (*at)[length];
		     length++)
			;
		if (!wanted[length]) {
			*at += length;
			return operations[i].flags;
		}
	}
	return 0;
}

u32 kt_rwbs_flags(const char *letters, size_t size)
{
	const char *end = letters + strnlen(letters, size);
	u32 flags = 0;

	if (end - letters > 1 && letters[0] == 'F' &&
	    strchr("WDFRNZ", letters[1])) {
		flags = RWBS_PREFLUSH;
		letters++;
	}
	flags |= take_operation(&letters, end);

	for (; letters < end; letters++) {
		if (*letters == 'F')
			flags |= RWBS_FUA;
		else if (*letters == 'A')
			flags |= RWBS_READ_AHEAD;
		else if (*letters == 'S')
			flags |= RWBS_SYNC;
		else if (*letters == 'M')
			flags |= RWBS_META;
	}
	return flags;
}
