// SPDX-License-Identifier: GPL-2.0
#include "lib/format/symbols.h"
#include "lib/ctf/layout.h"

/* Reads "REC->name", with any parentheses and the cast that printing implies. */
static bool read_field(struct format_reader *reader, const char **name,
		       size_t *length)
{
	unsigned int depth = 0;

	while (kt_format_accept(reader, "(")) {
		if (!kt_format_accept(reader, "unsigned long"))
			depth++;
		else if (!kt_format_accept(reader, ")"))
			return false;
	}
	if (!kt_format_accept(reader, "REC") || !kt_format_accept(reader, "->"))
		return false;
	*name = reader->at;
	*length = kt_format_word_length(reader->at);
	reader->at += *length;
	for (; depth; depth--)
		if (!kt_format_accept(reader, ")"))
			return false;
	return *length;
}

/* Adjacent literals are one. Writes the text, if @to is not NULL. */
static bool read_text(struct format_reader *reader, char *to)
{
	bool has_literal = false;

	for (; kt_format_accept(reader, "\""); reader->at++) {
		for (; *reader->at != '"'; reader->at++) {
			/* Only the escapes that stand for their own character. */
			if (*reader->at == '\\' && *++reader->at != '"' &&
			    *reader->at != '\\' && *reader->at != '\'')
				return false;
			if (!*reader->at)
				return false;
			if (to)
				*to++ = *reader->at;
		}
		has_literal = true;
	}
	if (to)
		*to = '\0';
	return has_literal;
}

/* Reads a call up to its first entry. */
static bool read_call(struct format_reader *reader, struct format_table *table)
{
	table->is_flags = kt_format_accept(reader, "__print_flags") ||
			  kt_format_accept(reader, "__print_flags_u64");
	if (!table->is_flags && !kt_format_accept(reader, "__print_symbolic") &&
	    !kt_format_accept(reader, "__print_symbolic_u64"))
		return false;
	if (!kt_format_accept(reader, "(") ||
	    !read_field(reader, &table->field, &table->field_length) ||
	    !kt_format_accept(reader, ","))
		return false;
	return !table->is_flags ||
	       (read_text(reader, NULL) && kt_format_accept(reader, ","));
}

/* The one condition allowed is that of "REC->gfp ? __print_flags(REC->gfp". */
static bool read_guarded_call(struct format_reader *reader,
			      struct format_table *table)
{
	const char *guard;
	size_t length;

	if (read_call(reader, table))
		return true;
	return read_field(reader, &guard, &length) &&
	       kt_format_accept(reader, "?") && read_call(reader, table) &&
	       table->is_flags && table->field_length == length &&
	       !memcmp(table->field, guard, length);
}

bool kt_format_next_table(const char **format, struct format_table *table)
{
	while (**format) {
		struct format_reader reader = { .at = *format };
		const char *end =
			kt_format_argument_end(*format, &table->max_count);

		*format = *end ? end + 1 : end;
		if (table->max_count && read_guarded_call(&reader, table) &&
		    reader.at < end) {
			table->entries = reader.at;
			table->size = end - reader.at;
			return true;
		}
	}
	return false;
}

static bool accept_null(struct format_reader *reader)
{
	return kt_format_accept(reader, "((void *)0)") ||
	       kt_format_accept(reader, "NULL") ||
	       kt_format_accept(reader, "0");
}

static bool is_listed(const struct ctf_mapping *mappings, size_t count,
		      s64 value)
{
	while (count--)
		if (mappings[count].first == value)
			return true;
	return false;
}

size_t kt_format_read_table(const struct format_table *table,
			    struct format_reader reader,
			    const struct ctf_type *integer,
			    struct ctf_mapping *mappings, char *text)
{
	size_t count = 0;
	u64 value;

	reader.at = table->entries;
	while (!kt_format_accept(&reader, ")")) {
		if (!kt_format_accept(&reader, "{"))
			return 0;
		/* The kernel stops at the first entry that has no label. */
		if (kt_format_accept(&reader, "}"))
			break;
		if (!kt_format_constant(&reader, &value) ||
		    !kt_format_accept(&reader, ","))
			return 0;
		if (accept_null(&reader))
			return kt_format_accept(&reader, "}") ? count : 0;
		if (!read_text(&reader, text))
			return 0;
		kt_format_accept(&reader, ",");
		if (!kt_format_accept(&reader, "}"))
			return 0;
		kt_format_accept(&reader, ",");

		/*
		 * Keep only what the kernel can print. It extends the field to
		 * a long before comparing, takes the first label of a value,
		 * and prints no flag for 0.
		 */
		if (*text && ctf_can_hold(integer, value) &&
		    (value || !table->is_flags) &&
		    !is_listed(mappings, count, value)) {
			mappings[count++] =
				(struct ctf_mapping){ text, value, value };
			text += strlen(text) + 1;
		}
	}
	return count;
}
