/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a line for each chosen call, event and loss. */
#ifndef KTRAIL_SHOW_LINES_H
#define KTRAIL_SHOW_LINES_H

#include "tools/show/choice.h"

struct style {
	bool is_json;
	bool has_time_of_day;
	bool hides_stacks;
};

/* There is one at a time. @choice must last. */
const struct observer *line_printer(const struct choice *choice,
				    struct style style);

/* A function's entry is held back, in case its exit comes next. This prints it. */
void flush_held_line(void);

/* Says what the lines could not: that their threads may be wrong, or are not known. */
void warn_about_threads(const struct machine *machine);

#endif
