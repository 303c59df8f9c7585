/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_PROBES_SOURCES_H
#define KTRAIL_PROBES_SOURCES_H

#include <ktrail/source.h>

extern const struct ktrail_source ktrail_tracepoint_source;
extern const struct ktrail_source ktrail_syscall_source;
extern const struct ktrail_source ktrail_statedump_source;
extern const struct ktrail_source ktrail_logger_source;
extern const struct ktrail_source ktrail_module_source;
extern const struct ktrail_source ktrail_clock_step_source;
extern const struct ktrail_source ktrail_kprobe_source;

#endif
