/* SPDX-License-Identifier: GPL-2.0 */
/* Spells one field, or one argument of a call. All text is escaped. */
#ifndef KTRAIL_READ_FORMATS_H
#define KTRAIL_READ_FORMATS_H

#include "tools/read/constants.h"
#include "tools/read/machine.h"

/* @call is NULL for an event's field. */
struct argument {
	const struct machine *machine;
	const struct call *call;
	const struct value *value;
};

/* All zero is the plain one. It suits a field of this @kind or, for 0, any integer. */
struct format {
	void (*put)(GString *to, const struct argument *argument);
	const struct constants *constants;
	enum value_kind kind;
};

/* By the names in tools/read/call_kinds.c. */
struct format format_named(const struct machine *machine, const char *name);

/* For a field that its name alone says something about, such as "sig". Else "plain". */
const char *format_of_argument(const char *field);
const char *format_of_field(const char *event, const char *field);

/* It may add nothing, for an argument that the call does not use. */
void put_argument(GString *to, const struct format *format,
		  const struct argument *argument);

void put_value(GString *to, const struct value *value);
void put_text(GString *to, const char *text);
void put_error(GString *to, int error);

/* For a few bytes. Unlike g_string_append_printf(), it allocates nothing. */
G_GNUC_PRINTF(2, 3) void put_short(GString *to, const char *format, ...);

#endif
