// SPDX-License-Identifier: GPL-2.0
/* Tells the ktrail command what events there are, and what fields they have. */
#include "src/describe.h"

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "lib/ctf/layout.h"
#include "src/catalogue.h"
#include "src/listing.h"
#include "src/request.h"

/* As for snprintf(), @size also counts what finds no room. */
struct reply {
	char *to;
	size_t room;
	size_t size;
};

static __printf(2, 3) void add(struct reply *reply, const char *format, ...)
{
	size_t used = min(reply->size, reply->room);
	va_list arguments;

	va_start(arguments, format);
	reply->size += vsnprintf(reply->to + used, reply->room - used, format,
				 arguments);
	va_end(arguments);
}

static void add_byte(struct reply *reply, u8 byte)
{
	if (reply->size < reply->room)
		reply->to[reply->size] = byte;
	reply->size++;
}

/* The caller adds the second text. */
static void begin_item(struct reply *reply, enum ktrail_item_kind kind,
		       enum ktrail_route route, u8 depth, const char *name)
{
	add_byte(reply, kind);
	add_byte(reply, route);
	add_byte(reply, depth);
	add(reply, "%s", name);
	add_byte(reply, '\0');
}

static void spell_number(struct reply *reply, const struct ctf_type *type)
{
	char sign = type->is_signed ? 's' : 'u';

	if (type->kind == CTF_VARINT)
		add(reply, "%cleb128", sign);
	else
		add(reply, "%c%u", sign, type->bits);
	if (type->order == CTF_BIG_ENDIAN && type->bits != BITS_PER_BYTE)
		add(reply, " big-endian");
	if (type->base == 16)
		add(reply, " hex");
	if (type->count && type->kind != CTF_INTEGER)
		add(reply, " enum");
}

static void spell_length(struct reply *reply, const struct ctf_type *type)
{
	if (!ctf_has_fixed_length(type))
		add(reply, "[%s]", type->selector);
	else
		add(reply, "[%u]", type->count);
}

/* Returns the innermost element. Valid types nest only a few levels deep. */
static const struct ctf_type *spell(struct reply *reply,
				    const struct ctf_type *type)
{
	const struct ctf_type *innermost = type;

	switch ((enum ctf_kind)type->kind) {
	case CTF_INTEGER:
	case CTF_ENUM:
	case CTF_VARINT:
		spell_number(reply, type);
		break;
	case CTF_FLOAT:
		add(reply, "float%u", type->bits);
		break;
	case CTF_BOOL:
		add(reply, "bool");
		break;
	case CTF_BIT_ARRAY:
		add(reply, "bits%u", type->bits);
		break;
	case CTF_STRING:
		add(reply, "text");
		break;
	case CTF_BLOB:
		add(reply, "blob");
		spell_length(reply, type);
		break;
	case CTF_ARRAY:
	case CTF_SEQUENCE:
		if (type->element->is_text)
			add(reply, "text");
		else
			innermost = spell(reply, type->element);
		spell_length(reply, type);
		break;
	case CTF_STRUCT:
		add(reply, "struct");
		break;
	case CTF_VARIANT:
		add(reply, "variant by %s", type->selector);
		break;
	case CTF_OPTIONAL:
		innermost = spell(reply, type->element);
		add(reply, " if %s", type->selector);
		break;
	}
	return innermost;
}

static void add_labels(struct reply *reply, const struct ctf_type *type,
		       u8 depth)
{
	const struct ctf_mapping *each;

	for (each = type->mappings; each < type->mappings + type->count;
	     each++) {
		begin_item(reply, KTRAIL_ITEM_LABEL, 0, depth, each->label);
		if (type->kind == CTF_BIT_ARRAY)
			add(reply, "bit ");
		add(reply, type->is_signed ? "%lld" : "%llu", each->first);
		if (each->last != each->first)
			add(reply, type->is_signed ? "..%lld" : "..%llu",
			    each->last);
		add_byte(reply, '\0');
	}
}

static void add_parts(struct reply *reply, const struct ctf_type *type,
		      u8 depth)
{
	const struct ctf_field *each;

	if (type->kind == CTF_ENUM || type->kind == CTF_VARINT ||
	    type->kind == CTF_BIT_ARRAY)
		add_labels(reply, type, depth);
	if (type->kind != CTF_STRUCT && type->kind != CTF_VARIANT)
		return;

	for (each = type->fields; each < type->fields + type->count; each++) {
		const struct ctf_type *innermost;

		begin_item(reply, KTRAIL_ITEM_FIELD, 0, depth, each->name);
		innermost = spell(reply, &each->type);
		add_byte(reply, '\0');
		add_parts(reply, innermost, depth + 1);
	}
}

static int write_event(char *to, size_t room, const struct ktrail_event *event,
		       const void *context)
{
	struct reply reply = { to, room };
	const struct pattern *pattern = context;

	if (pattern->text[0] && !catalogue_matches(pattern, event))
		return 0;

	begin_item(&reply, KTRAIL_ITEM_EVENT,
		   event->kind == KTRAIL_TRACEPOINT ? event->route :
						      KTRAIL_ROUTE_SYSCALL,
		   0, event->name);
	add(&reply, "%s", event->alias ?: "");
	add_byte(&reply, '\0');
	add_parts(&reply, &event->payload, 1);
	return reply.size;
}

/* Returns a pattern for every kind of event, for kfree(), or an ERR_PTR(). */
static struct pattern *copy_pattern(const char __user *from)
{
	char *text = strndup_user(from, PATTERN_SIZE);
	struct pattern *pattern;

	if (IS_ERR(text))
		return ERR_CAST(text);
	pattern = kmalloc(sizeof(*pattern), GFP_KERNEL);
	if (pattern)
		kt_pattern_parse(pattern, text,
				 PATTERN_TRACEPOINT | PATTERN_CALL);
	kfree(text);
	return pattern ?: ERR_PTR(-ENOMEM);
}

int describe_events(const char __user *from)
{
	struct pattern *pattern = copy_pattern(from);
	int fd;

	if (IS_ERR(pattern))
		return PTR_ERR(pattern);
	fd = listing_open(write_event, pattern);
	kfree(pattern);
	return fd;
}

int describe_nearest(char __user *text)
{
	struct pattern *pattern = copy_pattern(text);
	char name[KTRAIL_ABI_NAME_SIZE] = "";

	if (IS_ERR(pattern))
		return PTR_ERR(pattern);
	mutex_lock(&ktrail_lock);
	strscpy_pad(name, catalogue_nearest(pattern) ?: "", sizeof(name));
	mutex_unlock(&ktrail_lock);
	kfree(pattern);
	return request_reply(text, name, sizeof(name));
}
