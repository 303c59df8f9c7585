/* SPDX-License-Identifier: GPL-2.0 */
/* How the rings read a clock that a module supplies through <ktrail/clock.h>. */
#ifndef KTRAIL_MODULE_CLOCK_H
#define KTRAIL_MODULE_CLOCK_H

#include <linux/jump_label.h>
#include <linux/types.h>

/* On while sessions use such a clock. */
DECLARE_STATIC_KEY_FALSE(ktrail_has_module_clock);
u64 ktrail_read_module_clock(void);

#endif
