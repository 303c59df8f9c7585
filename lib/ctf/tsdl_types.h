/* SPDX-License-Identifier: GPL-2.0 */
/* Descriptions in TSDL, for tsdl.c. */
#ifndef KTRAIL_LIB_CTF_TSDL_TYPES_H
#define KTRAIL_LIB_CTF_TSDL_TYPES_H

#include "lib/ctf/language.h"

/* Any bytes, as a string that may also stand inside a comment. */
void kt_tsdl_put_quoted(struct ctf_output *out, const char *text);

void kt_tsdl_put_integer(struct ctf_output *out, const struct ctf_type *type);
void kt_tsdl_put_aliases(struct ctf_output *out);

/* The struct of a payload or a context, made to end on a byte. */
void kt_tsdl_put_scope(struct ctf_output *out, const struct ctf_type *type);

#endif
