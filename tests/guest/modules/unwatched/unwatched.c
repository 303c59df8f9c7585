// SPDX-License-Identifier: GPL-2.0
/* Emits an event on each CPU that starts, before that is marked online. */
#include <linux/kprobes.h>
#include <linux/module.h>

#include <ktrail/events.h>

static const struct ctf_field fields[] = { { "cpu", CTF_UINT(32) } };

static struct ktrail_module_event event =
	KTRAIL_EVENT_INIT("unwatched", fields);

static int emit(struct kprobe *kprobe, struct pt_regs *regs)
{
	ktrail_emit(&event, ktrail_int(raw_smp_processor_id()));
	return 0;
}

static struct kprobe starting = {
	.symbol_name = "sched_cpu_starting",
	.pre_handler = emit,
};

static int __init unwatched_init(void)
{
	return ktrail_register(&event) ?: register_kprobe(&starting);
}

static void __exit unwatched_exit(void)
{
	unregister_kprobe(&starting);
	ktrail_unregister(&event);
}

module_init(unwatched_init);
module_exit(unwatched_exit);
MODULE_DESCRIPTION("An event that cannot be recorded, for ktrail's tests");
MODULE_LICENSE("GPL");
