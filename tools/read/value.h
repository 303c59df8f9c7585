/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of an event, in one block that can be copied. */
#ifndef KTRAIL_READ_VALUE_H
#define KTRAIL_READ_VALUE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum value_kind {
	VALUE_SIGNED,
	VALUE_UNSIGNED,
	VALUE_HEX,
	VALUE_OCTAL,
	VALUE_REAL,
	VALUE_TEXT,
	VALUE_LIST,
	VALUE_STRUCT,
	VALUE_ABSENT,
};

/**
 * struct value - a field. The members of a list or struct follow it, as do a text's bytes
 * @name: NULL in a list. It lasts as long as the program
 * @label: an enumeration's, or the path of a descriptor; else NULL
 * @number: also the length of a text or list
 * @real: for VALUE_REAL
 * @span: how many values' room it takes, with all that follows it
 * @kind: an enum value_kind
 * @is_descriptor: a system call's argument that its name shows to be one
 */
struct value {
	const char *name;
	const char *label;
	union {
		uint64_t number;
		double real;
	};
	uint32_t span;
	uint8_t kind;
	bool is_descriptor;
};

#define for_each_member(member, parent)                 \
	for (const struct value *member = (parent) + 1; \
	     member < (parent) + (parent)->span; member += member->span)

static inline bool value_is_integer(const struct value *value)
{
	return value->kind <= VALUE_OCTAL;
}

static inline const char *value_text(const struct value *text)
{
	return (const char *)(text + 1);
}

/* These take NULL for @fields. A trace is foreign input, so they check the kind too. */
static inline const struct value *find_field(const struct value *fields,
					     const char *name)
{
	if (!fields || fields->kind != VALUE_STRUCT)
		return NULL;
	for_each_member(member, fields) {
		if (member->name[0] == name[0] && !strcmp(member->name, name))
			return member;
	}
	return NULL;
}

static inline int64_t field_number(const struct value *fields, const char *name,
				   int64_t otherwise)
{
	const struct value *field = find_field(fields, name);

	return field && value_is_integer(field) ? (int64_t)field->number :
						  otherwise;
}

static inline const char *field_text(const struct value *fields,
				     const char *name)
{
	const struct value *field = find_field(fields, name);

	return field && field->kind == VALUE_TEXT ? value_text(field) : NULL;
}

static inline const struct value *field_list(const struct value *fields,
					     const char *name)
{
	const struct value *field = find_field(fields, name);

	return field && field->kind == VALUE_LIST ? field : NULL;
}

#endif
