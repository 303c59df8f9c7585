// SPDX-License-Identifier: GPL-2.0
#include "src/base/host.h"

#include <linux/delay.h>
#include <linux/file.h>
#include <linux/proc_ns.h>
#include <linux/security.h>
#include <linux/tracepoint.h>

#define TRACEFS_PATIENCE (5 * HZ)

uuid_t kt_boot_id, kt_boot_mark;
long kt_mount_ns_offset __ro_after_init = -1;

void kt_host_read_boot_id(void)
{
	struct file *file = kt_open_proc("sys/kernel/random/boot_id");
	char text[UUID_STRING_LEN + 1] = "";
	loff_t position = 0;

	if (!IS_ERR(file)) {
		kernel_read(file, text, UUID_STRING_LEN, &position);
		fput(file);
	}
	if (uuid_parse(text, &kt_boot_id))
		pr_warn("cannot read the boot id: viewers may not match traces of this boot with each other\n");
}

static void find_mount_ns_offset(void)
{
	struct file *file = kt_open_proc("thread-self/ns/mnt");

	if (IS_ERR(file)) {
		pr_warn("traces will lack mount namespaces (error %ld)\n",
			PTR_ERR(file));
		return;
	}
	kt_mount_ns_offset = (void *)get_proc_ns(file_inode(file)) -
			     (void *)current->nsproxy->mnt_ns;
	fput(file);
}

/* A work item fills it, and makes this file after those of the events. */
static void wait_for_tracefs(void)
{
	struct vfsmount *tracefs = kt_mount("tracefs");
	unsigned long end = jiffies + TRACEFS_PATIENCE;
	struct file *file;

	if (IS_ERR(tracefs))
		return;
	while (IS_ERR(file = kt_open_in(tracefs, "README")) &&
	       time_before(jiffies, end))
		msleep(1);
	if (!IS_ERR(file))
		fput(file);
	mntput(tracefs);
}

int kt_host_init(void)
{
	if (IS_BUILT_IN) {
		if (!security_locked_down(LOCKDOWN_TRACEFS))
			wait_for_tracefs();
		uuid_gen(&kt_boot_mark);
	} else {
		kt_host_read_boot_id();
		kt_boot_mark = kt_boot_id;
	}
	find_mount_ns_offset();
	return 0;
}

struct tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static void check_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct tracepoint_search *search = data;

	if (!search->found && !strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

struct tracepoint *kt_find_tracepoint(const char *name)
{
	struct tracepoint_search search = { .name = name };

	for_each_kernel_tracepoint(check_tracepoint, &search);
	return search.found;
}
