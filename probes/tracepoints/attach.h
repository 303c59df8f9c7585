/* SPDX-License-Identifier: GPL-2.0 */
/* Puts probes on tracepoints, and takes them off. All of this sleeps. */
#ifndef KTRAIL_PROBES_TRACEPOINTS_ATTACH_H
#define KTRAIL_PROBES_TRACEPOINTS_ATTACH_H

#include "probes/tracepoints/event.h"

/* For struct ktrail_event_ops. A detached probe lingers for a few seconds. */
int kt_tp_attach(struct ktrail_event *event);
void kt_tp_detach(struct ktrail_event *event);

/* Takes the probe of a detached event off now. Does not wait for it to finish. */
void kt_tp_stop_lingering(struct tp_event *event);

/* No event is attached any more. Takes off all that linger, and waits for them. */
void kt_tp_attach_exit(void);

#endif
