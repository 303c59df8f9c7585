// SPDX-License-Identifier: GPL-2.0
/*
 * Each tracer that hooks a return keeps the address that it found on the stack,
 * and puts a trampoline's there. The first of them has the real one. That may be
 * a hook on another function, which has jumped to this one.
 */
#include "probes/kprobes/kprobes.h"

static struct graphed_caller *data_of(struct kretprobe_instance *instance)
{
	return (struct graphed_caller *)instance->data;
}

unsigned long kt_caller_at_entry(const struct kretprobe *own,
				 struct kretprobe_instance *instance,
				 struct pt_regs *regs)
{
	unsigned long caller = arch_entry_return_address(regs), known = 0;
#ifdef hooked_return
	struct hooked_return *hooked;

	for_each_hooked_return(hooked) {
		struct kretprobe_instance *other;
		const struct kretprobe *hook;

		if (hooked_frame(hooked) != arch_entry_frame(regs))
			break;
		caller = (unsigned long)hooked->ret_addr;
		other = hooked_instance(hooked, instance);
		/* NULL once that probe is unregistered, which may be at any time. */
		hook = other ? get_kretprobe(other) : NULL;
		if (hook && hook->handler == own->handler)
			known = data_of(other)->address;
	}
#endif
	if (!known && arch_is_graphed())
		known = arch_look_past_graph(regs, caller);
	data_of(instance)->address = known;
	return known ?: caller;
}

unsigned long kt_caller_at_return(struct kretprobe_instance *instance,
				  struct pt_regs *regs)
{
	return data_of(instance)->address ?: return_address_of(instance, regs);
}
