// SPDX-License-Identifier: GPL-2.0
#include "tools/read/notes.h"

#include <stdbool.h>
#include <string.h>

#include <ktrail/abi.h>
#include <ktrail/notes.h>

#define METADATA_MAGIC 0x75d11d57

/* What may follow a name. */
#define NAME_ENDS "; \"\n"

GString *metadata_text(const char *bytes, size_t size)
{
	GString *text = g_string_new(NULL);
	struct ktrail_abi_metadata_packet packet;
	size_t at = 0;

	while (size - at >= sizeof(packet)) {
		bool is_swapped;
		size_t content, whole;

		memcpy(&packet, bytes + at, sizeof(packet));
		is_swapped = packet.magic == GUINT32_SWAP_LE_BE(METADATA_MAGIC);
		if (!is_swapped && packet.magic != METADATA_MAGIC)
			break;
		content = (is_swapped ?
				   GUINT32_SWAP_LE_BE(packet.content_size) :
				   packet.content_size) /
			  8;
		whole = (is_swapped ? GUINT32_SWAP_LE_BE(packet.packet_size) :
				      packet.packet_size) /
			8;
		if (content < sizeof(packet) || content > MIN(whole, size - at))
			return text;
		g_string_append_len(text, bytes + at + sizeof(packet),
				    content - sizeof(packet));
		at += MIN(whole, size - at);
	}
	return at ? text : g_string_append_len(text, bytes, size);
}

static void free_code(void *code)
{
	g_array_unref(((struct kernel_code *)code)->symbols);
}

/* The notes of one load follow each other, unless another module came meanwhile. */
static GArray *symbols_for(GArray *codes, const char *owner, uint64_t time)
{
	struct kernel_code code = { owner, time, UINT64_MAX, NULL };

	if (codes->len) {
		struct kernel_code *last = &g_array_index(
			codes, struct kernel_code, codes->len - 1);

		if (last->owner == owner && last->since == time)
			return last->symbols;
	}
	code.symbols = symbols_create();
	g_array_append_val(codes, code);
	return code.symbols;
}

/* Each is ";GAP SIZE NAME", where the gap is from the end of the one before. */
static void read_symbols(GArray *symbols, const char *at)
{
	uint64_t end = 0;

	while (*at == ';') {
		char *next;
		uint64_t start = end + g_ascii_strtoull(at + 1, &next, 16);
		uint64_t size = g_ascii_strtoull(next, &next, 16);
		size_t length;

		if (*next != ' ')
			return;
		length = strcspn(next + 1, NAME_ENDS);
		at = next + 1 + length;
		if (*at)
			symbols_add(symbols, start, size, next + 1, length);
		end = start + size;
	}
}

/* Without an @owner, all modules have gone. */
static void end_codes(GArray *codes, const char *owner, uint64_t time)
{
	for (unsigned int i = 0; i < codes->len; i++) {
		struct kernel_code *code =
			&g_array_index(codes, struct kernel_code, i);

		if ((!*owner || code->owner == owner) && code->since <= time)
			code->until = MIN(code->until, time);
	}
}

static void read_note(GArray *codes, const char *note)
{
	const char *kind_end = note + strcspn(note, NAME_ENDS), *owner;
	g_autofree char *name = NULL;
	char *at;
	uint64_t time = g_ascii_strtoull(kind_end, &at, 10);

	if (*at != ' ')
		return;
	name = g_strndup(at + 1, strcspn(at + 1, NAME_ENDS));
	owner = g_intern_string(name);
	if (g_str_has_prefix(note, KTRAIL_NOTE_SYMBOLS " "))
		read_symbols(symbols_for(codes, owner, time),
			     at + 1 + strlen(name));
	else if (g_str_has_prefix(note, KTRAIL_NOTE_GONE " "))
		end_codes(codes, owner, time);
}

GArray *notes_parse(const char *text)
{
	const char *start = *text == '\x1e' ? KTRAIL_NOTE_IN_JSON :
					      KTRAIL_NOTE_IN_TSDL;
	GArray *codes = g_array_new(false, false, sizeof(struct kernel_code));

	g_array_set_clear_func(codes, free_code);
	while ((text = strstr(text, start)))
		read_note(codes, text += strlen(start));

	for (unsigned int i = 0; i < codes->len; i++) {
		struct kernel_code *code =
			&g_array_index(codes, struct kernel_code, i);

		symbols_sort(code->symbols);
		if (!strcmp(code->owner, KTRAIL_NOTE_KERNEL)) {
			code->since = 0;
			code->until = UINT64_MAX;
		}
	}
	return codes;
}

const struct symbol *notes_find(const GArray *codes, uint64_t address,
				uint64_t time, const char **owner)
{
	for (unsigned int i = 0; i < codes->len; i++) {
		const struct kernel_code *code =
			&g_array_index(codes, struct kernel_code, i);
		const struct symbol *symbol;

		if (time < code->since || time >= code->until ||
		    !code->symbols->len ||
		    address <
			    g_array_index(code->symbols, struct symbol, 0).start)
			continue;
		symbol = symbols_find(code->symbols, address);
		if (symbol) {
			*owner = code->owner;
			return symbol;
		}
	}
	return NULL;
}
