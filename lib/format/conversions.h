/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a trace event's print format shows one of its arrays:
 *
 *   "%s at %pI4", REC->name, REC->address
 */
#ifndef KTRAIL_LIB_FORMAT_CONVERSIONS_H
#define KTRAIL_LIB_FORMAT_CONVERSIONS_H

#include "lib/port.h"

enum format_use {
	/* The field is not printed, or in a way that reveals nothing. */
	FORMAT_UNTOLD,
	FORMAT_TEXT,
	/* Printed as bytes at least once, so what follows a NUL matters. */
	FORMAT_BYTES,
};

/* Takes time in proportion to the format's length. */
enum format_use kt_format_use_of(const char *format, const char *field);

#endif
