/* SPDX-License-Identifier: GPL-2.0 */
/* The tracer's own copy of an author's description, which outlives its module. */
#ifndef KTRAIL_MODULES_COPY_H
#define KTRAIL_MODULES_COPY_H

#include "lib/ctf/check.h"

/* One block, which kvfree() frees. All that it points to follows it. */
struct description {
	size_t size;
	const char *name;
	struct ctf_type payload;
};

/* Returns an ERR_PTR() on failure. If that is -EINVAL, @fault says why. */
struct description *ktrail_copy_description(const char *name,
					    const struct ctf_type *payload,
					    struct ctf_fault *fault);

bool ktrail_descriptions_are_equal(const struct description *a,
				   const struct description *b);

#endif
