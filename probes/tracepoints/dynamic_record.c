// SPDX-License-Identifier: GPL-2.0
/*
 * Such an event has no perf probe that the run-time route could call, so it gets a perf
 * event on every CPU. Older kernels refuse perf a synthetic one, which gets our own probe.
 */
#include <linux/limits.h>
#include <linux/slab.h>

#include "probes/tracepoints/dynamic.h"
#include "probes/tracepoints/pack.h"
#include "src/base/compat/compat.h"

#ifdef CONFIG_PERF_EVENTS

static void deliver(struct perf_event *perf, struct perf_sample_data *sample,
		    struct pt_regs *regs)
{
	struct dynamic_event *dynamic = container_of(
		perf->overflow_handler_context, struct dynamic_event, perf);
	bool is_kprobe = !user_mode(regs) &&
			 (dynamic->kind == KIND_PROBE ||
			  dynamic->kind == KIND_RETURN_PROBE);
	/* Of the others, perf has only some registers. */
	struct ktrail_site site = {
		.regs = is_kprobe ? regs : NULL,
		.address = instruction_pointer(regs),
	};

	if (sample->raw && may_record_probe())
		kt_tp_record(dynamic->event, &site, sample->raw->frag.data,
			     sample->raw->frag.size);
	else
		ktrail_count_missed(&dynamic->event->event, 1);
}

static void report_cpu(struct percpu_perf *perf, unsigned int cpu, int error)
{
	const char *name = container_of(perf, struct dynamic_event, perf)
				   ->event->event.names.name;

	pr_notice_ratelimited("CPU %u does not record %*pE (error %d)\n", cpu,
			      (int)strlen(name), name, error);
}

static int open_perf(struct dynamic_event *dynamic)
{
	dynamic->perf = (struct percpu_perf){
		.attr = TRACE_EVENT_ATTRIBUTES(dynamic->type),
		.handler = deliver,
		.report = report_cpu,
	};
	return kt_percpu_perf_open(&dynamic->perf);
}

#else
#define open_perf(dynamic) (-EOPNOTSUPP)
#endif

/* Field i has the value at @places[i]; for a string, its address. Preemption is off. */
static void on_synthetic(void *data, u64 *values, unsigned int *places)
{
	struct ktrail_event *event = data;
	const struct ctf_type *payload = &event->payload;
	char *start, *at;
	size_t room;
	u32 i;

	if (!ktrail_may_enter()) {
		ktrail_count_missed(event, 1);
		return;
	}
	at = start = ktrail_stage(event);
	if (!start)
		return;
	room = min_t(size_t, PATH_MAX,
		     (KTRAIL_PAYLOAD_MAX - TP_RECORD_MAX) / payload->count);

	for (i = 0; i < payload->count; i++) {
		const struct ctf_type *type = &payload->fields[i].type;
		u64 value = values[places[i]];

		if (type->kind == CTF_INTEGER) {
			at = put_number(at, value, type->bits / BITS_PER_BYTE);
		} else if (type->kind == CTF_STRING) {
			at = kt_put_pointed_text(at, value, SIZE_MAX, room,
						 false);
		} else {
			memset(at, 0, type->count);
			kt_read_text(at, value, type->count);
			ktrail_clear_after_nul(at, type->count);
			at += type->count;
		}
	}
	ktrail_submit(event, start, at - start);
}

/* Not a stack, whose value means something else in each kernel. */
static bool has_only_numbers_and_texts(const struct ctf_type *payload)
{
	u32 i;

	for (i = 0; i < payload->count; i++) {
		const struct ctf_type *type = &payload->fields[i].type;

		if (type->kind != CTF_INTEGER && type->kind != CTF_STRING &&
		    !(type->kind == CTF_ARRAY && type->element->is_text))
			return false;
	}
	return payload->count;
}

static bool is_unchanged(const struct dynamic_event *dynamic,
			 struct vfsmount *tracefs)
{
	char *format =
		kt_dynamic_read_format(tracefs, dynamic->group, dynamic->name);
	bool is_same = !IS_ERR(format) && !strcmp(format, dynamic->format);

	if (!IS_ERR(format))
		kfree(format);
	return is_same;
}

#define CHANGED "it has just been deleted or changed"

/* Takes over @file. */
static const char *open_own_probe(struct dynamic_event *dynamic,
				  struct trace_event_file *file,
				  struct vfsmount *tracefs, int *error)
{
	struct ktrail_event *event = &dynamic->event->event;
	const char *cause = "the kernel refuses a probe on it";

	*error = -EOPNOTSUPP;
	if (!is_unchanged(dynamic, tracefs))
		cause = CHANGED;
	else if (!has_only_numbers_and_texts(&event->payload))
		cause = "this kernel does not hand over the stack of a synthetic event";
	else
		*error = tracepoint_probe_register(file->event_call->tp,
						   on_synthetic, event);
	if (*error) {
		trace_put_event_file(file);
		return cause;
	}
	dynamic->file = file;
	return NULL;
}

const char *kt_dynamic_open(struct dynamic_event *dynamic,
			    struct vfsmount *tracefs, int *error)
{
	struct trace_event_file *file;

	if (dynamic->kind == KIND_SYNTHETIC) {
		*error = -EOPNOTSUPP;
		if (!DYNAMIC_EVENTS_CAN_BE_HELD)
			return "this kernel does not hand over synthetic events";
		file = trace_get_event_file(NULL, dynamic->group,
					    dynamic->name);
		if (IS_ERR(file))
			return CHANGED;
		if (file->event_call->flags & TRACE_EVENT_FL_TRACEPOINT &&
		    !has_perf_probe(file->event_call))
			return open_own_probe(dynamic, file, tracefs, error);
		trace_put_event_file(file);
	}

	*error = open_perf(dynamic);
	if (*error)
		return "perf cannot open it";
	/* Only now can it not be deleted, and its number be given to another. */
	if (is_unchanged(dynamic, tracefs))
		return NULL;
	kt_dynamic_close(dynamic);
	*error = -ENOENT;
	return CHANGED;
}

void kt_dynamic_close(struct dynamic_event *dynamic)
{
	if (dynamic->file) {
		tracepoint_probe_unregister(dynamic->file->event_call->tp,
					    on_synthetic,
					    &dynamic->event->event);
		synchronize_rcu();
		trace_put_event_file(dynamic->file);
		dynamic->file = NULL;
	} else if (IS_ENABLED(CONFIG_PERF_EVENTS)) {
		kt_percpu_perf_close(&dynamic->perf);
		/* With other perf users, the kernel does not wait. */
		synchronize_rcu();
	}
}
