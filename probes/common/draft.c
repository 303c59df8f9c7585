// SPDX-License-Identifier: GPL-2.0
#include "probes/common/common.h"

#include <linux/slab.h>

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
