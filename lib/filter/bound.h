/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The inside of lib/filter/: a loaded program, the plans that find fields in a
 * payload, and the filter that binds the two for one event. Outside this folder
 * only filter_rejects_at_once() is used, inlined into the event path.
 */
#ifndef KTRAIL_LIB_FILTER_BOUND_H
#define KTRAIL_LIB_FILTER_BOUND_H

#include "lib/ctf/bits.h"
#include "lib/ctf/layout.h"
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
	/* After loading, this stands for every field or context reference. */
	OP_FIELD = 59,
	OP_STRING = 64,
	OP_NUMBER = 65,
	OP_FLOAT = 66,
	OP_GLOB = 76,
	OP_BIT_NOT = 98,

	/* The loader consumes these: no instruction has them. */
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
 * @starts_pair: this and the next instruction may push strings, and the one
 *	after them compares the two. Strings occur nowhere else, so the stack
 *	holds only numbers
 * @is_prefix: OP_STRING: it ended in a wildcard, which @text leaves out
 * @target: OP_AND, OP_OR: the instruction after the right operand
 * @length: OP_STRING: the length of @text
 * @number: OP_NUMBER: the value
 * @text: OP_GLOB, OP_STRING. A string's escapes are resolved, unless it is
 *	compared with a glob
 * @reference: OP_FIELD: what to read
 */
struct instruction {
	u8 opcode;
	bool starts_pair;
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
	/* Is (operand number @path & @mask) - @low at most @span? */
	TEST_NUMBER,
	/* Is the string comparison that begins at @start true? */
	TEST_TEXT,
	/* The stack machine decides the whole filter, from @start on. */
	TEST_REST,
	/* These must stay last: "kind >= TEST_REJECT" ends evaluation. */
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

/*
 * A verified program. All events of a rule share it, so it holds whatever grows
 * with the length of the expression, and nothing that depends on an event.
 */
struct bytecode {
	struct instruction *instructions;
	struct reference *references;
	struct test *tests;
	const struct test *first_test;
	u32 instruction_count;
	u32 reference_count;
	u32 jump_count;
	u32 path_count;
	/* Storage for the subscripts, names and string literals. */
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

/* Registers: one for each pending length or tag, and two for each loop. */
#define PLAN_SLOTS 32

/* "The count" is a number of elements that one step leaves for the next. */
enum action {
	/* The field starts here. If it has a selector, the count is its length. */
	STEP_FOUND,
	/* The field is absent from this payload. */
	STEP_FAIL,
	/* Only moves on by @skip. */
	STEP_MOVE,
	/* Moves to a multiple of @amount bits. */
	STEP_ALIGN,
	STEP_SKIP_STRING,
	/* Reads a number of @type into @slot. */
	STEP_LOAD,
	/* Set the count: STEP_COUNT to @amount, STEP_COUNT_LOADED to @slot. */
	STEP_COUNT,
	STEP_COUNT_LOADED,
	/*
	 * Lowers the count to the next subscript, or fails. No payload has
	 * more than @amount elements.
	 */
	STEP_SUBSCRIPT,
	/* Skips as many elements of @amount bits as the count says. */
	STEP_STRIDE,
	/*
	 * The steps between STEP_LOOP and STEP_REPEAT run count times. @slot
	 * counts down, and slot @mark holds the offset at which the iteration
	 * began. The @target of each is the step after the other.
	 */
	STEP_LOOP,
	STEP_REPEAT,
	/* Go to @target; STEP_JUMP_IF only if @slot is within @range. */
	STEP_JUMP,
	STEP_JUMP_IF,
};

/*
 * A plan is an array of steps that finds one field in the payloads of one
 * event. Only parts of variable size need a step: fixed sizes are summed into
 * @skip, the bits to move on before @action.
 */
struct step {
	u8 action;
	u8 slot;
	u8 mark;
	u32 target;
	u64 skip;
	union {
		u64 amount;
		const struct ctf_type *type;
		const struct ctf_mapping *range;
	};
};

/* Arrays, sequences and blobs are all lists. */
static inline bool is_list(const struct ctf_type *type)
{
	return ctf_is_repeated(type) || type->kind == CTF_BLOB;
}

const struct ctf_type *kt_list_element(const struct ctf_type *list);

static inline bool is_text(const struct ctf_type *type)
{
	return type->kind == CTF_STRING || ctf_is_text(type);
}

/*
 * The plan for the field that @name designates, whatever its subscripts, and
 * that field's @type. Returns as kt_filter_bind() does. kvfree() frees the plan.
 */
int kt_plan_make(const struct ctf_type *payload, const char *name,
		 struct step **plan, const struct ctf_type **type,
		 const char **reason);

/* Can any payload have elements at these @subscripts? */
bool kt_plan_in_bounds(const struct step *plan, const u64 *subscripts);

/*
 * Any context. Moves @reader from the start of a payload to the field, if it is
 * there. Time is at most the payload's size times the plan's.
 */
bool kt_plan_follow(const struct step *plan, const u64 *subscripts,
		    struct ctf_reader *reader, u64 *count);

enum shape {
	SHAPE_UNBOUND,
	SHAPE_NUMBER,
	SHAPE_TEXT,
	/* A float, or something made of parts. */
	SHAPE_OTHER,
};

/**
 * struct operand - how to read one event's field or context, in any context
 * @shape: an enum shape
 * @width: of a direct number, in bytes; negative if it is signed
 * @offset: of a direct field, in bytes
 * @direct_end: a field is direct if it is a text or a native integer at a fixed
 *	@offset. This is the least payload size that holds it, else SIZE_MAX
 * @type: of a field
 * @plan: finds a field; freed with kvfree()
 * @context: set, in place of @type and @plan, for a context
 */
struct operand {
	u8 shape;
	s8 width;
	u32 offset;
	size_t direct_end;
	const struct ctf_type *type;
	struct step *plan;
	const struct filter_context *context;
};

/* One occurrence of an event. */
struct hit {
	const u8 *payload;
	size_t size;
	const void *event;
};

/* A text, to a NUL or for @size bytes. @bytes is NULL if it is absent. */
struct span {
	const char *bytes;
	size_t size;
};

/*
 * Binds a zeroed @operand, or checks that one bound to the same path suits
 * @reference too. Returns as kt_filter_bind() does.
 */
int kt_operand_bind(struct operand *operand, const struct reference *reference,
		    const struct filter_scope *scope, const char **reason);

static inline bool is_integer(const struct ctf_type *type)
{
	return type->kind == CTF_INTEGER || type->kind == CTF_ENUM ||
	       type->kind == CTF_BOOL || type->kind == CTF_BIT_ARRAY ||
	       type->kind == CTF_VARINT;
}

/* Moves @reader to the field. If that is a list, sets *@length. */
bool kt_operand_find(const struct operand *operand, const u64 *subscripts,
		     const struct hit *hit, struct ctf_reader *reader,
		     u64 *length);

bool kt_operand_number(const struct operand *operand, const u64 *subscripts,
		       const struct hit *hit, s64 *number);

struct span kt_operand_indirect_text(const struct operand *operand,
				     const u64 *subscripts,
				     const struct hit *hit);

static __always_inline s64 operand_direct_number(const struct operand *operand,
						 const u8 *payload)
{
	const u8 *field = payload + operand->offset;

	/* The most common widths come first. */
	if (likely(operand->width == -4))
		return load_unaligned(s32, field);
	if (operand->width == 8 || operand->width == -8)
		return load_unaligned(s64, field);
	if (operand->width == 4)
		return load_unaligned(u32, field);
	if (operand->width == 2)
		return load_unaligned(u16, field);
	if (operand->width == -2)
		return load_unaligned(s16, field);
	return operand->width < 0 ? (s8)*field : *field;
}

static __always_inline struct span operand_text(const struct operand *operand,
						const u64 *subscripts,
						const struct hit *hit)
{
	size_t end = operand->direct_end;

	if (hit->size < end)
		return kt_operand_indirect_text(operand, subscripts, hit);
	if (operand->type->kind == CTF_STRING)
		end = hit->size;
	return (struct span){ (const char *)hit->payload + operand->offset,
			      end - operand->offset };
}

/* A program bound to one event, with one operand for each distinct path. */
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
static inline bool is_text_value(const struct filter *filter,
				 const struct instruction *instruction)
{
	if (instruction->opcode == OP_FIELD)
		return operand_of(filter, instruction)->shape == SHAPE_TEXT;
	return is_text_literal(instruction->opcode);
}

/* NULL unless @instruction, which is bound to @filter, reads a place in a tree. */
static inline const struct filter_context *
tree_of(const struct filter *filter, const struct instruction *instruction)
{
	const struct filter_context *context =
		instruction->opcode == OP_FIELD ?
			operand_of(filter, instruction)->context :
			NULL;

	return context && context->level ? context : NULL;
}

/* Does the place lie in the folder that the literal @path names? Any context. */
bool kt_tree_is_within(const struct filter_context *tree,
		       const struct instruction *path);

static __always_inline const struct test *next_test(const struct test *test,
						    u64 number)
{
	return test->next[(number & test->mask) - test->low <= test->span];
}

/* Runs the leading tests of fixed-offset numbers. Returns the next test. */
static __always_inline const struct test *
run_direct_tests(const struct filter *filter, const void *payload, size_t size)
{
	const struct test *test = filter->first_test;

	while (test->kind == TEST_NUMBER) {
		const struct operand *operand = &filter->operands[test->path];

		if (size < operand->direct_end)
			break;
		test = next_test(test, operand_direct_number(operand, payload));
	}
	return test;
}

/* A call-free early test. If true, kt_filter_accepts() would be false. */
static __always_inline bool filter_rejects_at_once(const struct filter *filter,
						   const void *payload,
						   size_t size)
{
	return run_direct_tests(filter, payload, size)->kind == TEST_REJECT;
}

#endif
