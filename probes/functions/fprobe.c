// SPDX-License-Identifier: GPL-2.0
/* Hooks functions with one fprobe, which patches them all at once. */
#include "probes/functions/function.h"

#ifdef HAS_FPROBES

#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "src/base/compat/compat.h"

/* Calls under way, where the kernel keeps them in one pool. */
#define CALLS_PER_FUNCTION 4096
#define CALLS_MAX 65536

struct site {
	unsigned long address;
	struct function *function;
};

/**
 * struct fprobe_hooks - the hooks of this kind
 * @hooks: the common part
 * @probe: the kernel's
 * @serial: tells it from an earlier one at the same address
 * @nr_reported: of the calls that the kernel has missed
 * @bits: of a hash
 * @sites: by the hash of their addresses. At least half are empty
 */
struct fprobe_hooks {
	struct hooks hooks;
	struct fprobe probe;
	u32 serial;
	unsigned long nr_reported;
	unsigned int bits;
	struct site sites[];
};

/* What the kernel keeps from an entry to its return. */
struct call {
	u64 time;
	u32 serial;
	u32 index;
};

static struct fprobe_hooks *to_own(struct hooks *hooks)
{
	return container_of(hooks, struct fprobe_hooks, hooks);
}

/* Of the site that has @address, or else of an empty one. */
static __always_inline u32 index_of(const struct fprobe_hooks *own,
				    unsigned long address)
{
	u32 index = hash_long(address, own->bits);

	while (own->sites[index].address != address &&
	       own->sites[index].address)
		index = (index + 1) & (BIT(own->bits) - 1);
	return index;
}

/* Anything but 0 leaves the return alone. */
static int on_entry(struct fprobe *probe, unsigned long address,
		    unsigned long caller, fprobe_regs_t *regs, void *data)
{
	struct fprobe_hooks *own =
		container_of(probe, struct fprobe_hooks, probe);
	struct pt_regs room __uninitialized;
	struct ktrail_site site = {
		.regs = fprobe_pt_regs(regs, &room),
		.address = address,
		.is_interruptible = !irqs_disabled(),
	};
	struct function *function;
	struct call *call = data;

	call->serial = own->serial;
	call->index = index_of(own, address);
	function = own->sites[call->index].function;
	if (unlikely(!function))
		return 1;
	if (unlikely(fprobe_is_nearly_full())) {
		kt_function_missed(function, 1);
		return 1;
	}
	return !kt_function_entered(function, &site, &call->time);
}

static void on_return(struct fprobe *probe, unsigned long address,
		      unsigned long caller, fprobe_regs_t *regs, void *data)
{
	struct fprobe_hooks *own =
		container_of(probe, struct fprobe_hooks, probe);
	struct pt_regs room __uninitialized;
	struct ktrail_site site = {
		.regs = fprobe_pt_regs(regs, &room),
		.address = caller,
		.is_interruptible = !irqs_disabled(),
	};
	const struct call *call = data;

	/* The kernel knows an fprobe by its address, which anyone's may have had before. */
	if (likely(call && call->serial == own->serial &&
		   call->index < BIT(own->bits) &&
		   own->sites[call->index].address == address))
		kt_function_returned(own->sites[call->index].function, &site,
				     call->time);
}

static int register_sites(struct fprobe_hooks *own, struct function **functions,
			  unsigned int count, unsigned long *addresses)
{
	unsigned int i, j, nr_sites = 0;

	for (i = 0; i < count; i++) {
		for (j = 0; j < functions[i]->nr_sites; j++) {
			unsigned long address = functions[i]->sites[j];

			own->sites[index_of(own, address)] =
				(struct site){ address, functions[i] };
			addresses[nr_sites++] = address;
		}
	}
	own->probe.entry_handler = on_entry;
	own->probe.exit_handler = on_return;
	own->probe.entry_data_size = sizeof(struct call);
	fprobe_set_calls(&own->probe, min(count * CALLS_PER_FUNCTION,
					  CALLS_MAX / CALLS_PER_FUNCTION *
						  kt_return_hook_calls(1)));
	return register_fprobe_ips(&own->probe, addresses, nr_sites);
}

struct hooks *kt_hooks_create(struct function **functions, unsigned int count,
			      const struct pattern *pattern)
{
	/* The caller serialises. */
	static u32 last_serial;
	unsigned int i, bits, nr_sites = 0;
	struct fprobe_hooks *own;
	unsigned long *addresses;
	int error = -ENOMEM;

	for (i = 0; i < count; i++)
		nr_sites += functions[i]->nr_sites;
	bits = order_base_2(nr_sites) + 1;
	own = kvzalloc(struct_size(own, sites, BIT(bits)), GFP_KERNEL);
	addresses = kvcalloc(nr_sites, sizeof(*addresses), GFP_KERNEL);
	if (own && addresses) {
		own->bits = bits;
		own->serial = ++last_serial;
		error = register_sites(own, functions, count, addresses);
	}
	kvfree(addresses);
	if (!error)
		return &own->hooks;
	kvfree(own);
	return ERR_PTR(ktrail_refuse(pattern, error,
				     "the kernel cannot hook them (error %d)",
				     error));
}

void kt_hooks_destroy(struct hooks *hooks)
{
	unregister_fprobe(&to_own(hooks)->probe);
	/* Not every kernel has waited. */
	synchronize_rcu();
	kvfree(to_own(hooks));
}

bool kt_hooks_have_missed(struct hooks *hooks, const struct function *function)
{
	struct fprobe_hooks *own = to_own(hooks);

	return READ_ONCE(own->probe.nmissed) != READ_ONCE(own->nr_reported);
}

/* The kernel does not tell which function it was, so all who want any are told. */
void kt_hooks_pass_on_missed(struct ktrail_watch *watch)
{
	static unsigned long last_round;
	struct hooks *hooks = container_of(watch, struct hooks, watch);
	struct fprobe_hooks *own = to_own(hooks);
	long missed = READ_ONCE(own->probe.nmissed) - own->nr_reported;
	unsigned int side, i;

	if (missed <= 0)
		return;
	WRITE_ONCE(own->nr_reported, own->nr_reported + missed);
	for (side = 0; side < NR_SIDES; side++) {
		last_round++;
		for (i = 0; i < hooks->nr_functions; i++)
			ktrail_count_missed_once(
				&hooks->functions[i]->events[side].event,
				missed, last_round);
	}
}

#endif
