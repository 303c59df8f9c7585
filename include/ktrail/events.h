/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events of your own, for the authors of kernel modules.
 *
 *	static const struct ctf_field fields[] = {
 *		{ "channel", CTF_UINT(4) },
 *		{ "name", CTF_TEXT },
 *	};
 *	static struct ktrail_module_event opened =
 *		KTRAIL_EVENT_INIT("mydriver_opened", fields);
 *
 *	error = ktrail_register(&opened);
 *	ktrail_emit(&opened, ktrail_int(channel), ktrail_text(name));
 *	ktrail_unregister(&opened);
 *
 * ktrail's docs/module-api.md has an example and the rules.
 */
#ifndef KTRAIL_EVENTS_H
#define KTRAIL_EVENTS_H

#include <linux/jump_label.h>

#include <ktrail/ctf.h>

/* A static variable. Set it with KTRAIL_EVENT_INIT(), and touch no member. */
struct ktrail_module_event {
	struct static_key_false key;
	struct ktrail_registration *registration;
	const char *name;
	struct ctf_type payload;
};

/* @fields is an array of struct ctf_field. CTF_ATTRIBUTES() may follow it. */
#define KTRAIL_EVENT_INIT(event_name, fields, ...)                \
	{                                                         \
		.key = STATIC_KEY_FALSE_INIT, .name = event_name, \
		.payload = CTF_STRUCT_OF(fields, ##__VA_ARGS__),  \
	}

/**
 * ktrail_register - offer an event to sessions, running ones included
 * @event: its name and description are copied
 *
 * Context: may sleep.
 * Return: 0 or -ENOMEM. Or, with the reason in the kernel log: -EINVAL for a bad
 * name or description, -EEXIST for a name that is taken, -EBUSY if @event is
 * registered already, -ENODEV if a built-in ktrail has not started, as before
 * fs_initcall_sync().
 */
int __must_check ktrail_register(struct ktrail_module_event *event);

/**
 * ktrail_unregister - withdraw an event, and wait for hits being recorded
 * @event: if it is not registered, nothing happens
 *
 * Context: may sleep.
 */
void ktrail_unregister(struct ktrail_module_event *event);

/* Is anyone recording @event, the address of a static variable? */
#define ktrail_enabled(event) static_branch_unlikely(&(event)->key)

/*
 * Records a hit, from any context. It takes one value for each field, in order,
 * and evaluates them only if the event is enabled. If they do not match the
 * fields, the hit is counted as discarded and the kernel log says why.
 */
#define ktrail_emit(event, ...)                                          \
	do {                                                             \
		if (ktrail_enabled(event))                               \
			__ktrail_emit(event, ktrail_group(__VA_ARGS__)); \
	} while (0)

/* Compiled into modules, so the numbers never change. */
enum __ktrail_value_kind {
	__KTRAIL_NONE,
	__KTRAIL_INT,
	__KTRAIL_FLOAT,
	__KTRAIL_TEXT,
	__KTRAIL_ARRAY,
	__KTRAIL_BITMAP,
	__KTRAIL_GROUP,
	__KTRAIL_EACH,
};

/* Made by the calls below alone. It refers to its data, and does not copy it. */
struct ktrail_value {
	u8 kind;
	u8 item_size;
	bool is_signed;
	u32 count;
	union {
		u64 number;
		const void *data;
	};
};

void __ktrail_emit(struct ktrail_module_event *event,
		   struct ktrail_value values);

static __always_inline struct ktrail_value
__ktrail_items(u8 kind, const void *data, u64 count, u8 size, bool is_signed)
{
	return (struct ktrail_value){
		.kind = kind,
		.item_size = size,
		.is_signed = is_signed,
		.count = count > U32_MAX ? U32_MAX : count,
		.data = data,
	};
}

/*
 * For an integer, enumeration, boolean or bit array. The field keeps as many
 * low bits as it has, in its own byte order. A boolean is true unless 0.
 */
static __always_inline struct ktrail_value ktrail_int(u64 number)
{
	return (struct ktrail_value){ .kind = __KTRAIL_INT, .number = number };
}

/* For a float: its 32 or 64 bits in IEEE 754. */
static __always_inline struct ktrail_value ktrail_float_bits(u64 bits)
{
	return (struct ktrail_value){ .kind = __KTRAIL_FLOAT, .number = bits };
}

/*
 * For a string, or an array or sequence of text, which is filled up with NULs.
 * The text ends at its NUL or after @max bytes. NULL is recorded as "(null)".
 */
static __always_inline struct ktrail_value ktrail_text_n(const char *text,
							 size_t max)
{
	return __ktrail_items(__KTRAIL_TEXT, text, max, 1, false);
}

static __always_inline struct ktrail_value ktrail_text(const char *text)
{
	return ktrail_text_n(text, U32_MAX);
}

/* For a blob, or an array or sequence with a number for each byte. */
static __always_inline struct ktrail_value ktrail_bytes(const void *bytes,
							size_t size)
{
	return __ktrail_items(__KTRAIL_ARRAY, bytes, size, 1, false);
}

/* For an array or sequence of numbers, from C integers of any one type. */
#define ktrail_array(items, count)                                     \
	__ktrail_items(__KTRAIL_ARRAY, items, count, sizeof(*(items)), \
		       (typeof(*(items)))-1 < (typeof(*(items)))1)

/* For an array or sequence with a number for each bit of a kernel bitmap. */
static __always_inline struct ktrail_value
ktrail_bitmap(const unsigned long *bitmap, size_t nr_bits)
{
	return __ktrail_items(__KTRAIL_BITMAP, bitmap, nr_bits, 0, false);
}

/* For a struct, array or sequence: a value for each member or element. */
#define ktrail_group(...)                                                     \
	__ktrail_items(__KTRAIL_GROUP,                                        \
		       (const struct ktrail_value[]){ __VA_ARGS__ },          \
		       sizeof((const struct ktrail_value[]){ __VA_ARGS__ }) / \
			       sizeof(struct ktrail_value),                   \
		       0, false)

/* For an optional field whose flag is false. Any other value serves as well. */
static __always_inline struct ktrail_value ktrail_none(void)
{
	return (struct ktrail_value){ .kind = __KTRAIL_NONE };
}

struct ktrail_element;

struct __ktrail_each {
	void (*give)(struct ktrail_element *element, const void *data,
		     size_t index);
	const void *data;
};

/*
 * For an array or sequence of any type. Calls give(element, data, index) for
 * each index below @count, with preemption off. That must call ktrail_put()
 * once, and must not sleep.
 */
#define ktrail_each(give, data, count)                                        \
	__ktrail_items(__KTRAIL_EACH,                                         \
		       &(const struct __ktrail_each){ give, data }, count, 0, \
		       false)

void ktrail_put(struct ktrail_element *element, struct ktrail_value value);

#endif
