// SPDX-License-Identifier: GPL-2.0
/*
 * A value depends on its operands' types: ~0U is not ~0, and 1 << 31 is
 * negative. So each number carries its type, and C's conversions are followed.
 * Only the operators that tables of symbols use are known.
 */
#include "lib/format/symbols.h"

/* The deepest nesting of parentheses and operators. It bounds the stack. */
#define MAX_DEPTH 24

#define INT_BITS 32
#define LONG_BITS (sizeof(long) * BITS_PER_BYTE)

/* @value is extended to 64 bits, as @is_signed asks. */
struct number {
	u64 value;
	u8 bits;
	bool is_signed;
};

/* clang-format off */
#define CAST(type) { #type, sizeof(type) * BITS_PER_BYTE, (type)-1 < (type)1 }

/* The first match wins, so "long long" must come before "long". */
static const struct cast {
	const char *name;
	u8 bits;
	bool is_signed;
} casts[] = {
	CAST(unsigned long long), CAST(unsigned long), CAST(unsigned int),
	CAST(unsigned short), CAST(unsigned char), CAST(unsigned),
	CAST(long long), CAST(long), CAST(int), CAST(short),
	CAST(u8), CAST(u16), CAST(u32), CAST(u64),
	CAST(s8), CAST(s16), CAST(s32), CAST(s64),
	{ "__u8", 8, false }, { "__u16", 16, false }, { "__u32", 32, false },
	{ "__u64", 64, false }, { "uint", 32, false }, { "gfp_t", 32, false },
	{ "fmode_t", 32, false }, { "blk_opf_t", 32, false },
};

static const struct infix {
	const char *token;
	u8 precedence;
} infixes[] = {
	{ "|", 1 }, { "^", 2 }, { "&", 3 }, { "<<", 4 }, { ">>", 4 },
	{ "+", 5 }, { "-", 5 }, { "*", 6 },
};
/* clang-format on */

size_t kt_format_word_length(const char *text)
{
	size_t length = 0;

	while (isalnum((u8)text[length]) || text[length] == '_')
		length++;
	return length;
}

static void skip_blanks(struct format_reader *reader)
{
	while (isspace((u8)*reader->at))
		reader->at++;
}

bool kt_format_accept(struct format_reader *reader, const char *token)
{
	size_t length;

	skip_blanks(reader);
	if (*reader->at != *token)
		return false;
	length = strlen(token);
	if (strncmp(reader->at, token, length) ||
	    (kt_format_word_length(token) &&
	     kt_format_word_length(reader->at + length)))
		return false;
	reader->at += length;
	return true;
}

/* As a cast does, followed by the promotion to int. */
static void convert(struct number *number, unsigned int bits, bool is_signed)
{
	u64 top = number->value << (64 - bits);

	number->value = is_signed ? (u64)((s64)top >> (64 - bits)) :
				    top >> (64 - bits);
	number->bits = bits < INT_BITS ? INT_BITS : bits;
	number->is_signed = is_signed || bits < INT_BITS;
}

static bool read_digits(struct format_reader *reader, unsigned int base,
			u64 *value)
{
	const char *start = reader->at;

	for (*value = 0; isxdigit((u8)*reader->at); reader->at++) {
		u8 c = tolower((u8)*reader->at);
		unsigned int digit = isdigit(c) ? c - '0' : c - 'a' + 10;

		if (digit >= base ||
		    __builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return false;
	}
	return reader->at > start;
}

static bool read_literal(struct format_reader *reader, struct number *number)
{
	unsigned int base = *reader->at == '0' ? 8 : 10, nr_longs = 0;
	bool is_unsigned = false;

	if (base == 8 && tolower((u8)reader->at[1]) == 'x') {
		base = 16;
		reader->at += 2;
	}
	if (!read_digits(reader, base, &number->value))
		return false;
	for (; kt_format_word_length(reader->at); reader->at++) {
		if (tolower((u8)*reader->at) == 'u')
			is_unsigned = true;
		else if (tolower((u8)*reader->at) == 'l')
			nr_longs++;
		else
			return false;
	}

	/* The first type that holds it. A decimal is unsigned only by suffix. */
	number->bits = nr_longs > 1 ? 64 : nr_longs ? LONG_BITS : INT_BITS;
	if (number->value >> (is_unsigned || base != 10 ? 32 : 31))
		number->bits = 64;
	number->is_signed = !is_unsigned &&
			    !(number->value >> (number->bits - 1));
	return true;
}

static bool read_enumerator(struct format_reader *reader, struct number *number)
{
	size_t length = kt_format_word_length(reader->at);
	long value;

	if (!length || !reader->find_enumerator ||
	    !reader->find_enumerator(reader->data, reader->at, length, &value))
		return false;
	reader->at += length;

	/* Type it as the decimal literal that the kernel would substitute. */
	*number = (struct number){ value, value == (int)value ? INT_BITS : 64,
				   true };
	return true;
}

static const struct cast *accept_cast(struct format_reader *reader)
{
	size_t i;

	skip_blanks(reader);
	if (!isalpha((u8)*reader->at) && *reader->at != '_')
		return NULL;
	for (i = 0; i < ARRAY_SIZE(casts); i++)
		if (kt_format_accept(reader, casts[i].name))
			return &casts[i];
	return NULL;
}

static bool read_expression(struct format_reader *reader, struct number *number,
			    unsigned int precedence, unsigned int depth);

static bool read_operand(struct format_reader *reader, struct number *number,
			 unsigned int depth)
{
	const struct cast *cast;
	char first;

	skip_blanks(reader);
	first = *reader->at;
	if (isdigit((u8)first))
		return read_literal(reader, number);
	if (first != '(' && first != '-' && first != '~')
		return read_enumerator(reader, number);
	if (++depth > MAX_DEPTH)
		return false;
	reader->at++;

	if (first != '(') {
		if (!read_operand(reader, number, depth))
			return false;
		number->value = first == '-' ? -number->value : ~number->value;
		convert(number, number->bits, number->is_signed);
		return true;
	}

	cast = accept_cast(reader);
	if (!cast)
		return read_expression(reader, number, 0, depth) &&
		       kt_format_accept(reader, ")");
	if (!kt_format_accept(reader, ")") ||
	    !read_operand(reader, number, depth))
		return false;
	convert(number, cast->bits, cast->is_signed);
	return true;
}

static bool shift(struct number *number, bool is_left, u64 count)
{
	if (count >= number->bits)
		return false;
	if (is_left)
		number->value <<= count;
	else if (number->is_signed)
		number->value = (s64)number->value >> count;
	else
		number->value >>= count;
	convert(number, number->bits, number->is_signed);
	return true;
}

/* Signed numbers wrap, as they do in the kernel. */
static bool apply(char symbol, struct number *left, const struct number *right)
{
	const struct number *wider = right->bits > left->bits ? right : left;
	bool is_signed = left->bits == right->bits ?
				 left->is_signed && right->is_signed :
				 wider->is_signed;

	switch (symbol) {
	case '|':
		left->value |= right->value;
		break;
	case '^':
		left->value ^= right->value;
		break;
	case '&':
		left->value &= right->value;
		break;
	case '+':
		left->value += right->value;
		break;
	case '-':
		left->value -= right->value;
		break;
	case '*':
		left->value *= right->value;
		break;
	default:
		return shift(left, symbol == '<', right->value);
	}
	convert(left, wider->bits, is_signed);
	return true;
}

/* Consumes the next operator if it binds more tightly than @precedence. */
static const struct infix *accept_infix(struct format_reader *reader,
					unsigned int precedence)
{
	size_t i;

	skip_blanks(reader);
	for (i = 0; i < ARRAY_SIZE(infixes); i++)
		if (*reader->at == *infixes[i].token &&
		    infixes[i].precedence > precedence &&
		    kt_format_accept(reader, infixes[i].token))
			return &infixes[i];
	return NULL;
}

static bool read_expression(struct format_reader *reader, struct number *number,
			    unsigned int precedence, unsigned int depth)
{
	const struct infix *infix;
	struct number right;

	if (!read_operand(reader, number, depth))
		return false;
	while ((infix = accept_infix(reader, precedence)))
		if (!read_expression(reader, &right, infix->precedence,
				     depth + 1) ||
		    !apply(*infix->token, number, &right))
			return false;
	return true;
}

bool kt_format_constant(struct format_reader *reader, u64 *value)
{
	struct number number;

	if (!read_expression(reader, &number, 0, 0))
		return false;
	*value = number.value;
	return true;
}

const char *kt_format_literal_end(const char *text)
{
	char quote = *text++;

	for (; *text && *text != quote; text++)
		if (*text == '\\' && text[1])
			text++;
	return text;
}

const char *kt_format_argument_end(const char *text, size_t *nr_braces)
{
	int depth = 0;

	for (*nr_braces = 0; *text && (depth || *text != ','); text++) {
		if (*text == '"' || *text == '\'') {
			text = kt_format_literal_end(text);
			if (!*text)
				break;
		}
		depth += (*text == '(') - (*text == ')');
		*nr_braces += *text == '{';
	}
	return text;
}
