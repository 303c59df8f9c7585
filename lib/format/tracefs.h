/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of tracefs's files. Each is cut up in place, and the results point into it. */
#ifndef KTRAIL_LIB_FORMAT_TRACEFS_H
#define KTRAIL_LIB_FORMAT_TRACEFS_H

#include "lib/port.h"

/* @kind is the letter that it was made with, such as 'p' or 's'. */
struct tracefs_event {
	char kind;
	const char *group;
	const char *name;
};

/* From dynamic_events, as in "r16:kprobes/done vfs_read ret=$retval". */
bool kt_tracefs_read_event(char *line, struct tracefs_event *event);

/* @type ends with "[]" or "[N]" for an array. */
struct tracefs_field {
	const char *type;
	const char *name;
	u16 offset;
	u16 size;
	bool is_signed;
};

/* From a format file, as in "\tfield:char comm[16];\toffset:8;\tsize:16;\tsigned:0;". */
bool kt_tracefs_read_field(char *line, struct tracefs_field *field);

#endif
