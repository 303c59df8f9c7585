// SPDX-License-Identifier: GPL-2.0
#include "src/triggers/map_key.h"

#include <linux/slab.h>
#include <linux/uaccess.h>

#include <ktrail/abi_counter.h>

#include "src/request.h"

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
		return request_copy_sized(
			&token, offsetofend(typeof(token), type), from);
	}
	if (token.type != KTRAIL_TOKEN_TEXT)
		return -EINVAL;

	size = request_copy_sized(&token, sizeof(token), from);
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

struct key_template *key_template_copy(const void __user *from)
{
	struct key_template *template;
	struct ktrail_abi_key key;
	int size = request_copy_sized(&key, sizeof(key), from);

	if (size < 0)
		return ERR_PTR(size);
	if (key.type || !key.nr_tokens)
		return ERR_PTR(-EINVAL);
	if (key.nr_tokens > MAX_TOKENS)
		return ERR_PTR(refuse_as_too_long());

	template = kzalloc(sizeof(*template), GFP_KERNEL);
	if (!template)
		return ERR_PTR(-ENOMEM);

	while (key.nr_tokens--) {
		from += size;
		size = add_token(template, from);
		if (size < 0) {
			kfree(template);
			return ERR_PTR(size);
		}
	}
	return template;
}

size_t key_template_expand(const struct key_template *template,
			   const char *event_name, char *to)
{
	size_t i, size = 0;

	for (i = 0; i < template->length; i++) {
		const char *part = &template->text[i];
		size_t length = *part ? 1 : strlen(event_name);

		if (to)
			memcpy(to + size, *part ? part : event_name, length);
		size += length;
	}
	if (to)
		to[size] = '\0';
	return size + 1;
}
