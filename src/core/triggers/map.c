// SPDX-License-Identifier: GPL-2.0
#include "src/core/triggers/triggers.h"

#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/stringhash.h>

#include "src/core/rules/rules.h"

static struct map *to_map(struct target *target)
{
	return container_of(target, struct map, target);
}

/* Without @hit, only rules that have no filter can count. */
static void count(const struct sink *sink, const struct staged_hit *hit,
		  u64 hits)
{
	struct map *map = to_map(sink->target);
	const struct binding *binding;
	u32 counted = U32_MAX;

	for_each_binding(binding, sink) {
		if (binding->slot == counted && map->counter->coalesces)
			continue;
		if (!hit && binding->filter) {
			atomic64_add(hits, &map->hits_without_payload);
		} else if (binding_acts_on(binding, hit)) {
			counter_add(map->counter, binding->slot, hits);
			counted = binding->slot;
		}
	}
}

static void count_hit(const struct sink *sink, const struct staged_hit *hit)
{
	count(sink, hit, 1);
}

static void count_without_payload(const struct sink *sink, u64 hits)
{
	count(sink, NULL, hits);
}

static void report_hits_without_payload(struct target *target)
{
	u64 hits = atomic64_xchg(&to_map(target)->hits_without_payload, 0);

	if (hits)
		pr_warn("a map lacks up to %llu hits that its filters could not see\n",
			hits);
}

/* Takes over @key. Returns its slot, or an equal key's, or an error. */
static int find_slot(struct map *map, struct map_key *key)
{
	u32 hash = full_name_hash(NULL, key->text, key->size);
	const struct map_key *known;
	int result = -ENOSPC;

	hash_for_each_possible(map->keys_by_text, known, node, hash) {
		if (!strcmp(known->text, key->text)) {
			kfree(key);
			return known->slot;
		}
	}

	if (map->nr_keys < map->counter->nr_slots) {
		key->slot = map->nr_keys;
		result = xa_insert(&map->keys, key->slot, key, GFP_KERNEL);
	} else if (!map->was_full) {
		map->was_full = true;
		pr_warn("a map is full at %u keys: \"%*pE\" and later ones are not counted\n",
			map->nr_keys,
			min_t(int, key->size - 1, KTRAIL_NAME_SIZE), key->text);
	}
	if (result) {
		kfree(key);
		return result;
	}

	hash_add(map->keys_by_text, &key->node, hash);
	return map->nr_keys++;
}

/* Writes @rule's key for an event to @to, unless that is NULL. Returns its length. */
static size_t expand_key(const struct rule *rule, const char *event_name,
			 char *to)
{
	size_t i, length = 0;

	for (i = 0; i < rule->key_length; i++) {
		const char *part = &rule->key[i];
		size_t size = *part ? 1 : strlen(event_name);

		if (to)
			memcpy(to + length, *part ? part : event_name, size);
		length += size;
	}
	return length;
}

static int give_slot(struct binding *binding)
{
	const struct rule *rule = binding->rule;
	const char *name = binding->sink->event->names.name;
	size_t size = expand_key(rule, name, NULL) + 1;
	struct map_key *key;
	int slot;

	key = kzalloc(struct_size(key, text, size), GFP_KERNEL);
	if (!key)
		return -ENOMEM;
	expand_key(rule, name, key->text);
	key->size = size;
	key->token = rule->token;

	slot = find_slot(to_map(rule->target), key);
	binding->slot = slot;
	return min(slot, 0);
}

static void destroy_map(struct target *target)
{
	struct map *map = to_map(target);
	struct map_key *key;
	unsigned long slot;

	xa_for_each(&map->keys, slot, key)
		kfree(key);
	xa_destroy(&map->keys);
	kt_counter_free(map->counter);
	kvfree(map);
}

static const struct target_ops map_ops = {
	.deliver = count_hit,
	.count_lost = count_without_payload,
	.prepare_binding = give_slot,
	.stopped = report_hits_without_payload,
	.destroy = destroy_map,
};

struct map *kt_map_create(struct ktrail_session *session,
			  struct counter *counter)
{
	struct map *map = kvzalloc(sizeof(*map), GFP_KERNEL);
	int error;

	if (!map) {
		kt_counter_free(counter);
		return ERR_PTR(-ENOMEM);
	}
	map->counter = counter;
	xa_init(&map->keys);
	error = kt_session_add_target(session, &map->target, &map_ops);
	return error ? ERR_PTR(error) : map;
}

u32 kt_map_nr_keys(struct map *map)
{
	u32 nr_keys;

	mutex_lock(&kt_lock);
	nr_keys = map->nr_keys;
	mutex_unlock(&kt_lock);
	return nr_keys;
}
