/* SPDX-License-Identifier: GPL-2.0 */
/* Validation of field descriptions. */
#ifndef KTRAIL_LIB_CTF_CHECK_H
#define KTRAIL_LIB_CTF_CHECK_H

#include "lib/port.h"

struct ctf_fault {
	const char *field;
	const char *reason;
};

/* Is @payload a struct that readers accept? If not, @fault says why. */
bool kt_ctf_is_valid(const struct ctf_type *payload, struct ctf_fault *fault);

bool kt_ctf_is_clock_name(const char *name);

/* May a payload's field that follows the @count @earlier ones have @name? */
bool kt_ctf_is_name_free(const struct ctf_field *earlier, u32 count,
			 const char *name);

/* The strictest alignment anywhere in a valid @type, variants too, in bits. */
unsigned int kt_ctf_strictest_align(const struct ctf_type *type);

#endif
