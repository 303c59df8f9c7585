// SPDX-License-Identifier: GPL-2.0
#include "probes/common/common.h"

#include <linux/slab.h>

#include "lib/ctf/check.h"
#include "lib/ctf/output.h"

/* Longer field names are cut. */
#define FIELD_NAME_MAX 100

bool kt_draft_add_field(struct draft *draft, const char *name,
			const struct ctf_type *type)
{
	struct ctf_type *payload = &draft->payload;
	struct ctf_field *fields =
		krealloc(payload->fields,
			 (payload->count + 1) * sizeof(*fields), GFP_KERNEL);

	if (!fields) {
		draft->error = -ENOMEM;
		return false;
	}
	fields[payload->count++] = (struct ctf_field){ name, *type };
	payload->fields = fields;
	return true;
}

const char *kt_draft_add_named(struct draft *draft, const char *prefix,
			       const char *name, const char *suffix,
			       const struct ctf_type *type)
{
	char identifier[FIELD_NAME_MAX + 32];
	unsigned int i, length;
	const char *copy;

	length = scnprintf(identifier, sizeof(identifier), "%s%.*s%s", prefix,
			   FIELD_NAME_MAX, name, suffix);
	kt_ctf_make_identifier(identifier);
	for (i = 2; !kt_ctf_is_name_free(draft->payload.fields,
					 draft->payload.count, identifier);
	     i++)
		snprintf(identifier + length, sizeof(identifier) - length,
			 "_%u", i);

	copy = kstrdup(identifier, GFP_KERNEL);
	if (copy && kt_draft_add_field(draft, copy, type))
		return copy;
	kfree(copy);
	draft->error = -ENOMEM;
	return NULL;
}

void kt_draft_add_step(struct draft *draft, const void *step, size_t size)
{
	void *steps = krealloc(draft->steps, (draft->nr_steps + 1) * size,
			       GFP_KERNEL);

	if (!steps) {
		draft->error = -ENOMEM;
		return;
	}
	memcpy(steps + draft->nr_steps++ * size, step, size);
	draft->steps = steps;
}
