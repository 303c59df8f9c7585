/* SPDX-License-Identifier: GPL-2.0 */
/* What the doctor looks at. No check changes anything. */
#ifndef KTRAIL_TOOLS_DOCTOR_CHECKS_H
#define KTRAIL_TOOLS_DOCTOR_CHECKS_H

#include <stddef.h>

enum verdict {
	VERDICT_OK,
	/* It could not be checked. */
	VERDICT_UNKNOWN,
	/* Tracing works, but lacks something, or will stop working. */
	VERDICT_WARNING,
	VERDICT_FAULT,
};

/* @remedy is a shell command, or NULL where there is nothing to do. */
struct finding {
	enum verdict verdict;
	const char *cause;
	const char *remedy;
};

#define FINDING(verdict, ...) \
	((struct finding){ VERDICT_##verdict, __VA_ARGS__ })
#define ALL_WELL(cause) FINDING(OK, cause, NULL)

#define STOP_DAEMON "sudo pkill -x lttng-sessiond; sleep 2"
#define RELOAD STOP_DAEMON "; sudo rmmod ktrail; sudo modprobe ktrail"

/* kernel.c */
struct finding check_kernel_options(void);
struct finding check_lockdown(void);
struct finding check_signature(void);

/* module.c */
struct finding check_module(void);
struct finding check_modprobe_file(void);
struct finding check_lttng_modules(void);
/* Fills @counts, which has an element for each enum ktrail_route. */
struct finding check_events(size_t *counts);

/* reserve.c */
struct finding check_reserve(void);

/* programs.c */
struct finding check_lttng_tools(void);
struct finding check_reader(void);

#endif
