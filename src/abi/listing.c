// SPDX-License-Identifier: GPL-2.0
/* Tells lttng-tools and the ktrail command what events there are. */
#include "src/abi/descriptors.h"

#include <linux/mm.h>

#include <ktrail/abi_describe.h>

/* As for snprintf(), @size also counts what finds no room. */
struct reply {
	const struct selection *selection;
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

	if (ctf_has_mappings(type))
		add_labels(reply, type, depth);
	if (!ctf_has_fields(type))
		return;

	for (each = type->fields; each < type->fields + type->count; each++) {
		const struct ctf_type *innermost;

		begin_item(reply, KTRAIL_ITEM_FIELD, 0, depth, each->name);
		innermost = spell(reply, &each->type);
		add_byte(reply, '\0');
		add_parts(reply, innermost, depth + 1);
	}
}

static bool add_description(const struct ktrail_event *event, void *reply)
{
	begin_item(reply, KTRAIL_ITEM_EVENT, event->route, 0,
		   event->names.name);
	add(reply, "%s", event->names.alias ?: "");
	add_byte(reply, '\0');
	add_parts(reply, &event->payload, 1);
	return false;
}

static bool add_if_matching(const struct ktrail_event *event, void *data)
{
	struct reply *reply = data;
	const struct pattern *pattern = &reply->selection->pattern;

	if (!pattern->text[0] || kt_pattern_matches(pattern, &event->names))
		add_description(event, reply);
	return false;
}

static bool add_tracepoint_line(const struct ktrail_event *event, void *reply)
{
	if (!event->names.side)
		add(reply, "event { name = %s; };\n", event->names.name);
	return false;
}

static bool add_syscall_line(const struct ktrail_event *event, void *reply)
{
	const struct event_names *names = &event->names;

	if (names->side == PATTERN_ENTRY && !names->is_nameless &&
	    !event->is_second_reading)
		add(reply,
		    "syscall { index = %u; name = %s; bitness = %u; };\n",
		    names->index, names->alias,
		    names->is_compat ? 32 : BITS_PER_LONG);
	return false;
}

/* It is made at once, since modules come and go while it is read. */
struct listing {
	size_t size;
	char text[];
};

static void add_all(struct reply *reply, ktrail_event_visitor *add_event)
{
	const struct selection *selection = reply->selection;

	if (selection && selection->remark) {
		begin_item(reply, KTRAIL_ITEM_REMARK, 0, 0,
			   selection->pattern.text);
		add(reply, "%s", selection->remark);
		add_byte(reply, '\0');
	}
	ktrail_for_each_listed(add_event, reply);
	if (selection)
		kt_selection_visit_unlisted(selection, add_description, reply);
}

static struct listing *make_listing(ktrail_event_visitor *add_event,
				    const struct selection *selection)
{
	struct listing *listing = NULL;
	struct reply reply = { selection };

	/* This only measures. If events arrive meanwhile, the loop runs again. */
	add_all(&reply, add_event);
	do {
		kvfree(listing);
		reply.room = reply.size + 1;
		reply.size = 0;
		listing =
			kt_memory_is_short() ?
				NULL :
				kvzalloc(struct_size(listing, text, reply.room),
					 GFP_KERNEL);
		if (!listing)
			return ERR_PTR(-ENOMEM);
		reply.to = listing->text;
		add_all(&reply, add_event);
	} while (reply.size >= reply.room);

	listing->size = reply.size;
	return listing;
}

static ssize_t listing_read(struct file *file, char __user *to, size_t size,
			    loff_t *position)
{
	const struct listing *listing = file->private_data;

	return simple_read_from_buffer(to, size, position, listing->text,
				       listing->size);
}

static void close_listing(void *listing)
{
	kvfree(listing);
}

static const struct descriptor_kind listing_kind =
	DESCRIPTOR_KIND("list", close_listing, .read = listing_read);

static int open_listing(ktrail_event_visitor *add_event,
			const struct selection *selection)
{
	return NEW_FD(&listing_kind, make_listing(add_event, selection));
}

/* A pattern that is refused has no events, and its remark says why. */
static int open_description(struct selection *selection)
{
	int result = kt_memory_is_short() ?
			     -ENOMEM :
			     kt_selection_open_unlisted(selection);

	if (!result || (selection->remark && result != -ENOMEM))
		result = open_listing(add_if_matching, selection);
	kt_selection_close(selection);
	kfree(selection->remark);
	return result;
}

static int reply_with_nearest(const struct pattern *pattern, void __user *to)
{
	char name[KTRAIL_ABI_NAME_SIZE];

	kt_find_nearest(pattern, name);
	return kt_request_reply(to, name, sizeof(name));
}

/* Returns one whose pattern is for every kind of event, for kfree(), or an ERR_PTR(). */
static struct selection *copy_pattern(const char __user *from)
{
	char *text = strndup_user(from, PATTERN_SIZE);
	struct selection *selection;

	if (IS_ERR(text))
		return ERR_CAST(text);
	selection = kzalloc(sizeof(*selection), GFP_KERNEL);
	if (selection)
		kt_pattern_parse(&selection->pattern, text,
				 PATTERN_TRACEPOINT | PATTERN_CALL);
	kfree(text);
	return selection ?: ERR_PTR(-ENOMEM);
}

int kt_listing_ioctl(unsigned int request, void __user *argument)
{
	struct selection *selection;
	int result;

	if (request == KTRAIL_TRACEPOINT_LIST)
		return open_listing(add_tracepoint_line, NULL);
	if (request == KTRAIL_SYSCALL_LIST)
		return open_listing(add_syscall_line, NULL);
	if (request != KTRAIL_DESCRIBE && request != KTRAIL_NEAREST)
		return -ENOTTY;

	selection = copy_pattern(argument);
	if (IS_ERR(selection))
		return PTR_ERR(selection);
	result = request == KTRAIL_DESCRIBE ?
			 open_description(selection) :
			 reply_with_nearest(&selection->pattern, argument);
	kfree(selection);
	return result;
}
