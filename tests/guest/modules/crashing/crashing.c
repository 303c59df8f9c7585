// SPDX-License-Identifier: GPL-2.0
/*
 * Panics, while it loads, from inside a probe. It records numbered events until
 * a kretprobe catches one that has its place in the ring but no payload yet.
 * The probe's handler records some more, as an interrupt might, and panics.
 */
#include <linux/kprobes.h>
#include <linux/module.h>

#include <ktrail/events.h>

#define COUNT 1000

static const struct ctf_field fields[] = {
	{ "number", CTF_UINT(32) },
	{ "is_nested", CTF_UINT(8) },
};

static struct ktrail_module_event event =
	KTRAIL_EVENT_INIT("crashing_step", fields);

static struct task_struct *victim;
static u32 next_number;

static void record_many(bool is_nested)
{
	int i;

	for (i = 0; i < COUNT; i++) {
		u32 number = next_number++;

		ktrail_emit(&event, ktrail_int(number), ktrail_int(is_nested));
	}
}

static int after_reservation(struct kretprobe_instance *instance,
			     struct pt_regs *regs)
{
	if (current != victim)
		return 0;
	record_many(true);
	panic("inside a probe");
}

/* Makes the first reservation of each packet. */
static struct kretprobe probe = {
	.kp.symbol_name = "ktrail:kt_ring_reserve_slowly",
	.handler = after_reservation,
};

static int __init crashing_init(void)
{
	int error = ktrail_register(&event);

	if (error)
		return error;

	record_many(false);
	error = register_kretprobe(&probe);
	if (!error) {
		victim = current;
		record_many(false);
		unregister_kretprobe(&probe);
	}
	ktrail_unregister(&event);

	/* No session took the event, or its packets are too large. */
	return error ?: -ENODATA;
}

module_init(crashing_init);

MODULE_DESCRIPTION("A panic inside a probe, for the tests of ktrail");
MODULE_LICENSE("GPL");
