// SPDX-License-Identifier: GPL-2.0
/*
 * Where the records lie. The rings keep the two copies of each apart:
 *
 *   | cover | preambles | lines | text area | rings | text area | preambles | cover |
 */
#include "src/base/compat/compat.h"
#include "src/core/box/box.h"

#define HEAD_SIZE sizeof(struct ktrail_box_record)

/* Two, so that a reset during the writing of one leaves the other. */
#define PREAMBLE_SIZE (HEAD_SIZE + KTRAIL_DUMP_PREAMBLE_SIZE)
#define PREAMBLES_SIZE (2 * PREAMBLE_SIZE)

#define LINES_AT (KTRAIL_BOX_COVER_ROOM + PREAMBLES_SIZE)
#define FRONT_SIZE (LINES_AT + BOX_NR_LINES * BOX_LINE_SIZE)
#define BACK_SIZE (PREAMBLES_SIZE + KTRAIL_BOX_COVER_ROOM)

static_assert(PREAMBLE_SIZE % KTRAIL_BOX_ALIGNMENT == 0);

static u32 head_checksum(const struct ktrail_box_record *record)
{
	return zlib_crc32(0, record, offsetof(struct ktrail_box_record, crc));
}

static void write_record(const struct box *box,
			 struct ktrail_box_record *record,
			 enum ktrail_box_kind kind, u32 number,
			 const void *body, size_t size)
{
	*record = (struct ktrail_box_record){
		.kind = kind,
		.number = number,
		.size = size,
		.body_crc = zlib_crc32(0, body, size),
	};
	memcpy(record->mark, KTRAIL_BOX_MARK, sizeof(record->mark));
	export_uuid(record->uuid, &box->uuid);
	record->crc = head_checksum(record);
	memcpy(record->body, body, size);
	kt_reserved_write_back(record, HEAD_SIZE + size);
}

static struct ktrail_box_record *cover_of(const struct reserved_memory *half,
					  bool is_copy)
{
	return half->base + (is_copy ? half->size - KTRAIL_BOX_COVER_ROOM : 0);
}

void kt_box_write_cover(struct box *box)
{
	const struct ktrail_box_cover cover = box->cover;
	int copy;

	for (copy = 0; copy < 2; copy++)
		write_record(box, cover_of(&box->memory, copy),
			     KTRAIL_BOX_COVER, 0, &cover, sizeof(cover));
}

bool kt_box_read_cover(const struct reserved_memory *half,
		       struct ktrail_box_cover *cover)
{
	int copy;

	for (copy = 0; copy < 2; copy++) {
		const struct ktrail_box_record *record = cover_of(half, copy);

		memcpy(cover, record->body, sizeof(*cover));
		if (!memcmp(record->mark, KTRAIL_BOX_MARK,
			    sizeof(record->mark)) &&
		    record->kind == KTRAIL_BOX_COVER &&
		    record->crc == head_checksum(record) &&
		    record->body_crc == zlib_crc32(0, cover, sizeof(*cover)))
			return true;
	}
	return false;
}

void kt_box_wipe_cover(const struct reserved_memory *half)
{
	int copy;

	for (copy = 0; copy < 2; copy++)
		kt_reserved_write_back(
			memset(cover_of(half, copy), 0, HEAD_SIZE), HEAD_SIZE);
}

/* The metadata keeps a quarter, as the kernel's symbols alone take over a megabyte. */
size_t kt_box_room(const struct box *box)
{
	return box->memory.size - box->memory.size / 4 - FRONT_SIZE - BACK_SIZE;
}

void kt_box_divide(struct box *box, size_t rings_size)
{
	void *first = box->memory.base + FRONT_SIZE;
	void *last = box->memory.base + box->memory.size - BACK_SIZE;

	box->next_ring =
		PTR_ALIGN(first + (last - first - rings_size) / 2, PAGE_SIZE);
	box->rings_end = box->next_ring + rings_size;
	box->areas[0] =
		(struct text_area){ first, box->next_ring, box->next_ring };
	box->areas[1] = (struct text_area){ box->rings_end, last, last };
}

static size_t room_for(size_t size)
{
	return ALIGN(HEAD_SIZE + size, KTRAIL_BOX_ALIGNMENT);
}

static void store_preamble(struct box *box, const void *body, size_t size)
{
	u32 number = box->numbers[KTRAIL_BOX_PREAMBLE]++;
	void *at = box->memory.base + number % 2 * PREAMBLE_SIZE;

	write_record(box, at + KTRAIL_BOX_COVER_ROOM, KTRAIL_BOX_PREAMBLE,
		     number, body, size);
	write_record(box, at + box->memory.size - BACK_SIZE,
		     KTRAIL_BOX_PREAMBLE, number, body, size);
}

/* Without the later notes, a module's symbols could be taken for its successor's. */
static void end_notes(struct box *box)
{
	if (box->cover.notes_end)
		return;
	pr_notice(
		"the reserved memory is too small for all of the kernel's symbols\n");
	box->cover.notes_end = port_clock();
	if (box->is_covered)
		kt_box_write_cover(box);
}

static void store_note(struct box *box, const void *body, size_t size)
{
	struct text_area *area = &box->areas[0];

	if (area->notes - area->low < area[1].notes - area[1].low)
		area++;
	if (area->notes - area->low < (long)room_for(size))
		end_notes(box);
	if (box->cover.notes_end)
		return;
	area->notes -= room_for(size);
	write_record(box, area->notes, KTRAIL_BOX_NOTE,
		     box->numbers[KTRAIL_BOX_NOTE]++, body, size);
}

static int store_twice(struct box *box, enum ktrail_box_kind kind,
		       const void *body, size_t size)
{
	struct text_area *area;

	for (area = box->areas; area < box->areas + 2; area++) {
		if (area->end - area->low < room_for(size)) {
			pr_warn_ratelimited(
				"the reserved memory is too small to describe so many events\n");
			return -ENOSPC;
		}
	}
	for (area = box->areas; area < box->areas + 2; area++) {
		write_record(box, area->low, kind, box->numbers[kind], body,
			     size);
		area->low += room_for(size);
		if (area->low > area->notes)
			end_notes(box);
	}
	box->numbers[kind]++;
	box->cover.nr_declarations = box->numbers[KTRAIL_BOX_DECLARATION];
	box->cover.nr_rings = box->numbers[KTRAIL_BOX_RING];
	if (box->is_covered)
		kt_box_write_cover(box);
	return 0;
}

int kt_box_store(struct box *box, enum ktrail_box_kind kind, const void *body,
		 size_t size)
{
	int error = 0;

	mutex_lock(&box->lock);
	if (kind == KTRAIL_BOX_PREAMBLE)
		store_preamble(box, body, size);
	else if (kind == KTRAIL_BOX_NOTE)
		store_note(box, body, size);
	else
		error = store_twice(box, kind, body, size);
	mutex_unlock(&box->lock);
	return error;
}

/* Each writer takes the next slot. One that is lapped spoils a checksum, and no more. */
void kt_box_store_line(struct box *box, const char *text, size_t length)
{
	struct {
		u64 time;
		char text[BOX_LINE_SIZE - HEAD_SIZE - sizeof(u64)];
	} line = { port_clock() };

	while (length) {
		size_t piece = min(length, sizeof(line.text));
		u32 number = atomic_fetch_inc(&box->nr_lines);

		memcpy(line.text, text, piece);
		write_record(box,
			     box->memory.base + LINES_AT +
				     number % BOX_NR_LINES * BOX_LINE_SIZE,
			     KTRAIL_BOX_LINE, number, &line,
			     sizeof(line.time) + piece);
		text += piece;
		length -= piece;
	}
}
