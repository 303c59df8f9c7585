/* SPDX-License-Identifier: GPL-2.0 */
/* The top stacks, which the report on time has too. */
#ifndef KTRAIL_REPORT_STACKS_H
#define KTRAIL_REPORT_STACKS_H

#include "tools/report/report.h"

/* For an observer. */
void stacks_take_event(struct machine *machine, struct thread *thread,
		       const struct event *event);
void stacks_take_span(struct machine *machine, struct thread *thread,
		      const struct span *span);

/* Adds at most @limit of each kind that the trace has. */
void stacks_to_json(const struct machine *machine, json_t *json, size_t limit);
void stacks_print(const json_t *json);

#endif
