// SPDX-License-Identifier: GPL-2.0
#include "lib/ctf/output.h"

/* Room for the longest piece that kt_ctf_print() is given. */
#define PIECE_SIZE 96

#define SPELT_BYTE "_x%02x"

void kt_ctf_put(struct ctf_output *out, const char *text)
{
	out->write(out, text, strlen(text));
}

void kt_ctf_print(struct ctf_output *out, const char *format, ...)
{
	char piece[PIECE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(piece, sizeof(piece), format, args);
	va_end(args);
	kt_ctf_put(out, piece);
}

size_t kt_ctf_identifier_char(const char *text)
{
	/* The kernel's isalnum() also accepts Latin-1 letters. */
	return *text == '_' || (isascii(*text) && isalnum((u8)*text));
}

void kt_ctf_make_identifier(char *text)
{
	for (; *text; text++) {
		if (!kt_ctf_identifier_char(text))
			*text = '_';
	}
}

size_t kt_ctf_utf8_char(const char *text)
{
	static const u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	u8 lead = *text;
	size_t size, i;
	u32 code;

	if (lead < 0x80)
		return !!lead;
	if (lead < 0xc0 || lead >= 0xf8)
		return 0;

	size = 2 + (lead >= 0xe0) + (lead >= 0xf0);
	code = lead & 0x7f >> size;
	for (i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}

	/* Reject overlong forms, values beyond Unicode, and surrogates. */
	if (code < least[size] || code > 0x10ffff ||
	    (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return size;
}

static size_t span(const char *text, ctf_charset *charset)
{
	size_t total = 0, size;

	while ((size = charset(text + total)))
		total += size;
	return total;
}

bool kt_ctf_is_within(const char *text, ctf_charset *charset)
{
	return !text[span(text, charset)];
}

void kt_ctf_put_escaped(struct ctf_output *out, const char *text,
			ctf_charset *charset,
			void (*escape)(struct ctf_output *out, u8 byte))
{
	while (*text) {
		size_t size = span(text, charset);

		if (size)
			out->write(out, text, size);
		else
			escape(out, *text);
		text += size ?: 1;
	}
}

void kt_ctf_spell_byte(struct ctf_output *out, u8 byte)
{
	kt_ctf_print(out, SPELT_BYTE, byte);
}

/* Iterates over escaped text. @piece holds one character or one _xHH. */
struct speller {
	const char *rest;
	char piece[sizeof("_xHH")];
	u8 taken;
};

static char next_byte(struct speller *speller, ctf_charset *charset)
{
	size_t size;

	if (speller->piece[speller->taken])
		return speller->piece[speller->taken++];
	if (!*speller->rest)
		return '\0';

	size = charset(speller->rest);
	if (size) {
		memcpy(speller->piece, speller->rest, size);
		speller->piece[size] = '\0';
	} else {
		snprintf(speller->piece, sizeof(speller->piece), SPELT_BYTE,
			 (u8)*speller->rest);
	}
	speller->rest += size ?: 1;
	speller->taken = 1;
	return speller->piece[0];
}

bool kt_ctf_is_spelt_as(const char *text, const char *prefix, const char *other,
			ctf_charset *charset)
{
	struct speller a = { .rest = text };
	struct speller b = { .piece = { *prefix }, .rest = other };
	char byte;

	do {
		byte = next_byte(&a, charset);
		if (byte != next_byte(&b, charset))
			return false;
	} while (byte);
	return true;
}
