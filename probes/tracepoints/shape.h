/* SPDX-License-Identifier: GPL-2.0 */
/* What a field of a kernel record holds, as far as its declaration tells. */
#ifndef KTRAIL_TRACEPOINTS_SHAPE_H
#define KTRAIL_TRACEPOINTS_SHAPE_H

#include "probes/tracepoints/event.h"

enum tp_form {
	TP_SCALAR,
	TP_ARRAY,
	TP_DATA_LOC,
	TP_REL_LOC,
};

/**
 * struct tp_shape - a field as one integer, or as several alike
 * @form: how many, and where
 * @element: the integer. It is static, and bytes if nothing better is known
 * @is_char: it is declared as several of plain char, whatever they hold
 */
struct tp_shape {
	enum tp_form form;
	const struct ctf_type *element;
	bool is_char;
};

/* @format is the event's print format, or NULL. */
struct tp_shape ktrail_tp_shape(const struct trace_event_fields *field,
				const char *format);

extern const struct ctf_type ktrail_tp_byte;

#endif
