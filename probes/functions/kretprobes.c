// SPDX-License-Identifier: GPL-2.0
/* Hooks functions where there are no fprobes: with a return probe for each, one by one. */
#include "probes/functions/function.h"

#ifndef HAS_FPROBES

#include <linux/mm.h>
#include <linux/slab.h>

#include "src/base/compat/compat.h"
#include "src/base/compat/kprobes.h"

/* It has a @function once it is registered. */
struct site {
	struct kretprobe hook;
	struct function *function;
	unsigned long nr_reported;
};

/**
 * struct kretprobe_hooks - the hooks of this kind
 * @hooks: the common part
 * @registered: the sites that the kernel has taken
 * @nr_registered: how many
 * @sites: those of each function, from its @hook_index on
 */
struct kretprobe_hooks {
	struct hooks hooks;
	struct kretprobe **registered;
	unsigned int nr_registered;
	struct site sites[];
};

static struct kretprobe_hooks *to_own(struct hooks *hooks)
{
	return container_of(hooks, struct kretprobe_hooks, hooks);
}

static struct site *to_site(struct kretprobe *hook)
{
	return container_of(hook, struct site, hook);
}

/* Anything but 0 leaves the return alone. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct ktrail_site site = {
		.regs = regs,
		.is_interruptible = regs_are_interruptible(regs),
	};

	/* Some kernels let it be unregistered just before this. */
	if (unlikely(!hook))
		return 1;
	site.address = (unsigned long)hook->kp.addr;
	return !kt_function_entered(to_site(hook)->function, &site,
				    (u64 *)instance->data);
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct ktrail_site site = {
		.regs = regs,
		.address = return_address_of(instance, regs),
		.is_interruptible = return_is_interruptible(regs),
	};

	if (likely(hook))
		kt_function_returned(to_site(hook)->function, &site,
				     *(u64 *)instance->data);
	return 0;
}

/* By its name, if the kernel hides its address. */
static int register_site(struct site *site, struct function *function,
			 unsigned long address, unsigned int calls)
{
	struct kretprobe *hook = &site->hook;
	int error;

	if (!address) {
		hook->kp.symbol_name =
			kasprintf(GFP_KERNEL, "%s%s%s", function->module,
				  *function->module ? ":" : "", function->name);
		if (!hook->kp.symbol_name)
			return -ENOMEM;
	}
	site->function = function;
	hook->kp.addr = (kprobe_opcode_t *)address;
	hook->entry_handler = on_entry;
	hook->handler = on_return;
	hook->maxactive = calls;
	hook->data_size = sizeof(u64);
	error = register_kretprobe(hook);
	if (error)
		kfree(hook->kp.symbol_name);
	return error;
}

/* One function that the kernel forbids is no reason to go without the others. */
static int register_all(struct kretprobe_hooks *own,
			struct function **functions, unsigned int count,
			const struct pattern *pattern)
{
	unsigned int i, j, calls = kt_return_hook_calls(count), nr_refused = 0;
	struct site *site = own->sites;
	const char *refused = NULL;
	int error = 0;

	for (i = 0; i < count; i++) {
		functions[i]->hook_index = site - own->sites;
		for (j = 0; j < functions[i]->nr_sites; j++, site++) {
			error = register_site(site, functions[i],
					      functions[i]->sites[j], calls);
			if (error == -ENOMEM)
				return error;
			if (!error)
				own->registered[own->nr_registered++] =
					&site->hook;
			else if (!nr_refused++)
				refused = functions[i]->name;
		}
		/* Thousands take many seconds. */
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
	}
	if (nr_refused)
		ktrail_remark(
			pattern,
			"functions that the kernel does not let kretprobes hook are left out: %u, such as %s",
			nr_refused, refused);
	return own->nr_registered ? 0 : error;
}

struct hooks *kt_hooks_create(struct function **functions, unsigned int count,
			      const struct pattern *pattern)
{
	struct kretprobe_hooks *own;
	unsigned int i, nr_sites = 0;
	int error = -ENOMEM;

	for (i = 0; i < count; i++)
		nr_sites += functions[i]->nr_sites;
	own = kvzalloc(struct_size(own, sites, nr_sites), GFP_KERNEL);
	if (!own)
		return ERR_PTR(error);
	own->registered =
		kvcalloc(nr_sites, sizeof(*own->registered), GFP_KERNEL);
	if (own->registered)
		error = register_all(own, functions, count, pattern);
	if (!error)
		return &own->hooks;
	kt_hooks_destroy(&own->hooks);
	return ERR_PTR(error);
}

void kt_hooks_destroy(struct hooks *hooks)
{
	struct kretprobe_hooks *own = to_own(hooks);

	unregister_kretprobes(own->registered, own->nr_registered);
	while (own->nr_registered)
		kfree(own->registered[--own->nr_registered]->kp.symbol_name);
	kvfree(own->registered);
	kvfree(own);
}

static long unreported(const struct site *site)
{
	return READ_ONCE(site->hook.kp.nmissed) +
	       READ_ONCE(site->hook.nmissed) - READ_ONCE(site->nr_reported);
}

bool kt_hooks_have_missed(struct hooks *hooks, const struct function *function)
{
	unsigned int i;

	for (i = 0; i < function->nr_sites; i++) {
		if (unreported(&to_own(hooks)->sites[function->hook_index + i]))
			return true;
	}
	return false;
}

void kt_hooks_pass_on_missed(struct ktrail_watch *watch)
{
	struct kretprobe_hooks *own =
		to_own(container_of(watch, struct hooks, watch));
	unsigned int i;

	for (i = 0; i < own->nr_registered; i++) {
		struct site *site = to_site(own->registered[i]);
		long missed = unreported(site);

		if (missed > 0) {
			WRITE_ONCE(site->nr_reported,
				   site->nr_reported + missed);
			kt_function_missed(site->function, missed);
		}
	}
}

#endif
