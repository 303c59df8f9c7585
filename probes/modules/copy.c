// SPDX-License-Identifier: GPL-2.0
/* One walk over a description serves to measure it, and then to copy it. */
#include "probes/modules/modules.h"

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

/* A type counts each time that it is used, as it does in the metadata. */
#define DESCRIPTION_MAX SZ_1M

/**
 * struct copier - a walk over a valid description
 * @block: the copy; NULL while measuring
 * @size: how much of @block has been given out
 * @field: the name of the one at hand
 * @fault: the first reason why the tracer cannot take the description
 */
struct copier {
	void *block;
	size_t size;
	const char *field;
	struct ctf_fault fault;
};

static void refuse(struct copier *copier, const char *reason)
{
	if (!copier->fault.reason)
		copier->fault = (struct ctf_fault){ copier->field, reason };
}

/* Returns the copy of an array. While measuring, that is the original. */
static void *copy_array(struct copier *copier, const void *from, size_t count,
			size_t size)
{
	size_t offset = ALIGN(copier->size, sizeof(u64));

	size = array_size(count, size);
	if (size > DESCRIPTION_MAX - offset)
		refuse(copier, "the description exceeds 1 MiB");
	else
		copier->size = offset + size;

	if (!copier->block)
		return (void *)from;
	return count ? memcpy(copier->block + offset, from, size) : NULL;
}

/* Makes *@pointer, which still leads into the original, lead to a copy. */
#define RELOCATE(copier, pointer, count)                             \
	({                                                           \
		void *__copy = copy_array(copier, *(pointer), count, \
					  sizeof(**(pointer)));      \
                                                                     \
		if ((copier)->block)                                 \
			*(pointer) = __copy;                         \
		__copy;                                              \
	})

static void relocate_text(struct copier *copier, const char **text)
{
	if (*text)
		RELOCATE(copier, text, strlen(*text) + 1);
}

/* @type is a shallow copy. Gives it copies of all that it points to. */
static void relocate_type(struct copier *copier, struct ctf_type *type)
{
	struct ctf_attribute *attributes;
	u32 i;

	if (type->align > BITS_PER_BYTE)
		refuse(copier, "it is aligned on more than a byte");

	attributes = RELOCATE(copier, &type->attributes, type->nr_attributes);
	for (i = 0; i < type->nr_attributes && !copier->fault.reason; i++) {
		relocate_text(copier, &attributes[i].space);
		relocate_text(copier, &attributes[i].name);
		relocate_text(copier, &attributes[i].text);
	}
	relocate_text(copier, &type->selector);

	if (ctf_has_mappings(type)) {
		struct ctf_mapping *mappings =
			RELOCATE(copier, &type->mappings, type->count);

		for (i = 0; i < type->count && !copier->fault.reason; i++)
			relocate_text(copier, &mappings[i].label);
	} else if (ctf_has_fields(type)) {
		struct ctf_field *fields =
			RELOCATE(copier, &type->fields, type->count);

		for (i = 0; i < type->count && !copier->fault.reason; i++) {
			copier->field = fields[i].name;
			relocate_text(copier, &fields[i].name);
			relocate_type(copier, &fields[i].type);
		}
	} else if (ctf_has_element(type)) {
		relocate_type(copier, RELOCATE(copier, &type->element, 1));
	} else if (type->kind == CTF_BLOB) {
		relocate_text(copier, &type->media_type);
	}
}

static void walk(struct copier *copier, const struct description *original)
{
	struct description *copy =
		copy_array(copier, original, 1, sizeof(*copy));

	copier->field = "(payload)";
	relocate_text(copier, &copy->name);
	relocate_type(copier, &copy->payload);
}

struct description *kt_copy_description(const char *name,
					const struct ctf_type *payload,
					struct ctf_fault *fault)
{
	const struct description original = { name, *payload };
	struct copier measurer = {}, copier = {};

	if (!kt_ctf_is_valid(payload, fault))
		return ERR_PTR(-EINVAL);
	walk(&measurer, &original);
	*fault = measurer.fault;
	if (fault->reason)
		return ERR_PTR(-EINVAL);

	copier.block = kvzalloc(measurer.size, GFP_KERNEL);
	if (!copier.block)
		return ERR_PTR(-ENOMEM);
	walk(&copier, &original);
	return copier.block;
}
