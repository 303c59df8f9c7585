// SPDX-License-Identifier: GPL-2.0
#include "lib/format/conversions.h"
#include "lib/format/symbols.h"

/* Gives the next character of the literals at @reader, or NUL after the last. */
static char next_char(struct format_reader *reader)
{
	if (*reader->at == '"') {
		reader->at++;
		if (!kt_format_accept(reader, "\"")) {
			reader->at = "";
			return '\0';
		}
		/* An empty literal is no part of a conversion. */
		if (*reader->at == '"')
			return ' ';
	}
	if (*reader->at == '\\' && reader->at[1]) {
		reader->at += 2;
		return ' ';
	}
	return *reader->at ? *reader->at++ : '\0';
}

/* @extension is the letter after a 'p'. A star takes an argument of its own. */
struct conversion {
	char letter;
	char extension;
	size_t nr_stars;
};

static bool next_conversion(struct format_reader *reader,
			    struct conversion *found)
{
	struct format_reader ahead;
	char next;

	do {
		*found = (struct conversion){};
		while ((next = next_char(reader)) && next != '%')
			;
		while ((next = next_char(reader)) &&
		       strchr("0123456789#+-. *hlLqtzZ", next))
			found->nr_stars += next == '*';
	} while (next == '%');

	ahead = *reader;
	found->letter = next;
	found->extension = next == 'p' ? next_char(&ahead) : '\0';
	return next;
}

static enum format_use use_of_conversion(const struct conversion *conversion)
{
	if (conversion->letter == 's')
		return FORMAT_TEXT;
	/* Addresses, identifiers, bitmaps, and buffers in hex or escaped. */
	if (conversion->extension && strchr("IiMmUbhE4", conversion->extension))
		return FORMAT_BYTES;
	return FORMAT_UNTOLD;
}

/* Consumes "REC->" or an accessor such as "__get_str(", if one is next. */
static bool accept_field_access(struct format_reader *reader)
{
	if (kt_format_accept(reader, "REC"))
		return kt_format_accept(reader, "->");
	return (kt_format_accept(reader, "__get_str") ||
		kt_format_accept(reader, "__get_rel_str") ||
		kt_format_accept(reader, "__get_dynamic_array") ||
		kt_format_accept(reader, "__get_rel_dynamic_array")) &&
	       kt_format_accept(reader, "(");
}

static bool accept_byte_printer(struct format_reader *reader)
{
	return kt_format_accept(reader, "__print_hex") ||
	       kt_format_accept(reader, "__print_hex_str") ||
	       kt_format_accept(reader, "__print_hex_dump") ||
	       kt_format_accept(reader, "__print_array");
}

/* What the argument from @at to @end does with @field. */
static enum format_use use_in_argument(const char *at, const char *end,
				       const struct conversion *conversion,
				       const char *field)
{
	enum format_use use = FORMAT_UNTOLD,
			whole = use_of_conversion(conversion);
	struct format_reader reader = { .at = at };

	while (reader.at < end && use != FORMAT_BYTES) {
		const char *start = reader.at;

		if (*start == '"' || *start == '\'') {
			reader.at = kt_format_literal_end(start);
			reader.at += !!*reader.at;
		} else if (!kt_format_word_length(start)) {
			reader.at++;
		} else if (accept_byte_printer(&reader)) {
			whole = FORMAT_BYTES;
		} else if (!accept_field_access(&reader) ||
			   !kt_format_accept(&reader, field)) {
			if (reader.at == start)
				reader.at += kt_format_word_length(start);
		} else if (!kt_format_accept(&reader, "[")) {
			use = whole > use ? whole : use;
		} else if (whole == FORMAT_BYTES ||
			   !strchr("sc", conversion->letter)) {
			/* A part of it is printed as bytes, or as a number. */
			use = FORMAT_BYTES;
		}
	}
	return use;
}

/* Moves *@end from the end of an argument to that of the next. Returns its start. */
static const char *next_argument(const char **end)
{
	const char *start = *end + !!**end;
	size_t nr_braces;

	*end = kt_format_argument_end(start, &nr_braces);
	return start;
}

enum format_use kt_format_use_of(const char *format, const char *field)
{
	struct format_reader literals = { .at = format };
	enum format_use use = FORMAT_UNTOLD, one;
	struct conversion conversion;
	const char *start, *end;
	size_t nr_braces;

	if (!kt_format_accept(&literals, "\""))
		return use;

	end = kt_format_argument_end(format, &nr_braces);
	while (*end && next_conversion(&literals, &conversion)) {
		do {
			start = next_argument(&end);
		} while (conversion.nr_stars--);
		one = use_in_argument(start, end, &conversion, field);
		use = one > use ? one : use;
	}
	return use;
}
