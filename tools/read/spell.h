/* SPDX-License-Identifier: GPL-2.0 */
/* A call or an event as one line of text, without its time and thread. */
#ifndef KTRAIL_READ_SPELL_H
#define KTRAIL_READ_SPELL_H

#include "tools/read/machine.h"

/* As in: openat(AT_FDCWD, "/no/such", O_RDONLY|O_CLOEXEC) */
void spell_call(GString *to, const struct machine *machine,
		const struct call *call);

/* As in "-1 ENOENT". It is "?" for a call that was not seen to return. */
void spell_result(GString *to, const struct machine *machine,
		  const struct call *call);

/* As in: signal_deliver sig=SIGCHLD errno=0 */
void spell_event(GString *to, const struct machine *machine,
		 const struct event *event);

/* As in: vfs_read(file=0xffff888004a1c300, count=4096). @event is its entry or its exit. */
void spell_function(GString *to, const struct machine *machine,
		    const struct event *event);

/* For its exit. As in: " = -2 ENOENT <12 us>" */
void spell_function_end(GString *to, const struct machine *machine,
			const struct event *event);

void spell_loss(GString *to, const struct loss *loss);

#endif
