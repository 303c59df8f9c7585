// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for the reader of reserved memory. An input is changes to the sample
 * half that $BOX_SAMPLE names. With this crc32(), every checksum is what it was there.
 */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include <ktrail/box.h>

#include "tools/recover/box.h"

#define SIZE_MAX_OF_SAMPLE (1 << 20)

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static uint8_t sample[SIZE_MAX_OF_SAMPLE];
static size_t sample_size;

/* The words that are not 0, since those are the ones that mean something. */
static uint32_t places[SIZE_MAX_OF_SAMPLE / sizeof(uint64_t)];
static size_t nr_places;

/* The test has set them all to 0. */
uLong crc32(uLong crc, const Bytef *bytes, uInt size)
{
	(void)crc, (void)bytes, (void)size;
	return 0;
}

/* It takes all, and keeps nothing. */
bool output_begin_file(struct output *output, const char *format, ...)
{
	(void)output;
	return format;
}

bool output_write(struct output *output, const void *bytes, size_t size)
{
	(void)output;
	return memchr(bytes, 0x5a, size) || true;
}

static void load_sample(void)
{
	FILE *file = fopen(getenv("BOX_SAMPLE"), "r");

	sample_size = fread(sample, 1, sizeof(sample), file);
	fclose(file);
	for (size_t at = 0; at < sample_size; at += sizeof(uint64_t)) {
		uint64_t word;

		memcpy(&word, sample + at, sizeof(word));
		/* Not text, of which there is far more than of all else. */
		if (word && memchr(&word, 0, sizeof(word)))
			places[nr_places++] = at;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	static FILE *nowhere;
	enum box_outcome outcome;
	uint8_t *half;

	if (!nowhere) {
		nowhere = fopen("/dev/null", "w");
		load_sample();
	}
	half = memcpy(malloc(sample_size), sample, sample_size);
	for (size_t i = 0; i + 4 <= size; i += 4) {
		size_t place = (input[i] | input[i + 1] << 8) % nr_places;

		half[places[place] + input[i + 2] % sizeof(uint64_t)] =
			input[i + 3];
	}
	outcome = box_recover(half, sample_size, size % 2, NULL, nowhere);
	if (!size && outcome != BOX_WHOLE)
		abort();
	free(half);
	return 0;
}
