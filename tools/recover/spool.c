// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/spool.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/progress.h"

#define COPY_BLOCK (64 * 1024)

static bool fail(const struct spool *spool)
{
	progress_erase();
	complain(
		"cannot keep a copy of %s in %s: %m. TMPDIR names the folder for it",
		spool->name, spool->folder);
	return false;
}

static bool is_in_memory(const char *folder)
{
	struct statfs status;

	return !statfs(folder, &status) &&
	       ((uint32_t)status.f_type == TMPFS_MAGIC ||
		(uint32_t)status.f_type == RAMFS_MAGIC);
}

static int open_nameless_file(const char *folder)
{
	int fd = open(folder, O_TMPFILE | O_EXCL | O_RDWR, 0600);
	sigset_t all, before;
	char *path;

	if (fd >= 0)
		return fd;

	/* NFS lacks O_TMPFILE. Signals wait while the file has a name. */
	path = allocated(malloc(strlen(folder) + sizeof("/ktrail-XXXXXX")));
	sprintf(path, "%s/ktrail-XXXXXX", folder);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fd = mkstemp(path);
	if (fd >= 0)
		unlink(path);
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(path);
	return fd;
}

static const char *choose_folder(const char *last_resort)
{
	const char *wanted = getenv("TMPDIR"), *usual = "/var/tmp";
	bool is_wanted = wanted && *wanted;

	if (is_wanted && !is_in_memory(wanted))
		return wanted;
	if (!is_in_memory(usual) && !access(usual, W_OK))
		return usual;
	return is_wanted && is_in_memory(last_resort) ? wanted : last_resort;
}

bool spool_create(struct spool *spool, const char *last_resort)
{
	spool->folder = choose_folder(last_resort);
	spool->fd = open_nameless_file(spool->folder);
	if (spool->fd < 0)
		return fail(spool);

	if (is_in_memory(spool->folder))
		complain(
			"the copy of %s in %s takes up memory. To avoid that, set TMPDIR to a folder on a disk",
			spool->name, spool->folder);
	return true;
}

bool spool_put(struct spool *spool, uint64_t offset, const void *bytes,
	       size_t size)
{
	const char *next = bytes;
	bool is_untouched = offset >= spool->size;

	if (!size)
		return true;
	spool->size = MAX(spool->size, offset + size);

	/* A hole reads as zeros, but zeros must replace what was put earlier. */
	if (is_untouched && !next[0] && !memcmp(next, next + 1, size - 1))
		return true;

	while (size) {
		ssize_t written = pwrite(spool->fd, next, size, offset);

		if (written < 0)
			return fail(spool);
		next += written;
		offset += written;
		size -= written;
	}
	return true;
}

bool spool_read_source(struct spool *spool, void *to, size_t *size)
{
	*size = fread(to, 1, *size, spool->source);
	if (!ferror(spool->source))
		return true;

	progress_erase();
	complain("cannot read %s: %m", spool->name);
	return false;
}

bool spool_copy(struct spool *spool, uint64_t offset, uint64_t size)
{
	static char block[COPY_BLOCK];

	while (size && !feof(spool->source)) {
		/* Only zeros that fill the file system's blocks make a hole. */
		size_t piece = MIN(size, COPY_BLOCK - offset % COPY_BLOCK);

		progress_show("Copying", spool->copied, 0);
		if (!spool_read_source(spool, block, &piece) ||
		    !spool_put(spool, offset, block, piece))
			return false;
		spool->copied += piece;
		offset += piece;
		size -= piece;
	}
	return true;
}

bool spool_finish(struct spool *spool)
{
	progress_erase();
	return !ftruncate(spool->fd, spool->size) || fail(spool);
}
