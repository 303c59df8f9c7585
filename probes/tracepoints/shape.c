// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel describes a field by its size, alignment and sign, and by its
 * type as spelt in C: "pid_t", "u8[6]", "__data_loc char[]".
 */
#include "probes/tracepoints/describe.h"

#include "lib/format/conversions.h"

enum style {
	UNSIGNED,
	SIGNED,
	HEX,
	BIG,
	LITTLE
};

/* clang-format off */
#define WIDTHS(type, ...) \
	{ type(8, ##__VA_ARGS__), type(16, ##__VA_ARGS__), \
	  type(32, ##__VA_ARGS__), type(64, ##__VA_ARGS__) }

static const struct ctf_type integers[][4] = {
	[UNSIGNED] = WIDTHS(CTF_UINT),
	[SIGNED] = WIDTHS(CTF_SINT),
	[HEX] = WIDTHS(CTF_HEX),
	[BIG] = WIDTHS(CTF_UINT, .order = CTF_BIG_ENDIAN),
	[LITTLE] = WIDTHS(CTF_UINT, .order = CTF_LITTLE_ENDIAN),
};

/* Of a variable array the kernel gives no element size, only this name. */
#define SIZED(type) { #type, sizeof(type) }
static const struct {
	const char *name;
	u8 size;
} element_sizes[] = {
	SIZED(s8), SIZED(s16), SIZED(s32), SIZED(s64),
	SIZED(u16), SIZED(u32), SIZED(u64),
	SIZED(__be16), SIZED(__be32), SIZED(__be64),
	SIZED(__le16), SIZED(__le32), SIZED(__le64),
	SIZED(int16_t), SIZED(int32_t), SIZED(int64_t),
	SIZED(uint16_t), SIZED(uint32_t), SIZED(uint64_t),
	SIZED(short), SIZED(int), SIZED(long), SIZED(long long),
	SIZED(size_t), SIZED(pid_t),
	{ "cpumask_t", sizeof(long) },
};
/* clang-format on */

const struct ctf_type kt_tp_byte = CTF_HEX(8);

static bool skip(const char **text, const char *prefix)
{
	size_t length = str_has_prefix(*text, prefix);

	*text += length;
	return length;
}

/* Is @type, or the element of that array, called @name? */
static bool is_named(const char *type, const char *name)
{
	if (!skip(&type, name))
		return false;
	type = skip_spaces(type);
	return !*type || *type == '[';
}

static bool is_pointer(const char *type)
{
	return type[strcspn(type, "*[")] == '*';
}

/* Returns 0 if the name does not tell. */
static size_t element_size(const char *type)
{
	size_t i;

	if (is_pointer(type))
		return sizeof(void *);
	skip(&type, "unsigned ");
	if (str_has_prefix(type, "__u") || str_has_prefix(type, "__s"))
		skip(&type, "__");
	for (i = 0; i < ARRAY_SIZE(element_sizes); i++)
		if (is_named(type, element_sizes[i].name))
			return element_sizes[i].size;
	return 0;
}

/* Events keep bytes in chars, and text in u8s. Only their print format shows it. */
static bool is_text(const struct trace_event_fields *field, bool is_char,
		    const char *format)
{
	enum format_use use = kt_format_use_of(format ?: "", field->name);

	return use == FORMAT_TEXT || (use == FORMAT_UNTOLD && is_char);
}

static enum style style_of(const struct trace_event_fields *field,
			   const char *type)
{
	if (is_pointer(type) || is_named(type, "cpumask_t"))
		return HEX;
	if (str_has_prefix(type, "__be"))
		return BIG;
	if (str_has_prefix(type, "__le"))
		return LITTLE;
	return field->is_signed ? SIGNED : UNSIGNED;
}

struct tp_shape kt_tp_shape(const struct trace_event_fields *field,
			    const char *format)
{
	struct tp_shape shape = { TP_SCALAR, &kt_tp_byte };
	const char *type = field->type;
	size_t unit = field->size;
	enum style style;

	if (skip(&type, "__data_loc "))
		shape.form = TP_DATA_LOC;
	else if (skip(&type, "__rel_loc "))
		shape.form = TP_REL_LOC;
	else if (strchr(type, '['))
		shape.form = TP_ARRAY;
	skip(&type, "const ");
	style = style_of(field, type);

	if (shape.form != TP_SCALAR) {
		shape.is_char = is_named(type, "char");
		if (shape.is_char || is_named(type, "unsigned char") ||
		    is_named(type, "u8") || is_named(type, "__u8")) {
			if (is_text(field, shape.is_char, format))
				shape.element = &kt_ctf_char;
			return shape;
		}
		unit = element_size(type);
		/* An integer is as large as its alignment. */
		if (!unit && shape.form == TP_ARRAY)
			unit = field->align;
		if (unit == 1 && style == UNSIGNED)
			return shape;
	}

	if (is_power_of_2(unit) && unit <= sizeof(u64) &&
	    (is_pointer(type) || !(str_has_prefix(type, "struct ") ||
				   str_has_prefix(type, "union "))))
		shape.element = &integers[style][ilog2(unit)];
	else if (shape.form == TP_SCALAR)
		shape.form = TP_ARRAY;
	return shape;
}
