/* SPDX-License-Identifier: GPL-2.0 */
/* Some processes, with all their threads and descendants, wherever those end up. */
#ifndef KTRAIL_CORE_CONTEXTS_FAMILY_H
#define KTRAIL_CORE_CONTEXTS_FAMILY_H

#include <linux/bitops.h>
#include <linux/mm_types.h>
#include <linux/threads.h>

struct family {
	struct tracepoint *new_task;
	DECLARE_BITMAP(members, PID_MAX_LIMIT);
};

/* These sleep. The first returns an ERR_PTR() on failure. */
struct family *kt_family_create(void);
void kt_family_destroy(struct family *family);

/*
 * Adds the process of the thread @id, which is in the caller's pid namespace, and the
 * descendants that it has now. Returns 0, -ESRCH, or -EAGAIN if it is still being born.
 */
int kt_family_add(struct family *family, pid_t id);

/* @tid is the host's. Any context. */
static __always_inline bool family_has(const struct family *family, u32 tid)
{
	return tid < PID_MAX_LIMIT && test_bit(tid, family->members);
}

#endif
