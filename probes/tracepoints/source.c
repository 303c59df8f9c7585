// SPDX-License-Identifier: GPL-2.0
/* Offers every trace event to the tracer, by the best route that reaches it. */
#include <linux/module.h>

#include <ktrail/kernel_fs.h>
#include <ktrail/route.h>

#include "probes/builtin.h"
#include "probes/sources.h"
#include "probes/tracepoints/carrier.h"
#include "probes/tracepoints/compiled/unit.h"
#include "probes/tracepoints/labels.h"
#include "src/compat/kernel_build.h"
#include "src/compat/preempt.h"

/*
 * Sessions may refer to an event whose module has left, so it is kept, and
 * serves again if the module returns. Only init, exit and the module notifier
 * touch these lists, and the kernel runs one notifier call at a time.
 */
static LIST_HEAD(present);
static LIST_HEAD(departed);

static bool has_run_time_route;

/* Until then, the notifier hears of modules that may be past their start. */
static bool knows_loaded_modules;

static struct file *schedstats_switch;

const char *ktrail_tp_obstacle(struct ktrail_event *event)
{
	if (str_has_prefix(event->name, "sched_stat_") &&
	    strcmp(event->name, "sched_stat_runtime") &&
	    ktrail_sysctl_is_off(schedstats_switch))
		return "the scheduler keeps no statistics; run \"sysctl kernel.sched_schedstats=1\"";
	return NULL;
}

static int attach_compiled(struct ktrail_event *base)
{
	struct tp_event *event = to_tp_event(base);

	return tracepoint_probe_register(event->tracepoint, event->probe,
					 event);
}

static void detach_compiled(struct ktrail_event *base)
{
	struct tp_event *event = to_tp_event(base);

	tracepoint_probe_unregister(event->tracepoint, event->probe, event);
}

static const struct ktrail_event_ops compiled_ops = {
	.attach = attach_compiled,
	.detach = detach_compiled,
	.obstacle = ktrail_tp_obstacle,
};

static bool is_served(const struct tracepoint *tracepoint)
{
	struct tp_event *event;

	list_for_each_entry(event, &present, node)
		if (event->tracepoint == tracepoint)
			return true;
	return false;
}

/* Returns a departed event that fits @definition; a new one, if need be. */
static struct tp_event *find_or_describe(const struct tp_definition *definition)
{
	struct tp_event *event = ktrail_tp_describe(definition), *old;

	if (IS_ERR(event))
		return event;
	list_for_each_entry(old, &departed, node) {
		if (ktrail_tp_are_alike(old, event)) {
			ktrail_tp_free(event);
			return old;
		}
	}
	list_add_tail(&event->node, &departed);
	return event;
}

static int offer(struct tp_event *event)
{
	int error = ktrail_event_add(&event->event);

	if (!error)
		list_move_tail(&event->node, &present);
	return error;
}

/* The kernel's own text, since only that has the values of enumerators. */
static const char *builtin_format(const char *system,
				  const struct tracepoint *tracepoint)
{
	struct trace_event_file *file =
		trace_get_event_file(NULL, system, tracepoint->name);
	const char *format = NULL;

	if (IS_ERR(file))
		return NULL;
	if (file->event_call->tp == tracepoint)
		format = file->event_call->print_fmt;
	trace_put_event_file(file);
	return format;
}

static int add_compiled(struct tp_definition definition, void *probe)
{
	struct tracepoint *tracepoint;
	struct tp_event *event;

	tracepoint = ktrail_find_tracepoint(definition.name);
	if (!tracepoint || is_served(tracepoint))
		return 0;
	definition.format = builtin_format(definition.system, tracepoint);
	event = find_or_describe(&definition);
	if (IS_ERR(event))
		return PTR_ERR(event);
	event->tracepoint = tracepoint;
	event->probe = probe;
	event->event.ops = &compiled_ops;
	event->event.route = definition.payload ? KTRAIL_ROUTE_HAND_WRITTEN :
						  KTRAIL_ROUTE_COMPILED;
	event->event.preempt_levels = TRACEPOINT_PREEMPT_LEVELS;
	return offer(event);
}

static int add_carried(const struct trace_event_call *call,
		       struct module *module)
{
	const struct tp_definition definition = {
		.system = call->class->system,
		.name = call->tp->name,
		.layout = call->class->fields_array,
		.format = call->print_fmt,
		.arriving = READ_ONCE(knows_loaded_modules) ? module : NULL,
	};
	struct tp_event *event = find_or_describe(&definition);

	if (IS_ERR(event))
		return PTR_ERR(event);
	event->module = module;
	event->event.route = KTRAIL_ROUTE_RUN_TIME;
	return ktrail_tp_carrier_bind(event, call) ?: offer(event);
}

/* One event that cannot be offered is no reason to go without the others. */
static void report(const char *name, int error)
{
	if (error)
		pr_warn("cannot offer the event %s (error %d)\n", name, error);
}

void ktrail_tp_add_compiled(const struct tp_definition *definition, void *probe)
{
	report(definition->name, add_compiled(*definition, probe));
}

static int add_builtin(struct trace_event_call *call)
{
	if (!is_served(call->tp))
		report(call->tp->name, add_carried(call, NULL));
	return 0;
}

static void add_module(struct module *module)
{
	unsigned int i;

	for (i = 0; i < module->num_trace_events; i++) {
		const struct trace_event_call *call = module->trace_events[i];

		if (call->flags & TRACE_EVENT_FL_TRACEPOINT)
			report(call->tp->name, add_carried(call, module));
	}
}

static void withdraw_module(const struct module *module)
{
	struct tp_event *event, *next;

	list_for_each_entry_safe(event, next, &present, node) {
		if (event->module != module)
			continue;
		ktrail_event_withdraw(&event->event);
		list_move_tail(&event->node, &departed);
	}
}

/* Called before a module's init and after its exit; also for those loaded. */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	if (state == MODULE_STATE_COMING) {
		add_module(module);
	} else if (state == MODULE_STATE_GOING) {
		withdraw_module(module);
		/* Its perf probes go with it, unless it is we who leave. */
		if (module->state == MODULE_STATE_GOING)
			wait_for_atomic_probes();
	}
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

static void free_events(void)
{
	struct tp_event *event, *next;

	withdraw_module(NULL);
	list_for_each_entry_safe(event, next, &departed, node)
		ktrail_tp_free(event);
	ktrail_tp_free_labels();
	ktrail_sysctl_close(schedstats_switch);
}

static int start_run_time_route(void)
{
	int error = ktrail_tp_carrier_init();

	if (error) {
		pr_warn("perf does not carry trace events here (error %d): only the compiled events are offered\n",
			error);
		return 0;
	}
	error = ktrail_for_each_builtin_tracepoint(add_builtin) ?:
			register_tracepoint_module_notifier(&module_notifier);
	if (error)
		ktrail_tp_carrier_exit();
	has_run_time_route = !error;
	WRITE_ONCE(knows_loaded_modules, true);
	return error;
}

#define RUN_UNIT(name) ktrail_tp_unit_##name();

static int tracepoints_init(void)
{
	int error;

	schedstats_switch = ktrail_sysctl_open("sys/kernel/sched_schedstats");

	/*
	 * A kernel checks only what a module imports. The arguments of its
	 * tracepoints, and what they point to, may change with any update.
	 */
	if (runs_on_own_kernel()) {
		TP_FOR_EACH_UNIT(RUN_UNIT)
	} else {
		pr_warn("built for another build of this kernel: all trace events take the slower run-time route, with the kernel's fields only, until ktrail is built again\n");
	}
	error = start_run_time_route();
	if (error)
		free_events();
	return error;
}

static void tracepoints_exit(void)
{
	if (has_run_time_route) {
		/* This tells us that each module is leaving. */
		unregister_tracepoint_module_notifier(&module_notifier);
		ktrail_tp_carrier_exit();
	}
	free_events();
}

static int tracepoints_hold(void)
{
	return has_run_time_route ? ktrail_tp_carrier_hold() : 0;
}

static void tracepoints_let_go(void)
{
	if (has_run_time_route)
		ktrail_tp_carrier_let_go();
}

const struct ktrail_source ktrail_tracepoint_source = {
	.init = tracepoints_init,
	.exit = tracepoints_exit,
	.hold = tracepoints_hold,
	.let_go = tracepoints_let_go,
};
