/* SPDX-License-Identifier: GPL-2.0 */
/* Enumerations, from the symbols in an event's print format. */
#ifndef KTRAIL_TRACEPOINTS_LABELS_H
#define KTRAIL_TRACEPOINTS_LABELS_H

#include "lib/format/symbols.h"
#include "probes/tracepoints/event.h"

/* The tables of one event's format. */
struct tp_tables {
	const struct tp_definition *definition;
	struct format_table *tables;
	size_t count;
};

int ktrail_tp_find_tables(struct tp_tables *tables,
			  const struct tp_definition *definition);
void ktrail_tp_free_tables(struct tp_tables *tables);

/*
 * Makes the integer @type an enumeration, if exactly one table is about @field
 * and can be read. Equal lists of labels have the same address, and last until
 * ktrail_tp_free_labels(). Calls must not be concurrent. Returns 0 or -ENOMEM.
 */
int ktrail_tp_label(const struct tp_tables *tables, const char *field,
		    struct ctf_type *type);

void ktrail_tp_free_labels(void);

#endif
