// SPDX-License-Identifier: GPL-2.0
#include "lib/function_pattern.h"
#include "lib/sample_pattern.h"

#include "tools/read/events.h"

#include "tools/command.h"
#include "tools/read/call_kinds.h"

static const struct {
	const char *name;
	enum role role;
} roles[] = {
	{ "sched_switch", ROLE_SWITCH },
	{ "sched_waking", ROLE_WAKING },
	{ "sched_wakeup", ROLE_WAKEUP },
	{ "sched_wakeup_new", ROLE_WAKEUP_NEW },
	{ "sched_process_fork", ROLE_FORK },
	{ "sched_process_exec", ROLE_EXEC },
	{ "sched_process_exit", ROLE_THREAD_EXIT },
	{ "block_rq_insert", ROLE_REQUEST_INSERT },
	{ "block_rq_issue", ROLE_REQUEST_ISSUE },
	{ "block_rq_complete", ROLE_REQUEST_COMPLETE },
	{ "lttng_statedump_process_state", ROLE_DUMP_THREAD },
	{ "lttng_statedump_file_descriptor", ROLE_DUMP_DESCRIPTOR },
	{ "lttng_statedump_block_device", ROLE_DUMP_DEVICE },
	{ "latency_wakeup", ROLE_LATENCY },
	{ "latency_syscall", ROLE_LATENCY },
	{ SAMPLE_EVENT, ROLE_SAMPLE },
	{ "ktrail_mapping", ROLE_MAPPING },
	{ "ktrail_mapping_fork", ROLE_MAPPING_FORK },
	{ "ktrail_cgroup", ROLE_CGROUP },
}, sides[] = {
	{ "syscall_entry_", ROLE_ENTRY },
	{ "syscall_late_", ROLE_LATE_ENTRY },
	{ "syscall_exit_", ROLE_EXIT },
};

static void find_function(struct event_kind *kind)
{
	g_autofree char *exit_name = NULL;

	if (g_str_has_prefix(kind->name, FUNCTION_ENTRY_PREFIX)) {
		kind->role = ROLE_FUNCTION_ENTRY;
		kind->function = kind->name + strlen(FUNCTION_ENTRY_PREFIX);
		exit_name =
			g_strconcat(FUNCTION_EXIT_PREFIX, kind->function, NULL);
		kind->exit = event_kind_named(exit_name);
	} else if (g_str_has_prefix(kind->name, FUNCTION_EXIT_PREFIX)) {
		kind->role = ROLE_FUNCTION_EXIT;
		kind->function = kind->name + strlen(FUNCTION_EXIT_PREFIX);
	}
}

static void find_role(struct event_kind *kind)
{
	const char *name = kind->name;
	bool is_compat = g_str_has_prefix(name, "compat_");

	if (g_str_has_prefix(name, "lttng_statedump_"))
		kind->role = ROLE_DUMP;
	for (size_t i = 0; i < ARRAY_SIZE(roles); i++) {
		if (!strcmp(name, roles[i].name))
			kind->role = roles[i].role;
	}

	name += is_compat ? strlen("compat_") : 0;
	for (size_t i = 0; i < ARRAY_SIZE(sides); i++) {
		if (g_str_has_prefix(name, sides[i].name)) {
			kind->role = sides[i].role;
			kind->call =
				call_kind_named(name + strlen(sides[i].name));
		}
	}
}

const struct event_kind *event_kind_named(const char *name)
{
	static GHashTable *kinds;
	struct event_kind *kind;

	kinds = kinds ?: g_hash_table_new(g_str_hash, g_str_equal);
	kind = g_hash_table_lookup(kinds, name);
	if (!kind) {
		kind = g_new0(struct event_kind, 1);
		kind->name = g_strdup(name);
		find_role(kind);
		find_function(kind);
		g_hash_table_insert(kinds, (char *)kind->name, kind);
	}
	return kind;
}
