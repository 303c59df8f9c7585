// SPDX-License-Identifier: GPL-2.0
#include <linux/interrupt.h>

#include <trace/events/ipi.h>
#include <trace/events/irq.h>
#include <trace/events/power.h>
#include <trace/events/timer.h>
#include <trace/events/tlb.h>

#if __has_include(<trace/events/csd.h>)
#include <trace/events/csd.h>
#endif

#if __has_include(<asm/trace/irq_vectors.h>)
#include <asm/trace/irq_vectors.h>
#endif

#include "src/base/compat/exception_events.h"

#include "probes/tracepoints/compiled/reader.h"
