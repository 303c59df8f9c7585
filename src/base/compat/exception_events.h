/* SPDX-License-Identifier: GPL-2.0 */
/* The page fault events. It has no guard, since event headers are read again. */
#include <linux/ptrace.h>

#include "generated/features.h"

#ifdef KTRAIL_HAVE_EXCEPTION_EVENTS
#include <trace/events/exceptions.h>
#elif __has_include(<asm/trace/exceptions.h>)
#include <asm/trace/exceptions.h>
#endif
