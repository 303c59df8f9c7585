// SPDX-License-Identifier: GPL-2.0
/* Hits whose values do not match their fields, each between two good ones. */
#include <linux/string.h>

#include "author.h"

#define PAYLOAD_MAX 16384

enum field {
	NUMBER,
	REAL,
	TEXT,
	NAME,
	LENGTH,
	LIST,
	SIZE,
	BLOB,
	TAG,
	CHOICE,
	FLAG,
	PAIR,
	NR_FIELDS
};

static const struct ctf_type letter = CTF_UINT(8, .is_text = true);
static const struct ctf_type byte = CTF_UINT(8);
static const struct ctf_mapping tags[] = { { "one", 1, 1 } };
static const struct ctf_field options[] = { { "one", CTF_UINT(8) } };
static const struct ctf_field members[] = {
	{ "first", CTF_UINT(8) },
	{ "second", CTF_UINT(8) },
};
static const struct ctf_type pair = CTF_STRUCT_OF(members);

static const struct ctf_field fields[NR_FIELDS] = {
	{ "number", CTF_UINT(8) },
	{ "real", CTF_REAL(32) },
	{ "text", CTF_TEXT },
	{ "name", CTF_ARRAY_OF(&letter, 3) },
	{ "length", CTF_UINT(8) },
	{ "list", CTF_SEQUENCE_OF(&byte, "length") },
	{ "size", CTF_UINT(64) },
	{ "blob", CTF_DYNAMIC_BLOB("size") },
	{ "tag", CTF_ENUM_OF(8, tags) },
	{ "choice", CTF_VARIANT_OF(options, "tag") },
	{ "flag", CTF_BOOLEAN(8) },
	{ "pair", CTF_OPTIONAL_OF(&pair, "flag") },
};

static struct ktrail_module_event event =
	KTRAIL_EVENT_INIT("author_mistakes", fields);

static char long_text[PAYLOAD_MAX + 1];
static struct ktrail_value v[NR_FIELDS];
static int error;

static void emit(void)
{
	ktrail_emit(&event, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7],
		    v[8], v[9], v[10], v[11]);
}

/* Registering anew lets the next mistake be logged at once. */
static noinline void start_over(void)
{
	ktrail_unregister(&event);
	error = error ?: ktrail_register(&event);

	v[NUMBER] = v[LENGTH] = v[SIZE] = v[TAG] = v[CHOICE] = ktrail_int(1);
	v[REAL] = ktrail_float_bits(0);
	v[TEXT] = v[NAME] = ktrail_text("abc");
	v[LIST] = v[BLOB] = ktrail_bytes("\7", 1);
	v[FLAG] = ktrail_int(false);
	v[PAIR] = ktrail_none();
	emit();
}

/* Twice, for one message. */
static noinline void try(enum field field, struct ktrail_value value)
{
	v[field] = value;
	emit();
	emit();
	start_over();
}

static void give_times(struct ktrail_element *element, const void *data,
		       size_t index)
{
	int times = *(const int *)data;

	while (times--)
		ktrail_put(element, ktrail_int(1));
}

int make_mistakes(void)
{
	static const int never, twice = 2;

	memset(long_text, 'x', PAYLOAD_MAX);
	start_over();

	ktrail_emit(&event, ktrail_int(1));
	ktrail_emit(&event);
	start_over();

	try(NUMBER, ktrail_text("1"));
	try(REAL, ktrail_int(1));
	try(TEXT, ktrail_int(1));
	try(TEXT, ktrail_text(long_text));
	try(NAME, ktrail_text("abcd"));
	try(LIST, ktrail_text("a"));
	try(LIST, ktrail_bytes("ab", 2));
	try(LIST, ktrail_bytes(NULL, 1));
	try(LIST, ktrail_each(give_times, &never, 1));
	try(LIST, ktrail_each(give_times, &twice, 1));
	v[LENGTH] = ktrail_int(257);
	try(LIST, ktrail_bytes(long_text, 257));
	try(BLOB, ktrail_array(&twice, 1));
	v[SIZE] = ktrail_int(PAYLOAD_MAX);
	try(BLOB, ktrail_bytes(long_text, PAYLOAD_MAX));
	v[SIZE] = ktrail_int(U32_MAX);
	try(BLOB, ktrail_bytes(long_text, -1));
	try(TAG, ktrail_int(2));
	try(FLAG, ktrail_int(true));
	v[FLAG] = ktrail_int(true);
	try(PAIR, ktrail_group(ktrail_int(1), ktrail_none()));

	/* The largest payload: the NUL and the other fields take 23 bytes. */
	v[TEXT] = ktrail_text_n(long_text, PAYLOAD_MAX - 23);
	emit();
	try(TEXT, ktrail_text_n(long_text, PAYLOAD_MAX - 22));

	ktrail_unregister(&event);
	return error;
}
