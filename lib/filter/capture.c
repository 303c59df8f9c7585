// SPDX-License-Identifier: GPL-2.0
/* Captures: the values that go with a notification, in MessagePack. */
#include "lib/filter/bound.h"

/* MessagePack's first bytes. Wider numbers follow the 8-bit ones in order. */
#define PACK_SHORT_ARRAY 0x90
#define PACK_SHORT_TEXT 0xa0
#define PACK_NIL 0xc0
#define PACK_U8 0xcc
#define PACK_S8 0xd0
#define PACK_TEXT 0xda
#define PACK_ARRAY 0xdc
#define PACK_LEAST_SHORT_NUMBER (-32)
/* A map of two, up to its last value: { "type": "enum", "value": ... } */
#define PACK_ENUM          \
	"\x82\xa4type\xa4" \
	"enum\xa5value"

struct capture {
	struct operand operand;
	const u64 *subscripts;
};

struct captures {
	size_t count;
	struct capture list[];
};

static void put(struct ctf_writer *writer, u64 value, unsigned int bits)
{
	kt_ctf_write_bits(writer, value, bits, true);
}

static void put_number(struct ctf_writer *writer, s64 number, bool is_signed)
{
	bool is_negative = is_signed && number < 0;
	/* The bits that must fit, a sign included. */
	u64 needed = is_negative ? ~(u64)number << 1 : (u64)number;
	unsigned int bits = 8;

	while (bits < 64 && needed >> bits)
		bits *= 2;
	if (is_negative ? number < PACK_LEAST_SHORT_NUMBER : needed > 0x7f)
		put(writer, (is_negative ? PACK_S8 : PACK_U8) + ilog2(bits / 8),
		    8);
	put(writer, number, bits);
}

static void put_length(struct ctf_writer *writer, u64 length, u8 short_form,
		       u8 short_limit, u8 long_form)
{
	if (length < short_limit) {
		put(writer, short_form + length, 8);
	} else if (length <= U16_MAX) {
		put(writer, long_form, 8);
		put(writer, length, 16);
	} else {
		writer->overflow = true;
	}
}

static void begin_array(struct ctf_writer *writer, u64 length)
{
	put_length(writer, length, PACK_SHORT_ARRAY, 16, PACK_ARRAY);
}

/* The put_*() below return false if there is no value to write. */

static bool put_text(struct ctf_writer *writer, struct span text)
{
	size_t length;

	if (!text.bytes)
		return false;
	length = strnlen(text.bytes, text.size);
	put_length(writer, length, PACK_SHORT_TEXT, 32, PACK_TEXT);
	kt_ctf_write_bytes(writer, text.bytes, length);
	return true;
}

/* Reads a number or a string. */
static bool put_scalar(struct ctf_writer *writer, struct ctf_reader *reader,
		       const struct ctf_type *type)
{
	s64 number;

	if (!ctf_skip_padding(reader, kt_ctf_align(type)))
		return false;
	if (type->kind == CTF_STRING)
		return put_text(writer,
				(struct span){ kt_ctf_read_string(reader),
					       U16_MAX + 1 });
	if (!is_integer(type) || !kt_ctf_read_number(reader, type, &number))
		return false;
	if (type->kind == CTF_ENUM)
		kt_ctf_write_bytes(writer, PACK_ENUM, strlen(PACK_ENUM));
	put_number(writer, number, type->is_signed);
	return true;
}

static bool put_list(struct ctf_writer *writer, struct ctf_reader *reader,
		     const struct ctf_type *element, u64 length)
{
	if (element->kind != CTF_STRING && !is_integer(element))
		return false;
	begin_array(writer, length);
	for (; length && !writer->overflow; length--) {
		if (!put_scalar(writer, reader, element))
			return false;
	}
	return true;
}

static bool put_capture(struct ctf_writer *writer,
			const struct capture *capture, const struct hit *hit)
{
	const struct operand *operand = &capture->operand;
	struct ctf_reader reader;
	u64 length;

	if (operand->shape == SHAPE_UNBOUND)
		return false;
	if (operand->shape == SHAPE_TEXT)
		return put_text(writer, operand_text(operand,
						     capture->subscripts, hit));
	if (operand->context) {
		put_number(writer, operand->context->number(hit->event), true);
		return true;
	}
	if (!kt_operand_find(operand, capture->subscripts, hit, &reader,
			     &length))
		return false;
	if (is_list(operand->type))
		return put_list(writer, &reader, kt_list_element(operand->type),
				length);
	return put_scalar(writer, &reader, operand->type);
}

size_t kt_captures_write(const struct captures *captures, const void *payload,
			 size_t size, const void *event, void *to, size_t room)
{
	const struct hit hit = { payload, size, event };
	struct ctf_writer writer;
	size_t used, i;

	ctf_writer_init(&writer, to, room);
	begin_array(&writer, captures->count);
	used = ctf_writer_size(&writer);
	if (!captures->count || writer.overflow ||
	    captures->count > room - used)
		return 0;

	for (i = 0; i < captures->count; i++) {
		/* Keep one byte, for a nil, for each later capture. */
		size_t reserved = captures->count - 1 - i;

		ctf_writer_init(&writer, (u8 *)to + used,
				room - used - reserved);
		if (put_capture(&writer, &captures->list[i], &hit) &&
		    !writer.overflow)
			used += ctf_writer_size(&writer);
		else
			((u8 *)to)[used++] = PACK_NIL;
	}
	return used;
}

int kt_captures_bind(struct bytecode *const *list, size_t count,
		     const struct filter_scope *scope, struct captures **bound)
{
	struct captures *captures;
	const char *reason;
	size_t i;

	captures = kvzalloc(struct_size(captures, list, count), GFP_KERNEL);
	if (!captures)
		return -ENOMEM;
	captures->count = count;

	for (i = 0; i < count; i++) {
		const struct reference *reference = list[i]->references;
		struct capture *capture = &captures->list[i];
		int err = kt_operand_bind(&capture->operand, reference, scope,
					  &reason);

		if (err == -ENOMEM) {
			kt_captures_free(captures);
			return err;
		}
		if (err)
			capture->operand.shape = SHAPE_UNBOUND;
		capture->subscripts = reference->subscripts;
	}
	*bound = captures;
	return 0;
}

void kt_captures_free(struct captures *captures)
{
	size_t i;

	for (i = 0; captures && i < captures->count; i++)
		kvfree(captures->list[i].operand.plan);
	kvfree(captures);
}
