// SPDX-License-Identifier: GPL-2.0
/* The event sources, in the order in which they start. */
#include "probes/sources.h"

const struct ktrail_source *const ktrail_sources[] = {
	&ktrail_tracepoint_source, &ktrail_syscall_source,
	&ktrail_statedump_source,  &ktrail_logger_source,
	&ktrail_clock_step_source, &ktrail_module_source,
	&ktrail_kprobe_source,	   NULL,
};
