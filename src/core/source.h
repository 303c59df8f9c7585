/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an event source (a folder of probes/) and the core know of each other. A
 * source describes fields and delivers bytes. Other modules use <ktrail/events.h>.
 */
#ifndef KTRAIL_CORE_SOURCE_H
#define KTRAIL_CORE_SOURCE_H

#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/refcount.h>
#include <linux/smp.h>

#include "lib/ctf/layout.h"
#include "lib/pattern.h"

struct file;
struct ktrail_event;
struct ktrail_session;
struct pt_regs;
struct ring;
struct sink;
struct task_struct;

/* The room that ktrail_stage() gives, and so the largest payload. */
#define KTRAIL_PAYLOAD_MAX 16384

/* Sources may rely on this much. Only call stacks in 4 KiB packets leave less. */
#define KTRAIL_ROOM_MIN 3328

/* The longest name of a listed event, with its NUL. */
#define KTRAIL_NAME_SIZE 256

/**
 * struct ktrail_event_ops - how the core turns an event on and off
 * @attach: a first running target wants the event. Returns 0 or an error
 * @detach: the last one no longer does. Need not wait for running probes
 * @report_missed: the targets that want the event are about to change. Passes any
 *	hits that the source could not deliver so far to ktrail_count_missed()
 * @obstacle: why the event cannot fire as the machine is set up now, and the
 *	remedy. NULL if it can
 * @free: the last reference is gone. The core's lock may be held, or not
 *
 * Any may be NULL. All but @free run under the core's lock, perhaps in a module
 * notifier. They may sleep, but not wait for what src/core/sources.h forbids.
 */
struct ktrail_event_ops {
	int (*attach)(struct ktrail_event *event);
	void (*detach)(struct ktrail_event *event);
	void (*report_missed)(struct ktrail_event *event);
	const char *(*obstacle)(struct ktrail_event *event);
	void (*free)(struct ktrail_event *event);
};

/* Whom a hit concerns, besides the task in which it happens. */
enum ktrail_concern {
	KTRAIL_CONCERNS_NO_OTHER,
	/* The thread whose id is in the payload, as one that is woken. */
	KTRAIL_CONCERNS_THREAD,
	/* It ends work that any task may have begun. */
	KTRAIL_CONCERNS_ALL,
};

/**
 * struct ktrail_event - an event class. It never changes once it is added
 * @names: its name in traces, and the others by which people select it
 * @payload: a struct, with no alignment above a byte
 * @ops: may be NULL
 * @route: an enum ktrail_route, for users to see
 * @preempt_levels: what the source, or the kernel on its behalf, has added to
 *	the preemption count between the traced site and the core
 * @is_second_reading: it repeats a hit of another event, whose texts could not
 *	be read then: see ktrail_submit_unread()
 * @concern: an enum ktrail_concern, for the sessions that follow some tasks
 * @tid_at: with KTRAIL_CONCERNS_THREAD, the offset of a 32-bit id in every payload
 * @node: in its source's @events. The source may use it after a withdrawal
 *
 * @source_index, @room, @refs, @sinks, @direct_sink and @serial are the core's, and
 * start as zero.
 */
struct ktrail_event {
	struct event_names names;
	struct ctf_type payload;
	const struct ktrail_event_ops *ops;
	u8 route;
	u8 preempt_levels;
	bool is_second_reading;
	u8 concern;
	u16 tid_at;

	u8 source_index;
	u16 room;
	refcount_t refs;
	struct hlist_head sinks;
	const struct sink __rcu *direct_sink;
	struct list_head node;
	unsigned long serial;
};

/**
 * struct ktrail_place - a spot in code, which a rule may give in place of a name
 * @kind: an instruction or a function of the kernel, or a program's file
 * @symbol: kernel: the function's name, or NULL to use @address
 * @offset: from @symbol; else 0
 * @address: without @symbol; else 0
 * @on_entry: function: its entry is wanted
 * @on_return: function: its return is wanted
 * @file: file: NULL if the caller's descriptor was bad. Offsets come by @add_site
 *
 * The values are a user's, and unchecked. The pattern's text names the event.
 */
struct ktrail_place {
	enum {
		KTRAIL_PLACE_INSTRUCTION,
		KTRAIL_PLACE_FUNCTION,
		KTRAIL_PLACE_FILE,
	} kind;
	const char *symbol;
	u64 offset;
	u64 address;
	bool on_entry;
	bool on_return;
	struct file *file;
};

/* Returns true to end the walk. */
typedef bool ktrail_event_visitor(const struct ktrail_event *event, void *data);

/**
 * struct ktrail_source - a family of events. Any function but @selects may be NULL
 * @init: at load. On failure it has undone its work
 * @exit: at unload. No rule is left, probes that were detached have finished, and
 *	the core will not look at the source's events again
 * @open: a rule is made; @place may be NULL. Adds the events that it makes for the
 *	rule, and gets ready what attaching cannot wait for. Returns the source's
 *	state for this rule, NULL for none, or an ERR_PTR()
 * @selects: does that rule select this event of the source?
 * @list: visits the events that a rule could select, which need not exist yet.
 *	Returns true if the visitor ended the walk. A source without it is asked about
 *	a pattern by a rule that is only opened and closed
 * @add_site: one more offset in the place's file, before the rule is first enabled
 * @prepare: the rule's events are about to be attached. Does for all of them at once
 *	whatever may have to wait for a file, for another process or for the kernel
 * @release: undoes @prepare, once the rule no longer has them attached
 * @close: the rule has ended, and is released
 * @dump: tells a running session the present state of the machine, through
 *	ktrail_submit_state(). Those of several sessions may run side by side
 * @events: those that are added. The core changes this under its lock
 * @index: the core's
 *
 * @selects and @list run under the core's lock, and the others without it.
 * @add_site, @prepare, @release and @close are called only with a state, and one
 * at a time for each. @open needs a @close, and @prepare a @release.
 */
struct ktrail_source {
	int (*init)(void);
	void (*exit)(void);
	void *(*open)(const struct pattern *pattern,
		      const struct ktrail_place *place);
	bool (*selects)(const struct pattern *pattern, const void *state,
			const struct ktrail_event *event);
	bool (*list)(const struct ktrail_source *source,
		     ktrail_event_visitor *visit, void *data);
	int (*add_site)(void *state, u64 offset);
	int (*prepare)(void *state);
	void (*release)(void *state);
	void (*close)(void *state);
	int (*dump)(struct ktrail_session *session);

	struct list_head events;
	u8 index;
};

/*
 * For @open and @prepare, with the pattern that @open got: tells the user why the rule
 * fails, or what it leaves out. It is logged, and the ktrail command prints it. At any
 * other time, with NULL, it is only logged.
 */
__printf(2, 3) void ktrail_remark(const struct pattern *pattern,
				  const char *format, ...);

#define ktrail_refuse(pattern, error, ...) \
	(ktrail_remark(pattern, __VA_ARGS__), error)

/* What a reader needs, to put names to the numbers in a trace. */
enum ktrail_need {
	KTRAIL_NEEDS_KERNEL_NAMES = 1,
	KTRAIL_NEEDS_MAPPINGS = 2,
	KTRAIL_NEEDS_CGROUPS = 4,
};

/* For @open. A channel that gets the rule then records those too. */
void ktrail_need(const struct pattern *pattern, unsigned int needs);

/*
 * For what a source only learns by looking. @catch_up passes that on, before packets are
 * read, before a stop, and about once a second. No two run at once, and none may wait for
 * what src/core/sources.h forbids. All three functions sleep; the core's lock may be held.
 */
struct ktrail_watch {
	void (*catch_up)(struct ktrail_watch *watch);
	struct list_head node;
};

void ktrail_watch_start(struct ktrail_watch *watch,
			void (*catch_up)(struct ktrail_watch *watch));
void ktrail_watch_stop(struct ktrail_watch *watch);
void ktrail_catch_up(void);

/* For the file that defines a source, and for src/main.c. */
#define KTRAIL_DECLARE_SOURCE(name) \
	extern struct ktrail_source kt_##name##_source

/*
 * Tells the core of a new event. Active rules that select it record it from now on.
 * On success the source holds a reference. An invalid description is logged and
 * gives -EINVAL. Takes the core's lock.
 */
int ktrail_event_add(struct ktrail_source *source, struct ktrail_event *event);

/*
 * Detaches an event for good, without waiting for running probes. Takes the core's
 * lock. An equal event that is added later inherits its ids in the sessions.
 */
void ktrail_event_withdraw(struct ktrail_event *event);

/* Before it drops its reference, the source withdraws the event and waits for its probes. */
void ktrail_event_put(struct ktrail_event *event);

/* Calls the @list of each source. Takes the core's lock. */
bool ktrail_for_each_listed(ktrail_event_visitor *visit, void *data);

/* Only a hint, to save work: the answer may change at once. Any context. */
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
 * Task, softirq, interrupt and NMI, and one more for a context that enters
 * twice, as when a copy from user space fires the page fault tracepoint.
 */
#define KTRAIL_MAX_DEPTH 5

/* The hits under way on a CPU. At 0, none of its rings has a writer. */
DECLARE_PER_CPU(size_t, kt_depth);

/* For ktrail_reserve(): to return both halves, x86 would need a frame pointer. */
DECLARE_PER_CPU(struct ring *[KTRAIL_MAX_DEPTH], kt_reserved_rings);
void *kt_reserve(struct ktrail_event *event, size_t size);

/*
 * For a size known beforehand. @payload has no alignment, as it usually lies
 * in the ring. End with ktrail_commit(), given the same event and size.
 */
static __always_inline struct ktrail_hit
ktrail_reserve(struct ktrail_event *event, size_t size)
{
	struct ktrail_hit hit = { kt_reserve(event, size) };

	if (likely(hit.payload))
		hit.ring = __this_cpu_read(
			kt_reserved_rings[__this_cpu_read(kt_depth) - 1]);
	return hit;
}

/*
 * For a size not yet known. Returns KTRAIL_PAYLOAD_MAX bytes of scratch,
 * aligned for any type, or NULL. End with ktrail_submit(), one of its two variants,
 * or ktrail_discard().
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
 * passes trackers, though a session that follows some tasks learns of no other that it
 * concerns. It goes to @session alone, unless that is NULL.
 */
void ktrail_submit_state(struct ktrail_session *session,
			 struct ktrail_event *event, const void *payload,
			 size_t size);

/* False if @session follows some tasks, and so is to learn nothing of this one. */
bool ktrail_session_may_know(const struct ktrail_session *session,
			     const struct task_struct *task);

/*
 * Hands a file that the process @pid runs to the clients that collect those, of sessions
 * that want @event. @id tells it from other files. It takes spinlocks.
 */
void ktrail_offer_file(struct ktrail_event *event, pid_t pid, struct file *file,
		       const char *id);

/*
 * Changes whenever an overwriting ring that takes @event is half a turn on, by when what
 * describes the machine had better be said again. The caller has it attached.
 */
u64 ktrail_event_half_turns(const struct ktrail_event *event);

/* The hit cannot be recorded: counts it as discarded. */
void ktrail_discard(struct ktrail_event *event);

/*
 * Counts as discarded some hits that never reached the tracer, in any task. It is
 * safe even where ktrail_may_enter() is false.
 */
void ktrail_count_missed(struct ktrail_event *event, u64 hits);

/*
 * The same for hits of any of several events: call it for each, with one new @round, and
 * each target counts them once. From a watch.
 */
void ktrail_count_missed_once(struct ktrail_event *event, u64 hits,
			      unsigned long round);

/*
 * Deep in the idle loop, and on a CPU that is starting or dying, RCU would not keep
 * the sinks from being freed. Any source but a tracepoint must check this first.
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

/* Reads the monotonic clock as such a call, since its driver can be probed. Preemption is off. */
u64 ktrail_own_time(void);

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
 * struct ktrail_site - the traced site of a hit, where that is not ktrail's caller
 * @event: what was hit. A hit of another event that interrupts ignores this
 * @regs: those of a probe in the kernel's code or of a sample, else NULL
 * @address: the site's innermost frame
 * @is_interruptible: the site had interrupts on
 * @is_sampled: an interrupt of the source's own has found it there
 */
struct ktrail_site {
	const struct ktrail_event *event;
	struct pt_regs *regs;
	unsigned long address;
	bool is_interruptible;
	bool is_sampled;
};

DECLARE_PER_CPU(const struct ktrail_site *, ktrail_current_site);

/* Before a hit, with preemption off. Returns the site to put back after it. */
static __always_inline const struct ktrail_site *
ktrail_set_site(const struct ktrail_site *site)
{
	const struct ktrail_site *outer = __this_cpu_read(ktrail_current_site);

	/* A hit that interrupts must find it filled. */
	barrier_data(site);
	__this_cpu_write(ktrail_current_site, site);
	return outer;
}

#endif
