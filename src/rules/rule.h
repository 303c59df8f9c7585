/* SPDX-License-Identifier: GPL-2.0 */
/* A rule chooses events for a target, for as long as it is open. */
#ifndef KTRAIL_RULE_H
#define KTRAIL_RULE_H

#include <ktrail/abi.h>

#include "lib/pattern.h"
#include "src/rules/target.h"

struct key_template;
struct ktrail_probe;

/**
 * struct rule - covered by ktrail_lock
 * @target: it holds a reference
 * @node: in the target's list
 * @bindings: one for each event that it chooses, from when it comes into force
 *	until it or its target is disabled
 * @probe: a dynamic probe of its own, whose events are all that it matches
 * @filter: or NULL
 * @captures: a notifier's
 * @nr_captures: how many
 * @token: the daemon's name for it
 * @key: a map's, to be freed with kfree()
 * @fault: why @filter cannot be bound, for the event in which it got furthest
 * @is_enabled: by the user
 * @was_enabled: so its filter, captures and sites are fixed. Under the setup lock
 * @was_in_force: since it and its target were last enabled
 * @is_prepared: its probe. Under the setup lock
 * @holds_sources: see struct ktrail_source
 * @has_matched: some event
 * @was_useful: it could be bound to one, or the log has said why not
 * @rcu: for freeing it, since bound filters use its bytecode
 * @pattern: what it selects, unless it has a @probe
 */
struct rule {
	struct target *target;
	struct list_head node;
	struct list_head bindings;
	struct ktrail_probe *probe;
	struct bytecode *filter;
	struct bytecode **captures;
	size_t nr_captures;
	u64 token;
	struct key_template *key;
	struct filter_fault fault;
	bool is_enabled;
	bool was_enabled;
	bool was_in_force;
	bool is_prepared;
	bool holds_sources;
	bool has_matched;
	bool was_useful;
	struct rcu_head rcu;
	struct pattern pattern;
};

/*
 * Returns a disabled rule or an ERR_PTR(). Either way it takes over @key, which
 * may be NULL, and a reference to @target. These three take the locks.
 */
struct rule *rule_create(struct target *target,
			 const struct ktrail_abi_event *description,
			 struct key_template *key);
void rule_close(struct rule *rule);

/* As rule_create(), but returns a descriptor or an error. */
int rule_open(struct target *target, const struct ktrail_abi_event *description,
	      struct key_template *key);

/* The rest needs ktrail_lock. @event is one of the catalogue. */
bool rule_matches(const struct rule *rule, const struct ktrail_event *event);

/* The match after @event, or the first if that is NULL. NULL after the last. */
struct ktrail_event *rule_next_match(const struct rule *rule,
				     struct ktrail_event *event);

/* As kt_filter_bind(). A rule without a filter gives NULL. */
int rule_bind_filter(struct rule *rule, const struct ktrail_event *event,
		     struct filter **filter);

#endif
