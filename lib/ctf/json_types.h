/* SPDX-License-Identifier: GPL-2.0 */
/* Descriptions as CTF 2's field classes, for json.c. */
#ifndef KTRAIL_LIB_CTF_JSON_TYPES_H
#define KTRAIL_LIB_CTF_JSON_TYPES_H

#include "lib/ctf/language.h"

/* Any bytes, as a string. */
void kt_json_put_quoted(struct ctf_output *out, const char *text);

/* An object's member whose value is @text or, if that is NULL, @number. */
void kt_json_put_entry(struct ctf_output *out, const char *name,
		       const char *text, s64 number);

/* These two write members of an object that is open, and not its first. */
void kt_json_add_text(struct ctf_output *out, const char *name,
		      const char *text);
void kt_json_add_alias(struct ctf_output *out, const char *name,
		       const char *alias);
void kt_json_add_attributes(struct ctf_output *out,
			    const struct ctf_type *type);

/* The class of an integer or an enumeration, which the caller closes. */
void kt_json_open_integer(struct ctf_output *out, const struct ctf_type *type);

/* The same for a payload or a context, made to end on a byte. */
void kt_json_open_scope(struct ctf_output *out, const struct ctf_type *type);

#endif
