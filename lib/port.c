// SPDX-License-Identifier: GPL-2.0
#include "lib/port.h"

#ifdef __KERNEL__
DEFINE_STATIC_KEY_FALSE(kt_port_has_clock);
u64 (*kt_port_read_clock)(void);
#endif
