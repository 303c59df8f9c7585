/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an event source (probes/) and the tracer (src/) know of each other. Some
 * of it is exported, for tests that stop half-way through a record. Other
 * modules use <ktrail/events.h>.
 */
#ifndef KTRAIL_SOURCE_H
#define KTRAIL_SOURCE_H

#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/rcupdate.h>
#include <linux/smp.h>

#include "lib/ctf/layout.h"

struct ktrail_event;
struct ktrail_session;
struct pt_regs;
struct ring;

/* The room that ktrail_stage() gives, and so the largest payload. */
#define KTRAIL_PAYLOAD_MAX 16384

/* Sources may rely on this much. Only call stacks in 4 KiB packets leave less. */
#define KTRAIL_ROOM_MIN 3328

/* The longest event name, with its NUL. */
#define KTRAIL_NAME_SIZE 256

enum ktrail_event_kind {
	KTRAIL_TRACEPOINT,
	KTRAIL_SYSCALL_ENTRY,
	KTRAIL_SYSCALL_EXIT,
};

/* Which rules select an event. */
enum ktrail_event_match {
	KTRAIL_MATCH_ANY,
	/* Not the rule "*": a duplicate, or one that feeds on the tracer. */
	KTRAIL_MATCH_NOT_STAR,
	/* Of the bare names of system calls, only "*". It is not listed. */
	KTRAIL_MATCH_ONLY_STAR,
};

/**
 * struct ktrail_event_ops - how the tracer turns an event on and off
 * @attach: a first running session wants the event. Returns 0 or an error
 * @detach: the last one no longer does. Need not wait for running probes
 * @report_missed: those who want the event are about to change. Passes any hits
 *	that the source could not deliver so far to ktrail_count_missed()
 * @obstacle: why the event cannot fire as the machine is set up now, and the
 *	remedy. NULL if it can
 *
 * All may be NULL and may sleep. The tracer's one lock is held, so they are
 * never called concurrently, and must not add or withdraw events. They may run
 * in a module notifier: see src/catalogue.h for what they must not wait for.
 */
struct ktrail_event_ops {
	int (*attach)(struct ktrail_event *event);
	void (*detach)(struct ktrail_event *event);
	void (*report_missed)(struct ktrail_event *event);
	const char *(*obstacle)(struct ktrail_event *event);
};

/**
 * struct ktrail_event - an event class
 * @name: its name in traces
 * @alias: tracepoint: the kernel's name, where that differs, else NULL. System
 *	call: the bare name
 * @group: tracepoint: its folder in tracefs, or NULL
 * @synonyms: system call: its other bare names, with blanks between, or NULL
 * @payload: a struct, with no alignment above a byte
 * @ops: may be NULL
 * @kind: an enum ktrail_event_kind
 * @match: an enum ktrail_event_match
 * @route: tracepoint: an enum ktrail_route, for users to see
 * @preempt_levels: what the source, or the kernel on its behalf, has added to
 *	the preemption count between the traced site and the tracer
 * @syscall_bits: system call: 32 or 64
 * @syscall_index: system call entry: its place in lttng's list. Entries are
 *	added in ascending order of it
 * @needs_hold: it can be attached only while its source is held
 * @is_second_reading: it repeats a hit of another event, whose texts could not
 *	be read then: see ktrail_submit_unread()
 *
 * The other members are the tracer's, and start as zero.
 */
struct ktrail_event {
	const char *name;
	const char *alias;
	union {
		const char *group;
		const char *synonyms;
	};
	struct ctf_type payload;
	const struct ktrail_event_ops *ops;
	u8 kind;
	u8 match;
	u8 route;
	u8 preempt_levels;
	u8 syscall_bits;
	u16 syscall_index;
	bool needs_hold;
	bool is_second_reading;

	u16 room;
	struct hlist_head sinks;
	struct list_head node;
	unsigned long serial;
};

/*
 * Offers an event. Running sessions whose rules match record it from now on.
 * An invalid description is logged and gives -EINVAL. Sleeps.
 *
 * The event and all that it points to stay in place and unchanged until it is
 * withdrawn and its probes have finished. If it is kept and added again, it has
 * the same ids in the sessions that know it.
 */
int ktrail_event_add(struct ktrail_event *event);

/* The same, but gives -EEXIST if a listed tracepoint goes by its name. */
int ktrail_event_add_unique(struct ktrail_event *event);

/* Detaches and unlists an event. Does not wait for running probes. Sleeps. */
void ktrail_event_withdraw(struct ktrail_event *event);

/* A hint that saves work. Any context. */
static inline bool ktrail_event_wanted(const struct ktrail_event *event)
{
	return !hlist_empty(&event->sinks);
}

/*
 * The largest payload that fits a packet of every channel that wants the event:
 * KTRAIL_ROOM_MIN to KTRAIL_PAYLOAD_MAX. One that does not fit after all is
 * counted as discarded. Any context.
 */
static inline size_t ktrail_event_room(const struct ktrail_event *event)
{
	return READ_ONCE(event->room);
}

/*
 * Recording, from any context. The source writes packed CTF bytes to @payload,
 * every one of them: what it leaves unwritten would leak into the trace.
 *
 * A NULL @payload means that there is nothing more to do: nobody wants the
 * hit, or it was counted as discarded. Otherwise preemption is off until the
 * one call that ends the hit.
 */
struct ktrail_hit {
	void *payload;
	struct ring *ring;
};

/*
 * For a size known beforehand. @payload has no alignment, as it usually lies
 * in the ring. End with ktrail_commit(), given the same event and size.
 */
struct ktrail_hit ktrail_reserve(struct ktrail_event *event, size_t size);

/*
 * For a size not yet known. Returns KTRAIL_PAYLOAD_MAX bytes of scratch,
 * aligned for any type, or NULL. End with one of the four calls below.
 */
void *ktrail_stage(struct ktrail_event *event);

/* Gives the payload to each channel, map and notifier that wants it. */
void ktrail_submit(struct ktrail_event *event, const void *payload,
		   size_t size);

/*
 * The same for a hit of which a second reading is to follow. Channels record
 * both. A map or a trigger acts on one: the second, if its filter names a text.
 */
void ktrail_submit_unread(struct ktrail_event *event, const void *payload,
			  size_t size);

/*
 * The same for a record that describes the machine. It belongs to no task, so it
 * passes trackers. It goes to @session alone, unless that is NULL.
 */
void ktrail_submit_fact(struct ktrail_session *session,
			struct ktrail_event *event, const void *payload,
			size_t size);

/* The hit cannot be recorded: counts it as discarded. */
void ktrail_discard(struct ktrail_event *event);

/*
 * A whole hit, from a payload that lies elsewhere. @regs are those of a probe in
 * the kernel's code, else NULL.
 */
void ktrail_record(struct ktrail_event *event, struct pt_regs *regs,
		   const void *payload, size_t size);

/*
 * Counts as discarded some hits that never reached the tracer, in any task. It is
 * safe even where ktrail_may_enter() is false.
 */
void ktrail_count_missed(struct ktrail_event *event, u64 hits);

/*
 * Only a tracepoint checks this for itself: deep in the idle loop, and on a CPU
 * that is starting or dying, RCU would not keep the sinks from being freed.
 */
static __always_inline bool ktrail_may_enter(void)
{
	return rcu_is_watching() && cpu_online(raw_smp_processor_id());
}

/*
 * Is the running code on the event path, rather than interrupting it? Needs
 * preemption off. It cannot tell an NMI from what that interrupts.
 */
bool ktrail_is_own_call(void);

void ktrail_commit_in_place(struct ring *ring);

static __always_inline void ktrail_commit(struct ktrail_event *event,
					  struct ktrail_hit hit, size_t size)
{
	if (likely(hit.ring))
		ktrail_commit_in_place(hit.ring);
	else
		ktrail_submit(event, hit.payload, size);
}

/**
 * struct ktrail_source - a family of events
 * @init: adds its events, at load. On failure it has undone its work
 * @exit: withdraws and frees them, at unload. No session is left, and probes
 *	that were detached before this call have finished
 * @dump: tells a running session the present state of the machine, through
 *	ktrail_submit_fact(). Dumps may run side by side
 * @hold: a rule is made that may select an event that needs_hold, now or when
 *	a module arrives. Gets ready what attaching cannot wait for
 * @let_go: that rule has ended
 * @report_missed: packets are about to be read. Passes on the hits that the
 *	source has yet to count
 *
 * The last four may be NULL. All may sleep, and run without the tracer's lock.
 */
struct ktrail_source {
	int (*init)(void);
	void (*exit)(void);
	int (*dump)(struct ktrail_session *session);
	int (*hold)(void);
	void (*let_go)(void);
	void (*report_missed)(void);
};

/* Ends with NULL. */
extern const struct ktrail_source *const ktrail_sources[];

#endif
