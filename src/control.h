/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/lttng, where the session daemon finds the tracer. */
#ifndef KTRAIL_CONTROL_H
#define KTRAIL_CONTROL_H

/* Fails, and says why, if the control file could not be made. */
int control_check_name(void);

int control_init(void);
void control_exit(void);

#endif
