// SPDX-License-Identifier: GPL-2.0
#include "tools/record/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/text.h"

/* What /proc/PID/cgroup has before the path. */
#define UNIFIED "0::"

/* Returns -1 unless it is a folder of a file system with that @magic. */
static int open_folder(const char *path, long magic)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	if (fd >= 0 && (fstatfs(fd, &system) || (long)system.f_type != magic)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* For free(). */
static char *find_mount(void)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *each;
	char *folder = NULL;

	while (mounts && !folder && (each = getmntent(mounts))) {
		if (!strcmp(each->mnt_type, "cgroup2"))
			folder = text_of("%s", each->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	if (!folder)
		usage_error(
			"--cgroup needs cgroups of version 2, and no cgroup2 file system is mounted");
	return folder;
}

int open_cgroup(const char *typed, bool *is_root)
{
	int fd = open_folder(typed, CGROUP2_SUPER_MAGIC);
	char *mount, *path;

	if (!*typed)
		usage_error("--cgroup is empty. For the whole machine, give /");
	if (fd < 0 && open_folder(typed, CGROUP_SUPER_MAGIC) >= 0)
		usage_error(
			"%s is a cgroup of version 1, and --cgroup needs one of version 2",
			typed);
	if (fd < 0) {
		if (!strncmp(typed, UNIFIED, strlen(UNIFIED)))
			typed += strlen(UNIFIED);
		mount = find_mount();
		path = text_of("%s/%s", mount, typed);
		fd = open_folder(path, CGROUP2_SUPER_MAGIC);
		if (fd < 0)
			usage_error(
				"there is no cgroup %s in %s. /proc/PID/cgroup names that of a process",
				typed, mount);
		free(path);
		free(mount);
	}
	/* Only the machine's own root lacks this, not a container's. */
	*is_root = faccessat(fd, "cgroup.type", F_OK, 0) && errno == ENOENT;
	return fd;
}
