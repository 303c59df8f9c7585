/* SPDX-License-Identifier: GPL-2.0 */
/* Text output, and escapes for bytes that a metadata language cannot hold. */
#ifndef KTRAIL_LIB_CTF_OUTPUT_H
#define KTRAIL_LIB_CTF_OUTPUT_H

#include "lib/port.h"

/* Where text goes, piece by piece. Its owner keeps track of failure. */
struct ctf_output {
	void (*write)(struct ctf_output *out, const char *text, size_t size);
};

void kt_ctf_put(struct ctf_output *out, const char *text);

/* Truncates at 95 bytes: use kt_ctf_put() for text of unbounded length. */
__printf(2, 3) void kt_ctf_print(struct ctf_output *out, const char *format,
				 ...);

/* The size of the character at @text, or 0 if it is not in the set or is NUL. */
typedef size_t ctf_charset(const char *text);

size_t kt_ctf_identifier_char(const char *text);
size_t kt_ctf_utf8_char(const char *text);

/* Puts an underscore in place of each byte that a C identifier cannot hold. */
void kt_ctf_make_identifier(char *text);

bool kt_ctf_is_within(const char *text, ctf_charset *charset);

/* Each byte that starts no character of @charset goes to @escape. */
void kt_ctf_put_escaped(struct ctf_output *out, const char *text,
			ctf_charset *charset,
			void (*escape)(struct ctf_output *out, u8 byte));

/* Writes _xHH, for a byte that the language has no escape of its own for. */
void kt_ctf_spell_byte(struct ctf_output *out, u8 byte);

/*
 * Once the bytes outside @charset are spelt _xHH, does @text read as @prefix
 * followed by @other? @prefix has one character or none.
 */
bool kt_ctf_is_spelt_as(const char *text, const char *prefix, const char *other,
			ctf_charset *charset);

#endif
