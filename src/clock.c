// SPDX-License-Identifier: GPL-2.0
/* The way from port_clock() to a module's clock. */
#include "lib/port.h"

DEFINE_STATIC_KEY_FALSE(ktrail_has_module_clock);

u64 ktrail_read_module_clock(void)
{
	return ktime_get_mono_fast_ns();
}
