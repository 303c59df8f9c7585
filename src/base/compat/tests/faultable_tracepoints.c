// SPDX-License-Identifier: GPL-2.0
#include <linux/tracepoint.h>

bool (*const test)(struct tracepoint *) = tracepoint_is_faultable;
