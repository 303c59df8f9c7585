/* SPDX-License-Identifier: GPL-2.0 */
/* Joins the start and the completion of each request of the block layer. */
#ifndef KTRAIL_READ_REQUESTS_H
#define KTRAIL_READ_REQUESTS_H

#include "tools/read/machine.h"

GHashTable *requests_create(void);

void take_request_start(struct machine *machine, struct thread *thread,
			const struct event *event);
void take_request_end(struct machine *machine, const struct event *event);

/* Does this completion end a request whose start the trace has? */
bool ends_known_request(const struct machine *machine,
			const struct event *event);

void take_dumped_device(struct machine *machine, const struct event *event);

/* "vda", or "254:0" without a state dump. It lasts as long as the program. */
const char *device_name(const struct machine *machine, uint32_t device);

#endif
