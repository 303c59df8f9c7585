// SPDX-License-Identifier: GPL-2.0
/* The path of each cgroup's id: at a start, when one is made or removed, and in time for snapshots. */
#include <linux/cgroup.h>
#include <linux/slab.h>

#include "probes/common/common.h"
#include "src/base/host.h"

KTRAIL_DECLARE_SOURCE(cgroup);

#ifdef CONFIG_CGROUPS

static const struct ctf_field fields[] = {
	{ "id", CTF_UINT(64) },
	{ "path", CTF_TEXT },
};

static const char *const changes[] = { "cgroup_mkdir", "cgroup_rmdir" };

static struct ktrail_event event;
static struct ktrail_watch watch;
static u64 half_turns;

static void record(struct ktrail_session *session, struct cgroup *cgroup,
		   const char *path)
{
	char *payload = ktrail_stage(&event), *end;

	if (!payload)
		return;
	end = put_number(payload, cgroup_id(cgroup), sizeof(u64));
	end = kt_put_text(end, path, ktrail_event_room(&event) - sizeof(u64));
	ktrail_submit_state(session, &event, payload, end - payload);
}

static void on_change(void *data, struct cgroup *cgroup, const char *path)
{
	if (cgroup->root == &cgrp_dfl_root)
		record(NULL, cgroup, path);
}

static int dump(struct ktrail_session *session)
{
	struct cgroup_subsys_state *each;
	char *path;

	if (!ktrail_event_wanted(&event))
		return 0;
	path = kmalloc(PATH_MAX, GFP_KERNEL);
	if (!path)
		return -ENOMEM;

	rcu_read_lock();
	css_for_each_descendant_pre(each, &cgrp_dfl_root.cgrp.self)
	{
		if (!css_tryget_online(each))
			continue;
		/* The walk may go on from a cgroup that is held, in another RCU reader. */
		rcu_read_unlock();
		*path = '\0';
		cgroup_path(each->cgroup, path, PATH_MAX);
		record(session, each->cgroup, path);
		cond_resched();
		rcu_read_lock();
		css_put(each);
	}
	rcu_read_unlock();
	kfree(path);
	return 0;
}

static void catch_up(struct ktrail_watch *unused)
{
	if (ktrail_event_half_turns(&event) == half_turns)
		return;
	dump(NULL);
	/* Afterwards, so that a dump which fills a small ring does not call for the next. */
	half_turns = ktrail_event_half_turns(&event);
}

static void take_off(size_t count)
{
	while (count--)
		tracepoint_probe_unregister(kt_find_tracepoint(changes[count]),
					    on_change, NULL);
}

static int attach(struct ktrail_event *unused)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(changes); i++) {
		struct tracepoint *change = kt_find_tracepoint(changes[i]);
		int error = change ?
				    tracepoint_probe_register(change, on_change,
							      NULL) :
				    -ENOENT;

		if (error) {
			take_off(i);
			return error;
		}
	}
	ktrail_watch_start(&watch, catch_up);
	return 0;
}

static void detach(struct ktrail_event *unused)
{
	ktrail_watch_stop(&watch);
	take_off(ARRAY_SIZE(changes));
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
};

static struct ktrail_event event = {
	.names = { .name = "ktrail_cgroup", .is_on_request = true },
	.payload = CTF_STRUCT_OF(fields),
	.ops = &ops,
};

static int cgroups_init(void)
{
	return ktrail_event_add(&kt_cgroup_source, &event);
}

#endif

struct ktrail_source kt_cgroup_source = {
	.selects = kt_select_by_name,
	.list = kt_list_added,
#ifdef CONFIG_CGROUPS
	.init = cgroups_init,
	.dump = dump,
#endif
};
