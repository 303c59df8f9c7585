// SPDX-License-Identifier: GPL-2.0
/*
 * The run-time route. Every trace event has a perf probe, which fills a record in
 * a buffer of perf's. This chooses the mechanism that fetches the record, and keeps
 * it open while it may be needed.
 *
 * Opening or closing takes the kernel's event_mutex, and closing waits for other
 * tracers' probes. So rules open it beforehand, and attaching only registers a probe.
 */
#include "probes/tracepoints/run_time.h"

#include <linux/module.h>

#include "probes/tracepoints/attach.h"
#include "probes/tracepoints/mechanism.h"
#include "src/base/deferred.h"

#define CREATE_TRACE_POINTS
#include "probes/tracepoints/own_event.h"

/* "ktrail doctor" reads this, so it ends up telling which mechanism is in use. */
static bool read_back = true;
module_param(read_back, bool, 0444);
MODULE_PARM_DESC(
	read_back,
	"Read run-time events from perf's buffer; if off, perf delivers them");

static const struct tp_mechanism *mechanism;

/* Covers @is_open. Only work items take it, and event_mutex under it. */
static DEFINE_MUTEX(open_lock);
static bool is_open;

/* Rules and attached events. It rises from 0 only under the lock, while open. */
static atomic_t nr_users;

static void close_unless_used(struct work_struct *work)
{
	mutex_lock(&open_lock);
	if (is_open && !atomic_read(&nr_users)) {
		mechanism->close();
		is_open = false;
	}
	mutex_unlock(&open_lock);
}

static DECLARE_WORK(close_work, close_unless_used);

struct opening {
	struct work_struct work;
	int error;
};

static void open_for_user(struct work_struct *work)
{
	struct opening *opening = container_of(work, struct opening, work);

	mutex_lock(&open_lock);
	opening->error = is_open ? 0 : mechanism->open(&event_ktrail_carrier);
	if (!opening->error) {
		is_open = true;
		/* The partner is atomic_inc_not_zero(), a full barrier when it succeeds. */
		smp_mb__before_atomic();
		atomic_inc(&nr_users);
	}
	mutex_unlock(&open_lock);
}

int kt_tp_run_time_get(void)
{
	struct opening opening;

	if (atomic_inc_not_zero(&nr_users))
		return 0;

	/* Perf checks who opens an event, and the caller may lack the right. */
	INIT_WORK_ONSTACK(&opening.work, open_for_user);
	queue_work(kt_workqueue, &opening.work);
	flush_work(&opening.work);
	destroy_work_on_stack(&opening.work);
	return opening.error;
}

/* Does not wait, so the core's lock may be held. Was that the last user? */
static bool drop_user(void)
{
	bool is_last = atomic_dec_and_test(&nr_users);

	if (is_last)
		queue_work(kt_workqueue, &close_work);
	return is_last;
}

void kt_tp_run_time_put(void)
{
	/* Closing pins the module, which the caller may be about to remove. */
	if (drop_user())
		flush_work(&close_work);
}

static int attach(struct ktrail_event *event)
{
	int error;

	/* A rule that named a compiled event is no user, yet selects a module's namesake. */
	if (!atomic_inc_not_zero(&nr_users))
		return -ENODEV;
	error = kt_tp_attach(event);
	if (error)
		drop_user();
	return error;
}

static void detach(struct ktrail_event *event)
{
	kt_tp_detach(event);
	if (!mechanism->may_linger)
		kt_tp_stop_lingering(to_tp_event(event));
	drop_user();
}

static void free_event(struct ktrail_event *event)
{
	if (mechanism->unbind)
		mechanism->unbind(to_tp_event(event));
	kt_tp_free(event);
}

static const struct ktrail_event_ops run_time_ops = {
	.attach = attach,
	.detach = detach,
	.obstacle = kt_tp_obstacle,
	.free = free_event,
};

int kt_tp_run_time_bind(struct tp_event *event,
			const struct trace_event_call *call)
{
	if (!call->class->perf_probe)
		return -EOPNOTSUPP;
	event->tracepoint = call->tp;
	event->perf_probe = call->class->perf_probe;
	event->event.ops = &run_time_ops;
	return mechanism->bind(event);
}

static int try_mechanism(const struct tp_mechanism *candidate)
{
	int error;

	mechanism = candidate;
	error = kt_tp_run_time_get();
	if (error)
		return error;
	error = mechanism->prove(&event_ktrail_carrier);
	kt_tp_run_time_put();
	return error;
}

int kt_tp_run_time_init(void)
{
	int error;

	if (read_back) {
		error = try_mechanism(&kt_tp_read_back);
		if (!error)
			return 0;
		pr_notice(
			"records cannot be read from perf's buffer here (error %d): run-time events cost more, and some misses go uncounted\n",
			error);
		read_back = false;
	}
	return try_mechanism(&kt_tp_carrier);
}

void kt_tp_run_time_exit(void)
{
	flush_work(&close_work);
}
