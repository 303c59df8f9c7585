/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles a filter in the syntax of lttng-event-rule(7) into the module's bytecode. */
#ifndef KTRAIL_CLIENT_FILTER_H
#define KTRAIL_CLIENT_FILTER_H

#include <stddef.h>

#include <ktrail/abi.h>

/* @at points into the expression. @reason is a constant. */
struct filter_mistake {
	const char *at;
	const char *reason;
};

/* Returns the argument of KTRAIL_FILTER, for free(); or NULL and a @mistake. */
struct ktrail_abi_bytecode *filter_compile(const char *expression,
					   struct filter_mistake *mistake);

#endif
