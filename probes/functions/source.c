// SPDX-License-Identifier: GPL-2.0
/* The rules for functions. Each looks for its own when it is made, and again if modules change. */
#include <linux/capability.h>
#include <linux/mm.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "lib/glob.h"
#include "probes/functions/table.h"
#include "src/base/host.h"
#include "src/base/memory.h"

KTRAIL_DECLARE_SOURCE(function);

/* It holds a reference to each. */
struct function_set {
	struct function **each;
	unsigned int count;
};

/**
 * struct function_rule - one rule's state
 * @pattern: as the core has it
 * @parsed: the same, taken apart
 * @functions: those that matched
 * @changes: of the table, before they were looked for
 * @node: in the list of those that await modules, whose lock then covers the rest
 */
struct function_rule {
	const struct pattern *pattern;
	struct function_pattern parsed;
	struct function_set functions;
	unsigned int changes;
	struct list_head node;
};

/* The prepared rules that name a module. Taken before the table's locks. */
static DEFINE_MUTEX(awaiting_lock);
static LIST_HEAD(awaiting);

/* The BTF of the kernel proper or of a module. Without @bytes, there is none. */
struct types {
	void *bytes;
	struct btf_table table;
};

/**
 * struct lookup - the making of a rule's functions
 * @rule: whose they are
 * @pattern: for remarks
 * @changes: of the table, before the search
 * @matches: its result
 * @functions: so far
 * @kernel: its types
 * @module: the one whose matches are next
 * @members: how they fare
 * @nr_untyped: the functions that get no arguments
 * @untyped: the name of the first
 */
struct lookup {
	struct function_rule *rule;
	const struct pattern *pattern;
	unsigned int changes;
	struct matches matches;
	struct function_set functions;
	struct types kernel;
	const char *module;
	struct member_results members;
	unsigned int nr_untyped;
	const char *untyped;
};

/* Only a lack of memory is an error. */
static int read_types(struct types *types, const char *module,
		      const struct btf_table *base)
{
	char path[sizeof("kernel/btf/") + MODULE_NAME_LEN];
	size_t size;
	void *bytes;
	int error;

	snprintf(path, sizeof(path), "kernel/btf/%s", module);
	bytes = kt_read_sysfs_file(path, &size);
	if (IS_ERR(bytes))
		return PTR_ERR(bytes) == -ENOMEM ? -ENOMEM : 0;

	error = kt_btf_open(&types->table, bytes, size, base);
	if (error)
		kvfree(bytes);
	else
		types->bytes = bytes;
	return error == -ENOMEM ? error : 0;
}

static void free_types(struct types *types)
{
	kt_btf_close(&types->table);
	kvfree(types->bytes);
}

static void note_prototype(const char *name, u32 prototype, void *data)
{
	struct lookup *lookup = data;
	struct match *match =
		kt_functions_find_match(&lookup->matches, lookup->module, name);

	if (match && match->prototype != prototype) {
		match->prototype = prototype;
		match->nr_prototypes++;
	}
}

static int add_function(struct lookup *lookup, const struct match *match,
			const struct btf_table *types)
{
	struct function *function =
		kt_memory_is_short() ?
			NULL :
			kt_function_create(match, types,
					   lookup->rule->parsed.members,
					   &lookup->members);

	if (!function)
		return -ENOMEM;
	if (!function->is_typed && !lookup->nr_untyped++)
		lookup->untyped = match->name;
	function = kt_function_share(&kt_function_source, function,
				     lookup->changes);
	if (!IS_ERR(function))
		lookup->functions.each[lookup->functions.count++] = function;
	return PTR_ERR_OR_ZERO(function);
}

/* Adds those of the next match's module. */
static int add_module(struct lookup *lookup)
{
	const struct match *match =
		&lookup->matches.each[lookup->functions.count];
	const struct match *end = lookup->matches.each + lookup->matches.count;
	struct types own = {}, *types = *match->module ? &own : &lookup->kernel;
	int error = 0;

	lookup->module = match->module;
	if (*match->module && lookup->kernel.bytes)
		error = read_types(&own, match->module, &lookup->kernel.table);
	if (types->bytes)
		kt_btf_for_each_function(&types->table, note_prototype, lookup);

	for (; !error && match < end && !strcmp(match->module, lookup->module);
	     match++) {
		error = add_function(lookup, match,
				     types->bytes ? &types->table : NULL);
		cond_resched();
	}
	free_types(&own);
	return error;
}

static int check_members(const struct lookup *lookup)
{
	const char *member = lookup->rule->parsed.members;
	unsigned int i;
	int length;

	for (i = 0; (length = strcspn(member, " ")); i++) {
		if (!test_bit(i, &lookup->members.found))
			return ktrail_refuse(
				lookup->pattern, -EINVAL, "%.*s: %s", length,
				member,
				lookup->members.faults[i] ?:
					"none of the functions is known to have that argument");
		member = skip_spaces(member + length);
	}
	return 0;
}

static int add_matches(struct lookup *lookup)
{
	const struct pattern *pattern = lookup->pattern;
	int error = read_types(&lookup->kernel, "vmlinux", NULL);

	lookup->functions.each = kvcalloc(
		lookup->matches.count, sizeof(struct function *), GFP_KERNEL);
	if (!lookup->functions.each)
		error = -ENOMEM;
	while (!error && lookup->functions.count < lookup->matches.count)
		error = add_module(lookup);

	if (!error && !lookup->kernel.bytes)
		ktrail_remark(
			pattern,
			"no arguments are recorded, since the kernel has no BTF that ktrail can read (CONFIG_DEBUG_INFO_BTF)");
	else if (!error && lookup->nr_untyped)
		ktrail_remark(
			pattern,
			"functions without a prototype that can be trusted get no arguments: %u of %u, such as %s",
			lookup->nr_untyped, lookup->matches.count,
			lookup->untyped);
	free_types(&lookup->kernel);
	return error ?: check_members(lookup);
}

static void drop(struct function_set *set)
{
	kt_functions_put(set->each, set->count);
	kvfree(set->each);
}

/*
 * Replaces the rule's functions, and hands over to the new ones if it @is_prepared. A failure
 * leaves it as it was.
 */
static int look_up(struct function_rule *rule, bool is_prepared)
{
	struct lookup lookup = { rule, is_prepared ? NULL : rule->pattern,
				 kt_function_table_changes() };
	struct function_set *found = &lookup.functions;
	int error = kt_functions_search(&lookup.matches, lookup.pattern,
					&rule->parsed);

	if (error)
		return error;
	if (lookup.matches.count)
		error = add_matches(&lookup);
	if (!error && is_prepared)
		error = kt_functions_use(found->each, found->count, NULL);
	if (!error) {
		swap(rule->functions, *found);
		rule->changes = lookup.changes;
		if (is_prepared)
			kt_functions_end_use(found->each, found->count);
	}
	drop(found);
	kt_functions_free_matches(&lookup.matches);
	return error;
}

static int check_pattern(struct function_rule *rule)
{
	const char *fault =
		kt_function_pattern_parse(&rule->parsed, rule->pattern);
	int error = security_locked_down(LOCKDOWN_KPROBES);

	if (fault)
		return ktrail_refuse(rule->pattern, -EINVAL, "%s", fault);
	if (error)
		return ktrail_refuse(rule->pattern, error, LOCKED_DOWN);
	if (*rule->parsed.members && !capable(CAP_SYS_ADMIN))
		return ktrail_refuse(
			rule->pattern, -EPERM,
			"reading the kernel's memory takes CAP_SYS_ADMIN");
	return 0;
}

static void *open_rule(const struct pattern *pattern,
		       const struct ktrail_place *place)
{
	struct function_rule *rule;
	int error;

	if (!kt_is_function_pattern(pattern))
		return NULL;
	rule = kzalloc(sizeof(*rule), GFP_KERNEL);
	if (!rule)
		return ERR_PTR(-ENOMEM);
	rule->pattern = pattern;
	error = check_pattern(rule) ?: look_up(rule, false);
	if (!error)
		return rule;
	kfree(rule);
	return ERR_PTR(error);
}

static bool selects(const struct pattern *pattern, const void *state,
		    const struct ktrail_event *event)
{
	const struct function *function = function_of(event);
	const struct function_rule *rule = state;
	bool is_entry = event == &function->events[ON_ENTRY].event;

	return rule &&
	       rule->parsed.sides & (is_entry ? PATTERN_ENTRY : PATTERN_EXIT) &&
	       !strcmp(rule->parsed.members, function->members) &&
	       kt_function_pattern_matches(&rule->parsed, function->module,
					   function->name);
}

/* For one that awaits modules. */
static void look_again(struct function_rule *rule)
{
	if (look_up(rule, true))
		pr_warn("a new module's functions are not recorded\n");
}

static int prepare(void *state)
{
	struct function_rule *rule = state;
	int error = 0;

	if (rule->changes != kt_function_table_changes())
		error = look_up(rule, false);
	/* Those that it has are better than none, for a session that is only being cleared. */
	if (!error || error == -ENOMEM)
		error = kt_functions_use(rule->functions.each,
					 rule->functions.count, rule->pattern);
	if (!error && rule->parsed.module) {
		mutex_lock(&awaiting_lock);
		list_add(&rule->node, &awaiting);
		/* Hooking can take seconds. */
		if (rule->changes != kt_function_table_changes())
			look_again(rule);
		mutex_unlock(&awaiting_lock);
	}
	return error;
}

static void release(void *state)
{
	struct function_rule *rule = state;

	if (rule->parsed.module) {
		mutex_lock(&awaiting_lock);
		list_del(&rule->node);
		mutex_unlock(&awaiting_lock);
	}
	kt_functions_end_use(rule->functions.each, rule->functions.count);
}

/* A search holds the module up, so only a rule that names it has one made. */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *data)
{
	const struct module *module = data;
	struct function_rule *rule;

	if (state != MODULE_STATE_COMING)
		return NOTIFY_DONE;
	mutex_lock(&awaiting_lock);
	list_for_each_entry(rule, &awaiting, node) {
		if (kt_glob_matches_any_case(rule->parsed.module, module->name,
					     SIZE_MAX))
			look_again(rule);
	}
	mutex_unlock(&awaiting_lock);
	return NOTIFY_OK;
}

/* It comes after the kernel's own, which publish the module's BTF. */
static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	.priority = -1,
};

static int functions_init(void)
{
	int error = kt_function_table_init();

	if (error)
		return error;
	error = register_module_notifier(&module_notifier);
	if (error)
		kt_function_table_exit();
	return error;
}

static void functions_exit(void)
{
	unregister_module_notifier(&module_notifier);
	kt_function_table_exit();
}

static void close_rule(void *state)
{
	struct function_rule *rule = state;

	drop(&rule->functions);
	kfree(rule);
}

struct ktrail_source kt_function_source = {
	.init = functions_init,
	.exit = functions_exit,
	.open = open_rule,
	.selects = selects,
	.prepare = prepare,
	.release = release,
	.close = close_rule,
};
