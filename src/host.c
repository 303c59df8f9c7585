// SPDX-License-Identifier: GPL-2.0
#include "src/host.h"

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/proc_ns.h>

#include <ktrail/kernel_fs.h>
#include <ktrail/mount_ns.h>

uuid_t ktrail_boot_id;
long ktrail_mount_ns_offset __ro_after_init = -1;

static void read_boot_id(void)
{
	struct file *file = ktrail_open_proc("sys/kernel/random/boot_id");
	char text[UUID_STRING_LEN + 1] = "";
	loff_t position = 0;

	if (!IS_ERR(file)) {
		kernel_read(file, text, UUID_STRING_LEN, &position);
		fput(file);
	}
	if (uuid_parse(text, &ktrail_boot_id))
		pr_warn("cannot read the boot id: viewers may not match traces of this boot with each other\n");
}

static void find_mount_ns_offset(void)
{
	struct file *file = ktrail_open_proc("thread-self/ns/mnt");

	if (IS_ERR(file)) {
		pr_warn("traces will lack mount namespaces (error %ld)\n",
			PTR_ERR(file));
		return;
	}
	ktrail_mount_ns_offset = (void *)get_proc_ns(file_inode(file)) -
				 (void *)current->nsproxy->mnt_ns;
	fput(file);
}

void ktrail_host_init(void)
{
	read_boot_id();
	find_mount_ns_offset();
}
