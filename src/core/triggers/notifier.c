// SPDX-License-Identifier: GPL-2.0
#include "src/core/triggers/triggers.h"

#include <linux/slab.h>

#include "src/core/rules/rules.h"

struct notifier {
	struct target target;
	struct mutex setup_lock;
	struct listener *listener;
	u64 error_slot;
	struct rcu_head rcu;
};

static struct notifier *to_notifier(struct target *target)
{
	return container_of(target, struct notifier, target);
}

static struct counter *errors_of(struct listener *listener)
{
	/* Pairs with the release by which the client sets it. */
	return smp_load_acquire(&listener->errors);
}

static void count_errors(const struct sink *sink, u64 hits)
{
	struct notifier *notifier = to_notifier(sink->target);
	struct counter *errors = errors_of(notifier->listener);

	if (errors && notifier->error_slot < errors->nr_slots)
		counter_add(errors, notifier->error_slot, hits);
}

static void notify(const struct sink *sink, const struct staged_hit *hit)
{
	struct listener *listener = to_notifier(sink->target)->listener;
	const struct binding *binding;

	for_each_binding(binding, sink) {
		if (binding_acts_on(binding, hit) &&
		    !listener->notify(listener, binding->rule->token,
				      binding->captures, hit))
			count_errors(sink, 1);
	}
}

static int bind_captures(struct binding *binding)
{
	const struct filter_scope scope = { &binding->sink->event->payload,
					    kt_context_find };
	const struct rule *rule = binding->rule;

	if (!rule->nr_captures)
		return 0;
	return kt_captures_bind(rule->captures, rule->nr_captures, &scope,
				&binding->captures);
}

static const struct target_ops notifier_ops = {
	.deliver = notify,
	.count_lost = count_errors,
	.prepare_binding = bind_captures,
};

struct target *kt_notifier_create(struct listener *listener, u64 error_slot)
{
	struct counter *errors = errors_of(listener);
	struct notifier *notifier;

	if (errors && error_slot >= errors->nr_slots)
		return ERR_PTR(-EINVAL);
	notifier = kzalloc(sizeof(*notifier), GFP_KERNEL);
	if (!notifier)
		return ERR_PTR(-ENOMEM);

	notifier->listener = listener;
	notifier->error_slot = error_slot;
	mutex_init(&notifier->setup_lock);
	target_init(&notifier->target, &notifier_ops, &notifier->setup_lock);
	notifier->target.is_enabled = true;

	/* Slots are used again, and the last user's hits may have come late. */
	if (errors)
		kt_counter_clear(errors, error_slot);

	/* This cannot fail, and needs no setup lock, since there is no rule yet. */
	mutex_lock(&kt_lock);
	kt_target_activate(&notifier->target, false);
	mutex_unlock(&kt_lock);
	return &notifier->target;
}

struct listener *kt_notifier_destroy(struct target *target)
{
	struct notifier *notifier = to_notifier(target);
	struct listener *listener = notifier->listener;

	kt_target_free_sinks(target);
	kfree_rcu(notifier, rcu);
	return listener;
}
