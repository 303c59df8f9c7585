/* SPDX-License-Identifier: GPL-2.0 */
/* lttng-tools shows little more than an error number, so the log says why. */
#ifndef KTRAIL_DYNAMIC_REFUSAL_H
#define KTRAIL_DYNAMIC_REFUSAL_H

#include <linux/printk.h>
#include <linux/string.h>

#define LOCKED_DOWN "the kernel is locked down for confidentiality"

/* Returns @error. */
static inline int refuse_probe(const char *name, int error, const char *cause)
{
	pr_notice("refusing probe \"%*pE\": %s (error %d)\n", (int)strlen(name),
		  name, cause, error);
	return error;
}

#endif
