/* SPDX-License-Identifier: GPL-2.0 */
/* The contexts that are one number or one text, for records and filters alike. */
#ifndef KTRAIL_CONTEXTS_VALUES_H
#define KTRAIL_CONTEXTS_VALUES_H

#include "lib/filter/filter.h"

/**
 * struct context_value - one of them
 * @reader: its name, and how to read it
 * @type: of its field
 * @is_missing: this kernel was built without it
 */
struct context_value {
	struct filter_context reader;
	struct ctf_type type;
	bool is_missing;
};

/*
 * @kind is below KTRAIL_NR_CONTEXTS, and neither a call stack nor a counter.
 * NULL if this kernel lacks it, which is logged.
 */
const struct context_value *context_value_of(unsigned int kind);

#endif
