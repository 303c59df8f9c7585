// SPDX-License-Identifier: GPL-2.0
/* It emits code as it parses, in postfix order. */
#include "tools/client/filter.h"

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

/* Offsets in the bytecode have 16 bits. */
#define SIZE_MAX_IN_ALL UINT16_MAX
#define NESTING_MAX 256

#define CONTEXT_PREFIX "$ctx."

enum opcode {
	OP_RETURN = 1,
	OP_SHIFT_RIGHT = 7,
	OP_SHIFT_LEFT,
	OP_BIT_AND,
	OP_BIT_OR,
	OP_BIT_XOR,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_GREATER,
	OP_LESS,
	OP_NOT_LESS,
	OP_NOT_GREATER,
	OP_NEGATE = 49,
	OP_NOT,
	OP_AND = 57,
	OP_OR,
	OP_FIELD,
	OP_STRING = 64,
	OP_INTEGER,
	OP_TO_INTEGER = 67,
	OP_CONTEXT = 70,
	OP_GLOB = 76,
	OP_CONTEXT_ROOT = 79,
	OP_PAYLOAD_ROOT = 81,
	OP_MEMBER,
	OP_INDEX = 85,
	OP_READ,
	OP_BIT_NOT = 98,
};

/* What an expression gives. Only the module knows a reference's type. */
enum type {
	NUMBER,
	REFERENCE,
	STRING,
	/* A string that ends in a star; one that has a star before its end. */
	PREFIX,
	GLOB,
};

/* Unlike in C, the bitwise operators bind more tightly than comparisons. Longest first. */
static const struct infix {
	const char *sign;
	int precedence;
	enum opcode opcode;
} infixes[] = {
	{ "||", 1, OP_OR },	     { "&&", 2, OP_AND },
	{ "==", 3, OP_EQUAL },	     { "!=", 3, OP_UNEQUAL },
	{ "<=", 4, OP_NOT_GREATER }, { ">=", 4, OP_NOT_LESS },
	{ "<<", 8, OP_SHIFT_LEFT },  { ">>", 8, OP_SHIFT_RIGHT },
	{ "<", 4, OP_LESS },	     { ">", 4, OP_GREATER },
	{ "|", 5, OP_BIT_OR },	     { "^", 6, OP_BIT_XOR },
	{ "&", 7, OP_BIT_AND },
};

struct bytes {
	size_t size;
	char data[SIZE_MAX_IN_ALL];
};

/* After the first mistake, @at is an empty text, so that all parsing ends. */
struct parser {
	const char *at;
	unsigned int nesting;
	struct filter_mistake mistake;
	struct bytes code;
	struct bytes names;
};

static enum type fail(struct parser *parser, const char *at, const char *reason)
{
	if (!parser->mistake.reason)
		parser->mistake = (struct filter_mistake){ at, reason };
	parser->at = "";
	return NUMBER;
}

static void add(struct parser *parser, struct bytes *to, const void *data,
		size_t size)
{
	if (size > SIZE_MAX_IN_ALL - parser->code.size - parser->names.size) {
		fail(parser, parser->at, "the filter is too long from here on");
		return;
	}
	memcpy(to->data + to->size, data, size);
	to->size += size;
}

static void emit(struct parser *parser, enum opcode opcode, const void *operand,
		 size_t size)
{
	add(parser, &parser->code, &(uint8_t){ opcode }, 1);
	if (size)
		add(parser, &parser->code, operand, size);
}

/* An instruction that uses a name, which the caller then adds with its NUL. */
static void emit_with_name(struct parser *parser, enum opcode opcode)
{
	uint16_t place = parser->code.size, operand;

	add(parser, &parser->names, &place, sizeof(place));
	operand = opcode == OP_MEMBER ? parser->names.size : UINT16_MAX;
	emit(parser, opcode, &operand, sizeof(operand));
}

static const char *next(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return parser->at;
}

static bool take(struct parser *parser, const char *sign)
{
	if (strncmp(next(parser), sign, strlen(sign)))
		return false;
	parser->at += strlen(sign);
	return true;
}

static size_t name_length(const char *text)
{
	size_t length = 0;

	while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
	       (length && isdigit((unsigned char)text[length])))
		length++;
	return length;
}

/* Names the slips that other tools' filters teach, or else says what is @expected. */
static enum type fail_here(struct parser *parser, const char *expected)
{
	const char *at = next(parser);

	if (*at == '=' || *at == '~')
		expected =
			"compare with ==, which also takes a text with stars";
	else if (*at && strchr("+-*/%", *at))
		expected = "a filter has no arithmetic";
	else if (!strncasecmp(at, "and ", 4) || !strncasecmp(at, "or ", 3))
		expected = "join tests with && and ||";
	else if (*at & 0x80)
		expected =
			"this is not ASCII. Is it a curly quote, or a pasted blank?";
	return fail(parser, at, expected);
}

static uint64_t parse_integer(struct parser *parser)
{
	const char *start = next(parser);
	uint64_t value;
	char *end;

	if (!isdigit((unsigned char)*start))
		return fail_here(parser, "expected a number");
	errno = 0;
	value = strtoull(start, &end, 0);
	parser->at = end + strspn(end, "uUlL");
	if (errno)
		fail(parser, start, "the number does not fit 64 bits");
	else if (*parser->at == '.')
		fail(parser, start, "the kernel compares only integers");
	else if (isalnum((unsigned char)*parser->at) || *parser->at == '_')
		fail(parser, start, "this is not a number");
	return value;
}

/* The escapes stay in the literal. A run of stars becomes one. */
static enum type parse_string(struct parser *parser)
{
	const char *start = parser->at, *at;
	size_t place = parser->code.size;
	enum type type = STRING;
	bool is_after_star = false;

	emit(parser, OP_STRING, NULL, 0);
	for (at = start + 1; *at != *start; at++) {
		size_t size = *at == '\\' ? 2 : 1;

		if (!*at)
			return fail(parser, start,
				    "this quote is never closed");
		if (*at == '\\' && at[1] != '\\' && at[1] != '*')
			return fail(parser, at,
				    "the only escapes are \\\\ and \\*");
		if (type != STRING)
			type = GLOB;
		else if (*at == '*')
			type = PREFIX;
		if (*at != '*' || !is_after_star)
			add(parser, &parser->code, at, size);
		is_after_star = *at == '*';
		at += size - 1;
	}
	add(parser, &parser->code, "", 1);
	if (parser->mistake.reason)
		return NUMBER;

	if (type == GLOB)
		parser->code.data[place] = OP_GLOB;
	parser->at = at + 1;
	return type;
}

/* Adds the name that comes next to the table, without a NUL. */
static void take_name(struct parser *parser)
{
	const char *name = next(parser);
	size_t length = name_length(name);

	parser->at += length;
	if (length)
		add(parser, &parser->names, name, length);
	else
		fail_here(parser, "expected a field, a number or a text");
}

static bool take_dot(struct parser *parser)
{
	return take(parser, ".") || take(parser, "->");
}

/* A reference with a subscript is followed step by step. */
static void parse_steps(struct parser *parser)
{
	do {
		emit_with_name(parser, OP_MEMBER);
		take_name(parser);
		add(parser, &parser->names, "", 1);
		while (take(parser, "[")) {
			uint64_t index = parse_integer(parser);

			emit(parser, OP_INDEX, &index, sizeof(index));
			if (!take(parser, "]"))
				fail_here(parser, "expected ]");
		}
	} while (take_dot(parser));
	emit(parser, OP_READ, NULL, 0);
}

static enum type parse_reference(struct parser *parser)
{
	size_t code_size = parser->code.size, names_size = parser->names.size;
	bool is_context = take(parser, CONTEXT_PREFIX);
	const char *start = parser->at;

	if (*start == '$')
		return fail(parser, start, "a context is written $ctx.NAME");

	emit_with_name(parser, is_context ? OP_CONTEXT : OP_FIELD);
	if (is_context)
		add(parser, &parser->names, CONTEXT_PREFIX,
		    strlen(CONTEXT_PREFIX));
	for (take_name(parser); take_dot(parser); take_name(parser))
		add(parser, &parser->names, ".", 1);
	add(parser, &parser->names, "", 1);

	if (*next(parser) == '[') {
		parser->at = start;
		parser->code.size = code_size;
		parser->names.size = names_size;
		emit(parser, is_context ? OP_CONTEXT_ROOT : OP_PAYLOAD_ROOT,
		     NULL, 0);
		parse_steps(parser);
	}
	return REFERENCE;
}

static void need_number(struct parser *parser, enum type type, const char *at)
{
	if (type >= STRING)
		fail(parser, at, "a text can only be compared");
}

static enum type parse_expression(struct parser *parser, int precedence);

static enum type parse_operand(struct parser *parser)
{
	const char *start = next(parser);
	enum type type = NUMBER;

	if (++parser->nesting > NESTING_MAX)
		return fail(parser, start, "this is nested too deeply");

	if (*start && strchr("+-!~", *start)) {
		parser->at++;
		type = parse_operand(parser);
		need_number(parser, type, start);
		if (*start != '+')
			emit(parser,
			     *start == '-' ? OP_NEGATE :
			     *start == '!' ? OP_NOT :
					     OP_BIT_NOT,
			     NULL, 0);
	} else if (take(parser, "(")) {
		type = parse_expression(parser, 0);
		if (!take(parser, ")"))
			fail_here(parser, "expected an operator or )");
	} else if (*start == '"' || *start == '\'') {
		type = parse_string(parser);
	} else if (isdigit((unsigned char)*start)) {
		uint64_t value = parse_integer(parser);

		emit(parser, OP_INTEGER, &value, sizeof(value));
	} else {
		type = parse_reference(parser);
	}
	parser->nesting--;
	return type;
}

static void end_logical_operand(struct parser *parser, enum type type,
				const char *sign)
{
	need_number(parser, type, sign);
	if (type == REFERENCE)
		emit(parser, OP_TO_INTEGER, NULL, 0);
}

/* The operator stands between its operands, and may jump over the second. */
static void parse_logical(struct parser *parser, const struct infix *infix,
			  enum type left, const char *sign)
{
	uint16_t target = 0;
	size_t place;

	end_logical_operand(parser, left, sign);
	place = parser->code.size + 1;
	emit(parser, infix->opcode, &target, sizeof(target));
	end_logical_operand(parser, parse_expression(parser, infix->precedence),
			    sign);
	target = parser->code.size;
	if (!parser->mistake.reason)
		memcpy(parser->code.data + place, &target, sizeof(target));
}

static void check_operands(struct parser *parser, enum opcode opcode,
			   enum type left, enum type right, const char *sign)
{
	enum type low = left < right ? left : right;
	enum type high = left < right ? right : left;

	if (opcode < OP_EQUAL)
		need_number(parser, high, sign);
	else if (high >= STRING && low == NUMBER)
		fail(parser, sign, "a text cannot be compared with a number");
	else if (high == GLOB && (low >= PREFIX || opcode > OP_UNEQUAL))
		fail(parser, sign,
		     "a pattern takes only == or !=, and no second pattern");
}

static const struct infix *take_infix(struct parser *parser, int precedence)
{
	for (size_t i = 0; i < ARRAY_SIZE(infixes); i++) {
		const struct infix *infix = &infixes[i];

		if (strncmp(parser->at, infix->sign, strlen(infix->sign)))
			continue;
		return infix->precedence > precedence &&
				       take(parser, infix->sign) ?
			       infix :
			       NULL;
	}
	return NULL;
}

/* Takes the operators that bind more tightly than @precedence. */
static enum type parse_expression(struct parser *parser, int precedence)
{
	enum type left = parse_operand(parser);

	for (;; left = NUMBER) {
		const char *sign = next(parser);
		const struct infix *infix = take_infix(parser, precedence);

		if (!infix)
			return left;
		if (infix->opcode == OP_AND || infix->opcode == OP_OR) {
			parse_logical(parser, infix, left, sign);
			continue;
		}
		check_operands(parser, infix->opcode, left,
			       parse_expression(parser, infix->precedence),
			       sign);
		emit(parser, infix->opcode, NULL, 0);
	}
}

static struct ktrail_abi_bytecode *wrap(const struct parser *parser)
{
	size_t size = parser->code.size + parser->names.size;
	struct ktrail_abi_bytecode *envelope =
		allocated(malloc(sizeof(*envelope) + size));

	*envelope = (struct ktrail_abi_bytecode){
		.size = size,
		.code_size = parser->code.size,
	};
	memcpy(mempcpy(envelope + 1, parser->code.data, parser->code.size),
	       parser->names.data, parser->names.size);
	return envelope;
}

struct ktrail_abi_bytecode *filter_compile(const char *expression,
					   struct filter_mistake *mistake)
{
	struct parser *parser = allocated(calloc(1, sizeof(*parser)));
	struct ktrail_abi_bytecode *bytecode;

	parser->at = expression;
	need_number(parser, parse_expression(parser, 0), expression);
	if (*next(parser))
		fail_here(parser, "expected an operator");
	emit(parser, OP_RETURN, NULL, 0);

	*mistake = parser->mistake;
	bytecode = mistake->reason ? NULL : wrap(parser);
	free(parser);
	return bytecode;
}
