/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the filters' driver and fuzzer share: a few contexts, and descriptions
 * decoded from the bytes that random_fields.py encodes them as.
 */
#ifndef KTRAIL_TESTS_FILTER_SCENE_H
#define KTRAIL_TESTS_FILTER_SCENE_H

#include <msgpack.h>

#include "lib/ctf/check.h"
#include "lib/filter/filter.h"
#include "lib/filter/port.h"
#include "tests/unit/unit.h"

#define SCENE_ITEMS 2048
#define SCENE_DEPTH 20

static const struct site {
	s64 pid;
	/* With no room for a NUL. */
	char procname[4];
} site = { .pid = -7, .procname = { 'a', 'b', '*', 'b' } };

static s64 read_pid(const void *from)
{
	return ((const struct site *)from)->pid;
}

static const char *read_procname(const void *from)
{
	return ((const struct site *)from)->procname;
}

static const struct filter_context *find_context(const char *name)
{
	static const struct filter_context contexts[] = {
		{ .name = "pid", .number = read_pid },
		{ .name = "procname",
		  .text = read_procname,
		  .text_size = sizeof(site.procname) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		if (!strcmp(contexts[i].name, name))
			return &contexts[i];
	}
	return NULL;
}

/* Past its end, input reads as zeros. Names point into it. */
struct decoder {
	const u8 *next;
	const u8 *end;
	size_t fields_used;
	size_t mappings_used;
	struct ctf_field fields[SCENE_ITEMS];
	struct ctf_mapping mappings[SCENE_ITEMS];
};

static u8 decode_byte(struct decoder *decoder)
{
	return decoder->next < decoder->end ? *decoder->next++ : 0;
}

static const char *decode_name(struct decoder *decoder)
{
	const u8 *name = decoder->next;
	const u8 *nul = memchr(name, 0, decoder->end - name);

	decoder->next = nul ? nul + 1 : decoder->end;
	return nul && *name ? (const char *)name : NULL;
}

static bool decode_type(struct decoder *decoder, struct ctf_type *type,
			int depth)
{
	struct ctf_mapping *mappings =
		&decoder->mappings[decoder->mappings_used];
	struct ctf_field *fields = &decoder->fields[decoder->fields_used];
	size_t parts = 0;

	*type = (struct ctf_type){ .kind = decode_byte(decoder) };
	type->bits = decode_byte(decoder);
	type->order = decode_byte(decoder);
	type->is_signed = decode_byte(decoder);
	type->is_text = decode_byte(decoder);
	type->align = decode_byte(decoder);
	type->count = decode_byte(decoder);
	type->selector = decode_name(decoder);
	if (depth > SCENE_DEPTH ||
	    max(decoder->fields_used, decoder->mappings_used) + type->count >=
		    SCENE_ITEMS)
		return false;

	if (type->kind == CTF_ENUM) {
		type->mappings = mappings;
		decoder->mappings_used += type->count;
		for (size_t i = 0; i < type->count; i++) {
			mappings[i].label = decode_name(decoder);
			mappings[i].first = (s8)decode_byte(decoder);
			mappings[i].last = (s8)decode_byte(decoder);
		}
	} else if (type->kind == CTF_STRUCT || type->kind == CTF_VARIANT) {
		type->fields = fields;
		parts = type->count;
	} else if (type->kind == CTF_ARRAY || type->kind == CTF_SEQUENCE ||
		   type->kind == CTF_OPTIONAL) {
		type->element = &fields->type;
		parts = 1;
	}

	decoder->fields_used += parts;
	for (size_t i = 0; i < parts; i++) {
		fields[i].name = decode_name(decoder);
		if (!decode_type(decoder, &fields[i].type, depth + 1))
			return false;
	}
	return true;
}

/* The scope lasts until the next call. NULL if the description is not valid. */
static const struct filter_scope *decode_scope(const u8 *data, size_t size)
{
	static struct decoder decoder;
	static struct ctf_type payload;
	static const struct filter_scope scope = { &payload, find_context };
	struct ctf_fault fault;

	decoder.next = data;
	decoder.end = data + size;
	decoder.fields_used = decoder.mappings_used = 0;
	return decode_type(&decoder, &payload, 0) &&
			       kt_ctf_is_valid(&payload, &fault) ?
		       &scope :
		       NULL;
}

/* Has msgpack-c decode all of the captures, and prints them if there is a @file. */
static void check_captures(const struct captures *captures, size_t count,
			   const u8 *payload, size_t size, size_t room,
			   FILE *file)
{
	char *packed = malloc(room);
	size_t length =
		kt_captures_write(captures, payload, size, &site, packed, room);
	msgpack_unpacked values;
	size_t used = 0;

	msgpack_unpacked_init(&values);
	if (length) {
		CHECK(msgpack_unpack_next(&values, packed, length, &used) ==
		      MSGPACK_UNPACK_SUCCESS);
		CHECK(used == length &&
		      values.data.type == MSGPACK_OBJECT_ARRAY);
		CHECK(values.data.via.array.size == count);
	}
	if (file) {
		fprintf(file, "%zu ", length);
		msgpack_object_print(file, values.data);
	}
	msgpack_unpacked_destroy(&values);
	free(packed);
}

#endif
