// SPDX-License-Identifier: GPL-2.0
/*
 * Probes in the kernel's code: on one instruction, or on a function's entry and
 * return. A probe is registered at once, which shows whether the kernel takes
 * it, but is armed only while one of its events is attached.
 */
#include <linux/security.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include <ktrail/dynamic.h>
#include <ktrail/kernel_fs.h>
#include <ktrail/later.h>

#include "probes/dynamic/caller.h"
#include "probes/dynamic/namesakes.h"
#include "probes/dynamic/refusal.h"
#include "probes/sources.h"

/* Calls of a probed function that may be under way. Others count as missed. */
#define MAX_CALLS 4096

enum {
	ON_ENTRY,
	ON_EXIT,
	NR_EVENTS
};

/* A probe on an instruction uses only the kprobe in @hook. */
struct place {
	struct kretprobe hook;
	struct kernel_probe *probe;
};

/**
 * struct kernel_probe - the tracer's lock covers @nr_attached
 * @probe: what the tracer sees
 * @events: a probe on an instruction has only the first
 * @ops: of both events, and their way back to here
 * @on_function: which kind it is
 * @nr_attached: of @events
 * @armed_node: in the list of those that have any
 * @nr_reported: of the hits that the kernel missed
 * @names: those of @events
 * @symbol: for @places
 * @nr_places: those that are registered
 * @places: one for each function that has the name
 */
struct kernel_probe {
	struct ktrail_probe probe;
	struct ktrail_event events[NR_EVENTS];
	struct ktrail_event_ops ops;
	bool on_function;
	unsigned int nr_attached;
	struct list_head armed_node;
	atomic_long_t nr_reported;
	char names[NR_EVENTS][KTRAIL_ABI_NAME_SIZE + sizeof("_entry")];
	char symbol[KTRAIL_ABI_NAME_SIZE];
	unsigned int nr_places;
	struct place places[];
};

#define for_each_place(place, probe)  \
	for (place = (probe)->places; \
	     place < (probe)->places + (probe)->nr_places; place++)

/* Taken after the tracer's lock. */
static DEFINE_MUTEX(armed_lock);
static LIST_HEAD(armed);

static struct file *ftrace_switch;

struct call {
	unsigned long ip;
	unsigned long parent_ip;
};

static const struct ctf_field call_fields[] = {
	{ "ip", CTF_HEX(BITS_PER_LONG) },
	{ "parent_ip", CTF_HEX(BITS_PER_LONG) },
};

static void count_missed_calls(struct kernel_probe *probe, unsigned long calls)
{
	ktrail_count_missed(&probe->events[ON_ENTRY], calls);
	ktrail_count_missed(&probe->events[ON_EXIT], calls);
}

/* The kernel only counts its misses, so somebody has to look. Any context. */
static void pass_on_missed(struct kernel_probe *probe)
{
	unsigned long reported = atomic_long_read(&probe->nr_reported);
	unsigned long missed = 0;
	struct place *place;

	for_each_place(place, probe)
		missed += READ_ONCE(place->hook.kp.nmissed) +
			  READ_ONCE(place->hook.nmissed);

	if ((long)(missed - reported) > 0 &&
	    atomic_long_cmpxchg(&probe->nr_reported, reported, missed) ==
		    reported)
		count_missed_calls(probe, missed - reported);
}

static void pass_on_all_missed(void)
{
	struct kernel_probe *probe;

	mutex_lock(&armed_lock);
	list_for_each_entry(probe, &armed, armed_node)
		pass_on_missed(probe);
	mutex_unlock(&armed_lock);
}

/* For a crash dump, before which nobody asks. It wakes no idle CPU. */
static void look_for_missed(struct work_struct *work)
{
	pass_on_all_missed();
	queue_delayed_work(ktrail_queue, to_delayed_work(work), HZ);
}

static DECLARE_DEFERRABLE_WORK(look_work, look_for_missed);

/* A probe on the event path would be hit again by the recording of its own hit. */
static bool may_record(struct kernel_probe *probe)
{
	if (!ktrail_may_enter() || ktrail_is_own_call())
		return false;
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

static struct kernel_probe *owner_of(struct kprobe *kprobe)
{
	return container_of(kprobe, struct place, hook.kp)->probe;
}

/* The three handlers run in any context, with preemption off. */
static int on_instruction(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct kernel_probe *probe = owner_of(kprobe);
	unsigned long ip = (unsigned long)kprobe->addr;

	if (may_record(probe))
		record_at(ip, regs, &probe->events[ON_ENTRY], &ip, sizeof(ip));
	else
		count_missed_calls(probe, 1);
	return 0;
}

/* Anything but 0 leaves the return alone. */
static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct kernel_probe *probe;
	unsigned long on_stack;
	struct call call;

	/* Some kernels let it be unregistered just before this. */
	if (!hook)
		return 1;

	probe = owner_of(&hook->kp);
	if (!may_record(probe)) {
		count_missed_calls(probe, 1);
		return 1;
	}

	call.ip = (unsigned long)hook->kp.addr;
	call.parent_ip = ktrail_caller_at_entry(hook, instance, regs);
	on_stack = ktrail_swap_caller(regs, call.parent_ip);
	record_at(call.ip, regs, &probe->events[ON_ENTRY], &call, sizeof(call));
	ktrail_swap_caller(regs, on_stack);
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kretprobe *hook = get_kretprobe(instance);
	struct kernel_probe *probe;
	struct call call;

	if (!hook)
		return 0;

	probe = owner_of(&hook->kp);
	call.ip = (unsigned long)hook->kp.addr;
	call.parent_ip = ktrail_caller_at_return(instance, regs);
	if (may_record(probe))
		record_at(call.parent_ip, regs, &probe->events[ON_EXIT], &call,
			  sizeof(call));
	else
		ktrail_count_missed(&probe->events[ON_EXIT], 1);
	return 0;
}

static struct kernel_probe *probe_of(struct ktrail_event *event)
{
	return container_of((struct ktrail_event_ops *)event->ops,
			    struct kernel_probe, ops);
}

static void disarm(struct kernel_probe *probe)
{
	struct place *place;

	for_each_place(place, probe) disable_kprobe(&place->hook.kp);
}

/* A place has gone if its module has. */
static int arm(struct kernel_probe *probe)
{
	bool has_place = false;
	struct place *place;
	int error;

	for_each_place(place, probe)
	{
		if (kprobe_gone(&place->hook.kp))
			continue;
		error = enable_kprobe(&place->hook.kp);
		if (error) {
			disarm(probe);
			return error;
		}
		has_place = true;
	}
	return has_place ?
		       0 :
		       refuse_probe(
			       probe->names[ON_ENTRY], -ENOENT,
			       "its module has been removed; disable it, and make another");
}

static int attach(struct ktrail_event *event)
{
	struct kernel_probe *probe = probe_of(event);
	int error = probe->nr_attached ? 0 : arm(probe);

	if (error || probe->nr_attached++)
		return error;

	mutex_lock(&armed_lock);
	list_add(&probe->armed_node, &armed);
	mutex_unlock(&armed_lock);
	queue_delayed_work(ktrail_queue, &look_work, HZ);
	return 0;
}

static void detach(struct ktrail_event *event)
{
	struct kernel_probe *probe = probe_of(event);

	if (--probe->nr_attached)
		return;
	disarm(probe);

	mutex_lock(&armed_lock);
	list_del(&probe->armed_node);
	mutex_unlock(&armed_lock);
	if (list_empty(&armed))
		cancel_delayed_work_sync(&look_work);
}

static void report_missed(struct ktrail_event *event)
{
	pass_on_missed(probe_of(event));
}

static const char *obstacle(struct ktrail_event *event)
{
	if (kprobe_ftrace(&probe_of(event)->places[0].hook.kp) &&
	    ktrail_sysctl_is_off(ftrace_switch))
		return "ftrace is turned off; run \"sysctl kernel.ftrace_enabled=1\"";
	return NULL;
}

static void destroy(struct ktrail_probe *common)
{
	struct kernel_probe *probe =
		container_of(common, struct kernel_probe, probe);
	struct place *place;

	for_each_place(place, probe)
	{
		if (probe->on_function)
			unregister_kretprobe(&place->hook);
		else
			unregister_kprobe(&place->hook.kp);
	}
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

static void describe(struct kernel_probe *probe, const char *name,
		     enum ktrail_abi_site site)
{
	probe->probe.destroy = destroy;
	probe->ops.attach = attach;
	probe->ops.detach = detach;
	probe->ops.report_missed = report_missed;
	probe->ops.obstacle = obstacle;

	if (!probe->on_function) {
		name_event(probe, ON_ENTRY, name, "");
		probe->probe.events = probe->events;
		probe->probe.nr_events = 1;
		return;
	}
	name_event(probe, ON_ENTRY, name, "_entry");
	name_event(probe, ON_EXIT, name, "_exit");
	probe->probe.events =
		&probe->events[site == KTRAIL_SITE_EXIT ? ON_EXIT : ON_ENTRY];
	probe->probe.nr_events = site == KTRAIL_SITE_BOTH ? NR_EVENTS : 1;
}

/*
 * With hundreds of possible CPUs, their lists take megabytes. They are then kept
 * to 1 MiB in all, or to twice the length that the kernel would choose.
 */
static unsigned int max_calls(void)
{
	unsigned int cpus = num_possible_cpus(), calls = MAX_CALLS;

	while (KRETPROBE_LISTS_PER_CPU && calls / 2 >= 4 * cpus &&
	       cpus * (calls * sizeof(void *) + PAGE_SIZE) > SZ_1M)
		calls /= 2;
	return calls;
}

/* At @offset from @address or, if that is 0, from the probe's symbol. */
static int add_place(struct kernel_probe *probe, unsigned long address,
		     unsigned int offset)
{
	struct place *place = &probe->places[probe->nr_places];
	struct kretprobe *hook = &place->hook;
	int error;

	*place = (struct place){ .probe = probe };
	hook->kp.flags = KPROBE_FLAG_DISABLED;
	hook->kp.addr = (kprobe_opcode_t *)address;
	hook->kp.symbol_name = address ? NULL : probe->symbol;
	hook->kp.offset = offset;

	if (probe->on_function) {
		hook->entry_handler = on_entry;
		hook->handler = on_return;
		hook->maxactive = max_calls();
		hook->data_size = sizeof(struct graphed_caller);
		error = register_kretprobe(hook);
	} else {
		hook->kp.pre_handler = on_instruction;
		error = register_kprobe(&hook->kp);
	}
	probe->nr_places += !error;
	return error;
}

/* Some may be forbidden, or code that was freed after the boot. */
static int add_namesakes(struct kernel_probe *probe,
			 const unsigned long *addresses, int count,
			 unsigned int offset)
{
	int i, error = 0;

	for (i = 0; i < count && error != -ENOMEM; i++)
		error = add_place(probe, addresses[i], offset);
	if (error == -ENOMEM || !probe->nr_places)
		return error;

	pr_info("%d functions are named %*pE: probing %u of them, which the field ip tells apart\n",
		count, (int)strlen(probe->symbol), probe->symbol,
		probe->nr_places);
	return 0;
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

/* Returns how many functions the place's symbol names, or an error. */
static int find_functions(const char *name,
			  const struct ktrail_abi_kprobe *place,
			  unsigned long *addresses)
{
	int count;

	if (!place->symbol[0])
		return 1;
	count = ktrail_find_namesakes(place->symbol, addresses);
	if (count <= 1)
		return count ?: 1;

	if (count <= NAMESAKES_MAX && addresses[0])
		return count;
	pr_notice(
		"refusing probe \"%*pE\": %d functions have that name, and %s; give MODULE:SYMBOL, or an address from /proc/kallsyms\n",
		(int)strlen(name), name, count,
		addresses[0] ? "the limit is " __stringify(NAMESAKES_MAX) :
			       "the kernel hides their addresses");
	return -EADDRNOTAVAIL;
}

static bool is_valid(const struct ktrail_abi_kprobe *place, bool on_function)
{
	if (on_function && place->site > KTRAIL_SITE_EXIT)
		return false;
	if (!place->symbol[0])
		return place->address && place->address <= ULONG_MAX;
	return memchr(place->symbol, '\0', sizeof(place->symbol)) &&
	       place->offset <= UINT_MAX;
}

struct ktrail_probe *
ktrail_kprobe_create(const struct ktrail_abi_event *description)
{
	bool on_function = description->instrumentation == KTRAIL_ABI_KRETPROBE;
	const struct ktrail_abi_kprobe *place = &description->details.kprobe;
	const char *name = description->name;
	unsigned long addresses[NAMESAKES_MAX];
	struct kernel_probe *probe;
	int count, error;

	if (!is_valid(place, on_function))
		return ERR_PTR(
			refuse_probe(name, -EINVAL, "it names no place"));
	/* register_kprobe() leaves this to its callers. */
	error = security_locked_down(LOCKDOWN_KPROBES);
	if (error)
		return ERR_PTR(refuse_probe(name, error, LOCKED_DOWN));

	count = find_functions(name, place, addresses);
	if (count < 0)
		return ERR_PTR(count);
	probe = kzalloc(struct_size(probe, places, count), GFP_KERNEL);
	if (!probe)
		return ERR_PTR(-ENOMEM);
	probe->on_function = on_function;
	strscpy(probe->symbol, place->symbol, sizeof(probe->symbol));
	describe(probe, name, place->site);

	/* With an address, lttng-tools 2.13 repeats it as the offset. */
	if (!place->symbol[0])
		error = add_place(probe, place->address, 0);
	else if (count == 1)
		error = add_place(probe, 0, place->offset);
	else
		error = add_namesakes(probe, addresses, count, place->offset);
	if (!error)
		return &probe->probe;

	destroy(&probe->probe);
	refuse_probe(name, error, cause_of(error, on_function));
	return ERR_PTR(error == -EOPNOTSUPP ? -ENOSYS : error);
}

static int kprobes_init(void)
{
	int error = ktrail_namesakes_init();

	if (!error)
		ftrace_switch = ktrail_sysctl_open("sys/kernel/ftrace_enabled");
	return error;
}

static void kprobes_exit(void)
{
	ktrail_sysctl_close(ftrace_switch);
	ktrail_namesakes_exit();
}

const struct ktrail_source ktrail_kprobe_source = {
	.init = kprobes_init,
	.exit = kprobes_exit,
	.report_missed = pass_on_all_missed,
};
