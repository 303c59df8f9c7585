// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a bound filter, in three tiers: tests of numbers at fixed offsets, the
 * other tests, and a stack machine for what could not be fused. No tier returns
 * to an earlier one, so a common filter never pays for the stack frame of a
 * rare one. Loading and binding have checked all but the payload.
 */
#include "lib/filter/bound.h"
#include "lib/glob.h"

/* A value that is not there makes the whole filter false. */
enum answer {
	ANSWER_NO,
	ANSWER_YES,
	ANSWER_NONE,
};

static __always_inline bool compare(enum opcode comparison, s64 a, s64 b)
{
	/* For each comparison: does it hold for less, for equal, for greater? */
	static const bool truths[][3] = {
		[OP_EQUAL - OP_EQUAL] = { false, true, false },
		[OP_UNEQUAL - OP_EQUAL] = { true, false, true },
		[OP_GREATER - OP_EQUAL] = { false, false, true },
		[OP_LESS - OP_EQUAL] = { true, false, false },
		[OP_AT_LEAST - OP_EQUAL] = { false, true, true },
		[OP_AT_MOST - OP_EQUAL] = { true, true, false },
	};

	return truths[comparison - OP_EQUAL][(a >= b) + (a > b)];
}

static __always_inline struct span text_of(const struct filter *filter,
					   const struct instruction *leaf,
					   const struct hit *hit)
{
	if (leaf->opcode != OP_FIELD)
		return (struct span){ leaf->text, leaf->length };
	return operand_text(operand_of(filter, leaf),
			    leaf->reference->subscripts, hit);
}

/* As strcmp(), except that a trailing wildcard equals any remainder. */
static __always_inline int span_cmp(const struct instruction *pair,
				    struct span a, struct span b)
{
	size_t common = min(a.size, b.size), i;

	for (i = 0; i < common; i++) {
		if (a.bytes[i] != b.bytes[i] || !a.bytes[i])
			return (u8)a.bytes[i] - (u8)b.bytes[i];
	}
	if ((pair[1].is_prefix && i == b.size) ||
	    (pair[0].is_prefix && i == a.size))
		return 0;
	return (i < a.size && a.bytes[i]) - (i < b.size && b.bytes[i]);
}

/* For a pair of which one has no text. */
static noinline enum answer compare_places(const struct filter *filter,
					   const struct instruction *pair)
{
	bool is_first = tree_of(filter, &pair[0]);
	const struct filter_context *tree = tree_of(filter, &pair[!is_first]);

	if (!tree)
		return ANSWER_NONE;
	return compare(pair[2].opcode,
		       !kt_tree_is_within(tree, &pair[is_first]), 0) ?
		       ANSWER_YES :
		       ANSWER_NO;
}

static __always_inline enum answer compare_texts(const struct filter *filter,
						 const struct instruction *pair,
						 const struct hit *hit)
{
	struct span a = text_of(filter, &pair[0], hit);
	struct span b = text_of(filter, &pair[1], hit);
	int difference;

	if (unlikely(!a.bytes || !b.bytes))
		return compare_places(filter, pair);
	if (pair[0].opcode == OP_GLOB)
		difference = !kt_glob_matches_within(a.bytes, b.bytes, b.size);
	else if (pair[1].opcode == OP_GLOB)
		difference = !kt_glob_matches_within(b.bytes, a.bytes, a.size);
	else
		difference = span_cmp(pair, a, b);
	return compare(pair[2].opcode, difference, 0) ? ANSWER_YES : ANSWER_NO;
}

/* Leaves the result in @a. Returns false for a shift count out of range. */
static bool binary_op(enum opcode opcode, s64 *a, s64 b)
{
	if (is_comparison(opcode))
		*a = compare(opcode, *a, b);
	else if (opcode == OP_BIT_AND)
		*a &= b;
	else if (opcode == OP_BIT_OR)
		*a |= b;
	else if (opcode == OP_BIT_XOR)
		*a ^= b;
	else if (b < 0 || b > 63)
		return false;
	else
		*a = opcode == OP_SHIFT_LEFT ? (u64)*a << b : (u64)*a >> b;
	return true;
}

static noinline bool interpret(const struct filter *filter,
			       const struct instruction *next,
			       const struct hit *hit)
{
	/* The first element is unused, so that an empty stack has a top. */
	s64 stack[1 + BYTECODE_MAX_DEPTH], *top = stack;

	for (;;) {
		const struct instruction *at = next++;

		if (at->starts_pair && is_text_value(filter, at)) {
			*++top = compare_texts(filter, at, hit);
			if (*top == ANSWER_NONE)
				return false;
			next += 2;
			continue;
		}

		switch (at->opcode) {
		case OP_RETURN:
			return *top;
		case OP_NUMBER:
			*++top = at->number;
			break;
		case OP_FIELD:
			if (!kt_operand_number(operand_of(filter, at),
					       at->reference->subscripts, hit,
					       ++top))
				return false;
			break;
		case OP_NEGATE:
			*top = -(u64)*top;
			break;
		case OP_NOT:
			*top = !*top;
			break;
		case OP_BIT_NOT:
			*top = ~*top;
			break;
		case OP_AND:
		case OP_OR:
			*top = *top != 0;
			if (*top == (at->opcode == OP_OR))
				next = filter->instructions + at->target;
			else
				top--;
			break;
		default:
			top--;
			if (!binary_op(at->opcode, top, top[1]))
				return false;
		}
	}
}

static noinline bool run_tests(const struct filter *filter, const void *payload,
			       size_t size, const void *event,
			       const struct test *test)
{
	const struct hit hit = { payload, size, event };
	enum answer answer;
	s64 number;

	do {
		if (test->kind == TEST_TEXT) {
			answer = compare_texts(filter, test->start, &hit);
			if (answer == ANSWER_NONE)
				return false;
			test = test->next[answer];
		} else if (test->kind == TEST_NUMBER) {
			if (!kt_operand_number(
				    &filter->operands[test->path],
				    test->start->reference->subscripts, &hit,
				    &number))
				return false;
			test = next_test(test, number);
		} else {
			return interpret(filter, test->start, &hit);
		}
	} while (test->kind < TEST_REJECT);
	return test->kind == TEST_ACCEPT;
}

bool kt_filter_accepts(const struct filter *filter, const void *payload,
		       size_t size, const void *event)
{
	const struct test *test = run_direct_tests(filter, payload, size);

	if (test->kind >= TEST_REJECT)
		return test->kind == TEST_ACCEPT;
	return run_tests(filter, payload, size, event, test);
}
