/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Rules select events for a target. An event's list of sinks holds only the running
 * targets that want it, so it costs nothing for any other. A stopped target keeps
 * its bindings, so that it can start again when memory is short.
 *
 * Nothing here waits for hits.
 */
#ifndef KTRAIL_CORE_RULES_RULES_H
#define KTRAIL_CORE_RULES_RULES_H

#include "src/core/sources.h"
#include "src/core/target.h"

/**
 * struct rule_config - what a rule is made from. It is copied
 * @name: a pattern or, with @place, the name for its events. Under PATTERN_SIZE long
 * @kinds: of events, that the pattern is for: bits of enum pattern_kind
 * @place: or NULL
 * @token: the client's name for the rule
 * @key: a map's key, with a NUL wherever the event's name goes. Else NULL
 * @key_length: of @key, which has no final NUL
 */
struct rule_config {
	const char *name;
	unsigned int kinds;
	const struct ktrail_place *place;
	u64 token;
	const char *key;
	size_t key_length;
};

/**
 * struct rule - covered by kt_lock
 * @target: it must outlast the rule
 * @node: in the target's list
 * @bindings: one for each event that it selects, from when it is first active
 *	until it or its target is disabled
 * @filter: or NULL
 * @captures: a notifier's
 * @nr_captures: how many
 * @token: as in its config
 * @key: likewise
 * @key_length: likewise
 * @fault: why @filter cannot be bound, for the event in which it got furthest
 * @is_enabled: by the user. It is active if its target is enabled and started too
 * @was_enabled: so its filter, captures and sites are fixed. Under the setup lock
 * @was_active: at some time since it and its target were last enabled
 * @has_matched: it has selected some event
 * @needs_no_warning: it was bound to an event, or the log has said why not
 * @rcu: for freeing it, since bound filters use its bytecode
 * @selection: what it asks the sources. Under the setup lock
 */
struct rule {
	struct target *target;
	struct list_head node;
	struct list_head bindings;
	struct bytecode *filter;
	struct bytecode **captures;
	size_t nr_captures;
	u64 token;
	char *key;
	size_t key_length;
	struct filter_fault fault;
	bool is_enabled;
	bool was_enabled;
	bool was_active;
	bool has_matched;
	bool needs_no_warning;
	struct rcu_head rcu;
	struct selection selection;
};

/* Unless a comment says otherwise, these functions take the locks that they need. */

/* Returns a disabled rule or an ERR_PTR(). */
struct rule *kt_rule_create(struct target *target,
			    const struct rule_config *config);
void kt_rule_close(struct rule *rule);

/* These give -EBUSY once it has been enabled. On success the rule owns @bytecode. */
int kt_rule_add_bytecode(struct rule *rule, struct bytecode *bytecode,
			 bool is_capture);
int kt_rule_add_site(struct rule *rule, u64 offset);

/* Refuses, and logs why, if the rule names one event and that cannot fire. */
int kt_rule_check(struct rule *rule);

/*
 * Returns for how many of its events the rule's filter can be true, or an error. If for
 * none, @fault says why. Its texts last as long as the rule.
 */
int kt_rule_test_filter(struct rule *rule, struct filter_fault *fault);

/* Only enabling can fail, and then changes nothing. */
int kt_rule_set_enabled(struct rule *rule, bool enable);
int kt_target_set_enabled(struct target *target, bool enable);

/* No rule may be left. Hits may still use the sinks, until a grace period ends. */
void kt_target_free_sinks(struct target *target);

/*
 * A start prepares and then activates; a stop, or a failure of either, deactivates
 * and then releases. All need the setup lock. Activating and deactivating need kt_lock too.
 *
 * Only a rule that has not been active since it was enabled can fail a start. With
 * @skips_failed, even that is only logged, unless memory is short.
 */
int kt_target_prepare(struct target *target, bool skips_failed);
int kt_target_activate(struct target *target, bool skips_failed);
void kt_target_deactivate(struct target *target);
void kt_target_release(struct target *target);

/* After a change of its trackers' @may_be_skipped. Needs kt_lock. */
void kt_target_update_direct_sinks(struct target *target);

/* Logs why an active rule records nothing, if that is so. Needs kt_lock. */
void kt_rule_diagnose(struct rule *rule);

#endif
