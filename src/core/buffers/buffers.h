/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A channel has a set of buffers: one for each CPU that has been online in its
 * time. A buffer stays until the set is destroyed and its stream is closed.
 */
#ifndef KTRAIL_CORE_BUFFERS_BUFFERS_H
#define KTRAIL_CORE_BUFFERS_BUFFERS_H

#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/wait.h>

#include "lib/ring/ring.h"
#include "src/base/deferred.h"
#include "src/base/memory.h"
#include "src/core/box/box.h"

/**
 * struct buffer - one CPU's ring, and what its reader needs
 * @kref: held by the channel and by the stream
 * @lock: serialises the ring's reader side. Taken last of all locks
 * @ring: in @region
 * @region: its memory
 * @box: whose memory that is, or NULL
 * @readers: woken when a packet closes, and at the end
 * @wake_up: lets a writer, in any context, wake @readers
 * @is_open: 1 while a stream has it
 * @reported: the count of discarded events in the last packet consumed
 * @is_streamed: a consumer has waited for its packets, as none does for snapshots
 * @is_final: the session is gone, and no more packets will come
 */
struct buffer {
	struct kref kref;
	struct mutex lock;
	struct ring *ring;
	struct region region;
	struct box *box;
	wait_queue_head_t readers;
	struct deferred_call wake_up;
	atomic_t is_open;
	u64 reported;
	bool is_streamed;
	bool is_final;
};

/* It lies in @box, if there is one and it has room. Returns an ERR_PTR() on failure. */
struct buffer *kt_buffer_create(const struct ring_config *config,
				struct box *box);
void kt_buffer_put(struct buffer *buffer);

/* As kt_ring_flush() and kt_ring_flush_or_add_empty(). These take the lock. */
void kt_buffer_flush(struct buffer *buffer);
void kt_buffer_flush_or_add_empty(struct buffer *buffer);

/* No writer is left, for now. Closes the last packet. */
void kt_buffer_stopped(struct buffer *buffer);

/* No writer is left, and none will come. */
void kt_buffer_finalize(struct buffer *buffer);

/**
 * struct buffer_slot - one CPU's place in a set
 * @ring: the buffer's, for writers; NULL while there is none
 * @buffer: the same, for everyone else
 * @missed: events that came while there was no buffer
 * @nr_with_contexts: events that were recorded with contexts. The shortest way
 *	into a ring takes none of those, and so need not count
 */
struct buffer_slot {
	struct ring *ring;
	struct buffer *buffer;
	local64_t missed;
	local64_t nr_with_contexts;
};

/**
 * struct buffer_set - the buffers and their upkeep
 * @slots: per CPU
 * @config: of each ring, but for the CPU
 * @hotplug_node: for CPUs that come and go
 * @arrivals: woken when a buffer is added
 * @switch_period: in jiffies; 0 for no switch timer
 * @switch_work: the switch timer
 * @is_fixed: its reader can take no stream later. So it has buffers from the start
 *	for the CPUs that are likely to come online, and gains none
 * @is_shared: all CPUs write to one buffer, so its writers must take turns
 * @box: where its buffers go, or NULL. The session's metadata holds it
 */
struct buffer_set {
	struct buffer_slot __percpu *slots;
	struct ring_config config;
	struct hlist_node hotplug_node;
	wait_queue_head_t arrivals;
	unsigned long switch_period;
	struct delayed_work switch_work;
	bool is_fixed;
	bool is_shared;
	struct box *box;
};

/* Whose that one buffer is. */
#define SHARED_BUFFER_CPU cpumask_first(cpu_possible_mask)

/* Changes whenever one of them that overwrites is half a turn on. */
u64 kt_buffer_slots_half_turns(struct buffer_slot __percpu *slots);

int kt_buffer_sets_init(void);
void kt_buffer_sets_exit(void);

/* @config is valid, and @is_shared and @box are set. On failure, nothing is left to destroy. */
int kt_buffer_set_init(struct buffer_set *set, const struct ring_config *config,
		       u32 switch_timer_us, bool is_fixed);

/* No writer may be left, here and in kt_buffer_set_stopped(). */
void kt_buffer_set_destroy(struct buffer_set *set);

void kt_buffer_set_started(struct buffer_set *set);
void kt_buffer_set_stopped(struct buffer_set *set);

/* NULL if that CPU has none yet. */
struct buffer *kt_buffer_set_get(struct buffer_set *set, unsigned int cpu);

/* The buffer of the lowest CPU that has no stream, or NULL. */
struct buffer *kt_buffer_set_find_unopened(struct buffer_set *set);

#endif
