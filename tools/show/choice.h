/* SPDX-License-Identifier: GPL-2.0 */
/* Which calls and events "ktrail show" prints. */
#ifndef KTRAIL_SHOW_CHOICE_H
#define KTRAIL_SHOW_CHOICE_H

#include "tools/read/machine.h"
#include "tools/units.h"

/**
 * struct choice - a line must meet all that is set
 * @only_failed: calls, of functions too, that have returned an error
 * @slower: calls that took longer; -1 if not set
 * @paths: globs for any text of a call or event, or path of a descriptor
 * @ids: processes and threads
 * @patterns: of names
 * @nr_patterns: how many
 * @from: since the trace's start
 * @to: likewise
 * @hides_recorder: its own calls, which would never end in a live view
 */
struct choice {
	bool only_failed;
	int64_t slower;
	GPtrArray *paths;
	struct ids ids;
	char **patterns;
	size_t nr_patterns;
	int64_t from;
	int64_t to;
	bool hides_recorder;
};

#define EVERYTHING                            \
	{                                     \
		.slower = -1, .to = INT64_MAX \
	}

/* Exits with the nearest name, if a pattern matches nothing that the trace could have. */
void check_patterns(const struct choice *choice,
		    const struct description *description);

bool chooses_call(const struct choice *choice, const struct machine *machine,
		  const struct thread *thread, const struct call *call);
bool chooses_event(const struct choice *choice, const struct machine *machine,
		   const struct thread *thread, const struct event *event);
bool chooses_loss(const struct choice *choice, const struct machine *machine,
		  const struct loss *loss);

#endif
