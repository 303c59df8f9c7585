/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Functions by glob. search.c finds them, describe.c makes their events, table.c shares
 * those among rules, and one of fprobe.c and kretprobes.c hooks them.
 */
#ifndef KTRAIL_PROBES_FUNCTIONS_FUNCTION_H
#define KTRAIL_PROBES_FUNCTIONS_FUNCTION_H

#include <linux/kref.h>
#include <linux/module.h>

#include "lib/btf/btf.h"
#include "lib/function_pattern.h"
#include "probes/common/common.h"
#include "src/base/compat/compat.h"
#include "src/base/compat/fprobe.h"

/* A rule that matches more is refused. */
#define FUNCTIONS_MAX 4096

/* Static functions may share a name. More than this many are left out. */
#define FUNCTION_SITES_MAX 16

/* The two events of a function. */
enum {
	ON_ENTRY,
	ON_EXIT,
	NR_SIDES
};

/**
 * struct match - the traceable functions of one name, in one module
 * @name: for kfree(). It holds @module too
 * @module: "" for the kernel proper
 * @nr_sites: how many there are
 * @nr_symbols: with those that cannot be traced
 * @nr_prototypes: that BTF has for the name
 * @prototype: the id of one of them
 * @sites: their addresses. Those are 0 if the kernel hides them
 */
struct match {
	char *name;
	const char *module;
	unsigned int nr_sites;
	unsigned int nr_symbols;
	unsigned int nr_prototypes;
	u32 prototype;
	unsigned long sites[FUNCTION_SITES_MAX];
};

/* @each is sorted by module, and then by name. */
struct matches {
	struct match *each;
	unsigned int count;
};

/* search.c. On failure nothing is left to free. It remarks on what it leaves out. */
int kt_functions_search(struct matches *matches, const struct pattern *pattern,
			const struct function_pattern *functions);
struct match *kt_functions_find_match(const struct matches *matches,
				      const char *module, const char *name);
void kt_functions_free_matches(struct matches *matches);

/* Where a step finds its value, unless that is an argument's number. */
#define FROM_RESULT 0xfe
#define FROM_DURATION 0xff

/**
 * struct function_step - how one field is written
 * @from: an argument's number, or one of those two
 * @size: of the field; 0 for a string
 * @is_signed: for a bit field
 * @is_user: its string is in user memory, whatever the address
 * @path: from the value to the field's. It has no offsets if they are the same
 */
struct function_step {
	u8 from;
	u8 size;
	bool is_signed;
	bool is_user;
	struct btf_path path;
};

/**
 * struct function_event - an entry or an exit
 * @event: what the core sees
 * @function: whose it is
 * @steps: one for each field, but for a last one that tells what was unreadable
 * @steps_end: after the last
 * @size: of the payload, without its strings
 * @nr_texts: its strings
 * @nr_far_numbers: the numbers that it reads through pointers
 */
struct function_event {
	struct ktrail_event event;
	struct function *function;
	const struct function_step *steps;
	const struct function_step *steps_end;
	u16 size;
	u8 nr_texts;
	u8 nr_far_numbers;
};

/**
 * struct function - a match, with the members that some rules have asked for
 * @events: by side
 * @is_gone: its code has been unloaded, and another's may come to its address
 * @is_typed: its prototype is known, and can be trusted
 * @kref: held by each event
 * @node: in table.c's table
 * @nr_holders: the rules that have it, and its @hooks
 * @hooks: NULL unless it is hooked. For readers, under RCU
 * @hook_index: of its first site, in @hooks
 * @name: the kernel's
 * @module: as in a match
 * @members: as in a pattern
 * @nr_sites: as in a match
 * @sites: likewise
 */
struct function {
	struct function_event events[NR_SIDES];
	bool is_gone;
	bool is_typed;
	struct kref kref;
	struct hlist_node node;
	unsigned int nr_holders;
	struct hooks __rcu *hooks;
	unsigned int hook_index;
	const char *name;
	char module[MODULE_NAME_LEN];
	const char *members;
	unsigned int nr_sites;
	unsigned long sites[];
};

/**
 * struct member_results - how a pattern's members have fared, over its functions
 * @found: a bit for each that some function has
 * @faults: for each, why some function that has its argument lacks it
 */
struct member_results {
	unsigned long found;
	const char *faults[FUNCTION_MEMBERS_MAX];
};

/*
 * describe.c. @types are those of the match's module, or NULL. Returns one whose events
 * are yet to be added, or NULL if memory is short.
 */
struct function *kt_function_create(const struct match *match,
				    const struct btf_table *types,
				    const char *members,
				    struct member_results *results);
void kt_function_free(struct function *function);

/**
 * struct hooks - on functions that were hooked together, and are unhooked together
 * @functions: those
 * @nr_functions: how many
 * @nr_users: one for each of them and each prepared rule that has it
 * @watch: for the calls that the kernel has missed
 */
struct hooks {
	struct function **functions;
	unsigned int nr_functions;
	unsigned int nr_users;
	struct ktrail_watch watch;
};

/* fprobe.c or kretprobes.c */

/* The file of tracefs that lists the traceable functions. */
#ifdef HAS_FPROBES
#define FUNCTION_LIST "available_filter_functions_addrs"
#define FUNCTION_LIST_HAS_ADDRESSES true
#define ENTRY_PREEMPT_LEVELS FPROBE_ENTRY_PREEMPT_LEVELS
#define EXIT_PREEMPT_LEVELS FPROBE_EXIT_PREEMPT_LEVELS
#else
#define FUNCTION_LIST "available_filter_functions"
#define FUNCTION_LIST_HAS_ADDRESSES false
#define ENTRY_PREEMPT_LEVELS ARCH_KPROBE_PREEMPT_LEVELS
#define EXIT_PREEMPT_LEVELS 1
#endif

/* Returns hooks with only their own parts set, or an ERR_PTR(). */
struct hooks *kt_hooks_create(struct function **functions, unsigned int count,
			      const struct pattern *pattern);

/* Waits for running handlers, and for a grace period. */
void kt_hooks_destroy(struct hooks *hooks);

/* For their watch. */
void kt_hooks_pass_on_missed(struct ktrail_watch *watch);

/* Would that have anything to do for @function? Under RCU. */
bool kt_hooks_have_missed(struct hooks *hooks, const struct function *function);

/*
 * record.c. For a hook's handlers, which run in any context with preemption off. The
 * first gives true if it wants the second, and then sets *@time for it.
 */
bool kt_function_entered(struct function *function, struct ktrail_site *site,
			 u64 *time);
void kt_function_returned(struct function *function, struct ktrail_site *site,
			  u64 time);
void kt_function_missed(struct function *function, unsigned long calls);

#endif
