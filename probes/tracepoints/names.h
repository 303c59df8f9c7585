/* SPDX-License-Identifier: GPL-2.0 */
/* Where LTTng's names and encodings differ from the kernel's. */
#ifndef KTRAIL_TRACEPOINTS_NAMES_H
#define KTRAIL_TRACEPOINTS_NAMES_H

#include "probes/tracepoints/event.h"

/**
 * struct tp_rule - one field of a payload, made from a field of the record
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
 * A kernel field that several rules name yields a field for each, in order.
 */
struct tp_rule {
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
 * @rules: likewise
 * @match: an enum ktrail_event_match, for all of its events
 */
struct tp_system {
	const char *name;
	const struct tp_rename *renames;
	const struct tp_rule *rules;
	u8 match;
};

/* Never NULL: an unknown system is one where nothing differs. */
const struct tp_system *ktrail_tp_system(const char *name);

/* LTTng's name for an event, or NULL if it is the kernel's. */
const char *ktrail_tp_lttng_name(const struct tp_system *system,
				 const char *event);

/* The next rule for a field after @previous, which is NULL at first. */
const struct tp_rule *ktrail_tp_next_rule(const struct tp_system *system,
					  const struct tp_rule *previous,
					  const char *event, const char *field);

#endif
