/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions that any rule has. Rules share them, so that two which overlap record a
 * call once, and a trigger's snapshot holds the event that caused it. All of this sleeps.
 */
#ifndef KTRAIL_PROBES_FUNCTIONS_TABLE_H
#define KTRAIL_PROBES_FUNCTIONS_TABLE_H

#include "probes/functions/function.h"

int kt_function_table_init(void);
void kt_function_table_exit(void);

/* Rises whenever a module has come or gone. */
unsigned int kt_function_table_changes(void);

/*
 * Takes over a new function, and returns a reference to it or to an equal one; or an
 * ERR_PTR(). It was found after the table had @changes.
 */
struct function *kt_function_share(struct ktrail_source *source,
				   struct function *function,
				   unsigned int changes);

/* These take those references. A failed use changes nothing, and leaves a remark. */
int kt_functions_use(struct function **functions, unsigned int count,
		     const struct pattern *pattern);
void kt_functions_end_use(struct function **functions, unsigned int count);
void kt_functions_put(struct function **functions, unsigned int count);

static inline struct function *function_of(const struct ktrail_event *event)
{
	return container_of(event, struct function_event, event)->function;
}

#endif
