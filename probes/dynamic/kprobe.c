// SPDX-License-Identifier: GPL-2.0
/*
 * Probes in the kernel's code: on one instruction, or on a function's entry and
 * return. A probe is registered at once, which shows whether the kernel takes
 * it, but is armed only while one of its events is attached.
 */
#include <linux/security.h>
#include <linux/slab.h>

#include <ktrail/dynamic.h>

#include "probes/dynamic/refusal.h"
#include "src/compat/kprobes.h"

/* Calls of a probed function that may be under way. Others count as missed. */
#define MAX_CALLS 4096

enum {
	ON_ENTRY,
	ON_EXIT,
	NR_EVENTS
};

/**
 * struct kernel_probe - the tracer's lock covers @nr_attached
 * @probe: what the tracer sees
 * @events: a probe on an instruction has only the first
 * @ops: of both events, and their way back to here
 * @hook: a probe on an instruction uses only its kprobe
 * @on_function: which kind it is
 * @nr_attached: of @events
 * @nr_skipped: hits that could not enter the tracer
 * @nr_reported: of those, and of the ones that the kernel missed
 * @names: those of @events
 * @symbol: for @hook
 */
struct kernel_probe {
	struct ktrail_probe probe;
	struct ktrail_event events[NR_EVENTS];
	struct ktrail_event_ops ops;
	struct kretprobe hook;
	bool on_function;
	unsigned int nr_attached;
	atomic_long_t nr_skipped;
	atomic_long_t nr_reported;
	char names[NR_EVENTS][KTRAIL_ABI_NAME_SIZE + sizeof("_entry")];
	char symbol[KTRAIL_ABI_NAME_SIZE];
};

struct call {
	unsigned long ip;
	unsigned long parent_ip;
};

static const struct ctf_field call_fields[] = {
	{ "ip", CTF_HEX(BITS_PER_LONG) },
	{ "parent_ip", CTF_HEX(BITS_PER_LONG) },
};

/* Misses are only counted where they happen. Look at each hit, and at the end. */
static void pass_on_missed(struct kernel_probe *probe)
{
	unsigned long reported = atomic_long_read(&probe->nr_reported);
	unsigned long missed = READ_ONCE(probe->hook.kp.nmissed) +
			       READ_ONCE(probe->hook.nmissed) +
			       atomic_long_read(&probe->nr_skipped);

	if ((long)(missed - reported) <= 0 ||
	    atomic_long_cmpxchg(&probe->nr_reported, reported, missed) !=
		    reported)
		return;
	ktrail_count_missed(&probe->events[ON_ENTRY], missed - reported);
	ktrail_count_missed(&probe->events[ON_EXIT], missed - reported);
}

/* A probe on the event path would be hit again by the recording of its own hit. */
static bool may_record(struct kernel_probe *probe)
{
	if (!ktrail_may_enter() || ktrail_is_own_call()) {
		atomic_long_inc(&probe->nr_skipped);
		return false;
	}
	pass_on_missed(probe);
	return true;
}

/* Contexts take the site from @regs, which the kernel may have moved on. */
static void record_at(unsigned long site, struct pt_regs *regs,
		      struct ktrail_event *event, const void *payload,
		      size_t size)
{
	unsigned long given = instruction_pointer(regs);

	instruction_pointer_set(regs, site);
	ktrail_record(event, regs, payload, size);
	instruction_pointer_set(regs, given);
}

/* The three handlers run in any context, with preemption off. */
static int on_instruction(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct kernel_probe *probe =
		container_of(kprobe, struct kernel_probe, hook.kp);
	unsigned long ip = (unsigned long)kprobe->addr;

	if (may_record(probe))
		record_at(ip, regs, &probe->events[ON_ENTRY], &ip, sizeof(ip));
	return 0;
}

/* Anything but 0 leaves the return alone. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kernel_probe *probe = container_of(get_kretprobe(instance),
						  struct kernel_probe, hook);
	const struct call call = { (unsigned long)probe->hook.kp.addr,
				   caller_at_entry(regs) };

	if (!may_record(probe))
		return 1;
	record_at(call.ip, regs, &probe->events[ON_ENTRY], &call, sizeof(call));
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct kernel_probe *probe;
	struct call call;

	/* Some kernels let it be unregistered just before this. */
	if (!hook)
		return 0;

	probe = container_of(hook, struct kernel_probe, hook);
	call.ip = (unsigned long)hook->kp.addr;
	call.parent_ip = caller_at_return(instance, regs);
	if (may_record(probe))
		record_at(call.parent_ip, regs, &probe->events[ON_EXIT], &call,
			  sizeof(call));
	return 0;
}

static struct kernel_probe *probe_of(struct ktrail_event *event)
{
	return container_of((struct ktrail_event_ops *)event->ops,
			    struct kernel_probe, ops);
}

static int attach(struct ktrail_event *event)
{
	struct kernel_probe *probe = probe_of(event);
	int error = probe->nr_attached ? 0 : enable_kprobe(&probe->hook.kp);

	probe->nr_attached += !error;
	return error;
}

static void detach(struct ktrail_event *event)
{
	struct kernel_probe *probe = probe_of(event);

	if (!--probe->nr_attached)
		disable_kprobe(&probe->hook.kp);
}

static void report_missed(struct ktrail_event *event)
{
	pass_on_missed(probe_of(event));
}

static void destroy(struct ktrail_probe *common)
{
	struct kernel_probe *probe =
		container_of(common, struct kernel_probe, probe);

	if (probe->on_function)
		unregister_kretprobe(&probe->hook);
	else
		unregister_kprobe(&probe->hook.kp);
	kfree(probe);
}

static void name_event(struct kernel_probe *probe, unsigned int which,
		       const char *name, const char *suffix)
{
	snprintf(probe->names[which], sizeof(probe->names[which]), "%s%s", name,
		 suffix);
	probe->events[which] = (struct ktrail_event){
		.name = probe->names[which],
		.payload = { .kind = CTF_STRUCT,
			     .fields = call_fields,
			     .count = 1 + probe->on_function },
		.ops = &probe->ops,
		.preempt_levels = 1,
	};
}

static int probe_instruction(struct kernel_probe *probe, const char *name)
{
	name_event(probe, ON_ENTRY, name, "");
	probe->probe.events = probe->events;
	probe->probe.nr_events = 1;
	probe->hook.kp.pre_handler = on_instruction;
	return register_kprobe(&probe->hook.kp);
}

static int probe_function(struct kernel_probe *probe, const char *name,
			  enum ktrail_abi_site site)
{
	probe->on_function = true;
	name_event(probe, ON_ENTRY, name, "_entry");
	name_event(probe, ON_EXIT, name, "_exit");
	probe->probe.events =
		&probe->events[site == KTRAIL_SITE_EXIT ? ON_EXIT : ON_ENTRY];
	probe->probe.nr_events = site == KTRAIL_SITE_BOTH ? NR_EVENTS : 1;

	probe->hook.entry_handler = on_entry;
	probe->hook.handler = on_return;
	probe->hook.maxactive = MAX_CALLS;
	return register_kretprobe(&probe->hook);
}

static int set_place(struct kernel_probe *probe,
		     const struct ktrail_abi_kprobe *place)
{
	struct kprobe *kprobe = &probe->hook.kp;

	if (strscpy(probe->symbol, place->symbol, sizeof(probe->symbol)) < 0)
		return -EINVAL;

	/* With an address, lttng-tools 2.13 repeats it as the offset. */
	if (!probe->symbol[0]) {
		kprobe->addr = (kprobe_opcode_t *)(unsigned long)place->address;
		return place->address > ULONG_MAX ? -EINVAL : 0;
	}

	kprobe->symbol_name = probe->symbol;
	kprobe->offset = place->offset;
	return place->offset > UINT_MAX ? -EINVAL : 0;
}

static const char *cause_of(int error, bool on_function)
{
	switch (error) {
	case -ENOENT:
		return "the kernel and its loaded modules have no such symbol";
	case -EILSEQ:
		return "no instruction starts there";
	case -EINVAL:
		return on_function ?
			       "no function starts there, or the kernel forbids probing it" :
			       "that is not kernel code, or the kernel forbids probing it";
	case -ENOSYS:
	case -EOPNOTSUPP:
		return "the kernel lacks CONFIG_KPROBES or CONFIG_KRETPROBES";
	case -ENOMEM:
		return "out of memory";
	default:
		return "the kernel cannot put a probe there";
	}
}

struct ktrail_probe *
ktrail_kprobe_create(const struct ktrail_abi_event *description)
{
	bool on_function = description->instrumentation == KTRAIL_ABI_KRETPROBE;
	const struct ktrail_abi_kprobe *place = &description->details.kprobe;
	const char *name = description->name;
	struct kernel_probe *probe;
	int error;

	if (on_function && place->site > KTRAIL_SITE_EXIT)
		return ERR_PTR(-EINVAL);
	/* register_kprobe() leaves this to its callers. */
	error = security_locked_down(LOCKDOWN_KPROBES);
	if (error)
		return ERR_PTR(refuse_probe(name, error, LOCKED_DOWN));

	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return ERR_PTR(-ENOMEM);
	probe->probe.destroy = destroy;
	probe->ops.attach = attach;
	probe->ops.detach = detach;
	probe->ops.report_missed = report_missed;
	probe->hook.kp.flags = KPROBE_FLAG_DISABLED;

	error = set_place(probe, place);
	if (!error)
		error = on_function ? probe_function(probe, name, place->site) :
				      probe_instruction(probe, name);
	if (!error)
		return &probe->probe;

	kfree(probe);
	refuse_probe(name, error, cause_of(error, on_function));
	return ERR_PTR(error == -EOPNOTSUPP ? -ENOSYS : error);
}
