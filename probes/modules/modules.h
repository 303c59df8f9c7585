/* SPDX-License-Identifier: GPL-2.0 */
/* From what a module's author gives to what the core takes. */
#ifndef KTRAIL_PROBES_MODULES_MODULES_H
#define KTRAIL_PROBES_MODULES_MODULES_H

#include <ktrail/events.h>

#include "lib/ctf/check.h"
#include "src/core/source.h"

/* Our copy of an author's description, which outlives its module: one block for kvfree(). */
struct description {
	const char *name;
	struct ctf_type payload;
};

/* Returns an ERR_PTR() on failure. If that is -EINVAL, @fault says why. */
struct description *kt_copy_description(const char *name,
					const struct ctf_type *payload,
					struct ctf_fault *fault);

/*
 * Writes to @to, which has KTRAIL_PAYLOAD_MAX bytes, and returns the size. If
 * @values do not match the valid @payload, @fault gets a reason; else NULL.
 * Any context.
 */
size_t kt_encode(void *to, const struct ctf_type *payload,
		 const struct ktrail_value *values, struct ctf_fault *fault);

#endif
