// SPDX-License-Identifier: GPL-2.0
#include "lib/ctf/language.h"
#include "lib/ctf/layout.h"

#define SECOND 1000000000ULL

const struct ctf_header_shape kt_ctf_header_shapes[] = {
	[CTF_HEADER_COMPACT] = { "event_header_compact", CTF_COMPACT_ID_BITS,
				 CTF_COMPACT_TIME_BITS, CTF_COMPACT_ESCAPE },
	[CTF_HEADER_LARGE] = { "event_header_large", CTF_LARGE_ID_BITS,
			       CTF_LARGE_TIME_BITS, CTF_LARGE_ESCAPE },
};

const struct ctf_alias kt_ctf_aliases[] = {
	{ "u8", CTF_UINT(8) },
	{ "u16", CTF_UINT(16) },
	{ "u32", CTF_UINT(32) },
	{ "u64", CTF_UINT(64) },
	{ "s8", CTF_SINT(8) },
	{ "s16", CTF_SINT(16) },
	{ "s32", CTF_SINT(32) },
	{ "s64", CTF_SINT(64) },
	{ "x8", CTF_HEX(8) },
	{ "x16", CTF_HEX(16) },
	{ "x32", CTF_HEX(32) },
	{ "x64", CTF_HEX(64) },
	{ "utf8", CTF_UINT(8, .is_text = true) },
	{ "sutf8", CTF_SINT(8, .is_text = true) },
	{},
};

static bool is_same_integer(const struct ctf_type *a, const struct ctf_type *b)
{
	return a->bits == b->bits && a->is_signed == b->is_signed &&
	       a->is_text == b->is_text && ctf_base(a) == ctf_base(b) &&
	       kt_ctf_align(a) == kt_ctf_align(b) &&
	       ctf_is_big_endian(a) == ctf_is_big_endian(b);
}

const char *kt_ctf_find_alias(const struct ctf_type *type)
{
	const struct ctf_alias *alias = kt_ctf_aliases;

	while (alias->name && !is_same_integer(type, &alias->type))
		alias++;
	return alias->name;
}

s64 kt_ctf_split_offset(const struct ctf_clock *clock, u64 *cycles)
{
	u64 offset = clock->offset;
	u64 seconds = clock->offset < 0 ? ~div64_u64(~offset, SECOND) :
					  div64_u64(offset, SECOND);

	*cycles = div64_u64((offset - seconds * SECOND) * clock->frequency,
			    SECOND);
	return seconds;
}

void kt_ctf_put_value(struct ctf_output *out, const struct ctf_type *type,
		      s64 value)
{
	kt_ctf_print(out, type->is_signed ? "%lld" : "%llu", value);
}

void kt_ctf_put_uuid(struct ctf_output *out, const u8 *uuid)
{
	unsigned int i;

	kt_ctf_put(out, "\"");
	for (i = 0; i < CTF_UUID_SIZE; i++) {
		if (i == 4 || i == 6 || i == 8 || i == 10)
			kt_ctf_put(out, "-");
		kt_ctf_print(out, "%02x", uuid[i]);
	}
	kt_ctf_put(out, "\"");
}
