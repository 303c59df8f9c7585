/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A verified program. All events of a rule share it, so it holds whatever grows
 * with the length of the expression, and nothing that depends on an event.
 */
#ifndef KTRAIL_LIB_FILTER_BYTECODE_H
#define KTRAIL_LIB_FILTER_BYTECODE_H

#include "lib/filter/filter.h"
#include "lib/filter/port.h"

#define CONTEXT_PREFIX "$ctx."

/* The numbers are those that lttng-tools sends. */
enum opcode {
	OP_RETURN = 1,
	OP_SHIFT_RIGHT = 7,
	OP_SHIFT_LEFT = 8,
	OP_BIT_AND = 9,
	OP_BIT_OR = 10,
	OP_BIT_XOR = 11,
	OP_EQUAL = 12,
	OP_UNEQUAL = 13,
	OP_GREATER = 14,
	OP_LESS = 15,
	OP_AT_LEAST = 16,
	OP_AT_MOST = 17,
	OP_NEGATE = 49,
	OP_NOT = 50,
	OP_AND = 57,
	OP_OR = 58,
	/* Once loaded, any reference. */
	OP_FIELD = 59,
	OP_STRING = 64,
	OP_NUMBER = 65,
	OP_FLOAT = 66,
	OP_GLOB = 76,
	OP_BIT_NOT = 98,

	/* These do not outlast loading. */
	OP_TO_NUMBER = 67,
	OP_FLOAT_TO_NUMBER = 68,
	OP_CONTEXT = 70,
	OP_CONTEXT_ROOT = 79,
	OP_APPLICATION_ROOT = 80,
	OP_PAYLOAD_ROOT = 81,
	OP_MEMBER = 82,
	OP_INDEX = 85,
	OP_READ = 86,
};

/**
 * struct reference - one use of a field or context
 * @name: as typed, such as "fds[2].events" or "$ctx.pid"
 * @subscripts: one for each pair of brackets in @name
 * @path: the same for references that differ only in their subscripts. It is
 *	the index of their operand in a bound filter
 */
struct reference {
	const char *name;
	const u64 *subscripts;
	u16 path;
};

/**
 * struct instruction - one step of a stack machine
 * @opcode: an enum opcode
 * @opens_pair: this and the next instruction may give texts, and the one after
 *	them compares the two. Texts occur nowhere else, so the stack holds
 *	only numbers
 * @is_prefix: string: it ended in a wildcard, which @text leaves out
 * @target: and, or: the instruction after the right operand
 * @length: string: of @text
 * @number: number
 * @text: glob. String: with its escapes resolved, unless it meets a glob
 * @reference: field
 */
struct instruction {
	u8 opcode;
	bool opens_pair;
	bool is_prefix;
	union {
		u16 target;
		u16 length;
	};
	union {
		s64 number;
		char *text;
		const struct reference *reference;
	};
};

enum test_kind {
	/* Is (@reference & @mask) - @low at most @span? */
	TEST_NUMBER,
	/* Does the pair at @start hold? */
	TEST_TEXT,
	/* The stack machine decides the whole filter, from @start on. */
	TEST_REST,
	/* The verdicts come last. */
	TEST_REJECT,
	TEST_ACCEPT,
};

/*
 * Most filters compare fields with literals and join the answers with &&, ||
 * and !. Each such comparison is fused into one test, whose answer chooses the
 * @next. Tests lead only forward in the program.
 */
struct test {
	u8 kind;
	u16 path;
	const struct instruction *start;
	u64 mask;
	u64 low;
	u64 span;
	const struct test *next[2];
};

struct bytecode {
	struct instruction *instructions;
	struct reference *references;
	struct test *tests;
	const struct test *first_test;
	u32 instruction_count;
	u32 reference_count;
	u32 jump_count;
	u32 path_count;
	/* What the above point into. */
	u64 *subscripts;
	char *texts;
};

static inline bool is_comparison(u8 opcode)
{
	return opcode >= OP_EQUAL && opcode <= OP_AT_MOST;
}

static inline bool is_text_literal(u8 opcode)
{
	return opcode == OP_STRING || opcode == OP_GLOB;
}

/* Makes the tests of a filter's instructions. Returns 0 or -ENOMEM. */
int kt_bytecode_fuse(struct bytecode *bytecode);

#endif
