/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A black box: one half of the reserved memory, while a session records there. The other
 * half keeps an earlier boot's trace until that is saved, or else takes the next recorder.
 * <ktrail/box.h> has the layout. All of this sleeps, unless it says otherwise.
 */
#ifndef KTRAIL_SRC_CORE_BOX_BOX_H
#define KTRAIL_SRC_CORE_BOX_BOX_H

#include <linux/kmsg_dump.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/uuid.h>

#include <ktrail/box.h>

#include "lib/ring/ring.h"
#include "src/base/deferred.h"
#include "src/base/reserved.h"

#define BOX_NR_LINES 256
#define BOX_LINE_SIZE 256

/* Declarations grow up from @low, over the notes that have grown down to @notes. */
struct text_area {
	void *low;
	void *notes;
	void *end;
};

/**
 * struct box - covered by @lock, but for what the last words change
 * @kref: held by the session's metadata, and by each buffer in it
 * @lock: taken after all of the core's
 * @memory: the half
 * @uuid: the trace's
 * @cover: as it is to be stored
 * @is_covered: it counts as a trace, should the machine reset
 * @next_ring: where the next one goes
 * @rings_end: and the last one must end
 * @areas: one on each side of the rings
 * @numbers: of the next record of each kind
 * @rings: of struct box_ring. It only grows, so that a panic can walk it
 * @closed: lets a writer queue @soon
 * @soon: seals what has been closed
 * @regularly: seals the open packets too, on CPUs that close none
 * @nr_lines: of the log, so far
 * @dumper: hears of a panic or a reboot
 */
struct box {
	struct kref kref;
	struct mutex lock;
	struct reserved_memory memory;
	uuid_t uuid;
	struct ktrail_box_cover cover;
	bool is_covered;
	void *next_ring;
	void *rings_end;
	struct text_area areas[2];
	u32 numbers[KTRAIL_BOX_LINE];
	struct list_head rings;
	struct deferred_call closed;
	struct delayed_work soon;
	struct delayed_work regularly;
	atomic_t nr_lines;
	struct kmsg_dumper dumper;
};

/* @size bytes of zeros at @ring, and then its seals. @unsealed is the first packet that may be. */
struct box_ring {
	struct list_head node;
	struct ring *ring;
	size_t size;
	phys_addr_t address;
	atomic64_t unsealed;
};

/* So many fit the page that follows a ring. */
#define BOX_SLOTS_MAX 64
#define BOX_SEALS_SIZE PAGE_SIZE

/* halves.c */

/* Only logs a refusal. Without a call, there is no reserved memory. */
void kt_boxes_init(struct reserved_place place);
void kt_boxes_exit(void);

struct boxes_status {
	u64 size;
	const char *refusal;
	bool has_previous;
	enum ktrail_box_ending ending;
};

struct boxes_status kt_boxes_status(void);

/* Returns NULL if no memory is reserved; ERR_PTR(-ENOSPC) if both halves are taken. */
struct box *kt_box_create(const uuid_t *uuid);
void kt_box_put(struct box *box);

static inline struct box *box_get(struct box *box)
{
	kref_get(&box->kref);
	return box;
}

/* From a beginning to its end, the next boot would find the trace. */
void kt_box_begin(struct box *box);
void kt_box_end(struct box *box);

/* The half with an earlier boot's trace, for one caller at a time. -ENOENT or -EBUSY. */
struct reserved_memory *kt_previous_claim(void);
void kt_previous_release(bool is_saved);

/* records.c */

/* What its rings can take together, seals included. */
size_t kt_box_room(const struct box *box);

/* Once, before any ring or text: the metadata gets all that the rings do not. */
void kt_box_divide(struct box *box, size_t rings_size);

/* Keeps a copy. -ENOSPC unless it is a note, which is then dropped. */
int kt_box_store(struct box *box, enum ktrail_box_kind kind, const void *body,
		 size_t size);

/* These two are for any context. */
void kt_box_store_line(struct box *box, const char *text, size_t length);
void kt_box_write_cover(struct box *box);

/* Gives false if the half has no whole one. It trusts none of its bytes. */
bool kt_box_read_cover(const struct reserved_memory *half,
		       struct ktrail_box_cover *cover);
void kt_box_wipe_cover(const struct reserved_memory *half);

/* seals.c */

void kt_box_start_sealing(struct box *box);
void kt_box_stop_sealing(struct box *box);

/* NULL if there is no room. Once the ring is initialised, add it; else kfree() it. */
struct box_ring *kt_box_take_ring(struct box *box, size_t size);
int kt_box_add_ring(struct box *box, struct box_ring *ring);

/* For the machine's last moments. It takes no lock, and waits for no writer. */
void kt_box_seal_at_once(struct box *box);

/* In a writer's context. */
static inline void box_packet_closed(struct box *box)
{
	kt_deferred_queue(&box->closed);
}

/* last_words.c */

void kt_box_start_listening(struct box *box);
void kt_box_stop_listening(struct box *box);

#endif
