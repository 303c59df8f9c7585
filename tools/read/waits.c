// SPDX-License-Identifier: GPL-2.0
#include "tools/read/waits.h"

#include <errno.h>

#include "tools/read/files.h"

/* In the state dump. */
#define STATUS_WAITING 5

static bool is_watched(const struct machine *machine,
		       const struct thread *thread)
{
	return thread->is_recorded && !thread->is_unstarted &&
	       machine->description.roles[ROLE_SWITCH];
}

static bool has_timed_out(const struct call *call)
{
	return call->exit &&
	       (call->kind->wait == WAITS_ON_MANY ?
			!call->result :
			call->error == ETIMEDOUT || call->error == EAGAIN);
}

static bool names_file(const struct call *call)
{
	for_each_member(member, call->entry) {
		if (member->is_descriptor || member->kind == VALUE_TEXT)
			return true;
	}
	return false;
}

/* For a wait that a signal could end. Among file systems, FUSE has those. */
static enum cause cause_by_file(const struct call *call)
{
	const struct file *file = call->files[0];

	if (!call->entry || !names_file(call) ||
	    (file && file->kind == FILE_OTHER))
		return CAUSE_OTHER;
	if (file && file->kind == FILE_TIMER)
		return CAUSE_SLEEP;
	/* If it has a path, that is most likely a named pipe's. */
	if (call->kind->wait == WAITS_ON_STREAM)
		return CAUSE_PIPE;
	return (file ? file->kind == FILE_STORED :
		       !find_field(call->entry, "fd")) ?
		       CAUSE_DISK :
		       CAUSE_OTHER;
}

/* A disk's wait, unlike the others, is one that a signal cannot end. */
static enum cause cause_of_uninterruptible(const struct thread *thread)
{
	const struct call *call = &thread->call;
	const struct file *file = call->files[0];

	if (call->kind && call->kind->effect == EFFECT_FORK)
		return CAUSE_CHILD;
	if (thread->activity.has_begun_io)
		return CAUSE_DISK;
	if (thread->is_exiting || (file && file->kind != FILE_STORED))
		return CAUSE_OTHER;
	/* Outside a call, it is a page fault. */
	if (!call->entry || call->kind->wait == WAITS_ON_DISK)
		return CAUSE_DISK;
	return call->kind->wait <= WAITS_ON_STREAM && names_file(call) ?
		       CAUSE_DISK :
		       CAUSE_OTHER;
}

static enum cause cause_of_wait(const struct machine *machine,
				const struct thread *thread)
{
	const struct call *call = &thread->call;
	int64_t state = thread->activity.sleep_state;

	if (state & STATE_UNINTERRUPTIBLE)
		return cause_of_uninterruptible(thread);
	if (!(state & (STATE_INTERRUPTIBLE | STATE_IDLE)))
		return CAUSE_OTHER;
	if (!call->kind)
		return machine->description.roles[ROLE_ENTRY] &&
				       !(state & STATE_IDLE) ?
			       CAUSE_OTHER :
			       CAUSE_SLEEP;

	switch (call->kind->wait) {
	case WAITS_ON_TIME:
		return CAUSE_SLEEP;
	case WAITS_ON_CHILD:
		return CAUSE_CHILD;
	case WAITS_ON_DISK:
		return CAUSE_DISK;
	case WAITS_ON_SOCKET:
		return CAUSE_PIPE;
	case WAITS_ON_LOCK:
		return has_timed_out(call) ? CAUSE_SLEEP : CAUSE_LOCK;
	case WAITS_ON_MANY:
		return has_timed_out(call) ? CAUSE_SLEEP : CAUSE_PIPE;
	default:
		return cause_by_file(call);
	}
}

/* A timer or a disk wakes a thread from an interrupt, in whichever thread runs then. */
static bool waker_is_cause(const struct machine *machine,
			   const struct thread *thread, enum cause cause)
{
	if (!machine->description.roles[ROLE_ENTRY])
		return true;
	return cause != CAUSE_DISK && cause != CAUSE_SLEEP &&
	       !(thread->call.kind && has_timed_out(&thread->call));
}

void settle_wait(struct machine *machine, struct thread *thread)
{
	struct activity *activity = &thread->activity;
	const struct call *call = &thread->call;
	struct span *wait = &activity->wait;
	g_autofree char *path = NULL;

	if (!activity->has_wait)
		return;
	activity->has_wait = false;
	wait->cause = cause_of_wait(machine, thread);
	wait->is_wait = true;
	wait->call = call->kind;
	wait->is_idle = activity->sleep_state & STATE_IDLE;
	if (!waker_is_cause(machine, thread, wait->cause)) {
		wait->waker_pid = 0;
		*wait->waker = '\0';
	}

	if (call->entry) {
		for_each_member(member, call->entry) {
			if (!path && member->kind == VALUE_TEXT &&
			    member->number)
				path = resolve_path(thread->process, call,
						    member);
		}
	}
	wait->path = path ?: call->files[0] ? call->files[0]->path : NULL;
	NOTIFY(machine, span, thread, wait);
}

/* Ends the thread's present span, of which the caller has filled in what it knows. */
static void change_state(struct machine *machine, struct thread *thread,
			 int state, struct span *span)
{
	struct activity *activity = &thread->activity;

	span->begin = activity->since;
	span->end = machine->now;
	span->is_cut = activity->is_cut || machine->is_finished;
	span->is_unsure = is_unsure_since(machine, activity->nr_losses);
	span->is_after_wake = activity->is_after_wake;

	if (activity->state == BLOCKED) {
		activity->wait = *span;
		activity->has_wait = true;
	} else if (activity->state != UNSEEN) {
		span->cause = activity->state == RUNNING  ? CAUSE_RUNNING :
			      activity->state == RUNNABLE ? CAUSE_CPU :
							    CAUSE_OTHER;
		span->is_unsure |= activity->state == UNKNOWN;
		NOTIFY(machine, span, thread, span);
	}
	activity->state = state;
	activity->since = machine->now;
	activity->nr_losses = machine->nr_losses;
	activity->is_cut = activity->is_after_wake = false;
}

static void enter_state(struct machine *machine, struct thread *thread,
			int state)
{
	change_state(machine, thread, state, &(struct span){});
}

void note_running(struct machine *machine, struct thread *thread)
{
	struct activity *activity = &thread->activity;

	if (activity->state == RUNNING || !is_watched(machine, thread))
		return;
	/* The switch is missing, so it is not known how long it waited for it. */
	if (activity->state == RUNNABLE)
		activity->state = UNKNOWN;
	enter_state(machine, thread, RUNNING);
}

void note_switch_out(struct machine *machine, struct thread *thread,
		     int64_t state)
{
	if (!is_watched(machine, thread))
		return;
	note_running(machine, thread);
	if (!(state & STATE_NOT_RUNNABLE))
		return enter_state(machine, thread, RUNNABLE);
	settle_wait(machine, thread);
	enter_state(machine, thread, BLOCKED);
	thread->activity.sleep_state = state;
}

void note_switch_in(struct machine *machine, struct thread *thread,
		    unsigned int cpu, int priority)
{
	struct activity *activity = &thread->activity;

	if (!is_watched(machine, thread))
		return;
	/* The wake-up came while it was on its way out. */
	if (activity->state == BLOCKED && activity->is_woken_early) {
		activity->state = RUNNABLE;
		activity->is_after_wake = true;
	}
	activity->is_woken_early = false;
	/* Its switch out is missing. */
	if (activity->state == RUNNING)
		activity->state = UNKNOWN;
	change_state(machine, thread, RUNNING,
		     &(struct span){ .cpu = cpu, .priority = priority });
}

/* Passes on all its spans up to now. */
static void update(struct machine *machine, struct thread *thread)
{
	settle_wait(machine, thread);
	if (thread->activity.state == RUNNING)
		enter_state(machine, thread, RUNNING);
}

/* Could @call act on a socket or, unless it @needs_socket, on whatever else is polled? */
static bool may_stir(const struct call *call, bool needs_socket)
{
	if (call->kind->wait == WAITS_ON_SOCKET ||
	    strstr(call->kind->name, "kill"))
		return true;
	if (call->kind->wait != WAITS_ON_STREAM &&
	    call->kind->effect != EFFECT_CLOSE)
		return false;
	for (size_t i = 0; i < CALL_FILES_MAX; i++) {
		const struct file *file = call->files[i];

		if (file && (needs_socket ? file->kind == FILE_SOCKET :
					    *file->path != '/'))
			return true;
	}
	return !call->files[0] && call->kind->effect != EFFECT_OPEN;
}

/* A packet or a key wakes a thread from an interrupt, in whichever thread runs then. */
static bool may_be_waker(const struct machine *machine,
			 const struct thread *thread,
			 const struct thread *waker)
{
	const struct call *call = &thread->call;
	const struct file *file = call->files[0];

	if (!waker || !is_watched(machine, waker))
		return false;
	if (waker->is_exiting || !waker->call.kind)
		return waker->is_exiting;
	if (call->kind && (call->kind->wait == WAITS_ON_SOCKET ||
			   (file && file->kind == FILE_SOCKET)))
		return may_stir(&waker->call, true);
	if (!call->kind || call->kind->wait == WAITS_ON_MANY ||
	    (call->kind->wait <= WAITS_ON_STREAM &&
	     (!file || file->kind == FILE_OTHER)))
		return may_stir(&waker->call, false) ||
		       (call->kind && call->kind->effect == EFFECT_OPEN);
	return true;
}

void note_waking(struct machine *machine, struct thread *thread,
		 struct thread *waker)
{
	struct activity *activity = &thread->activity;
	struct span span = {};

	if (!is_watched(machine, thread))
		return;
	activity->is_woken_early = activity->state == RUNNING;
	if (activity->state == RUNNING || activity->state == RUNNABLE)
		return;

	if (activity->state == BLOCKED &&
	    may_be_waker(machine, thread, waker)) {
		span.waker_pid = waker->process->pid;
		strcpy(span.waker, waker->name);
		update(machine, waker);
		NOTIFY(machine, woken, thread, waker);
	}
	change_state(machine, thread, RUNNABLE, &span);
	activity->is_after_wake = true;
}

void note_birth(struct machine *machine, struct thread *child,
		struct thread *parent)
{
	if (!is_watched(machine, child))
		return;
	update(machine, parent);
	enter_state(machine, child, RUNNABLE);
	child->activity.is_after_wake = true;
}

void note_dumped_status(struct machine *machine, struct thread *thread,
			int status)
{
	struct activity *activity = &thread->activity;

	if (activity->state != UNSEEN || status != STATUS_WAITING ||
	    !is_watched(machine, thread))
		return;
	enter_state(machine, thread, BLOCKED);
	activity->sleep_state = STATE_INTERRUPTIBLE;
	activity->is_cut = true;
}

void note_lost(struct machine *machine, struct thread *thread)
{
	if (is_watched(machine, thread))
		enter_state(machine, thread, UNKNOWN);
}

void start_activity(struct machine *machine, struct thread *thread)
{
	thread->is_unstarted = false;
	note_running(machine, thread);
}

void end_activity(struct machine *machine, struct thread *thread)
{
	/* A thread that never gets its CPU has no wait for it to tell of. */
	thread->activity.is_cut |= thread->activity.state != RUNNING;
	if (thread->activity.state == BLOCKED)
		settle_wait(machine, thread);
	enter_state(machine, thread, UNSEEN);
	settle_wait(machine, thread);
}
