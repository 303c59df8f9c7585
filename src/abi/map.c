// SPDX-License-Identifier: GPL-2.0
/* A map's descriptor. */
#include "src/abi/descriptors.h"

#define MAX_TOKENS 64
#define MAX_TEXT 1024

/* The key's text, with a NUL wherever the event's name goes. */
struct key_template {
	size_t length;
	char text[MAX_TEXT];
};

static int refuse_as_too_long(void)
{
	pr_notice_ratelimited(
		"refusing a map key of more than %d parts or %d bytes\n",
		MAX_TOKENS, MAX_TEXT - 1);
	return -E2BIG;
}

/* Adds the token at @from. Returns its size, text included, or an error. */
static int add_token(struct key_template *template, const void __user *from)
{
	size_t room = MAX_TEXT - template->length;
	char *text = template->text + template->length;
	struct ktrail_abi_token token;
	int size;

	if (copy_from_user(&token, from, offsetofend(typeof(token), type)))
		return -EFAULT;

	if (token.type == KTRAIL_TOKEN_EVENT_NAME) {
		if (room <= 1)
			return refuse_as_too_long();
		template->length++;
		return kt_request_copy_sized(
			&token, offsetofend(typeof(token), type), from);
	}
	if (token.type != KTRAIL_TOKEN_TEXT)
		return -EINVAL;

	size = kt_request_copy_sized(&token, sizeof(token), from);
	if (size < 0)
		return size;
	if (token.text_size > room)
		return refuse_as_too_long();
	if (copy_from_user(text, from + size, token.text_size))
		return -EFAULT;
	if (strnlen(text, token.text_size) + 1 != token.text_size)
		return -EINVAL;

	template->length += token.text_size - 1;
	return size + token.text_size;
}

/* @from is a struct ktrail_abi_key, and @template is all zeros. */
static int copy_key(struct key_template *template, const void __user *from)
{
	struct ktrail_abi_key key;
	int size = kt_request_copy_sized(&key, sizeof(key), from);

	if (size < 0)
		return size;
	if (key.type || !key.nr_tokens)
		return -EINVAL;
	if (key.nr_tokens > MAX_TOKENS)
		return refuse_as_too_long();

	while (size >= 0 && key.nr_tokens--) {
		from += size;
		size = add_token(template, from);
	}
	return min(size, 0);
}

static int add_rule(struct map *map, const void __user *from)
{
	struct ktrail_abi_map_rule request;
	int size = kt_request_copy_sized(&request, sizeof(request), from);
	struct key_template *key;
	int result;

	if (size < 0)
		return size;
	/* The one action is to add 1. */
	if (request.action || request.nr_dimensions != 1)
		return -EINVAL;

	key = kzalloc(sizeof(*key), GFP_KERNEL);
	result = key ? copy_key(key, from + size) : -ENOMEM;
	if (!result)
		result = kt_rule_open(&map->target, &request.event, key->text,
				      key->length);
	kfree(key);
	return result;
}

static int reply_with_key(struct map *map, void __user *argument)
{
	struct ktrail_abi_key_record record;
	const struct map_key *key;
	bool fits;
	u64 slot;
	int error = kt_request_copy_sized(&record, sizeof(record), argument);

	if (error < 0)
		return error;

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
	error = kt_request_reply(argument, &record, sizeof(record));
	if (error || !fits)
		return error ?: -ENOSPC;

	error = kt_request_reply(u64_to_user_ptr(record.key), key->text,
				 key->size);
	return error ?:
		       kt_request_reply(u64_to_user_ptr(record.slots), &slot,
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
		return kt_target_set_enabled(&map->target,
					     request == KTRAIL_ENABLE);
	case KTRAIL_MAP_RULE:
		return add_rule(map, pointer);
	case KTRAIL_KEY_COUNT:
		return kt_request_reply(pointer, &(u64){ kt_map_nr_keys(map) },
					sizeof(u64));
	case KTRAIL_KEY_RECORD:
		return reply_with_key(map, pointer);
	default:
		return kt_counter_ioctl(map->counter, request, pointer);
	}
}

static struct map *make_map(struct ktrail_session *session,
			    const void __user *from)
{
	struct counter *counter = kt_counter_make(KTRAIL_COUNTER, from);

	return IS_ERR(counter) ? ERR_CAST(counter) :
				 kt_map_create(session, counter);
}

static void close_map(void *object)
{
	struct map *map = object;

	kt_session_put(map->target.session);
}

static const struct descriptor_kind map_kind =
	DESCRIPTOR_KIND("map", close_map, .unlocked_ioctl = map_ioctl);

int kt_map_open(struct ktrail_session *session, const void __user *from)
{
	return NEW_FD(&map_kind, make_map(session, from));
}
