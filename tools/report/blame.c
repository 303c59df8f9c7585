// SPDX-License-Identifier: GPL-2.0
#include "tools/report/blame.h"

#include "tools/units.h"

/* Paths are kept for good, so only those of waits that matter. */
#define WAIT_WITH_PATH (5 * MILLISECOND)

static struct blame *blame_of(const struct machine *machine,
			      struct thread *thread)
{
	struct blame *blame = thread->data;

	if (!blame) {
		blame = thread->data = g_new0(struct blame, 1);
		blame->first = machine->now;
	}
	return blame;
}

static bool reaches(enum reach reach, const struct thread *thread,
		    int other_pid)
{
	return reach == ANY_WAKER || thread->process->pid == other_pid;
}

/* Someone may be waiting for the child already, and so for what its parent did before. */
void blame_birth(struct machine *machine, struct thread *child,
		 struct thread *parent)
{
	for (enum reach reach = 0; reach < NR_REACHES; reach++) {
		blame_of(machine, child)->chains[reach].birth = machine->now;
		if (reaches(reach, child, parent->process->pid))
			chain_add_since(
				&blame_of(machine, child)->chains[reach],
				&blame_of(machine, parent)->chains[reach], 0);
	}
}

void blame_wake(struct machine *machine, struct thread *thread,
		struct thread *waker)
{
	for (enum reach reach = 0; reach < NR_REACHES; reach++) {
		if (reaches(reach, thread, waker->process->pid))
			chain_add_since(
				&blame_of(machine, thread)->by_waker[reach],
				&blame_of(machine, waker)->chains[reach],
				thread->activity.since);
	}
}

static struct link link_of(enum reach reach, const struct thread *thread,
			   const struct span *span, int64_t end)
{
	struct link link = { .pid = thread->process->pid,
			     .begin = span->begin,
			     .end = end,
			     .time = end - span->begin };

	if (reach == OWN_PROCESS) {
		link.reason =
			reason_for("", NULL, span->cause,
				   !reaches(reach, thread, span->waker_pid) &&
					   span->waker_pid);
	} else {
		link.reason = reason_for(thread->process->name, span->call,
					 span->cause, false);
		link.path = link.time >= WAIT_WITH_PATH ?
				    g_intern_string(span->path) :
				    NULL;
		link.path_time = link.path ? link.time : 0;
	}
	return link;
}

static void settle(struct blame *blame, enum reach reach,
		   const struct thread *thread, const struct span *span)
{
	struct chain *chain = &blame->chains[reach],
		     *by_waker = &blame->by_waker[reach];
	struct link own;

	/* The waker explains the wait from when the trace first has it. */
	if (!span->waker_pid)
		by_waker->count = 0;
	own = link_of(reach, thread, span,
		      by_waker->count ? by_waker->links[0].begin : span->end);
	chain_add(chain, &own);
	chain_add_since(chain, by_waker, 0);
	chain_add_since(chain, &blame->since_wake[reach], 0);
	by_waker->count = blame->since_wake[reach].count = 0;
}

void blame_span(struct machine *machine, struct thread *thread,
		const struct span *span)
{
	struct blame *blame = blame_of(machine, thread);

	blame->first = MIN(blame->first, span->begin);
	if (span->cause == CAUSE_RUNNING)
		blame->cpu_time += span->end - span->begin;

	for (enum reach reach = 0; reach < NR_REACHES; reach++) {
		struct link link;

		if (span->is_wait) {
			settle(blame, reach, thread, span);
			continue;
		}
		link = link_of(reach, thread, span, span->end);
		chain_add(thread->activity.has_wait ?
				  &blame->since_wake[reach] :
				  &blame->chains[reach],
			  &link);
	}
}

void blame_free(struct blame *blame)
{
	for (enum reach reach = 0; reach < NR_REACHES; reach++) {
		chain_free(&blame->chains[reach]);
		chain_free(&blame->by_waker[reach]);
		chain_free(&blame->since_wake[reach]);
	}
	g_free(blame);
}
