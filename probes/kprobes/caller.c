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

/* Elsewhere a kprobe comes before ftrace's call, and so hooks the return first. */
#if defined(CONFIG_X86) && defined(CONFIG_FUNCTION_GRAPH_TRACER)

#include <asm/unwind.h>

static bool is_graphed(void)
{
	return current->ret_stack && current->curr_ret_depth >= 0;
}

unsigned long kt_swap_caller(struct pt_regs *regs, unsigned long address)
{
	if (is_graphed())
		swap(*(unsigned long *)kernel_stack_pointer(regs), address);
	return address;
}

/* No exported function but the unwinder knows what function_graph has kept. */
static unsigned long look_past_graph(struct pt_regs *regs,
				     unsigned long address)
{
	unsigned long found = kt_swap_caller(regs, address);
	unsigned long ip = regs->ip;
	struct unwind_state state;

	/* This tells the frame pointer unwinder that there is no frame yet. */
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))
		regs->ip = 0;
	unwind_start(&state, current, regs, NULL);
	regs->ip = ip;
	kt_swap_caller(regs, found);
	return unwind_get_return_address(&state) ?: address;
}

#else

#define is_graphed() false
#define look_past_graph(regs, address) (address)

unsigned long kt_swap_caller(struct pt_regs *regs, unsigned long address)
{
	return address;
}

#endif

unsigned long kt_caller_at_entry(const struct kretprobe *own,
				 struct kretprobe_instance *instance,
				 struct pt_regs *regs)
{
	unsigned long caller = entry_return_address(regs), known = 0;
#ifdef hooked_return
	struct hooked_return *hooked;

	for_each_hooked_return(hooked) {
		struct kretprobe_instance *other;
		const struct kretprobe *hook;

		if (hooked_frame(hooked) != entry_frame(regs))
			break;
		caller = (unsigned long)hooked->ret_addr;
		other = hooked_instance(hooked, instance);
		/* NULL once that probe is unregistered, which may be at any time. */
		hook = other ? get_kretprobe(other) : NULL;
		if (hook && hook->handler == own->handler)
			known = data_of(other)->address;
	}
#endif
	if (!known && is_graphed())
		known = look_past_graph(regs, caller);
	data_of(instance)->address = known;
	return known ?: caller;
}

unsigned long kt_caller_at_return(struct kretprobe_instance *instance,
				  struct pt_regs *regs)
{
	return data_of(instance)->address ?: return_address_of(instance, regs);
}
