/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each descriptor leads to. A path that may be stale is forgotten, except in a recorder's
 * trace, where it is marked. There a first pass also learns from each state dump what the
 * descriptors were that had been in use, unchanged, since before the trace's start.
 */
#ifndef KTRAIL_READ_FILES_H
#define KTRAIL_READ_FILES_H

#include "tools/read/machine.h"

enum file_kind {
	FILE_STORED,
	FILE_PIPE,
	FILE_SOCKET,
	FILE_TIMER,
	FILE_OTHER,
};

/* Shared by the descriptors and calls that have it, and never changed. */
struct file {
	/* In the first pass, stands for an unknown file by where it was first used; else 0. */
	uint64_t question;
	enum file_kind kind;
	char path[];
};

/* Does the trace have all the calls that paths depend on? */
bool can_follow_files(const struct description *description);

/* At the entry: fills the call's @files, and the labels in @entry. */
void hold_files(struct machine *machine, struct process *process,
		struct call *call, struct value *entry);
void release_files(struct call *call);

/* At the exit of a call that has succeeded. */
void apply_result(struct machine *machine, struct process *process,
		  const struct call *call);

/* @name, an argument of @call, as a whole path if that can be known. For g_free(). */
char *resolve_path(const struct process *process, const struct call *call,
		   const struct value *name);

void inherit_files(struct process *child, const struct process *parent,
		   bool are_shared);
void forget_files(struct process *process);

/* Returns an empty table for a machine's @answers. */
GHashTable *answers_create(void);

void note_dumped_table(struct machine *machine, struct process *process,
		       uint64_t address, bool is_first_thread);
void take_dumped_descriptor(struct machine *machine, const struct event *event);

#endif
