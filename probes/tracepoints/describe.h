/* SPDX-License-Identifier: GPL-2.0 */
/* What describe.c uses to turn a kernel's record into fields. */
#ifndef KTRAIL_PROBES_TRACEPOINTS_DESCRIBE_H
#define KTRAIL_PROBES_TRACEPOINTS_DESCRIBE_H

#include "lib/format/symbols.h"
#include "probes/tracepoints/event.h"

/* names.c: where LTTng's names and encodings differ from the kernel's. */

/**
 * struct field_override - one field of a payload, made from a field of the record
 * @events: a glob of kernel event names
 * @field: the kernel's name for the field
 * @name: ours, or NULL for the same
 * @op: an enum tp_op. With TP_COPY, the field's type decides
 * @is_hex: for an integer
 * @is_plain: an integer stays one, whatever symbols the print format has for it
 * @labels: makes an integer an enumeration
 * @nr_labels: in @labels
 * @length: TP_LEADING_BYTES: the earlier field that counts them
 *
 * A kernel field that several overrides name yields a field for each, in order.
 */
struct field_override {
	const char *events;
	const char *field;
	const char *name;
	u8 op;
	bool is_hex;
	bool is_plain;
	const struct ctf_mapping *labels;
	u32 nr_labels;
	const char *length;
};

struct tp_rename {
	const char *kernel;
	const char *lttng;
};

/**
 * struct tp_system - what differs for one folder of tracefs
 * @name: the folder's
 * @renames: may be NULL; ends with an empty entry
 * @overrides: likewise
 * @is_not_for_star: see struct event_names
 */
struct tp_system {
	const char *name;
	const struct tp_rename *renames;
	const struct field_override *overrides;
	bool is_not_for_star;
};

/* Never NULL: an unknown system is one where nothing differs. */
const struct tp_system *kt_tp_system(const char *name);

/* LTTng's name for an event, or NULL if it is the kernel's. */
const char *kt_tp_lttng_name(const struct tp_system *system, const char *event);

/* With KTRAIL_CONCERNS_THREAD, it also names the @field that has the thread's id. */
enum ktrail_concern kt_tp_concern(const struct event_names *names,
				  const char **field);

/* The next override for a field after @previous, which is NULL at first. */
const struct field_override *
kt_tp_next_override(const struct tp_system *system,
		    const struct field_override *previous, const char *event,
		    const char *field);

/* shape.c: what a field holds, as far as its declaration tells. */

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
struct tp_shape kt_tp_shape(const struct trace_event_fields *field,
			    const char *format);

extern const struct ctf_type kt_tp_byte;

/* labels.c: enumerations, from the symbols in an event's print format. */

/* The tables of one event's format. */
struct tp_tables {
	const struct tp_definition *definition;
	struct format_table *tables;
	size_t count;
};

int kt_tp_find_tables(struct tp_tables *tables,
		      const struct tp_definition *definition);
void kt_tp_free_tables(struct tp_tables *tables);

/*
 * Makes the integer @type an enumeration, if exactly one table is about @field
 * and can be read. Equal lists of labels have the same address, and last until
 * kt_tp_free_labels(). Calls must not be concurrent. Returns 0 or -ENOMEM.
 */
int kt_tp_label(const struct tp_tables *tables, const char *field,
		struct ctf_type *type);

void kt_tp_free_labels(void);

#endif
