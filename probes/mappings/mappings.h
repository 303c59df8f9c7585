/* SPDX-License-Identifier: GPL-2.0 */
/* Which file each process runs at which addresses, so that a reader can name its code. */
#ifndef KTRAIL_PROBES_MAPPINGS_MAPPINGS_H
#define KTRAIL_PROBES_MAPPINGS_MAPPINGS_H

#include <linux/mm.h>

#include "probes/common/common.h"

extern struct ktrail_event kt_mapping_event;

/**
 * struct mapper - who describes mappings, and to whom
 * @session: or NULL for all
 * @pid: the process
 * @is_new: the mapping is being made, and so says nothing about earlier times
 * @path: room for PATH_MAX bytes. Without it, the file is left unsaid
 */
struct mapper {
	struct ktrail_session *session;
	pid_t pid;
	bool is_new;
	char *path;
};

/*
 * record.c. Does nothing unless @vma is executable. The caller has the lock of its mm. It
 * does not sleep, but with a @path it takes spinlocks.
 */
void kt_mapping_record(const struct mapper *mapper, struct vm_area_struct *vma);

/* Records all mappings of all processes that @session may know of. */
int kt_mappings_dump(struct ktrail_session *session);

/* Returns the memory of @task, locked for reading, or NULL. It waits for no other user. */
struct mm_struct *kt_lock_memory_of(struct task_struct *task);
void kt_unlock_memory(struct mm_struct *mm);

/* repeat.c. The caller serialises the first two. */
int kt_mappings_start_repeating(void);
void kt_mappings_stop_repeating(void);

/* Has the current process's new mapping described at once. Preemption is off. */
void kt_mappings_hurry(unsigned long address);

#endif
