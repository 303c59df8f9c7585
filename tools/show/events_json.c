// SPDX-License-Identifier: GPL-2.0
/* ktrail events --json. */
#include <glib.h>

#include "tools/commands.h"
#include "tools/read/output.h"

/* The member @name of @owner, which @create makes if there is none. */
static json_t *member(json_t *owner, const char *name, json_t *(*create)(void))
{
	if (!json_object_get(owner, name))
		json_object_set_new(owner, name, create());
	return json_object_get(owner, name);
}

static json_t *describe(const struct catalogue *event)
{
	/* The latest item of each depth, which the next deeper ones belong to. */
	json_t *owners[UINT8_MAX + 1] = {};
	struct item item;

	for (size_t offset = 0; catalogue_next(event, &offset, &item);) {
		json_t *json =
			json_pack("{so}", "name", text_to_json(item.name));
		bool is_label = item.head.kind == KTRAIL_ITEM_LABEL;
		uint8_t depth = item.head.depth;

		if (!depth)
			json_object_update_new(
				json,
				json_pack("{so ss s[]}", "kernel_name",
					  text_to_json(*item.detail ?
							       item.detail :
							       item.name),
					  "route", route_names[item.head.route],
					  "fields"));
		else
			json_object_set_new(json, is_label ? "value" : "type",
					    text_to_json(item.detail));
		if (depth)
			json_array_append_new(member(owners[depth - 1],
						     is_label ? "labels" :
								"fields",
						     json_array),
					      json);
		owners[depth] = json;
	}
	return owners[0];
}

bool print_events_as_json(const struct catalogue *events, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, describe(&events[i]));
	print_json(list, false);
	return true;
}
