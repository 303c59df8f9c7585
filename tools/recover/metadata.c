// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/metadata.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

/* Holds the environment and the clock, which come first. */
#define BLOCK_SIZE (32 * 1024)

/* What precedes a value. Strings are escaped, so none can imitate these. */
static const struct dialect {
	const char *format;
	const char *signature;
	const char *name;
	const char *frequency;
	const char *seconds;
	const char *cycles;
} dialects[] = {
	{ "CTF 1.8", "/* CTF 1.8",
	  "\ttrace_name =", "\tfreq =", "\toffset_s =", "\toffset =" },
	{ "CTF 2", "\x1e",
	  "\"trace_name\":", "\"frequency\":", "\"seconds\":", "\"cycles\":" },
};

/* From @offset in the chunks, which are all of one size. */
static bool read_chunks(const struct region *chunks, uint64_t offset, char *to,
			size_t size)
{
	uint64_t chunk_size = region_size(chunks);

	while (size) {
		uint64_t within = offset % chunk_size;
		size_t piece = MIN(size, chunk_size - within);

		if (!region_read(&chunks[offset / chunk_size], within, to,
				 piece))
			return false;
		offset += piece;
		to += piece;
		size -= piece;
	}
	return true;
}

/* Reads up to @size bytes and adds a NUL. Returns 0 if they are missing or no text. */
static size_t read_block(const struct metadata *metadata, uint64_t offset,
			 char *block, size_t size)
{
	size_t fresh = metadata->fresh_size - MIN(offset, metadata->fresh_size);

	size = MIN(size, metadata->size - offset);
	fresh = MIN(fresh, size);
	if (!read_chunks(metadata->chunks, metadata->fresh_at + offset, block,
			 fresh) ||
	    !read_chunks(metadata->chunks,
			 metadata->start + metadata->replaced + offset + fresh -
				 metadata->fresh_size,
			 block + fresh, size - fresh))
		return 0;
	block[size] = '\0';
	return strlen(block) == size ? size : 0;
}

/* Without @output, only checks that it could. */
bool metadata_copy(const struct metadata *metadata, struct output *output)
{
	char block[BLOCK_SIZE + 1];
	size_t size;

	for (uint64_t at = 0; at < metadata->size; at += size) {
		size = read_block(metadata, at, block, BLOCK_SIZE);
		if (!size)
			return false;
		if (output)
			output_write(output, block, size);
	}
	return true;
}

static const char *find_value(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	if (!found)
		return "";
	found += strlen(key);
	return found + strspn(found, " ");
}

/* Reads what follows a backslash. JSON escapes only what no name should have. */
static char unescape(const char **at)
{
	size_t octal = MIN(strspn(*at, "01234567"), 3);
	unsigned int value = 0;
	char first = **at;

	if (octal) {
		while (octal--)
			value = value * 8 + (*(*at)++ - '0');
		return value ?: '_';
	}
	*at += strnlen(*at, first == 'u' ? strlen("uXXXX") : 1);
	return first == '"' || first == '\\' ? first : '_';
}

/* Keeps the characters that the locale can print, and that make no path. */
static void make_safe(char *name)
{
	size_t size;

	for (char *at = name; *at; at += size) {
		mbstate_t state = {};
		wchar_t character;

		size = mbrtowc(&character, at, strlen(at), &state);
		if (size > strlen(at) || !iswprint(character) || *at == '/' ||
		    (at == name && strchr(".-", *at))) {
			*at = '_';
			size = 1;
		}
	}
}

static void read_name(char name[NAME_SIZE], const char *at)
{
	size_t size = 0;

	if (*at++ != '"' || !*at || *at == '"')
		return;

	while (*at && *at != '"' && size < NAME_SIZE - 1) {
		char character = *at++;

		name[size++] = character == '\\' ? unescape(&at) : character;
	}
	name[size] = '\0';
	make_safe(name);
}

static bool read_preamble(struct metadata *metadata)
{
	char text[BLOCK_SIZE + 1];

	/* Of a text with a page missing, the first may still give the name. */
	if (!read_block(metadata, 0, text, BLOCK_SIZE) &&
	    !read_block(metadata, 0, text,
			MIN_PAGE_SIZE - metadata->start % MIN_PAGE_SIZE))
		return false;

	for (size_t i = 0; i < ARRAY_SIZE(dialects); i++) {
		const struct dialect *words = &dialects[i];

		if (strncmp(text, words->signature, strlen(words->signature)))
			continue;

		metadata->format = words->format;
		read_name(metadata->name, find_value(text, words->name));
		metadata->frequency =
			strtoull(find_value(text, words->frequency), NULL, 10);
		metadata->origin_seconds =
			strtoll(find_value(text, words->seconds), NULL, 10);
		metadata->origin_cycles =
			strtoull(find_value(text, words->cycles), NULL, 10);
		return metadata->frequency;
	}
	return false;
}

/* How many bytes the chunks of one generation hold, up to the first gap. */
static uint64_t capacity(const struct region *chunks, size_t count)
{
	size_t i = 0;

	while (i < count && chunks[i].index->label.member == i &&
	       chunks[i].index->label.group == chunks->index->label.group &&
	       region_size(&chunks[i]) == region_size(chunks))
		i++;
	return i * region_size(chunks);
}

/* One that is lost or damaged costs only the date, so the stored one serves. */
static void use_fresh_preamble(struct metadata *metadata)
{
	const struct metadata stored = *metadata;
	bool is_swapped = metadata->chunks->index->is_swapped;
	const size_t first = offsetof(struct ktrail_dump_text, preambles);
	struct ktrail_dump_text header;
	uint32_t fresh, replaced;
	size_t size;
	uint64_t at;

	if (!read_chunks(metadata->chunks, 0, (char *)&header, first))
		return;
	fresh = order32(is_swapped, header.fresh) - 1;
	replaced = order32(is_swapped, header.preamble_size);
	if (fresh >= ARRAY_SIZE(header.preambles) || replaced > metadata->size)
		return;

	at = first + fresh * KTRAIL_DUMP_PREAMBLE_SIZE;
	if (!read_chunks(metadata->chunks, at, header.preambles[fresh],
			 KTRAIL_DUMP_PREAMBLE_SIZE))
		return;
	size = strnlen(header.preambles[fresh], KTRAIL_DUMP_PREAMBLE_SIZE);
	if (!size || size == KTRAIL_DUMP_PREAMBLE_SIZE)
		return;

	metadata->fresh_at = at;
	metadata->fresh_size = size;
	metadata->replaced = replaced;
	metadata->size = metadata->size - replaced + size;
	if (!read_preamble(metadata))
		*metadata = stored;
}

static bool try_generation(struct metadata *metadata,
			   const struct region *chunks, size_t count)
{
	bool has_header = chunks->index->version >= 3;
	uint64_t size, room = capacity(chunks, count);
	bool is_whole;

	metadata->start = has_header ? sizeof(struct ktrail_dump_text) :
				       sizeof(size);
	if (room < metadata->start ||
	    !region_read(chunks, 0, &size, sizeof(size)))
		return false;

	size = order64(chunks->index->is_swapped, size);
	is_whole = size <= room - metadata->start;
	metadata->chunks = chunks;
	metadata->size = MIN(size, room - metadata->start);
	metadata->fresh_size = metadata->replaced = 0;
	if (has_header)
		use_fresh_preamble(metadata);
	return read_preamble(metadata) && is_whole &&
	       metadata_copy(metadata, NULL);
}

bool metadata_find(struct metadata *metadata, const struct region *regions,
		   size_t count)
{
	strcpy(metadata->name, "unnamed");
	for (size_t i = count; i--;) {
		if (!regions[i].index->label.member &&
		    try_generation(metadata, &regions[i], count - i))
			return true;
	}
	return false;
}

int64_t metadata_wall_time(const struct metadata *metadata, uint64_t cycles,
			   uint32_t *nanoseconds)
{
	uint64_t frequency = metadata->frequency;

	cycles += metadata->origin_cycles;
	*nanoseconds = (long double)(cycles % frequency) * 1e9L / frequency;
	return (uint64_t)metadata->origin_seconds + cycles / frequency;
}

void metadata_print_time(FILE *file, const struct metadata *metadata,
			 uint64_t cycles)
{
	uint32_t nanoseconds;
	time_t seconds = metadata_wall_time(metadata, cycles, &nanoseconds);
	char text[64] = "?";
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(text, sizeof(text), "%F %T", &parts);
	fprintf(file, "%s.%09" PRIu32, text, nanoseconds);
}
