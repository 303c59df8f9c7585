// SPDX-License-Identifier: GPL-2.0
/* Offers every trace event to the core, by the best route that reaches it. */
#include <linux/module.h>

#include <ktrail/route.h>

#include "probes/tracepoints/attach.h"
#include "probes/tracepoints/compiled/unit.h"
#include "probes/tracepoints/describe.h"
#include "probes/tracepoints/run_time.h"
#include "src/base/compat/compat.h"
#include "src/base/compat/kernel_build.h"
#include "src/base/host.h"

KTRAIL_DECLARE_SOURCE(tracepoint);

/*
 * Only init, exit and the module notifier change this list, and the kernel runs one
 * notifier call at a time. So they read it without the core's lock.
 */
static struct list_head *const present = &kt_tracepoint_source.events;

static bool has_run_time_route;

/* While this is false, the notifier hears of modules that may already be running. */
static bool knows_loaded_modules;

static struct file *schedstats_switch;

const char *kt_tp_obstacle(struct ktrail_event *event)
{
	if (str_has_prefix(event->names.name, "sched_stat_") &&
	    strcmp(event->names.name, "sched_stat_runtime") &&
	    kt_sysctl_is_off(schedstats_switch))
		return "the scheduler keeps no statistics; run \"sysctl kernel.sched_schedstats=1\"";
	return NULL;
}

static const struct ktrail_event_ops compiled_ops = {
	.attach = kt_tp_attach,
	.detach = kt_tp_detach,
	.obstacle = kt_tp_obstacle,
	.free = kt_tp_free,
};

static bool is_served(const struct tracepoint *tracepoint)
{
	struct tp_event *event;

	list_for_each_entry(event, present, event.node)
		if (event->tracepoint == tracepoint)
			return true;
	return false;
}

static int add_or_free(struct tp_event *event)
{
	int error = ktrail_event_add(&kt_tracepoint_source, &event->event);

	if (error)
		event->event.ops->free(&event->event);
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

	tracepoint = kt_find_tracepoint(definition.name);
	if (!tracepoint || is_served(tracepoint))
		return 0;
	definition.format = builtin_format(definition.system, tracepoint);
	event = kt_tp_describe(&definition);
	if (IS_ERR(event))
		return PTR_ERR(event);
	event->tracepoint = tracepoint;
	event->probe = probe;
	event->data = event;
	event->event.ops = &compiled_ops;
	event->event.route = definition.payload ? KTRAIL_ROUTE_HAND_WRITTEN :
						  KTRAIL_ROUTE_COMPILED;
	event->event.preempt_levels = tracepoint_preempt_levels(tracepoint);
	return add_or_free(event);
}

static int add_run_time(const struct trace_event_call *call,
			struct module *module)
{
	const struct tp_definition definition = {
		.system = call->class->system,
		.name = call->tp->name,
		.layout = call->class->fields_array,
		.format = call->print_fmt,
		.arriving = READ_ONCE(knows_loaded_modules) ? module : NULL,
	};
	struct tp_event *event = kt_tp_describe(&definition);
	int error;

	if (IS_ERR(event))
		return PTR_ERR(event);
	event->module = module;
	event->event.route = KTRAIL_ROUTE_RUN_TIME;
	error = kt_tp_run_time_bind(event, call);
	if (!error)
		return add_or_free(event);
	kt_tp_free(&event->event);
	return error;
}

/* One event that cannot be offered is no reason to go without the others. */
static void report(const char *name, int error)
{
	if (error)
		pr_warn("cannot offer the event %s (error %d)\n", name, error);
}

void kt_tp_add_compiled(const struct tp_definition *definition, void *probe)
{
	report(definition->name, add_compiled(*definition, probe));
}

static int add_builtin(struct trace_event_call *call)
{
	if (!is_served(call->tp))
		report(call->tp->name, add_run_time(call, NULL));
	return 0;
}

static void add_module(struct module *module)
{
	unsigned int i;

	for (i = 0; i < module->num_trace_events; i++) {
		const struct trace_event_call *call = module->trace_events[i];

		if (call->flags & TRACE_EVENT_FL_TRACEPOINT)
			report(call->tp->name, add_run_time(call, module));
	}
}

/* Of a module, or of the kernel proper if that is NULL. */
static void remove_events(const struct module *module)
{
	struct tp_event *event, *next;
	LIST_HEAD(withdrawn);

	list_for_each_entry_safe(event, next, present, event.node) {
		if (event->module != module)
			continue;
		ktrail_event_withdraw(&event->event);
		kt_tp_stop_lingering(event);
		list_add(&event->event.node, &withdrawn);
	}
	/* Otherwise no probe runs: the module never started, or ktrail is being unloaded. */
	if (module && module->state == MODULE_STATE_GOING)
		wait_for_atomic_probes();
	list_for_each_entry_safe(event, next, &withdrawn, event.node)
		ktrail_event_put(&event->event);
}

/* Called before a module's init and after its exit; also for those loaded. */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	if (state == MODULE_STATE_COMING)
		add_module(module);
	else if (state == MODULE_STATE_GOING)
		remove_events(module);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

static void free_events(void)
{
	remove_events(NULL);
	kt_tp_free_labels();
	kt_sysctl_close(schedstats_switch);
}

static int start_run_time_route(void)
{
	int error = kt_tp_run_time_init();

	if (error) {
		pr_warn("perf does not carry trace events here (error %d): only the compiled events are offered\n",
			error);
		return 0;
	}
	error = kt_for_each_builtin_tracepoint(add_builtin) ?:
			register_tracepoint_module_notifier(&module_notifier);
	if (error)
		kt_tp_run_time_exit();
	has_run_time_route = !error;
	WRITE_ONCE(knows_loaded_modules, true);
	return error;
}

#define RUN_UNIT(name) kt_tp_unit_##name();

static int tracepoints_init(void)
{
	int error;

	kt_sysctl_open(&schedstats_switch, "sys/kernel/sched_schedstats");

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
	kt_tp_attach_exit();
	if (has_run_time_route) {
		/* This tells us that each module is leaving. */
		unregister_tracepoint_module_notifier(&module_notifier);
		kt_tp_run_time_exit();
	}
	free_events();
}

struct route_need {
	const struct pattern *pattern;
	bool has_match;
};

/* Notes a match, and ends the walk at the first that needs the route. */
static bool needs_run_time_route(const struct ktrail_event *event, void *data)
{
	struct route_need *need = data;

	if (!kt_pattern_matches(need->pattern, &event->names))
		return false;
	need->has_match = true;
	return event->route == KTRAIL_ROUTE_RUN_TIME ||
	       kt_pattern_is_open(need->pattern, &event->names);
}

/*
 * A module notifier cannot open the route. So a rule keeps it open if it could
 * select a module's event: a glob, or a name that no event has yet.
 */
static bool may_select_run_time(const struct pattern *pattern)
{
	struct route_need need = { pattern };

	return pattern->kinds & PATTERN_TRACEPOINT &&
	       (ktrail_for_each_listed(needs_run_time_route, &need) ||
		!need.has_match);
}

static void *open_rule(const struct pattern *pattern,
		       const struct ktrail_place *place)
{
	if (!has_run_time_route || !may_select_run_time(pattern))
		return NULL;
	/* Any state will do, so that close_rule() is called. */
	return ERR_PTR(kt_tp_run_time_get()) ?: &has_run_time_route;
}

static void close_rule(void *state)
{
	kt_tp_run_time_put();
}

struct ktrail_source kt_tracepoint_source = {
	.init = tracepoints_init,
	.exit = tracepoints_exit,
	.open = open_rule,
	.selects = kt_select_by_name,
	.list = kt_list_added,
	.close = close_rule,
};
