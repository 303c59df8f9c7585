/* SPDX-License-Identifier: GPL-2.0 */
/* Turns libbabeltrace2's fields into values. */
#ifndef KTRAIL_READ_DECODE_H
#define KTRAIL_READ_DECODE_H

#include <babeltrace2/babeltrace.h>

#include "tools/read/value.h"

/* All that can be known of a field from its class. */
struct shape;

/* @class may be NULL, for an event without fields. */
struct shape *shape_create(const bt_field_class *class, bool is_of_call);
void shape_free(struct shape *shape);

/* All zero is an empty one. */
struct value_buffer {
	struct value *values;
	size_t count;
	size_t room;
};

/* The result lasts until @buffer is used again. */
struct value *decode(struct value_buffer *buffer, const struct shape *shape,
		     const bt_field *field);
struct value *value_copy(struct value_buffer *buffer,
			 const struct value *value);

/* The text of a string field. */
const char *decode_text(const bt_field *field);

#endif
