// SPDX-License-Identifier: GPL-2.0
#include "probes/functions/table.h"

#include <linux/hashtable.h>
#include <linux/jhash.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "src/base/host.h"

/* Covers the functions' holders, users and hooks. It is held while they are hooked. */
static DEFINE_MUTEX(functions_lock);

/* Also held to change the table, and alone by the module notifier, which must not wait. */
static DEFINE_MUTEX(table_lock);
static DEFINE_HASHTABLE(table, 9);

static atomic_t nr_changes;
static struct file *ftrace_switch;

static void free_function(struct kref *kref)
{
	kt_function_free(container_of(kref, struct function, kref));
}

static void free_event(struct ktrail_event *event)
{
	kref_put(&function_of(event)->kref, free_function);
}

static void report_missed(struct ktrail_event *event)
{
	struct function *function = function_of(event);
	struct hooks *hooks;
	bool has_missed;

	rcu_read_lock();
	hooks = rcu_dereference(function->hooks);
	has_missed = hooks && kt_hooks_have_missed(hooks, function);
	rcu_read_unlock();
	if (has_missed)
		ktrail_catch_up();
}

static const char *obstacle(struct ktrail_event *event)
{
	bool needs_ftrace = FUNCTION_LIST_HAS_ADDRESSES ||
			    IS_ENABLED(CONFIG_KPROBES_ON_FTRACE);

	return needs_ftrace && kt_sysctl_is_off(ftrace_switch) ? FTRACE_IS_OFF :
								 NULL;
}

static const struct ktrail_event_ops ops = {
	.report_missed = report_missed,
	.obstacle = obstacle,
	.free = free_event,
};

static u32 hash_of(const struct function *function)
{
	return jhash(function->name, strlen(function->name), 0);
}

static struct function *find_equal(const struct function *function)
{
	struct function *other;

	hash_for_each_possible(table, other, node, hash_of(function)) {
		if (!READ_ONCE(other->is_gone) &&
		    !strcmp(other->name, function->name) &&
		    !strcmp(other->module, function->module) &&
		    !strcmp(other->members, function->members))
			return other;
	}
	return NULL;
}

static void remove_event(struct function *function, unsigned int side)
{
	ktrail_event_withdraw(&function->events[side].event);
	ktrail_event_put(&function->events[side].event);
}

/* On failure it is freed. */
static int add_events(struct ktrail_source *source, struct function *function)
{
	unsigned int side;
	int error = 0;

	kref_init(&function->kref);
	for (side = 0; side < NR_SIDES && !error; side++) {
		function->events[side].event.ops = &ops;
		error = ktrail_event_add(source, &function->events[side].event);
		if (!error)
			kref_get(&function->kref);
		else if (side == ON_EXIT)
			remove_event(function, ON_ENTRY);
	}
	kref_put(&function->kref, free_function);
	return error;
}

static bool is_still_there(const struct function *function)
{
	char *found = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	size_t length = strlen(function->name);
	bool is_there = false;

	if (found) {
		sprint_symbol_no_offset(found, function->sites[0]);
		is_there = !strncmp(found, function->name, length) &&
			   found[length] == ' ';
	}
	kfree(found);
	return is_there;
}

static int add(struct ktrail_source *source, struct function *function,
	       unsigned int changes)
{
	int error = add_events(source, function);

	if (error)
		return error;
	mutex_lock(&table_lock);
	hash_add(table, &function->node, hash_of(function));
	mutex_unlock(&table_lock);

	/* From here on the notifier sees it, but its module may have left before. */
	if (*function->module && function->sites[0] &&
	    changes != kt_function_table_changes() && !is_still_there(function))
		WRITE_ONCE(function->is_gone, true);
	return 0;
}

struct function *kt_function_share(struct ktrail_source *source,
				   struct function *function,
				   unsigned int changes)
{
	struct function *shared;
	int error = 0;

	mutex_lock(&functions_lock);
	shared = find_equal(function);
	if (shared) {
		kt_function_free(function);
	} else {
		error = add(source, function, changes);
		shared = function;
	}
	if (!error)
		shared->nr_holders++;
	mutex_unlock(&functions_lock);
	return error ? ERR_PTR(error) : shared;
}

static void put_locked(struct function **functions, unsigned int count)
{
	while (count--) {
		struct function *function = functions[count];

		if (--function->nr_holders)
			continue;
		mutex_lock(&table_lock);
		hash_del(&function->node);
		mutex_unlock(&table_lock);
		remove_event(function, ON_ENTRY);
		remove_event(function, ON_EXIT);
		cond_resched();
	}
}

void kt_functions_put(struct function **functions, unsigned int count)
{
	mutex_lock(&functions_lock);
	put_locked(functions, count);
	mutex_unlock(&functions_lock);
}

static struct hooks *hooks_of(const struct function *function)
{
	return rcu_dereference_protected(function->hooks,
					 lockdep_is_held(&functions_lock));
}

/* Hooks those that are not yet, as one batch. */
static int hook(struct function **functions, unsigned int count,
		const struct pattern *pattern)
{
	struct function **batch = kvcalloc(count, sizeof(*batch), GFP_KERNEL);
	unsigned int i, size = 0;
	struct hooks *hooks;

	if (!batch)
		return -ENOMEM;
	for (i = 0; i < count; i++) {
		if (!hooks_of(functions[i]) &&
		    !READ_ONCE(functions[i]->is_gone))
			batch[size++] = functions[i];
	}
	hooks = size ? kt_hooks_create(batch, size, pattern) : NULL;
	if (IS_ERR_OR_NULL(hooks)) {
		kvfree(batch);
		return PTR_ERR_OR_ZERO(hooks);
	}

	hooks->functions = batch;
	hooks->nr_functions = size;
	for (i = 0; i < size; i++) {
		batch[i]->nr_holders++;
		rcu_assign_pointer(batch[i]->hooks, hooks);
	}
	ktrail_watch_start(&hooks->watch, kt_hooks_pass_on_missed);
	return 0;
}

static void unhook(struct hooks *hooks)
{
	struct function **batch = hooks->functions;
	unsigned int i, size = hooks->nr_functions;

	ktrail_watch_stop(&hooks->watch);
	for (i = 0; i < size; i++)
		RCU_INIT_POINTER(batch[i]->hooks, NULL);
	kt_hooks_destroy(hooks);
	put_locked(batch, size);
	kvfree(batch);
}

int kt_functions_use(struct function **functions, unsigned int count,
		     const struct pattern *pattern)
{
	int error;

	mutex_lock(&functions_lock);
	error = hook(functions, count, pattern);
	while (!error && count--) {
		struct hooks *hooks = hooks_of(functions[count]);

		if (hooks)
			hooks->nr_users++;
	}
	mutex_unlock(&functions_lock);
	return error;
}

/* A batch stays whole while any of it is in use: hooking the rest anew would lose returns. */
void kt_functions_end_use(struct function **functions, unsigned int count)
{
	mutex_lock(&functions_lock);
	while (count--) {
		struct hooks *hooks = hooks_of(functions[count]);

		if (hooks && !--hooks->nr_users)
			unhook(hooks);
	}
	mutex_unlock(&functions_lock);
}

unsigned int kt_function_table_changes(void)
{
	return atomic_read(&nr_changes);
}

/* A module that has started loses the code that it started with. */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *data)
{
	const struct module *module = data;
	struct function *function;
	unsigned int bucket;

	mutex_lock(&table_lock);
	atomic_inc(&nr_changes);
	hash_for_each(table, bucket, function, node) {
		if (state != MODULE_STATE_COMING &&
		    !strcmp(function->module, module->name) &&
		    (state == MODULE_STATE_GOING ||
		     within_module_init(function->sites[0], module)))
			WRITE_ONCE(function->is_gone, true);
	}
	mutex_unlock(&table_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int kt_function_table_init(void)
{
	int error = register_module_notifier(&module_notifier);

	if (!error)
		kt_sysctl_open(&ftrace_switch, FTRACE_SWITCH);
	return error;
}

void kt_function_table_exit(void)
{
	kt_sysctl_close(ftrace_switch);
	unregister_module_notifier(&module_notifier);
}
