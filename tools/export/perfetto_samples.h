/* SPDX-License-Identifier: GPL-2.0 */
/* Perfetto takes a sample's stack by a number, which a packet has given it before or gives now. */
#ifndef KTRAIL_EXPORT_PERFETTO_SAMPLES_H
#define KTRAIL_EXPORT_PERFETTO_SAMPLES_H

#include "perfetto.pb-c.h"
#include "tools/read/machine.h"

/* Passes the packet for a sample of @thread to @write. */
void write_sample(struct machine *machine, const struct thread *thread,
		  const struct event *event, void (*write)(Pf__Packet *packet));

#endif
