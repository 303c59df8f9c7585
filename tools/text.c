// SPDX-License-Identifier: GPL-2.0
#include "tools/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "tools/command.h"

#define SAFE_IN_SHELL \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@"

/* These pass for printable, but make a terminal show the rest of the line backwards. */
static bool changes_direction(wchar_t letter)
{
	return (letter >= 0x202a && letter <= 0x202e) ||
	       (letter >= 0x2066 && letter <= 0x2069);
}

/* The size of the printable character beyond ASCII at @text, or 0. */
static size_t printable_size(const char *text, size_t length)
{
	mbstate_t state = {};
	wchar_t letter;
	size_t size = mbrtowc(&letter, text, length, &state);

	return size <= length && iswprint(letter) &&
			       !changes_direction(letter) ?
		       size :
		       0;
}

size_t escape_text(char *to, const char *text, size_t length, bool is_quoted)
{
	const char *end = text + length;
	char *out = to;

	while (text < end) {
		unsigned char byte = *text;
		size_t size = byte > '~' ? printable_size(text, end - text) :
					   byte >= ' ';

		if (is_quoted && (byte == '"' || byte == '\\'))
			*out++ = '\\';
		if (size == 1)
			*out++ = byte;
		else if (size)
			out = mempcpy(out, text, size);
		else if (is_quoted && (byte == '\n' || byte == '\t'))
			out = stpcpy(out, byte == '\n' ? "\\n" : "\\t");
		else
			out += sprintf(out, "\\x%02x", byte);
		text += size ?: 1;
	}
	*out = '\0';
	return out - to;
}

int print_text(FILE *file, const char *text)
{
	size_t length = strlen(text);
	char *escaped = allocated(malloc(ESCAPED_SIZE(length)));
	int width = 0;

	escape_text(escaped, text, length, false);
	fputs(escaped, file);
	for (const char *at = escaped; *at; at++)
		width += (*at & 0xc0) != 0x80;
	free(escaped);
	return width;
}

char *text_of(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return allocated(text);
}

char *shell_quoted(const char *word)
{
	char *quoted, *out;

	if (*word && !word[strspn(word, SAFE_IN_SHELL)])
		return allocated(strdup(word));

	quoted = out = allocated(malloc(strlen("'\\''") * strlen(word) + 3));
	*out++ = '\'';
	for (; *word; word++) {
		if (*word == '\'')
			out = stpcpy(out, "'\\'");
		*out++ = *word;
	}
	strcpy(out, "'");
	return quoted;
}

void print_json_text(const char *text)
{
	fputs(text ? "\"" : "null", stdout);
	if (!text)
		return;
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			printf("\\%c", *text);
		else
			printf((unsigned char)*text < ' ' ? "\\u%04x" : "%c",
			       *text);
	}
	putchar('"');
}
