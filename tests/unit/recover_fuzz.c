// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target for all that reads index, ring and metadata pages.
 *
 * An input is the beginnings of the four pages of a raw image, so that nearly
 * every byte matters. The checksums are made right, or nothing would get far.
 *
 * Libraries: z
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "tools/recover/boots.h"
#include "tools/recover/ring.h"

#define PAGE MIN_PAGE_SIZE

/* Metadata, its index, a ring's index, and the ring. tests/recover agrees. */
static const size_t shares[] = { 256, 112, 112, PAGE };

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static void seal(uint8_t *page)
{
	struct ktrail_dump_index *index = (void *)page;
	size_t summed = offsetof(struct ktrail_dump_index, version);

	index->crc = order32(index->version > UINT8_MAX,
			     crc32(0, page + summed, PAGE - summed));
}

static struct dump_file make_image(const uint8_t *input, size_t size)
{
	static uint8_t pages[ARRAY_SIZE(shares)][PAGE]
		__attribute__((aligned(8)));
	int fd = memfd_create("image", 0);
	ssize_t written;

	memset(pages, 0, sizeof(pages));
	for (size_t i = 0; i < ARRAY_SIZE(shares) && size; i++) {
		size_t share = MIN(size, shares[i]);

		memcpy(pages[i], input, share);
		input += share;
		size -= share;
	}
	seal(pages[1]);
	seal(pages[2]);

	written = write(fd, pages, sizeof(pages));
	assert(written == sizeof(pages));
	return (struct dump_file){ .name = "image", .fd = fd, .size = written };
}

struct checked_stream {
	struct stream stream;
	bool is_swapped;
	struct ktrail_dump_packet last;
	size_t count;
};

/* Whatever the ring held, the packets' headers must make a valid stream. */
static void check_packet(struct stream *stream, const void *packet, size_t size)
{
	struct checked_stream *checked = (struct checked_stream *)stream;
	struct ktrail_dump_packet now, *last = &checked->last;
	bool is_swapped = checked->is_swapped;

	assert(size >= sizeof(now));
	memcpy(&now, packet, sizeof(now));
	now.timestamp_begin = order64(is_swapped, now.timestamp_begin);
	now.timestamp_end = order64(is_swapped, now.timestamp_end);
	now.packet_seq_num = order64(is_swapped, now.packet_seq_num);
	now.events_discarded = order64(is_swapped, now.events_discarded);

	assert(order64(is_swapped, now.content_size) == size * 8);
	assert(now.timestamp_begin >= last->timestamp_end);
	assert(now.timestamp_end >= now.timestamp_begin);
	if (checked->count++)
		assert(now.packet_seq_num > last->packet_seq_num &&
		       now.events_discarded >= last->events_discarded);
	else
		assert(!now.events_discarded);
	*last = now;
}

static void check_session(const struct session *session)
{
	const char *name = session->metadata.name;

	assert(name[0] && name[0] != '.' && !strpbrk(name, "/\n\033"));
	for (size_t i = 0; i < session->nr_rings; i++) {
		struct checked_stream checked = {
			.stream.write = check_packet,
			.is_swapped = session->regions[i].index->is_swapped,
		};

		ring_recover(&session->regions[i], &checked.stream);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	struct dump_file file = make_image(input, size);
	struct memory *memory = raw_image_open(&file);
	struct sessions sessions;
	struct survey survey;
	bool is_unproven;

	survey_memory(&survey, memory);
	sessions = sessions_find(&survey);
	boots_choose(sessions, NULL, &is_unproven);
	for (size_t i = 0; i < sessions.count; i++)
		check_session(&sessions.list[i]);

	free(sessions.list);
	survey_free(&survey);
	memory->close(memory);
	close(file.fd);
	return 0;
}
