// SPDX-License-Identifier: GPL-2.0
#include <linux/trace_events.h>

const size_t test = offsetof(struct trace_event_call, module);
