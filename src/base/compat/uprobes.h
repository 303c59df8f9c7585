/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_UPROBES_H
#define KTRAIL_COMPAT_UPROBES_H

#include <linux/err.h>
#include <linux/ptrace.h>
#include <linux/uprobes.h>

#include "generated/features.h"

#ifdef KTRAIL_HAVE_UPROBE_HANDLER_DATA
#define UPROBE_HANDLER_ARGUMENTS(consumer, regs) \
	struct uprobe_consumer *consumer, struct pt_regs *regs, __u64 *data
#else
#define UPROBE_HANDLER_ARGUMENTS(consumer, regs) \
	struct uprobe_consumer *consumer, struct pt_regs *regs
#endif

#ifdef KTRAIL_HAVE_UPROBE_FILTER_CONTEXT
#define UPROBE_FILTER_ARGUMENTS(consumer, mm)                             \
	struct uprobe_consumer *consumer, enum uprobe_filter_ctx context, \
		struct mm_struct *mm
#else
#define UPROBE_FILTER_ARGUMENTS(consumer, mm) \
	struct uprobe_consumer *consumer, struct mm_struct *mm
#endif

/* A handler at an offset of a file. */
struct uprobe_hook {
	struct uprobe_consumer consumer;
	loff_t offset;
	struct uprobe *handle;
};

#ifdef KTRAIL_HAVE_UPROBE_UNREGISTER_NOSYNC

static inline int uprobe_hook_add(struct uprobe_hook *hook, struct inode *inode)
{
	hook->handle = uprobe_register(inode, hook->offset, 0, &hook->consumer);
	return PTR_ERR_OR_ZERO(hook->handle);
}

static inline void uprobe_hook_remove(struct uprobe_hook *hook,
				      struct inode *inode)
{
	uprobe_unregister_nosync(hook->handle, &hook->consumer);
}

static inline void uprobe_hooks_wait(void)
{
	uprobe_unregister_sync();
}

#else

static inline int uprobe_hook_add(struct uprobe_hook *hook, struct inode *inode)
{
	return uprobe_register(inode, hook->offset, &hook->consumer);
}

static inline void uprobe_hook_remove(struct uprobe_hook *hook,
				      struct inode *inode)
{
	uprobe_unregister(inode, hook->offset, &hook->consumer);
}

/* Removal has waited for the handlers. */
static inline void uprobe_hooks_wait(void)
{
}

#endif

#endif
