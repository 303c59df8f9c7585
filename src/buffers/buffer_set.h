/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A channel's buffers: one for each CPU that has been online in its time. A
 * buffer, once there, stays until the set is destroyed.
 *
 * A fixed set is for a reader that can take no stream later. It has buffers from
 * the start for the CPUs that are likely to come online, and gains none.
 */
#ifndef KTRAIL_BUFFER_SET_H
#define KTRAIL_BUFFER_SET_H

#include <linux/percpu.h>
#include <linux/workqueue.h>

#include "src/buffers/buffer.h"

/**
 * struct buffer_slot - one CPU's place in a set
 * @ring: the buffer's, for writers; NULL while there is none
 * @buffer: the same, for everyone else
 * @missed: events that came while there was no buffer
 */
struct buffer_slot {
	struct ring *ring;
	struct buffer *buffer;
	local64_t missed;
};

/**
 * struct buffer_set - the buffers and their upkeep
 * @slots: per CPU
 * @config: of each ring, but for the CPU
 * @node: in the list that CPU hotplug walks
 * @arrivals: woken when a buffer is added
 * @switch_period: in jiffies; 0 for no switch timer
 * @switch_work: the switch timer
 * @is_fixed: see above
 */
struct buffer_set {
	struct buffer_slot __percpu *slots;
	struct ring_config config;
	struct list_head node;
	wait_queue_head_t arrivals;
	unsigned long switch_period;
	struct delayed_work switch_work;
	bool is_fixed;
};

int buffer_sets_init(void);
void buffer_sets_exit(void);

/* @config is valid. On failure, nothing is left to destroy. */
int buffer_set_init(struct buffer_set *set, const struct ring_config *config,
		    u32 switch_timer_us, bool is_fixed);

/* No writer is left, for this and for buffer_set_stopped(). */
void buffer_set_destroy(struct buffer_set *set);

void buffer_set_started(struct buffer_set *set);
void buffer_set_stopped(struct buffer_set *set);

/* NULL if that CPU has none yet. */
struct buffer *buffer_set_get(struct buffer_set *set, unsigned int cpu);

/* The buffer of the lowest CPU that has no stream, or NULL. */
struct buffer *buffer_set_find_unopened(struct buffer_set *set);

#endif
