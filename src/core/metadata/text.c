// SPDX-License-Identifier: GPL-2.0
#include "src/core/metadata/metadata.h"

#include <linux/mm.h>
#include <linux/numa.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#define CHUNK_SIZE PAGE_ALIGN(SZ_64K)

#define TEXT_START sizeof(struct ktrail_dump_text)

static struct ktrail_dump_text *header_of(const struct text *text)
{
	return text->chunks[0].base;
}

/* Returns the byte at @offset, and cuts @size to what its chunk holds. */
static char *locate(const struct text *text, size_t offset, size_t *size)
{
	size_t within = (TEXT_START + offset) % CHUNK_SIZE;

	*size = min_t(size_t, *size, CHUNK_SIZE - within);
	return text->chunks[(TEXT_START + offset) / CHUNK_SIZE].base + within;
}

static int add_chunk(struct text *text)
{
	struct ktrail_dump_label label = {
		.kind = KTRAIL_DUMP_METADATA,
		.group = text->generation,
		.member = text->nr_chunks,
	};
	struct region *chunks;
	int error;

	chunks = krealloc(text->chunks, (text->nr_chunks + 1) * sizeof(*chunks),
			  GFP_KERNEL);
	if (!chunks)
		return -ENOMEM;
	text->chunks = chunks;

	error = kt_region_alloc(&chunks[text->nr_chunks], CHUNK_SIZE,
				NUMA_NO_NODE, !text->is_replacement);
	if (error)
		return error;

	export_uuid(label.trace_uuid, &text->trace_uuid);
	kt_region_mark(&chunks[text->nr_chunks++], label);
	return 0;
}

static void write_draft(struct ctf_output *output, const char *bytes,
			size_t size)
{
	struct text *text = container_of(output, struct text, output);

	while (!text->error && TEXT_START + text->draft_size + size >
				       text->nr_chunks * CHUNK_SIZE)
		text->error = add_chunk(text);

	while (!text->error && size) {
		size_t piece = size;
		char *to = locate(text, text->draft_size, &piece);

		memcpy(to, bytes, piece);
		text->draft_size += piece;
		bytes += piece;
		size -= piece;
	}
}

void kt_text_init(struct text *text, const uuid_t *trace_uuid, u32 generation)
{
	*text = (struct text){
		.output.write = write_draft,
		.trace_uuid = *trace_uuid,
		.generation = generation,
	};
}

void kt_text_free(struct text *text)
{
	size_t i;

	for (i = 0; i < text->nr_chunks; i++)
		kt_region_free(&text->chunks[i]);
	kfree(text->chunks);
}

void kt_text_unmark(struct text *text)
{
	size_t i;

	for (i = 0; i < text->nr_chunks; i++)
		kt_region_unmark(&text->chunks[i]);
}

void kt_text_append(struct text *text, const struct text *source, size_t offset)
{
	while (offset < source->size) {
		size_t piece = source->size - offset;
		const char *from = locate(source, offset, &piece);

		write_draft(&text->output, from, piece);
		offset += piece;
	}
}

int kt_text_commit(struct text *text)
{
	int error = text->error;

	if (error) {
		text->draft_size = text->size;
		text->error = 0;
		return error;
	}

	text->size = text->draft_size;
	/* The partner reads a crash dump, and must not find the size without the text. */
	smp_wmb();
	WRITE_ONCE(header_of(text)->size, text->size);
	text->is_replacement = false;
	return 0;
}

/* A stand-in for the preamble. What does not fit is only counted. */
struct override {
	struct ctf_output output;
	char *bytes;
	size_t size;
};

static void write_override(struct ctf_output *output, const char *bytes,
			   size_t size)
{
	struct override *to = container_of(output, struct override, output);

	if (to->size + size < KTRAIL_DUMP_PREAMBLE_SIZE)
		memcpy(to->bytes + to->size, bytes, size);
	to->size += size;
}

const char *kt_text_override(struct text *text, size_t size,
			     void (*write)(struct ctf_output *output,
					   void *data),
			     void *data)
{
	struct ktrail_dump_text *header = header_of(text);
	u32 unused = header->fresh == 1 ? 2 : 1;
	struct override to = { { .write = write_override },
			       header->preambles[unused - 1] };

	write(&to.output, data);
	/* It cannot overflow, since each name in the preamble has a limit. */
	if (WARN_ON_ONCE(to.size >= KTRAIL_DUMP_PREAMBLE_SIZE))
		return NULL;
	to.bytes[to.size] = '\0';
	header->preamble_size = size;
	/* The partner reads a crash dump, and must not find the number without the text. */
	smp_wmb();
	WRITE_ONCE(header->fresh, unused);
	return to.bytes;
}

void kt_text_read(const struct text *text, size_t offset, void *to, size_t size)
{
	while (size) {
		size_t piece = size;
		const char *from = locate(text, offset, &piece);

		memcpy(to, from, piece);
		offset += piece;
		to += piece;
		size -= piece;
	}
}
