/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about field descriptions. */
#ifndef KTRAIL_LIB_CTF_CHECK_H
#define KTRAIL_LIB_CTF_CHECK_H

#include "lib/ctf/types.h"

struct ctf_fault {
	const char *field;
	const char *reason;
};

/* Is @payload a struct that readers accept? If not, @fault says why. */
bool ctf_is_valid(const struct ctf_type *payload, struct ctf_fault *fault);

bool ctf_is_clock_name(const char *name);

/* May a payload's field be so named, after @count @earlier ones? */
bool ctf_is_name_free(const struct ctf_field *earlier, u32 count,
		      const char *name);

/* The strictest alignment anywhere in a valid @type, variants too, in bits. */
unsigned int ctf_strictest_align(const struct ctf_type *type);

#endif
