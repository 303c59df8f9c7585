// SPDX-License-Identifier: GPL-2.0
/* What programs write to a trace_marker file of tracefs. */
#include <linux/trace.h>

#include "probes/common/common.h"

KTRAIL_DECLARE_SOURCE(marker);

/* As tracefs's events/ftrace/print/format has it. */
struct marker_record {
	struct trace_entry header;
	unsigned long ip;
	char text[];
};

static const struct ctf_field fields[] = {
	{ "msg", CTF_TEXT },
};

static struct ktrail_event event;

/* In the writer's call, with preemption off. The kernel has ended the text with a newline. */
static void on_marker(struct trace_export *export, const void *entry,
		      unsigned int size)
{
	const struct marker_record *record = entry;
	char *payload = ktrail_stage(&event), *end;
	size_t length;

	if (!payload)
		return;
	length = strnlen(record->text,
			 size - min_t(size_t, size, sizeof(*record)));
	length -= length && record->text[length - 1] == '\n';
	end = kt_put_pointed_text(payload, (unsigned long)record->text, length,
				  ktrail_event_room(&event), false);
	ktrail_submit(&event, payload, end - payload);
}

static struct trace_export export = {
	.write = on_marker,
	.flags = TRACE_EXPORT_MARKER,
};

static int attach(struct ktrail_event *unused)
{
	return register_ftrace_export(&export) ? -EINVAL : 0;
}

static void detach(struct ktrail_event *unused)
{
	unregister_ftrace_export(&export);
	/* The kernel does not wait, and a writer may still follow our link to the next. */
	synchronize_rcu();
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
};

static struct ktrail_event event = {
	.names = { .name = "trace_marker",
		   .alias = "print",
		   .group = "ftrace",
		   .is_on_request = true },
	.payload = CTF_STRUCT_OF(fields),
	.ops = &ops,
	/* ftrace's ring, and the walk over its exports. */
	.preempt_levels = 2,
};

static int marker_init(void)
{
	return ktrail_event_add(&kt_marker_source, &event);
}

struct ktrail_source kt_marker_source = {
	.init = marker_init,
	.selects = kt_select_by_name,
	.list = kt_list_added,
};
