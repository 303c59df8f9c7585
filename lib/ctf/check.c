// SPDX-License-Identifier: GPL-2.0
/*
 * One bad declaration makes a reader reject the whole trace, so descriptions
 * are checked before any reaches the metadata.
 */
#include "lib/ctf/check.h"
#include "lib/ctf/layout.h"
#include "lib/ctf/output.h"

/*
 * How deep types may nest, with the payload as the first level. It bounds the
 * stack of everything that walks a description, and catches a cycle.
 */
#define MAX_DEPTH 16

/*
 * How many types, mappings and attributes a description may have, each use
 * counted. It bounds the metadata, and the time to compare names in pairs.
 */
#define MAX_PARTS 8192
#define TOO_LARGE \
	"more than " __stringify(MAX_PARTS) " types, labels and attributes"

/* A field under inspection, and the fields around it. */
struct scope {
	const struct scope *outer;
	/* The struct or variant that holds @field. */
	const struct ctf_type *parent;
	const struct ctf_field *field;
};

struct checker {
	/* NULL until the walk enters the payload's fields. */
	const struct scope *scope;
	/* The name to report if a fault is found now. */
	const char *field_name;
	unsigned int depth;
	u32 parts_left;
};

static bool charge_parts(struct checker *checker, u32 parts)
{
	if (parts > checker->parts_left)
		return false;
	checker->parts_left -= parts;
	return true;
}

/* The type of the earlier member @name of the nearest struct, or NULL. */
static const struct ctf_type *find_selector(const struct scope *scope,
					    const char *name)
{
	const struct ctf_field *field;

	if (!name)
		return NULL;
	for (; scope->parent->kind == CTF_VARIANT; scope = scope->outer) {
		/* Readers would take an option of this name for the member. */
		if (kt_ctf_find_field(scope->parent, scope->parent->count,
				      name))
			return NULL;
	}
	field = kt_ctf_find_field(scope->parent,
				  scope->field - scope->parent->fields, name);
	return field ? &field->type : NULL;
}

/* Each *_fault() returns what is wrong, or NULL. */

static const char *align_fault(const struct ctf_type *type)
{
	if (type->align && !is_power_of_2(type->align))
		return "alignment is not a power of two";
	return NULL;
}

static const char *number_fault(const struct ctf_type *type)
{
	if (type->order > CTF_BIG_ENDIAN)
		return "unknown byte order";
	return align_fault(type);
}

static const char *bits_fault(const struct ctf_type *type)
{
	if (type->bits < 1 || type->bits > 64)
		return "size is not 1 to 64 bits";
	return number_fault(type);
}

static const char *base_fault(const struct ctf_type *type)
{
	if (type->base && type->base != 2 && type->base != 8 &&
	    type->base != 10 && type->base != 16)
		return "base is not 2, 8, 10 or 16";
	return NULL;
}

static const char *integer_fault(const struct ctf_type *type)
{
	if (type->is_text &&
	    (type->kind != CTF_INTEGER || type->bits != BITS_PER_BYTE ||
	     kt_ctf_align(type) != BITS_PER_BYTE))
		return "text is not a byte-aligned 8-bit integer";
	return base_fault(type) ?: bits_fault(type);
}

static const char *float_fault(const struct ctf_type *type)
{
	if (type->bits != 32 && type->bits != 64)
		return "size is not 32 or 64 bits";
	return number_fault(type);
}

static bool is_below(const struct ctf_type *type, s64 a, s64 b)
{
	return type->is_signed ? a < b : (u64)a < (u64)b;
}

static bool fits(const struct ctf_type *type, s64 value)
{
	if (type->kind == CTF_VARINT)
		return true;
	if (type->kind == CTF_BIT_ARRAY)
		return (u64)value < type->bits;
	return ctf_can_hold(type, value);
}

/* Escaping can make two labels collide, but only if one is not UTF-8. */
static bool has_lookalike(const struct ctf_type *type, const char *label)
{
	u32 i;

	if (kt_ctf_is_within(label, kt_ctf_utf8_char))
		return false;
	for (i = 0; i < type->count; i++) {
		const char *other = type->mappings[i].label ?: "";

		if (strcmp(label, other) &&
		    kt_ctf_is_spelt_as(label, "", other, kt_ctf_utf8_char))
			return true;
	}
	return false;
}

static const char *mappings_fault(struct checker *checker,
				  const struct ctf_type *type)
{
	u32 i;

	if (type->count ? !type->mappings : type->kind == CTF_ENUM)
		return "there are no labels";
	if (!charge_parts(checker, type->count))
		return TOO_LARGE;
	for (i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];

		if (!mapping->label || !*mapping->label)
			return "label is empty";
		if (has_lookalike(type, mapping->label))
			return "two labels are spelt alike in CTF 2";
		if (!fits(type, mapping->first) || !fits(type, mapping->last))
			return "range does not fit the size";
		if (is_below(type, mapping->last, mapping->first))
			return "range ends before it starts";
	}
	return NULL;
}

static bool is_key(const char *text)
{
	return text && *text && kt_ctf_is_within(text, kt_ctf_utf8_char);
}

static const char *attributes_fault(struct checker *checker,
				    const struct ctf_type *type)
{
	const struct ctf_attribute *list = type->attributes;
	u32 i, j;

	if (type->nr_attributes && !list)
		return "attributes are missing";
	if (!charge_parts(checker, type->nr_attributes))
		return TOO_LARGE;
	for (i = 0; i < type->nr_attributes; i++) {
		if (!is_key(list[i].space) || !is_key(list[i].name))
			return "an attribute's space or name is empty, or not UTF-8";
		for (j = 0; j < i; j++) {
			if (!strcmp(list[i].name, list[j].name) &&
			    !strcmp(list[i].space, list[j].space))
				return "an attribute is given twice";
		}
	}
	return NULL;
}

/* @type is an array, a sequence or a blob. */
static const char *length_fault(const struct scope *scope,
				const struct ctf_type *type)
{
	const struct ctf_type *length;

	if (ctf_has_fixed_length(type))
		return type->count ? NULL : "it has no elements";
	length = find_selector(scope, type->selector);
	if (!length)
		return "length is not an earlier member of the same struct";
	if (length->kind != CTF_INTEGER || length->is_signed)
		return "length is not an unsigned integer of fixed size";
	return NULL;
}

static bool overlaps_earlier(const struct ctf_type *tag,
			     const struct ctf_mapping *mapping)
{
	const struct ctf_mapping *other;

	for (other = tag->mappings; other < mapping; other++) {
		if (!is_below(tag, other->last, mapping->first) &&
		    !is_below(tag, mapping->last, other->first))
			return true;
	}
	return false;
}

static const char *tag_fault(const struct scope *scope,
			     const struct ctf_type *variant)
{
	const struct ctf_type *tag = find_selector(scope, variant->selector);
	u32 i;

	if (!tag)
		return "tag is not an earlier member of the same struct";
	if (tag->kind != CTF_ENUM)
		return "tag is not an enumeration";
	if (tag->is_signed)
		return "tag is signed, which babeltrace2 2.1 misreads";
	for (i = 0; i < variant->count; i++) {
		if (!kt_ctf_find_label(tag, variant->fields[i].name))
			return "an option has no label in the tag";
	}
	for (i = 0; i < tag->count; i++) {
		const struct ctf_mapping *mapping = &tag->mappings[i];

		if (!kt_ctf_find_field(variant, variant->count, mapping->label))
			return "a label of the tag has no option";
		if (overlaps_earlier(tag, mapping))
			return "ranges of the tag overlap";
	}
	return NULL;
}

static const char *flag_fault(const struct scope *scope,
			      const struct ctf_type *type)
{
	const struct ctf_type *flag = find_selector(scope, type->selector);

	if (!flag)
		return "flag is not an earlier member of the same struct";
	return flag->kind == CTF_BOOL ? NULL : "flag is not a boolean";
}

/* Checking CTF 1.8's spelling is enough: it escapes all that CTF 2 does. */
static const char *sibling_fault(const struct ctf_field *earlier, u32 count,
				 const char *name)
{
	u32 i;

	for (i = 0; i < count; i++) {
		const char *other = earlier[i].name;

		if (!strcmp(name, other))
			return "name is used twice";
		if (kt_ctf_is_spelt_as(name, "", other, kt_ctf_identifier_char))
			return "name is spelt as an earlier one in CTF 1.8";
		/*
		 * babeltrace2 compares a name, with the underscore that TSDL
		 * adds, against earlier ones from which it has stripped that.
		 */
		if (kt_ctf_is_spelt_as(other, "_", name,
				       kt_ctf_identifier_char))
			return "name is an earlier one less its leading underscore; swap them";
	}
	return NULL;
}

static bool is_reserved(const char *name)
{
	return !strcmp(name, CTF_PADDING_NAME) ||
	       !strcmp(name, "_" CTF_PADDING_NAME);
}

bool kt_ctf_is_name_free(const struct ctf_field *earlier, u32 count,
			 const char *name)
{
	return !is_reserved(name) && !sibling_fault(earlier, count, name);
}

static const char *name_fault(const struct scope *scope)
{
	const struct ctf_field *siblings = scope->parent->fields;
	const char *name = scope->field->name;

	if (!name || !*name)
		return "name is empty";
	if (!scope->outer && is_reserved(name))
		return "name is reserved";
	return sibling_fault(siblings, scope->field - siblings, name);
}

static const char *type_fault(struct checker *checker,
			      const struct ctf_type *type);

static const char *fields_fault(struct checker *checker,
				const struct ctf_type *parent)
{
	struct scope scope = { .outer = checker->scope, .parent = parent };
	const char *parent_name = checker->field_name, *reason = NULL;
	u32 i;

	if (parent->count && !parent->fields)
		return "fields are missing";
	checker->scope = &scope;
	for (i = 0; !reason && i < parent->count; i++) {
		scope.field = &parent->fields[i];
		checker->field_name = scope.field->name ?: "(unnamed)";
		reason = name_fault(&scope) ?:
				 type_fault(checker, &scope.field->type);
	}
	checker->scope = scope.outer;
	if (!reason)
		checker->field_name = parent_name;
	return reason;
}

static const char *element_fault(struct checker *checker,
				 const struct ctf_type *type)
{
	if (!type->element)
		return "element type is missing";
	if (ctf_is_text(type) && type->element->nr_attributes)
		return "attributes are on the characters of a text";
	return type_fault(checker, type->element);
}

static const char *kind_fault(struct checker *checker,
			      const struct ctf_type *type)
{
	const struct scope *scope = checker->scope;

	switch (type->kind) {
	case CTF_INTEGER:
		return integer_fault(type);
	case CTF_FLOAT:
		return float_fault(type);
	case CTF_ENUM:
		return integer_fault(type) ?: mappings_fault(checker, type);
	case CTF_BOOL:
		return bits_fault(type);
	case CTF_BIT_ARRAY:
		return bits_fault(type) ?: mappings_fault(checker, type);
	case CTF_VARINT:
		return base_fault(type) ?: mappings_fault(checker, type);
	case CTF_STRING:
		return NULL;
	case CTF_BLOB:
		return length_fault(scope, type);
	case CTF_ARRAY:
	case CTF_SEQUENCE:
		return length_fault(scope, type) ?:
						   element_fault(checker, type);
	case CTF_OPTIONAL:
		return flag_fault(scope, type) ?: element_fault(checker, type);
	case CTF_STRUCT:
		return align_fault(type) ?: fields_fault(checker, type);
	case CTF_VARIANT:
		return fields_fault(checker, type) ?: tag_fault(scope, type);
	default:
		return "unknown kind";
	}
}

static const char *type_fault(struct checker *checker,
			      const struct ctf_type *type)
{
	const char *reason;

	if (checker->depth == MAX_DEPTH)
		return "types nest more than " __stringify(MAX_DEPTH) " deep";
	if (!charge_parts(checker, 1))
		return TOO_LARGE;

	checker->depth++;
	reason = attributes_fault(checker, type) ?: kind_fault(checker, type);
	checker->depth--;
	return reason;
}

bool kt_ctf_is_valid(const struct ctf_type *payload, struct ctf_fault *fault)
{
	struct checker checker = { .field_name = "(payload)",
				   .parts_left = MAX_PARTS };

	if (!payload || payload->kind != CTF_STRUCT)
		fault->reason = "not a struct";
	else
		fault->reason = type_fault(&checker, payload);
	fault->field = checker.field_name;
	if (!fault->reason)
		fault->reason = kt_ctf_layout_fault(payload, &fault->field);
	return !fault->reason;
}

/* TSDL refers to a clock by its bare name, which readers take as it stands. */
bool kt_ctf_is_clock_name(const char *name)
{
	static const char *const keywords[] = {
		"align",	  "callsite", "char",	    "clock",   "const",
		"double",	  "enum",     "env",	    "event",   "float",
		"floating_point", "int",      "integer",    "long",    "short",
		"signed",	  "stream",   "string",	    "struct",  "trace",
		"typealias",	  "typedef",  "unsigned",   "variant", "void",
		"_Bool",	  "_Complex", "_Imaginary",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(keywords); i++) {
		if (!strcmp(name, keywords[i]))
			return false;
	}
	return *name && !isdigit((u8)*name) &&
	       kt_ctf_is_within(name, kt_ctf_identifier_char);
}

unsigned int kt_ctf_strictest_align(const struct ctf_type *type)
{
	unsigned int align;
	u32 i;

	while (ctf_has_element(type))
		type = type->element;
	align = kt_ctf_align(type);
	if (!ctf_has_fields(type))
		return align;
	for (i = 0; i < type->count; i++) {
		unsigned int inner =
			kt_ctf_strictest_align(&type->fields[i].type);

		align = max(align, inner);
	}
	return align;
}
