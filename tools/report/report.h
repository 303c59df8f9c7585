/* SPDX-License-Identifier: GPL-2.0 */
/* A report observes a trace, and sums it up as JSON. Its text is printed from that. */
#ifndef KTRAIL_REPORT_REPORT_H
#define KTRAIL_REPORT_REPORT_H

#include "tools/read/machine.h"
#include "tools/read/output.h"
#include "tools/units.h"

/**
 * struct report - one kind
 * @name: on the command line
 * @needs: the roles without which it has nothing to say, up to ROLE_NONE
 * @events: those, as lttng would enable them
 * @usual_limit: of rows, if that is not the common one
 * @observer: of the trace
 * @finish: adds the results to @json, and anything that a reader must know to @notes
 * @print: them
 */
struct report {
	const char *name;
	enum role needs[3];
	const char *events;
	size_t usual_limit;
	struct observer observer;
	void (*finish)(const struct machine *machine, json_t *json,
		       json_t *notes);
	void (*print)(const json_t *json);
};

extern const struct report time_report, syscalls_report, sched_report,
	offcpu_report, io_report, stacks_report;

/**
 * struct report_options - as typed
 * @ids: the processes and threads to report on; none for all
 * @limit: the rows of a table
 */
extern struct report_options {
	struct ids ids;
	size_t limit;
} report_options;

static inline bool is_reported(const struct thread *thread)
{
	return !report_options.ids.count ||
	       ids_have(&report_options.ids, thread->tid) ||
	       ids_have(&report_options.ids, thread->process->pid);
}

/* Adds to @notes what else the causes of waits would need. */
void note_lacking_for_causes(const struct machine *machine, json_t *notes);

/* As JSON has it, and as a person reads it. */
extern const struct cause_name {
	const char *key;
	const char *words;
} cause_names[NR_CAUSES];

#endif
