// SPDX-License-Identifier: GPL-2.0
/*
 * A copy's bytes depend only on what it describes and on its address. So one
 * walk serves to measure a description, to copy it, and to compare it with an
 * earlier copy.
 */
#include "probes/modules/copy.h"

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

/* A type counts each time that it is used, as it does in the metadata. */
#define DESCRIPTION_MAX SZ_1M

enum pass {
	MEASURE,
	COPY,
	COMPARE,
};

/**
 * struct copier - a walk over a valid description
 * @pass: what is done with each part
 * @block: the copy; NULL while measuring
 * @size: how much of @block has been given out
 * @differs: the description is not that in @block
 * @field: the name of the one at hand
 * @fault: the first reason why the tracer cannot take the description
 */
struct copier {
	enum pass pass;
	void *block;
	size_t size;
	bool differs;
	const char *field;
	struct ctf_fault fault;
};

static void refuse(struct copier *copier, const char *reason)
{
	if (!copier->fault.reason)
		copier->fault = (struct ctf_fault){ copier->field, reason };
}

static void *take(struct copier *copier, size_t count, size_t size)
{
	size_t offset = ALIGN(copier->size, sizeof(u64));

	size = array_size(count, size);
	if (size > DESCRIPTION_MAX - offset)
		refuse(copier, "the description exceeds 1 MiB");
	else
		copier->size = offset + size;
	return copier->block + offset;
}

static void store(struct copier *copier, void *to, const void *from,
		  size_t size)
{
	if (copier->pass == COPY)
		memcpy(to, from, size);
	else if (copier->pass == COMPARE && memcmp(to, from, size))
		copier->differs = true;
}

static const char *copy_text(struct copier *copier, const char *text)
{
	size_t size;
	char *to;

	if (!text)
		return NULL;
	size = strlen(text) + 1;
	to = take(copier, size, 1);
	store(copier, to, text, size);
	return to;
}

#define STORE(copier, to, value)                            \
	do {                                                \
		typeof(to) __value = (value);               \
                                                            \
		store(copier, &(to), &__value, sizeof(to)); \
	} while (0)

static const struct ctf_mapping *copy_mappings(struct copier *copier,
					       const struct ctf_type *type)
{
	const struct ctf_mapping *from = type->mappings;
	struct ctf_mapping *to = take(copier, type->count, sizeof(*to));
	u32 i;

	for (i = 0; i < type->count && !copier->fault.reason; i++) {
		STORE(copier, to[i].label, copy_text(copier, from[i].label));
		STORE(copier, to[i].first, from[i].first);
		STORE(copier, to[i].last, from[i].last);
	}
	return type->count ? to : NULL;
}

static const struct ctf_attribute *copy_attributes(struct copier *copier,
						   const struct ctf_type *type)
{
	const struct ctf_attribute *from = type->attributes;
	struct ctf_attribute *to =
		take(copier, type->nr_attributes, sizeof(*to));
	u32 i;

	for (i = 0; i < type->nr_attributes && !copier->fault.reason; i++) {
		STORE(copier, to[i].space, copy_text(copier, from[i].space));
		STORE(copier, to[i].name, copy_text(copier, from[i].name));
		STORE(copier, to[i].text, copy_text(copier, from[i].text));
		STORE(copier, to[i].number, from[i].number);
	}
	return type->nr_attributes ? to : NULL;
}

static void copy_type(struct copier *copier, struct ctf_type *to,
		      const struct ctf_type *from);

static const struct ctf_field *copy_fields(struct copier *copier,
					   const struct ctf_type *type)
{
	const struct ctf_field *from = type->fields;
	struct ctf_field *to = take(copier, type->count, sizeof(*to));
	u32 i;

	for (i = 0; i < type->count && !copier->fault.reason; i++) {
		copier->field = from[i].name;
		STORE(copier, to[i].name, copy_text(copier, from[i].name));
		copy_type(copier, &to[i].type, &from[i].type);
	}
	return to;
}

static const struct ctf_type *copy_element(struct copier *copier,
					   const struct ctf_type *type)
{
	struct ctf_type *to = take(copier, 1, sizeof(*to));

	copy_type(copier, to, type->element);
	return to;
}

static void copy_type(struct copier *copier, struct ctf_type *to,
		      const struct ctf_type *from)
{
	struct ctf_type type = *from;

	if (from->align > BITS_PER_BYTE)
		refuse(copier, "it is aligned on more than a byte");

	type.attributes = copy_attributes(copier, from);
	type.selector = copy_text(copier, from->selector);
	switch ((enum ctf_kind)from->kind) {
	case CTF_ENUM:
	case CTF_BIT_ARRAY:
	case CTF_VARINT:
		type.mappings = copy_mappings(copier, from);
		break;
	case CTF_ARRAY:
	case CTF_SEQUENCE:
	case CTF_OPTIONAL:
		type.element = copy_element(copier, from);
		break;
	case CTF_STRUCT:
	case CTF_VARIANT:
		type.fields = copy_fields(copier, from);
		break;
	case CTF_BLOB:
		type.media_type = copy_text(copier, from->media_type);
		break;
	case CTF_INTEGER:
	case CTF_FLOAT:
	case CTF_STRING:
	case CTF_BOOL:
		type.element = NULL;
		break;
	}
	store(copier, to, &type, sizeof(type));
}

static void walk(struct copier *copier, const char *name,
		 const struct ctf_type *payload)
{
	struct description *to = take(copier, 1, sizeof(*to));

	copier->field = "(payload)";
	STORE(copier, to->name, copy_text(copier, name));
	copy_type(copier, &to->payload, payload);
	STORE(copier, to->size, copier->size);
}

struct description *ktrail_copy_description(const char *name,
					    const struct ctf_type *payload,
					    struct ctf_fault *fault)
{
	struct copier measurer = { .pass = MEASURE }, copier = { .pass = COPY };

	if (!kt_ctf_is_valid(payload, fault))
		return ERR_PTR(-EINVAL);
	walk(&measurer, name, payload);
	*fault = measurer.fault;
	if (fault->reason)
		return ERR_PTR(-EINVAL);

	copier.block = kvzalloc(measurer.size, GFP_KERNEL);
	if (!copier.block)
		return ERR_PTR(-ENOMEM);
	walk(&copier, name, payload);
	return copier.block;
}

bool ktrail_descriptions_are_equal(const struct description *a,
				   const struct description *b)
{
	struct copier comparer = { .pass = COMPARE, .block = (void *)a };

	/* Being of one size, the walk over @b stays within @a. */
	if (a->size != b->size)
		return false;
	walk(&comparer, b->name, &b->payload);
	return !comparer.differs;
}
