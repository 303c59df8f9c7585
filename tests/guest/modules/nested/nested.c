// SPDX-License-Identifier: GPL-2.0
/*
 * Records, while it loads, an event that an interrupt's event interrupts, which
 * an NMI's event interrupts in turn. Each is half written at that moment.
 */
#include <linux/module.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include <ktrail/events.h>
#include <ktrail/source.h>

#include "src/compat/irq_work.h"

#define OVERSIZED 5000

static int count, oversized;
module_param(count, int, 0);
module_param(oversized, int, 0);

/* Fill the ring itself, as compiled probes do, rather than a staged copy. */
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

static struct ktrail_event in_place_event = {
	.name = "nested_step",
	.payload = CTF_STRUCT_OF(step_fields),
};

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

static void record_in_place(u8 depth, void (*interrupt)(void))
{
	struct {
		u8 depth;
		s32 number;
		s32 inverse;
	} __packed *payload;
	struct ktrail_hit hit =
		ktrail_reserve(&in_place_event, sizeof(*payload));

	payload = hit.payload;
	if (!payload)
		return;
	payload->depth = depth;
	payload->number = number;
	if (interrupt)
		interrupt();
	payload->inverse = ~number;
	ktrail_commit(&in_place_event, hit, sizeof(*payload));
}

static void record(u8 depth, void (*interrupt)(void))
{
	if (in_place)
		record_in_place(depth, interrupt);
	else
		ktrail_emit(&step_event, ktrail_int(depth), ktrail_int(number),
			    ktrail_each(give_inverse, &interrupt, 1));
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
	while (READ_ONCE(interrupt_is_due))
		cpu_relax();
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
	work = IRQ_WORK_INIT_HARD(on_interrupt);

	error = ktrail_register(&oversized_event);
	if (!error)
		error = in_place ? ktrail_event_add(&in_place_event) :
				   ktrail_register(&step_event);
	if (!error) {
		while (oversized--)
			record_oversized();
		for (number = 0; number < count; number++)
			record(0, take_interrupt);
		if (in_place)
			ktrail_event_withdraw(&in_place_event);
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
