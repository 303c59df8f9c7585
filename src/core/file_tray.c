// SPDX-License-Identifier: GPL-2.0
#include "src/core/file_tray.h"

#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/path.h>
#include <linux/slab.h>

struct file_tray *kt_file_tray_create(void)
{
	struct file_tray *tray = kvzalloc(sizeof(*tray), GFP_KERNEL);

	if (tray) {
		spin_lock_init(&tray->lock);
		init_waitqueue_head(&tray->readers);
		INIT_KFIFO(tray->files);
	}
	return tray;
}

void kt_file_tray_destroy(struct file_tray *tray)
{
	struct offered_file left;

	while (tray && kt_file_tray_take(tray, &left))
		path_put(&left.path);
	kvfree(tray);
}

void kt_file_tray_add(struct file_tray *tray, struct file *file, const char *id)
{
	u64 hash = (u64)jhash(id, strlen(id), 0) << 32 |
		   jhash(id, strlen(id), 1);
	u64 *known = &tray->known[(u32)hash % TRAY_MEMORY];
	struct offered_file offered = { file->f_path };
	bool is_added;

	strscpy(offered.id, id, sizeof(offered.id));
	spin_lock(&tray->lock);
	is_added = *known != hash && kfifo_put(&tray->files, offered);
	if (is_added) {
		path_get(&offered.path);
		*known = hash;
	}
	spin_unlock(&tray->lock);
	if (is_added)
		wake_up_all(&tray->readers);
}

bool kt_file_tray_take(struct file_tray *tray, struct offered_file *taken)
{
	bool is_taken;

	spin_lock(&tray->lock);
	is_taken = kfifo_get(&tray->files, taken);
	spin_unlock(&tray->lock);
	return is_taken;
}
