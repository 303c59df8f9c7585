// SPDX-License-Identifier: GPL-2.0
#include <linux/trace_events.h>

const int test = TRACE_EVENT_FL_DYNAMIC;
