/* SPDX-License-Identifier: GPL-2.0 */
/* Pairs the entries of kernel functions with their exits. */
#ifndef KTRAIL_READ_FUNCTIONS_H
#define KTRAIL_READ_FUNCTIONS_H

#include "tools/read/machine.h"

/* Sets the event's @function, and passes it to the observer. */
void take_function_event(struct machine *machine, struct thread *thread,
			 const struct event *event);

/* Its exits will not be seen, or have been lost. Takes NULL. */
void forget_functions(GArray **under_way);

#endif
