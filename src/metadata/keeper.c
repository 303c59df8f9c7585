// SPDX-License-Identifier: GPL-2.0
#include "src/metadata/keeper.h"

#include <linux/file.h>
#include <linux/poll.h>

#include <ktrail/kernel_fs.h>
#include <ktrail/wall_clock.h>

#include "src/metadata/metadata.h"

/* Taken before a metadata's own lock. */
static DEFINE_MUTEX(kept_lock);
static LIST_HEAD(kept);

/* It runs at each tick, so it is on only while something is kept. */
static struct ktrail_wall_watch date_watch;

/* The queue on which pollers of the host name's file wait, or NULL. */
static wait_queue_head_t *name_queue;
static wait_queue_entry_t name_watch;

static void refresh_all(struct work_struct *work)
{
	struct metadata *metadata;

	mutex_lock(&kept_lock);
	list_for_each_entry(metadata, &kept, keeper_node)
		metadata_refresh_dump(metadata);
	mutex_unlock(&kept_lock);
}

static DECLARE_WORK(refresh_work, refresh_all);

static void date_changed(struct work_struct *work)
{
	queue_work(ktrail_queue, &refresh_work);
}

static int name_changed(wait_queue_entry_t *entry, unsigned int mode, int flags,
			void *key)
{
	queue_work(ktrail_queue, &refresh_work);
	return 0;
}

static void join_name_queue(struct file *file, wait_queue_head_t *queue,
			    poll_table *table)
{
	name_queue = queue;
	init_waitqueue_func_entry(&name_watch, name_changed);
	add_wait_queue(queue, &name_watch);
}

void keeper_init(void)
{
	struct file *file = ktrail_open_proc("sys/kernel/hostname");
	poll_table table;

	if (IS_ERR(file))
		return;

	/* The queue is a variable of the kernel proper, and outlasts the file. */
	init_poll_funcptr(&table, join_name_queue);
	vfs_poll(file, &table);
	fput(file);
}

void keeper_exit(void)
{
	if (name_queue)
		remove_wait_queue(name_queue, &name_watch);
	cancel_work_sync(&refresh_work);
}

void keeper_add(struct metadata *metadata)
{
	mutex_lock(&kept_lock);
	if (list_empty(&kept))
		ktrail_wall_watch_start(&date_watch, date_changed);
	list_add(&metadata->keeper_node, &kept);
	mutex_unlock(&kept_lock);
}

void keeper_remove(struct metadata *metadata)
{
	mutex_lock(&kept_lock);
	list_del(&metadata->keeper_node);
	if (list_empty(&kept))
		ktrail_wall_watch_stop(&date_watch);
	mutex_unlock(&kept_lock);
}
