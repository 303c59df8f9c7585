// SPDX-License-Identifier: GPL-2.0
/* What the kernel says before a reset: each line of its log as it comes, and why it goes down. */
#include <linux/tracepoint.h>

#include "src/base/compat/compat.h"
#include "src/base/host.h"
#include "src/core/box/box.h"

static struct tracepoint *printed;

/* It may be an NMI, with the other CPUs stopped anywhere. */
static void note_ending(struct box *box, enum kmsg_dump_reason reason)
{
	kt_box_seal_at_once(box);
	/* The machine may live on after an oops. After a panic, it restarts as in an emergency. */
	if (reason == KMSG_DUMP_OOPS || box->cover.ending == KTRAIL_BOX_PANIC)
		return;
	box->cover.ending = reason == KMSG_DUMP_PANIC ? KTRAIL_BOX_PANIC :
			    reason == KMSG_DUMP_EMERG ? KTRAIL_BOX_EMERGENCY :
							KTRAIL_BOX_SHUTDOWN;
	kt_box_write_cover(box);
}

static void on_print(void *box, const char *text, size_t length)
{
	length -= length && text[length - 1] == '\n';
	kt_box_store_line(box, text, length);
	/* With kdump, this line is all that is heard of a panic. */
	if (oops_in_progress &&
	    strnstr(text, "Kernel panic - not syncing", length))
		note_ending(box, KMSG_DUMP_PANIC);
}

static void on_dump(struct kmsg_dumper *dumper, kmsg_dump_cause_t cause)
{
	note_ending(container_of(dumper, struct box, dumper),
		    kmsg_dump_reason_of(cause));
}

void kt_box_start_listening(struct box *box)
{
	printed = kt_find_tracepoint("console");
	if (!printed || tracepoint_probe_register(printed, on_print, box))
		pr_warn("the kernel's log is not kept in the reserved memory\n");

	box->dumper.dump = on_dump;
	box->dumper.max_reason = KMSG_DUMP_MAX;
	kmsg_dump_register(&box->dumper);
}

void kt_box_stop_listening(struct box *box)
{
	kmsg_dump_unregister(&box->dumper);
	if (printed)
		tracepoint_probe_unregister(printed, on_print, box);
	synchronize_rcu();
}
