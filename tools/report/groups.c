// SPDX-License-Identifier: GPL-2.0
#include "tools/report/groups.h"

#include <string.h>

#include "tools/report/table.h"

struct key {
	const void *bytes;
	size_t size;
};

static guint hash_key(const void *data)
{
	const struct key *key = data;
	guint hash = 0;

	for (size_t i = 0; i < key->size; i++)
		hash = hash * 33 + ((const unsigned char *)key->bytes)[i];
	return hash;
}

static gboolean is_same_key(const void *left, const void *right)
{
	const struct key *a = left, *b = right;

	return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

struct group *find_group(struct groups *groups, const void *bytes, size_t size)
{
	struct key key = { bytes, size };
	struct group *group;

	if (!groups->by_key)
		*groups = (struct groups){ g_hash_table_new(hash_key,
							    is_same_key),
					   g_ptr_array_new() };
	group = g_hash_table_lookup(groups->by_key, &key);
	if (!group) {
		group = g_new0(struct group, 1);
		key.bytes = g_memdup2(bytes, size);
		g_hash_table_insert(groups->by_key,
				    g_memdup2(&key, sizeof(key)), group);
		g_ptr_array_add(groups->in_order, group);
	}
	return group;
}

json_t *groups_to_json(struct groups *groups,
		       void (*finish)(struct group *group))
{
	json_t *rows = json_array();

	for (unsigned int i = 0; groups->in_order && i < groups->in_order->len;
	     i++) {
		struct group *group = groups->in_order->pdata[i];

		times_to_json(&group->times, group->row);
		if (finish)
			finish(group);
		json_array_append(rows, group->row);
	}
	sort_rows(rows, "total_ns");
	return rows;
}
