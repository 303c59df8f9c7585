/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that read a trace share of their input and output. */
#ifndef KTRAIL_READ_OUTPUT_H
#define KTRAIL_READ_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>

#include "tools/read/names.h"

/* Each is "" unless standard output is a terminal, and NO_COLOR is not set. */
struct colours {
	const char *bold;
	const char *faint;
	const char *bad;
	const char *warning;
	const char *off;
};

const struct colours *colours(void);

/* Returns the one folder that is left of the arguments. A closed pipe will end us quietly. */
const char *take_folder(int argc, char **argv);

/* For --symbols. It is a usage error unless that is a folder. */
void take_symbols_folder(const char *path);

/* Adds its path and its container's name. Takes NULL. */
void add_cgroup_to_json(json_t *json, const struct cgroup *cgroup);

/* Bytes that are not UTF-8 become U+FFFD. NULL gives null. */
json_t *text_to_json(const char *text);

/* An integer that is shown in hex, or that does not fit 63 bits, becomes a string. */
json_t *value_to_json(const struct value *value);

/* In ASCII, and with a newline. It frees @json. */
void print_json(json_t *json, bool is_one_line);

#endif
