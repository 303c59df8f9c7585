/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_LIB_FILTER_BOUND_H
#define KTRAIL_LIB_FILTER_BOUND_H

#include "lib/filter/operand.h"

/* Its size depends on the fields that are named, not on how often they are. */
struct filter {
	const struct test *first_test;
	const struct instruction *instructions;
	u32 operand_count;
	struct operand operands[];
};

static inline const struct operand *operand_of(const struct filter *filter,
					       const struct instruction *field)
{
	return &filter->operands[field->reference->path];
}

/* @instruction must be bound to @filter. */
static inline bool gives_text(const struct filter *filter,
			      const struct instruction *instruction)
{
	if (instruction->opcode == OP_FIELD)
		return operand_of(filter, instruction)->shape == SHAPE_TEXT;
	return is_text_literal(instruction->opcode);
}

#endif
