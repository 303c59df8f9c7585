/* SPDX-License-Identifier: GPL-2.0 */
/* From an author's values to a payload. Any context. */
#ifndef KTRAIL_MODULES_ENCODE_H
#define KTRAIL_MODULES_ENCODE_H

#include <ktrail/events.h>

#include "lib/ctf/check.h"

/*
 * Writes to @to, which has KTRAIL_PAYLOAD_MAX bytes, and returns the size. If
 * @values do not match the valid @payload, @fault gets a reason; else NULL.
 */
size_t ktrail_encode(void *to, const struct ctf_type *payload,
		     const struct ktrail_value *values,
		     struct ctf_fault *fault);

#endif
