/* SPDX-License-Identifier: GPL-2.0 */
/* Puts names to the numbers of a trace: addresses of code, and cgroups. */
#ifndef KTRAIL_READ_NAMES_H
#define KTRAIL_READ_NAMES_H

#include "tools/read/trace.h"

/**
 * struct frame - an address of code. Its texts last as long as the program
 * @address: as recorded
 * @function: NULL if that is not known
 * @owner: the base name of its file, or its module; or NULL
 * @offset: in @function or, without that, in the file
 * @is_kernel: it is the kernel's
 */
struct frame {
	uint64_t address;
	const char *function;
	const char *owner;
	uint64_t offset;
	bool is_kernel;
};

/* @container is a short name, or NULL for the root. */
struct cgroup {
	char *path;
	char *container;
};

struct names;

struct names *names_create(void);
void names_free(struct names *names);

/* Reads the notes of the trace in @parts, unless it has them. */
void names_read_metadata(struct names *names, const GPtrArray *parts);

/* By that metadata, is it a recorder's trace? */
bool names_have_state_stream(const struct names *names);

/* Reads the notes, and then what the events will only say later. */
void names_look_ahead(struct names *names, GPtrArray *parts, bool with_code);

/* For each event from ROLE_MAPPING on. */
void names_take(struct names *names, const struct event *event);
void names_forget_process(struct names *names, int pid);

/* Gives each field that holds an address of code its name, as a label. */
void names_label(struct names *names, const struct event *event, int pid);

/*
 * Makes @frames, an array of struct frame, the stack of an event of the process @pid: the
 * innermost first, and so the kernel's before the program's.
 */
void names_unwind(struct names *names, const struct event *event, int pid,
		  GArray *frames);

/* NULL if the trace does not tell. */
const struct cgroup *names_find_cgroup(const struct names *names, uint64_t id);

/* Says why frames have no names, if that can be mended. */
void names_warn(const struct names *names);

#endif
