// SPDX-License-Identifier: GPL-2.0
/* A rule's life, and what a client adds to it before enabling it. */
#include "src/core/rules/rules.h"

#include <linux/slab.h>

#include "src/base/memory.h"

#define MAX_CAPTURES 1024

static void free_rule(struct rcu_head *rcu)
{
	struct rule *rule = container_of(rcu, struct rule, rcu);

	while (rule->nr_captures)
		kt_bytecode_free(rule->captures[--rule->nr_captures]);
	kfree(rule->captures);
	kt_bytecode_free(rule->filter);
	kfree(rule->key);
	kfree(rule);
}

struct rule *kt_rule_create(struct target *target,
			    const struct rule_config *config)
{
	struct rule *rule = kt_memory_is_short() ?
				    NULL :
				    kzalloc(sizeof(*rule), GFP_KERNEL);
	int error = -ENOMEM;

	if (!rule)
		return ERR_PTR(error);
	rule->target = target;
	INIT_LIST_HEAD(&rule->bindings);
	rule->token = config->token;
	rule->key = kmemdup(config->key ?: "", config->key_length, GFP_KERNEL);
	rule->key_length = config->key_length;

	/* A place's name is no pattern, and must match nothing. */
	if (config->place)
		strscpy(rule->selection.pattern.text, config->name,
			PATTERN_SIZE);
	else
		kt_pattern_parse(&rule->selection.pattern, config->name,
				 config->kinds);

	if (rule->key)
		error = kt_selection_open(&rule->selection, config->place);
	if (error) {
		free_rule(&rule->rcu);
		return ERR_PTR(error);
	}

	mutex_lock(target->setup_lock);
	mutex_lock(&kt_lock);
	list_add_tail(&rule->node, &target->rules);
	mutex_unlock(&kt_lock);
	mutex_unlock(target->setup_lock);

	if (rule->selection.needs && target->ops->accompany)
		error = target->ops->accompany(target, rule->selection.needs);
	if (!error)
		return rule;
	kt_rule_close(rule);
	return ERR_PTR(error);
}

void kt_rule_close(struct rule *rule)
{
	kt_rule_set_enabled(rule, false);

	mutex_lock(rule->target->setup_lock);
	mutex_lock(&kt_lock);
	list_del(&rule->node);
	mutex_unlock(&kt_lock);
	mutex_unlock(rule->target->setup_lock);

	kt_selection_close(&rule->selection);
	call_rcu(&rule->rcu, free_rule);
}

static int add_filter(struct rule *rule, struct bytecode *bytecode)
{
	if (rule->filter)
		return -EEXIST;
	rule->filter = bytecode;
	return 0;
}

static int add_capture(struct rule *rule, struct bytecode *bytecode)
{
	struct bytecode **captures;

	/* Only a notifier has anywhere to put them. */
	if (rule->target->session)
		return -EINVAL;
	if (rule->nr_captures == MAX_CAPTURES) {
		pr_notice_ratelimited("refusing more than %d captures\n",
				      MAX_CAPTURES);
		return -E2BIG;
	}

	captures = krealloc(rule->captures,
			    (rule->nr_captures + 1) * sizeof(*captures),
			    GFP_KERNEL);
	if (!captures)
		return -ENOMEM;
	captures[rule->nr_captures++] = bytecode;
	rule->captures = captures;
	return 0;
}

int kt_rule_add_bytecode(struct rule *rule, struct bytecode *bytecode,
			 bool is_capture)
{
	int error = -EBUSY;

	mutex_lock(rule->target->setup_lock);
	if (!rule->was_enabled)
		error = is_capture ? add_capture(rule, bytecode) :
				     add_filter(rule, bytecode);
	mutex_unlock(rule->target->setup_lock);
	return error;
}

int kt_rule_add_site(struct rule *rule, u64 offset)
{
	int error = -EBUSY;

	mutex_lock(rule->target->setup_lock);
	if (!rule->was_enabled)
		error = kt_selection_add_site(&rule->selection, offset);
	mutex_unlock(rule->target->setup_lock);
	return error;
}
