// SPDX-License-Identifier: GPL-2.0
#include "src/triggers/map.h"

#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/stringhash.h>
#include <linux/uaccess.h>

#include "src/catalogue.h"
#include "src/request.h"
#include "src/rules/routing.h"
#include "src/rules/rule.h"
#include "src/session.h"
#include "src/triggers/counter.h"
#include "src/triggers/map_key.h"

#define KEY_HASH_BITS 10

/* It keeps its slot for as long as the map lasts. */
struct map_key {
	struct hlist_node node;
	/* Of the rule that first made it. */
	u64 token;
	u32 slot;
	u32 size;
	char text[];
};

/**
 * struct map - covered by ktrail_lock, but for the counts
 * @target: its session and rules
 * @counter: a slot for each key
 * @unjudged: hits that came without a payload for their filters
 * @nr_keys: and so the next slot
 * @was_full: the log has said so
 * @keys: by slot
 * @keys_by_text: the same
 */
struct map {
	struct target target;
	struct counter *counter;
	atomic64_t unjudged;
	u32 nr_keys;
	bool was_full;
	struct xarray keys;
	DECLARE_HASHTABLE(keys_by_text, KEY_HASH_BITS);
};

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
			atomic64_add(hits, &map->unjudged);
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

static void report_unjudged(struct target *target)
{
	u64 hits = atomic64_xchg(&to_map(target)->unjudged, 0);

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

static int give_slot(struct binding *binding)
{
	const struct rule *rule = binding->rule;
	const char *name = binding->sink->event->name;
	size_t size = key_template_expand(rule->key, name, NULL);
	struct map_key *key;
	int slot;

	key = kzalloc(struct_size(key, text, size), GFP_KERNEL);
	if (!key)
		return -ENOMEM;
	key->size = key_template_expand(rule->key, name, key->text);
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
	counter_free(map->counter);
	kvfree(map);
}

static const struct target_ops map_ops = {
	.take = count_hit,
	.lose = count_without_payload,
	.prepare_binding = give_slot,
	.stopped = report_unjudged,
	.destroy = destroy_map,
	.put = session_put_target,
};

static int add_rule(struct map *map, const void __user *from)
{
	struct ktrail_abi_map_rule description;
	struct key_template *key;
	int size = request_copy_sized(&description, sizeof(description), from);

	if (size < 0)
		return size;
	/* The one action is to add 1. */
	if (description.action || description.nr_dimensions != 1)
		return -EINVAL;

	key = key_template_copy(from + size);
	if (IS_ERR(key))
		return PTR_ERR(key);

	kref_get(&map->target.session->kref);
	return rule_open(&map->target, &description.event, key);
}

static int tell_key_count(struct map *map, void __user *to)
{
	u64 nr_keys;

	mutex_lock(&ktrail_lock);
	nr_keys = map->nr_keys;
	mutex_unlock(&ktrail_lock);
	return request_reply(to, &nr_keys, sizeof(nr_keys));
}

static int tell_key(struct map *map, void __user *argument)
{
	struct ktrail_abi_key_record record;
	const struct map_key *key;
	bool fits;
	u64 slot;
	int error = request_copy_sized(&record, sizeof(record), argument);

	if (error < 0)
		return error;

	/* A key never changes or goes, so this needs no lock. */
	slot = record.number;
	key = slot < map->counter->nr_slots ? xa_load(&map->keys, slot) : NULL;
	if (!key)
		return -EOVERFLOW;

	/* The daemon tries again with the sizes that it gets back. */
	fits = record.key_size >= key->size &&
	       record.slots_size >= sizeof(slot);
	record.dimension = 0;
	record.token = key->token;
	record.key_size = key->size;
	record.slots_size = 1;
	error = request_reply(argument, &record, sizeof(record));
	if (error || !fits)
		return error ?: -ENOSPC;

	error = request_reply(u64_to_user_ptr(record.key), key->text,
			      key->size);
	return error ?:
		       request_reply(u64_to_user_ptr(record.slots), &slot,
				     sizeof(slot));
}

static long map_ioctl(struct file *file, unsigned int request,
		      unsigned long argument)
{
	void __user *pointer = (void __user *)argument;
	struct map *map = file->private_data;

	switch (request) {
	case KTRAIL_ENABLE:
	case KTRAIL_DISABLE:
		return route_set_enabled(&map->target,
					 request == KTRAIL_ENABLE);
	case KTRAIL_MAP_RULE:
		return add_rule(map, pointer);
	case KTRAIL_KEY_COUNT:
		return tell_key_count(map, pointer);
	case KTRAIL_KEY_RECORD:
		return tell_key(map, pointer);
	default:
		return counter_ioctl(map->counter, request, pointer);
	}
}

static int map_release(struct inode *inode, struct file *file)
{
	struct map *map = file->private_data;

	session_put(map->target.session);
	return 0;
}

static const struct file_operations map_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = map_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = map_release,
};

int map_open(struct ktrail_session *session, const void __user *from)
{
	struct counter *counter = counter_create(KTRAIL_COUNTER, from);
	struct map *map;
	int fd;

	if (IS_ERR(counter))
		return PTR_ERR(counter);

	map = kvzalloc(sizeof(*map), GFP_KERNEL);
	if (!map) {
		counter_free(counter);
		return -ENOMEM;
	}
	map->counter = counter;
	xa_init(&map->keys);
	target_init(&map->target, &map_ops, session, &session->setup_lock);

	kref_get(&session->kref);
	mutex_lock(&session->setup_lock);
	mutex_lock(&ktrail_lock);
	fd = request_new_fd("[ktrail map]", &map_fops, map);
	if (fd >= 0) {
		list_add_tail(&map->target.session_node, &session->targets);
		/* It cannot fail, since there is no rule yet. */
		if (session->is_running)
			route_start(&map->target);
	}
	mutex_unlock(&ktrail_lock);
	mutex_unlock(&session->setup_lock);

	if (fd < 0) {
		destroy_map(&map->target);
		session_put(session);
	}
	return fd;
}
