// SPDX-License-Identifier: GPL-2.0
#include <linux/rcupdate.h>
#include <linux/sched.h>

#include <trace/events/context_tracking.h>
#include <trace/events/lock.h>
#include <trace/events/preemptirq.h>
#include <trace/events/rcu.h>

#if __has_include(<trace/events/notifier.h>)
#include <trace/events/notifier.h>
#endif

#if __has_include(<asm/trace/fpu.h>)
#include <asm/fpu/xstate.h>
#include <asm/msr-trace.h>
#include <asm/trace/fpu.h>
#endif

#include "probes/tracepoints/compiled/reader.h"
