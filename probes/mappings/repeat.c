// SPDX-License-Identifier: GPL-2.0
/*
 * A flight recorder overwrites the record of a mapping long before the process ends, and
 * some mappings are never announced. So those in which stacks and samples have found a
 * thread are described when they are first seen, and again after each half of a ring.
 */
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "probes/mappings/mappings.h"
#include "src/base/deferred.h"
#include "src/base/seen_code.h"

#define NR_PLACES BIT(SEEN_CODE_BITS)
#define PERIOD (HZ / 4)
#define HURRIED_TRIES 3

/**
 * struct repeater - covered by the watch, but for @seen and the clearing of @done
 * @seen: see src/base/seen_code.h
 * @done: each of those, once it has been described
 * @described: hashes of the mappings that were, since one has many places
 * @half_turns: of the rings, when those two were last cleared
 * @path: room
 */
struct repeater {
	atomic64_t seen[NR_PLACES];
	u64 done[NR_PLACES];
	u64 described[NR_PLACES];
	u64 half_turns;
	char path[PATH_MAX];
};

static struct repeater *repeater;
static struct ktrail_watch watch;
static struct deferred_call hurry;
static atomic_t tries_left;

static bool is_first_time(pid_t pid, const struct vm_area_struct *vma)
{
	u64 hash = (vma->vm_start * GOLDEN_RATIO_64 + pid) * GOLDEN_RATIO_64 +
		   (vma->vm_file ? file_inode(vma->vm_file)->i_ino : 0);
	u64 *known = &repeater->described[hash_64(hash, SEEN_CODE_BITS)];

	swap(*known, hash);
	return hash != *known;
}

/* The first thread may have ended before the others. */
static struct task_struct *get_thread_of(pid_t pid)
{
	struct task_struct *leader, *thread, *found = NULL;

	rcu_read_lock();
	leader = pid_task(find_pid_ns(pid, &init_pid_ns), PIDTYPE_TGID);
	if (leader) {
		for_each_thread(leader, thread) {
			if (READ_ONCE(thread->mm)) {
				found = get_task_struct(thread);
				break;
			}
		}
	}
	rcu_read_unlock();
	return found;
}

/* Gives false if it is to be tried again. */
static bool describe(u64 place)
{
	const struct mapper mapper = { .pid = seen_process(place),
				       .path = repeater->path };
	struct task_struct *task = get_thread_of(mapper.pid);
	struct vm_area_struct *vma;
	struct mm_struct *mm;

	if (!task)
		return true;
	mm = kt_lock_memory_of(task);
	put_task_struct(task);
	if (!mm)
		return false;

	vma = find_vma(mm, seen_address(place));
	if (vma && vma->vm_start <= seen_address(place) &&
	    is_first_time(mapper.pid, vma))
		kt_mapping_record(&mapper, vma);
	kt_unlock_memory(mm);
	return true;
}

/* The last record of a mapping comes after the stacks that need it, and so outlasts them. */
static void catch_up(struct ktrail_watch *unused)
{
	bool has_turned = ktrail_event_half_turns(&kt_mapping_event) !=
			  repeater->half_turns;
	size_t i;

	/* A task that closes a session as it exits has no root left to find paths from. */
	if (!current->fs)
		return;
	if (has_turned)
		memset(repeater->described, 0, sizeof(repeater->described));
	for (i = 0; i < NR_PLACES; i++) {
		u64 place = atomic64_read(&repeater->seen[i]);

		if (!place ||
		    (place == READ_ONCE(repeater->done[i]) && !has_turned))
			continue;
		repeater->done[i] = describe(place) ? place : 0;
		if (has_turned && repeater->done[i])
			atomic64_set(&repeater->seen[i], 0);
		cond_resched();
	}
	repeater->half_turns = ktrail_event_half_turns(&kt_mapping_event);
}

/* The core's own timer may wait for an idle CPU, by when a process has ended. */
static void poll_places(struct work_struct *work)
{
	ktrail_catch_up();
	queue_delayed_work(kt_workqueue, to_delayed_work(work), PERIOD);
}

static DECLARE_DELAYED_WORK(poll_work, poll_places);

/* The process has its memory locked while it maps, so this comes a tick later, and again. */
static void poll_soon(struct work_struct *work)
{
	ktrail_catch_up();
	if (atomic_dec_if_positive(&tries_left) > 0)
		queue_delayed_work(kt_workqueue, to_delayed_work(work), 1);
}

static DECLARE_DELAYED_WORK(soon_work, poll_soon);

static void poll_now(struct work_struct *work)
{
	atomic_set(&tries_left, HURRIED_TRIES);
	queue_delayed_work(kt_workqueue, &soon_work, 1);
}

void kt_mappings_hurry(unsigned long address)
{
	/* Another file may have been there. */
	WRITE_ONCE(repeater->done[hash_64(place_of(address), SEEN_CODE_BITS)],
		   0);
	note_seen_code(address);
	kt_deferred_queue(&hurry);
}

int kt_mappings_start_repeating(void)
{
	repeater = kvzalloc(sizeof(*repeater), GFP_KERNEL);
	if (!repeater)
		return -ENOMEM;
	kt_deferred_init(&hurry, poll_now);
	rcu_assign_pointer(kt_seen_code, repeater->seen);
	ktrail_watch_start(&watch, catch_up);
	queue_delayed_work(kt_workqueue, &poll_work, PERIOD);
	return 0;
}

void kt_mappings_stop_repeating(void)
{
	RCU_INIT_POINTER(kt_seen_code, NULL);
	kt_deferred_sync(&hurry);
	cancel_delayed_work_sync(&soon_work);
	cancel_delayed_work_sync(&poll_work);
	ktrail_watch_stop(&watch);
	synchronize_rcu();
	kvfree(repeater);
}
