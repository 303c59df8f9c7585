// SPDX-License-Identifier: GPL-2.0
/*
 * Probes in the kernel's code: on one instruction, or on a function's entry and
 * return. A probe is registered at once, which shows whether the kernel takes
 * it, but is armed only while one of its events is attached.
 */
#include <linux/security.h>
#include <linux/slab.h>

#include "probes/common/common.h"
#include "probes/kprobes/kprobes.h"
#include "src/base/compat/compat.h"
#include "src/base/host.h"

KTRAIL_DECLARE_SOURCE(kprobe);

enum {
	ON_ENTRY,
	ON_EXIT,
	NR_EVENTS
};

/* A probe on an instruction uses only the kprobe in @hook. */
struct location {
	struct kretprobe hook;
	struct kernel_probe *probe;
};

/**
 * struct kernel_probe - one rule's probe. The core's lock covers @nr_attached
 * @events: NULL where unwanted. A probe on an instruction has only the first
 * @on_function: which kind it is
 * @nr_attached: of @events
 * @watch: for its misses, while it has any
 * @nr_reported: of the hits that the kernel missed
 * @symbol: for @locations
 * @nr_locations: those that are registered
 * @locations: one for each function that has the name
 */
struct kernel_probe {
	struct ktrail_event *events[NR_EVENTS];
	bool on_function;
	unsigned int nr_attached;
	struct ktrail_watch watch;
	atomic_long_t nr_reported;
	char symbol[KTRAIL_NAME_SIZE];
	unsigned int nr_locations;
	struct location locations[];
};

#define for_each_location(location, probe)                          \
	for (location = (probe)->locations;                         \
	     location < (probe)->locations + (probe)->nr_locations; \
	     location++)

static struct file *ftrace_switch;

struct call {
	unsigned long ip;
	unsigned long parent_ip;
};

static const struct ctf_field call_fields[] = {
	{ "ip", CTF_HEX(BITS_PER_LONG) },
	{ "parent_ip", CTF_HEX(BITS_PER_LONG) },
};

static void count_missed(struct ktrail_event *event, unsigned long hits)
{
	if (event)
		ktrail_count_missed(event, hits);
}

static void count_missed_calls(struct kernel_probe *probe, unsigned long calls)
{
	count_missed(probe->events[ON_ENTRY], calls);
	count_missed(probe->events[ON_EXIT], calls);
}

/* The kernel counts its misses and tells nobody, so they are polled. Any context. */
static void pass_on_missed(struct kernel_probe *probe)
{
	unsigned long reported = atomic_long_read(&probe->nr_reported);
	unsigned long missed = 0;
	struct location *location;

	for_each_location(location, probe)
		missed += READ_ONCE(location->hook.kp.nmissed) +
			  READ_ONCE(location->hook.nmissed);

	if ((long)(missed - reported) > 0 &&
	    atomic_long_cmpxchg(&probe->nr_reported, reported, missed) ==
		    reported)
		count_missed_calls(probe, missed - reported);
}

static void catch_up(struct ktrail_watch *watch)
{
	pass_on_missed(container_of(watch, struct kernel_probe, watch));
}

static bool may_record(struct kernel_probe *probe)
{
	if (!may_record_probe())
		return false;
	pass_on_missed(probe);
	return true;
}

/* The unwinder starts from @regs, whose instruction pointer the kernel may have moved on. */
static void record_at(unsigned long address, struct pt_regs *regs,
		      bool is_return, struct ktrail_event *event,
		      const void *payload, size_t size)
{
	const struct ktrail_site site = {
		event, regs, address,
		is_return ? return_is_interruptible(regs) :
			    regs_are_interruptible(regs)
	};
	unsigned long given = instruction_pointer(regs);
	const struct ktrail_site *outer;

	if (!event || !ktrail_stage(event))
		return;
	instruction_pointer_set(regs, address);
	outer = ktrail_set_site(&site);
	ktrail_submit(event, payload, size);
	ktrail_set_site(outer);
	instruction_pointer_set(regs, given);
}

static struct kernel_probe *owner_of(struct kprobe *kprobe)
{
	return container_of(kprobe, struct location, hook.kp)->probe;
}

/* The three handlers run in any context, with preemption off. */
static int on_instruction(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct kernel_probe *probe = owner_of(kprobe);
	unsigned long ip = (unsigned long)kprobe->addr;

	if (may_record(probe))
		record_at(ip, regs, false, probe->events[ON_ENTRY], &ip,
			  sizeof(ip));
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
	call.parent_ip = kt_caller_at_entry(hook, instance, regs);
	on_stack = arch_swap_caller(regs, call.parent_ip);
	record_at(call.ip, regs, false, probe->events[ON_ENTRY], &call,
		  sizeof(call));
	arch_swap_caller(regs, on_stack);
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
	call.parent_ip = kt_caller_at_return(instance, regs);
	if (may_record(probe))
		record_at(call.parent_ip, regs, true, probe->events[ON_EXIT],
			  &call, sizeof(call));
	else
		count_missed(probe->events[ON_EXIT], 1);
	return 0;
}

static void disarm(struct kernel_probe *probe)
{
	struct location *location;

	for_each_location(location, probe)
		disable_kprobe(&location->hook.kp);
}

/* A location has gone if its module has. */
static int arm(struct kernel_probe *probe, const char *name)
{
	bool has_location = false;
	struct location *location;
	int error;

	for_each_location(location, probe) {
		if (kprobe_gone(&location->hook.kp))
			continue;
		error = enable_kprobe(&location->hook.kp);
		if (error) {
			disarm(probe);
			return error;
		}
		has_location = true;
	}
	return has_location ?
		       0 :
		       kt_refuse_probe(
			       name, -ENOENT,
			       "its module has been removed; disable it, and make another");
}

static int attach(struct ktrail_event *event)
{
	struct kernel_probe *probe = probe_of(event);
	int error = probe->nr_attached ? 0 : arm(probe, event->names.name);

	if (!error && !probe->nr_attached++)
		ktrail_watch_start(&probe->watch, catch_up);
	return error;
}

static void detach(struct ktrail_event *event)
{
	struct kernel_probe *probe = probe_of(event);

	if (--probe->nr_attached)
		return;
	disarm(probe);
	ktrail_watch_stop(&probe->watch);
}

static void report_missed(struct ktrail_event *event)
{
	pass_on_missed(probe_of(event));
}

static const char *obstacle(struct ktrail_event *event)
{
	struct kernel_probe *probe = probe_of(event);

	return kprobe_ftrace(&probe->locations[0].hook.kp) &&
			       kt_sysctl_is_off(ftrace_switch) ?
		       FTRACE_IS_OFF :
		       NULL;
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
	.report_missed = report_missed,
	.obstacle = obstacle,
	.free = kt_probe_event_free,
};

static void close_probe(void *state)
{
	struct kernel_probe *probe = state;
	struct location *location;

	/* This waits for running handlers. */
	for_each_location(location, probe) {
		if (probe->on_function)
			unregister_kretprobe(&location->hook);
		else
			unregister_kprobe(&location->hook.kp);
	}
	kt_probe_event_remove(probe->events[ON_ENTRY]);
	kt_probe_event_remove(probe->events[ON_EXIT]);
	kfree(probe);
}

static int add_event(struct kernel_probe *probe, unsigned int which,
		     const char *name, const char *suffix)
{
	const struct ktrail_event model = {
		.payload = { .kind = CTF_STRUCT,
			     .fields = call_fields,
			     .count = 1 + probe->on_function },
		.ops = &ops,
		.preempt_levels =
			which == ON_ENTRY ? ARCH_KPROBE_PREEMPT_LEVELS : 1,
	};

	probe->events[which] = kt_probe_event_add(&kt_kprobe_source, &model,
						  probe, name, suffix);
	return probe->events[which] ? 0 : -ENOMEM;
}

static int add_events(struct kernel_probe *probe, const char *name,
		      const struct ktrail_place *place)
{
	int error = 0;

	if (!probe->on_function)
		return add_event(probe, ON_ENTRY, name, "");
	if (place->on_entry)
		error = add_event(probe, ON_ENTRY, name, "_entry");
	if (place->on_return && !error)
		error = add_event(probe, ON_EXIT, name, "_exit");
	return error;
}

/* At @offset from @address or, if that is 0, from the probe's symbol. */
static int add_location(struct kernel_probe *probe, unsigned long address,
			unsigned int offset)
{
	struct location *location = &probe->locations[probe->nr_locations];
	struct kretprobe *hook = &location->hook;
	int error;

	*location = (struct location){ .probe = probe };
	hook->kp.flags = KPROBE_FLAG_DISABLED;
	hook->kp.addr = (kprobe_opcode_t *)address;
	hook->kp.symbol_name = address ? NULL : probe->symbol;
	hook->kp.offset = offset;

	if (probe->on_function) {
		hook->entry_handler = on_entry;
		hook->handler = on_return;
		hook->maxactive = kt_return_hook_calls(1);
		hook->data_size = sizeof(struct graphed_caller);
		error = register_kretprobe(hook);
	} else {
		hook->kp.pre_handler = on_instruction;
		error = register_kprobe(&hook->kp);
	}
	probe->nr_locations += !error;
	return error;
}

/* Some may be forbidden, or code that was freed after the boot. */
static int add_namesakes(struct kernel_probe *probe,
			 const unsigned long *addresses, int count,
			 unsigned int offset)
{
	int i, error = 0;

	for (i = 0; i < count && error != -ENOMEM; i++)
		error = add_location(probe, addresses[i], offset);
	if (error == -ENOMEM || !probe->nr_locations)
		return error;

	pr_info("%d functions are named %*pE: probing %u of them, which the field ip tells apart\n",
		count, (int)strlen(probe->symbol), probe->symbol,
		probe->nr_locations);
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
static int find_functions(const char *name, const struct ktrail_place *place,
			  unsigned long *addresses)
{
	int count =
		place->symbol ? kt_find_namesakes(place->symbol, addresses) : 1;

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

static bool is_valid(const struct ktrail_place *place, bool on_function)
{
	if (on_function && !place->on_entry && !place->on_return)
		return false;
	if (!place->symbol)
		return place->address && place->address <= ULONG_MAX;
	return place->offset <= UINT_MAX;
}

static void *open_probe(const struct pattern *pattern,
			const struct ktrail_place *place)
{
	const char *name = pattern->text;
	unsigned long addresses[NAMESAKES_MAX];
	struct kernel_probe *probe;
	int count, error;
	bool on_function;

	if (!place || place->kind == KTRAIL_PLACE_FILE)
		return NULL;
	on_function = place->kind == KTRAIL_PLACE_FUNCTION;
	if (!is_valid(place, on_function))
		return ERR_PTR(
			kt_refuse_probe(name, -EINVAL, "it names no place"));
	/* register_kprobe() leaves this to its callers. */
	error = security_locked_down(LOCKDOWN_KPROBES);
	if (error)
		return ERR_PTR(kt_refuse_probe(name, error, LOCKED_DOWN));

	count = find_functions(name, place, addresses);
	if (count < 0)
		return ERR_PTR(count);
	probe = kzalloc(struct_size(probe, locations, count), GFP_KERNEL);
	if (!probe)
		return ERR_PTR(-ENOMEM);
	probe->on_function = on_function;
	strscpy(probe->symbol, place->symbol ?: "", sizeof(probe->symbol));

	if (count > 1)
		error = add_namesakes(probe, addresses, count, place->offset);
	else
		error = add_location(probe, place->address, place->offset);
	error = error ?: add_events(probe, name, place);
	if (!error)
		return probe;

	close_probe(probe);
	kt_refuse_probe(name, error, cause_of(error, on_function));
	return ERR_PTR(error == -EOPNOTSUPP ? -ENOSYS : error);
}

static int kprobes_init(void)
{
	int error = kt_namesakes_init();

	if (!error)
		kt_sysctl_open(&ftrace_switch, FTRACE_SWITCH);
	return error;
}

static void kprobes_exit(void)
{
	kt_sysctl_close(ftrace_switch);
	kt_namesakes_exit();
}

struct ktrail_source kt_kprobe_source = {
	.init = kprobes_init,
	.exit = kprobes_exit,
	.open = open_probe,
	.selects = kt_select_own_events,
	.close = close_probe,
};
