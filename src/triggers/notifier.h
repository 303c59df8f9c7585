/* SPDX-License-Identifier: GPL-2.0 */
/* Notifiers tell the session daemon of each hit that a trigger's rule chooses. */
#ifndef KTRAIL_NOTIFIER_H
#define KTRAIL_NOTIFIER_H

/* Returns a descriptor or an error. */
int notifier_group_open(void);

#endif
