// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the outer logic of a filter into a graph of tests. A test can start
 * where the stack is empty: at the beginning, and after a jump not taken. The
 * program is read backward, so that all that follows a test is known by then.
 */
#include "lib/filter/bound.h"

/*
 * The test that follows if an instruction is reached with one value on the
 * stack, indexed by that value's truth. Both are NULL if the program needs the
 * value itself.
 */
struct branch {
	const struct test *next[2];
};

/* Turns a comparison into a range, which may wrap. False if it is empty. */
static bool set_range(struct test *test, enum opcode comparison, s64 literal)
{
	u64 low = S64_MIN, high = S64_MAX;

	if ((comparison == OP_GREATER && literal == S64_MAX) ||
	    (comparison == OP_LESS && literal == S64_MIN))
		return false;

	if (comparison == OP_EQUAL || comparison == OP_AT_LEAST)
		low = literal;
	if (comparison == OP_EQUAL || comparison == OP_AT_MOST)
		high = literal;
	if (comparison == OP_UNEQUAL || comparison == OP_GREATER)
		low = (u64)literal + 1;
	if (comparison == OP_UNEQUAL || comparison == OP_LESS)
		high = (u64)literal - 1;
	test->low = low;
	test->span = high - low;
	return true;
}

/*
 * Fuses "field", "field & 6", "field > 2" or "(field & 6) > 2". Returns the
 * instruction after those, or NULL. The final return stops any look ahead.
 */
static const struct instruction *fuse_number(struct test *test)
{
	const struct instruction *next = test->start + 1;

	test->kind = TEST_NUMBER;
	test->path = test->start->reference->path;
	test->mask = U64_MAX;
	if (next->opcode == OP_NUMBER && next[1].opcode == OP_BIT_AND) {
		test->mask = next->number;
		next += 2;
	}
	if (next->opcode == OP_NUMBER && is_comparison(next[1].opcode))
		return set_range(test, next[1].opcode, next->number) ?
			       next + 2 :
			       NULL;
	set_range(test, OP_UNEQUAL, 0);
	return next;
}

static const struct test *make_test(struct test *test,
				    const struct instruction *start,
				    const struct branch *branches)
{
	const struct instruction *end = NULL;

	test->start = start;
	if (start->starts_pair && (is_text_literal(start[0].opcode) ||
				   is_text_literal(start[1].opcode))) {
		test->kind = TEST_TEXT;
		end = start + 3;
	} else if (start->opcode == OP_FIELD) {
		end = fuse_number(test);
	}

	if (end)
		memcpy(test->next, branches[end - start].next,
		       sizeof(test->next));
	if (!test->next[false])
		test->kind = TEST_REST;
	return test;
}

int kt_bytecode_fuse(struct bytecode *bytecode)
{
	u32 i = bytecode->instruction_count - 1;
	struct branch *branches;
	struct test *spare;

	/* One test for each jump, plus the first and the two verdicts. */
	spare = kvcalloc(bytecode->jump_count + 3, sizeof(*spare), GFP_KERNEL);
	if (!spare)
		return -ENOMEM;
	bytecode->tests = spare;
	branches = kvcalloc(i + 1, sizeof(*branches), GFP_KERNEL);
	if (!branches)
		return -ENOMEM;

	spare->kind = TEST_REJECT;
	branches[i].next[false] = spare++;
	spare->kind = TEST_ACCEPT;
	branches[i].next[true] = spare++;

	while (i--) {
		const struct instruction *instruction =
			&bytecode->instructions[i];
		const struct test **next = branches[i].next;
		bool jumps_on = instruction->opcode == OP_OR;

		if (instruction->opcode == OP_NOT) {
			next[false] = branches[i + 1].next[true];
			next[true] = branches[i + 1].next[false];
		} else if (instruction->opcode == OP_AND ||
			   instruction->opcode == OP_OR) {
			next[jumps_on] =
				branches[instruction->target].next[jumps_on];
			if (next[jumps_on])
				next[!jumps_on] = make_test(spare++,
							    instruction + 1,
							    &branches[i + 1]);
		}
	}
	bytecode->first_test =
		make_test(spare, bytecode->instructions, branches);
	kvfree(branches);
	return 0;
}
