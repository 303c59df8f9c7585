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

static __always_inline const struct test *after_number(const struct test *test,
						       u64 number)
{
	return test->next[(number & test->mask) - test->low <= test->span];
}

/* Runs the opening tests of numbers at fixed offsets, and returns the next. */
static __always_inline const struct test *
after_direct_numbers(const struct filter *filter, const void *payload,
		     size_t size)
{
	const struct test *test = filter->first_test;

	while (test->kind == TEST_NUMBER) {
		const struct operand *operand = &filter->operands[test->path];

		if (size < operand->direct_end)
			break;
		test = after_number(test,
				    operand_direct_number(operand, payload));
	}
	return test;
}

/* True only if kt_filter_accepts() is false. It calls nothing. */
static __always_inline bool filter_rejects_at_once(const struct filter *filter,
						   const void *payload,
						   size_t size)
{
	return after_direct_numbers(filter, payload, size)->kind == TEST_REJECT;
}

#endif
