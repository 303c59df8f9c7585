// SPDX-License-Identifier: GPL-2.0
/*
 * Records, while it loads, an event that an interrupt's event interrupts, which
 * an NMI's event interrupts in turn. Each is unfinished at that moment.
 */
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include <trace/events/power.h>

#include <ktrail/events.h>

#define OVERSIZED 5000

static int count, oversized, recursions;
module_param(count, int, 0);
module_param(oversized, int, 0);
module_param(recursions, int, 0);

/*
 * Fire cpu_frequency, with the number and the depth, in place of our own event. Its
 * compiled probe fills the ring itself, and a kprobe stops it before the commit.
 */
static bool in_place;
module_param(in_place, bool, 0);

static const struct ctf_type s32_type = CTF_SINT(32);

static const struct ctf_field step_fields[] = {
	{ "depth", CTF_UINT(8) },
	{ "number", CTF_SINT(32) },
	{ "inverse", CTF_ARRAY_OF(&s32_type, 1) },
};

static const struct ctf_field oversized_fields[] = {
	{ "bytes", CTF_STATIC_BLOB(OVERSIZED) },
};

static struct ktrail_module_event step_event =
	KTRAIL_EVENT_INIT("nested_step", step_fields);
static struct ktrail_module_event oversized_event =
	KTRAIL_EVENT_INIT("nested_oversized", oversized_fields);

static int number;
static bool nmi_is_due, interrupt_is_due;

static void give_inverse(struct ktrail_element *element, const void *data,
			 size_t index)
{
	void (*const *interrupt)(void) = data;

	if (*interrupt)
		(*interrupt)();
	ktrail_put(element, ktrail_int(~number));
}

/* What the next commit on this CPU is to call first. */
static DEFINE_PER_CPU(void (*)(void), before_commit);

static int on_commit(struct kprobe *probe, struct pt_regs *regs)
{
	void (*interrupt)(void) = this_cpu_xchg(before_commit, NULL);

	if (interrupt)
		interrupt();
	return 0;
}

static struct kprobe commit_probe = {
	.symbol_name = "ktrail:ktrail_commit_in_place",
	.pre_handler = on_commit,
};

static void record(u8 depth, void (*interrupt)(void))
{
	if (in_place) {
		this_cpu_write(before_commit, interrupt);
		trace_cpu_frequency(number, depth);
	} else {
		ktrail_emit(&step_event, ktrail_int(depth), ktrail_int(number),
			    ktrail_each(give_inverse, &interrupt, 1));
	}
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!READ_ONCE(nmi_is_due))
		return NMI_DONE;
	record(2, NULL);
	WRITE_ONCE(nmi_is_due, false);
	return NMI_HANDLED;
}

static void take_nmi(void)
{
	WRITE_ONCE(nmi_is_due, true);
	apic->send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
	while (READ_ONCE(nmi_is_due))
		cpu_relax();
}

static void on_interrupt(struct irq_work *work)
{
	record(1, take_nmi);
	WRITE_ONCE(interrupt_is_due, false);
}

static struct irq_work work;

static void take_interrupt(void)
{
	WRITE_ONCE(interrupt_is_due, true);
	irq_work_queue(&work);
	/* A kprobe's handler masks it. It then comes as soon as that returns. */
	while (!irqs_disabled() && READ_ONCE(interrupt_is_due))
		cpu_relax();
}

/* Each event's recording fires the next, in the same context. */
static void recurse(void)
{
	static u8 depth;

	record(depth++, recurse);
	depth--;
}

/* Kept out of the init section, whose branches Linux 5.10 does not patch. */
static noinline void record_oversized(void)
{
	static const u8 zeros[OVERSIZED];

	ktrail_emit(&oversized_event, ktrail_bytes(zeros, sizeof(zeros)));
}

static int __init nested_init(void)
{
	int error = register_nmi_handler(NMI_LOCAL, on_nmi, 0, "nested");

	if (error)
		return error;

		/* A real interrupt on PREEMPT_RT too, where the default is a thread. */
#ifdef IRQ_WORK_INIT_HARD
	work = IRQ_WORK_INIT_HARD(on_interrupt);
#else
	init_irq_work(&work, on_interrupt);
#endif

	error = ktrail_register(&oversized_event);
	if (!error)
		error = in_place ? register_kprobe(&commit_probe) :
				   ktrail_register(&step_event);
	if (!error) {
		while (oversized--)
			record_oversized();
		while (recursions--)
			recurse();
		for (number = 0; number < count && !error; number++) {
			record(0, take_interrupt);
			/* It came too late to nest. */
			if (READ_ONCE(interrupt_is_due))
				error = -ETIME;
		}
		if (in_place)
			unregister_kprobe(&commit_probe);
	}
	ktrail_unregister(&oversized_event);
	ktrail_unregister(&step_event);

	irq_work_sync(&work);
	unregister_nmi_handler(NMI_LOCAL, "nested");
	return error;
}

static void __exit nested_exit(void)
{
}

module_init(nested_init);
module_exit(nested_exit);

MODULE_DESCRIPTION("Nested writers, for the tests of ktrail");
MODULE_LICENSE("GPL");
