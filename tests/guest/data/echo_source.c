// SPDX-License-Identifier: GPL-2.0
/*
 * A source that the module does not have. A rule "echo:NAME" makes the event
 * echo_NAME, which each state dump fires with the numbers 0 to 9.
 */
#include <linux/mutex.h>
#include <linux/slab.h>

#include "probes/common/common.h"

KTRAIL_DECLARE_SOURCE(echo);

static const struct ctf_field fields[] = {
	{ "number", CTF_UINT(32) },
};

static const struct ktrail_event_ops ops = {
	.free = kt_probe_event_free,
};

static const struct ktrail_event model = {
	.names.name = "echo:NAME",
	.payload = CTF_STRUCT_OF(fields),
	.ops = &ops,
};

/* Covers each change of the source's events, and their hits. */
static DEFINE_MUTEX(echo_lock);

static void *open_echo(const struct pattern *pattern,
		       const struct ktrail_place *place)
{
	struct ktrail_event **state;

	if (!pattern->group || strcmp(pattern->group, "echo"))
		return NULL;
	state = kmalloc(sizeof(*state), GFP_KERNEL);
	if (!state)
		return ERR_PTR(-ENOMEM);

	mutex_lock(&echo_lock);
	*state = kt_probe_event_add(&kt_echo_source, &model, state, "echo_",
				    pattern->name);
	mutex_unlock(&echo_lock);
	if (*state)
		return state;
	kfree(state);
	return ERR_PTR(-ENOMEM);
}

static void close_echo(void *state)
{
	mutex_lock(&echo_lock);
	kt_probe_event_remove(*(struct ktrail_event **)state);
	mutex_unlock(&echo_lock);
	kfree(state);
}

static bool list_echo(const struct ktrail_source *source,
		      ktrail_event_visitor *visit, void *data)
{
	return visit(&model, data);
}

static int dump_echo(struct ktrail_session *session)
{
	struct ktrail_event *event;
	u32 number;

	mutex_lock(&echo_lock);
	list_for_each_entry(event, &kt_echo_source.events, node) {
		for (number = 0; number < 10; number++) {
			if (ktrail_stage(event))
				ktrail_submit_state(session, event, &number,
						    sizeof(number));
		}
	}
	mutex_unlock(&echo_lock);
	return 0;
}

struct ktrail_source kt_echo_source = {
	.open = open_echo,
	.selects = kt_select_own_events,
	.list = list_echo,
	.close = close_echo,
	.dump = dump_echo,
};
