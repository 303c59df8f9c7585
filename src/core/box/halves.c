// SPDX-License-Identifier: GPL-2.0
/* Who has each half of the reserved memory. */
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/suspend.h>

#include "src/core/box/box.h"

/* Each kernel then divides the memory alike, whatever the size of its pages. */
#define HALF_UNIT SZ_64K
#define RESERVED_SIZE_MIN (512 * PAGE_SIZE)

enum half_state {
	FREE,
	RECORDING,
	WAITING,
	BEING_READ,
};

static struct half {
	enum half_state state;
	struct reserved_memory memory;
	struct ktrail_box_cover cover;
} halves[2];

/* Covers the halves' states, and the generation. */
static DEFINE_MUTEX(halves_lock);
static u64 last_generation;

static struct reserved_memory reserved;
static const char *refusal;

static struct half *find_half(enum half_state state)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(halves); i++) {
		if (halves[i].state == state)
			return &halves[i];
	}
	return NULL;
}

static void change_state(struct half *half, enum half_state state)
{
	mutex_lock(&halves_lock);
	half->state = state;
	mutex_unlock(&halves_lock);
}

/* In a loop of resets, the first tells the cause. A clean shutdown yields to anything later. */
static struct half *less_needed_half(void)
{
	bool second_is_older = halves[1].cover.generation <
			       halves[0].cover.generation;
	struct half *older = &halves[second_is_older];

	return older->cover.ending == KTRAIL_BOX_SHUTDOWN ?
		       older :
		       &halves[!second_is_older];
}

static void find_traces(void)
{
	size_t i, size = round_down(reserved.size / 2, HALF_UNIT);
	struct half *half;

	for (i = 0; i < ARRAY_SIZE(halves); i++) {
		half = &halves[i];
		half->memory =
			(struct reserved_memory){ reserved.base + i * size,
						  reserved.address + i * size,
						  size };
		if (kt_box_read_cover(&half->memory, &half->cover)) {
			half->state = WAITING;
			last_generation =
				max(last_generation, half->cover.generation);
		}
	}
	if (!find_half(FREE)) {
		pr_notice(
			"the traces of two boots are unsaved. Only the first failure's is kept, or else the last\n");
		half = less_needed_half();
		kt_box_wipe_cover(&half->memory);
		half->state = FREE;
	}
	if (find_half(WAITING))
		pr_notice(
			"an earlier boot's trace waits for 'ktrail recover --previous'\n");
}

/*
 * The kernel that loaded the image may have recorded here too, and has left what looks like
 * the trace of a sudden reset. A trace that waited has gone if the power was off.
 */
static void drop_what_the_loader_left(void)
{
	struct ktrail_box_cover cover;
	struct half *half;

	mutex_lock(&halves_lock);
	for (half = halves; half < halves + ARRAY_SIZE(halves); half++) {
		if (half->state == WAITING &&
		    !(kt_box_read_cover(&half->memory, &cover) &&
		      cover.generation == half->cover.generation)) {
			pr_notice(
				"an earlier boot's trace has not survived hibernation\n");
			half->state = FREE;
		}
		if (half->state == FREE)
			kt_box_wipe_cover(&half->memory);
	}
	mutex_unlock(&halves_lock);
}

static int power_changes(struct notifier_block *block, unsigned long change,
			 void *unused)
{
	if (change == PM_POST_HIBERNATION)
		drop_what_the_loader_left();
	/* The image would bring back a recorder, but not the memory that its rings lie in. */
	if (change != PM_HIBERNATION_PREPARE || !find_half(RECORDING))
		return NOTIFY_DONE;
	pr_warn("refusing to hibernate while a recorder runs in reserved memory. 'ktrail recorder stop' ends it\n");
	return notifier_from_errno(-EBUSY);
}

static struct notifier_block power_notifier = {
	.notifier_call = power_changes,
};

void kt_boxes_init(struct reserved_place place)
{
	refusal = kt_reserved_map(&reserved, place);
	if (!refusal && reserved.size < RESERVED_SIZE_MIN) {
		kt_reserved_unmap(&reserved);
		refusal = "it is too small. Give it 32M, or 512 pages at least";
	}
	if (refusal) {
		pr_warn("refusing reserve=, so no trace will survive a reset: %s\n",
			refusal);
		return;
	}
	find_traces();
	register_pm_notifier(&power_notifier);
}

void kt_boxes_exit(void)
{
	if (!reserved.base)
		return;
	unregister_pm_notifier(&power_notifier);
	kt_reserved_unmap(&reserved);
}

struct boxes_status kt_boxes_status(void)
{
	struct boxes_status status = { reserved.size, refusal };
	const struct half *half;

	mutex_lock(&halves_lock);
	half = find_half(WAITING) ?: find_half(BEING_READ);
	status.has_previous = half;
	status.ending = half ? half->cover.ending : 0;
	mutex_unlock(&halves_lock);
	return status;
}

/* Left in the caches, the zeros would let an earlier trace's seals outlive a reset. */
static void clear(const struct reserved_memory *memory)
{
	size_t at;

	for (at = 0; at < memory->size; at += HALF_UNIT) {
		kt_reserved_write_back(memset(memory->base + at, 0, HALF_UNIT),
				       HALF_UNIT);
		cond_resched();
	}
}

struct box *kt_box_create(const uuid_t *uuid)
{
	struct half *half;
	struct box *box;

	if (!reserved.base)
		return NULL;
	box = kzalloc(sizeof(*box), GFP_KERNEL);
	if (!box)
		return ERR_PTR(-ENOMEM);

	mutex_lock(&halves_lock);
	half = find_half(FREE);
	if (half)
		half->state = RECORDING;
	/* The time tells it from that of another boot which found the memory empty. */
	last_generation = max(last_generation + 1, ktime_get_real_ns());
	box->cover.generation = last_generation;
	mutex_unlock(&halves_lock);
	if (!half) {
		kfree(box);
		return ERR_PTR(-ENOSPC);
	}

	kref_init(&box->kref);
	mutex_init(&box->lock);
	box->memory = half->memory;
	box->uuid = *uuid;
	box->cover.version = KTRAIL_BOX_VERSION;
	clear(&box->memory);
	kt_box_start_sealing(box);
	return box;
}

static void free_box(struct kref *kref)
{
	struct box *box = container_of(kref, struct box, kref);

	kt_box_stop_sealing(box);
	change_state(&halves[box->memory.base != reserved.base], FREE);
	mutex_destroy(&box->lock);
	kfree(box);
}

void kt_box_put(struct box *box)
{
	if (box)
		kref_put(&box->kref, free_box);
}

void kt_box_begin(struct box *box)
{
	mutex_lock(&box->lock);
	box->is_covered = true;
	kt_box_write_cover(box);
	mutex_unlock(&box->lock);
	kt_box_start_listening(box);
}

void kt_box_end(struct box *box)
{
	kt_box_stop_listening(box);
	mutex_lock(&box->lock);
	box->is_covered = false;
	kt_box_wipe_cover(&box->memory);
	mutex_unlock(&box->lock);
}

struct reserved_memory *kt_previous_claim(void)
{
	struct half *half;
	int error;

	mutex_lock(&halves_lock);
	half = find_half(WAITING);
	error = find_half(BEING_READ) ? -EBUSY : -ENOENT;
	if (half)
		half->state = BEING_READ;
	mutex_unlock(&halves_lock);
	return half ? &half->memory : ERR_PTR(error);
}

void kt_previous_release(bool is_saved)
{
	struct half *half;

	mutex_lock(&halves_lock);
	half = find_half(BEING_READ);
	if (is_saved)
		kt_box_wipe_cover(&half->memory);
	half->state = is_saved ? FREE : WAITING;
	mutex_unlock(&halves_lock);
}
