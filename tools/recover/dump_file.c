// SPDX-License-Identifier: GPL-2.0
/* Opens a dump, and tells its format from its first bytes. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/recover/memory.h"
#include "tools/recover/progress.h"

#define SPOOL_BLOCK (64 * 1024)
#define MAGIC(text) text, sizeof(text) - 1

/* A format is read by @open, or unpacked by a @filter, or gets @advice. */
static const struct format {
	const char *magic;
	size_t magic_size;
	struct memory *(*open)(const struct dump_file *file);
	const char *filter;
	const char *advice;
} formats[] = {
	{ MAGIC("\177ELF"), .open = elf_core_open },
	{ MAGIC("KDUMP   "), .open = kdump_file_open },
	{ MAGIC("DISKDUMP"), .open = kdump_file_open },
	{ MAGIC("\x1f\x8b"), .filter = "zcat" },
	{ MAGIC("\3757zXZ"), .filter = "xzcat" },
	{ MAGIC("\x28\xb5\x2f\xfd"), .filter = "zstdcat" },
	{ MAGIC("\x04\x22\x4d\x18"), .filter = "lz4cat" },
	{ MAGIC("BZh"), .filter = "bzcat" },
	{ MAGIC("makedumpfile"),
	  .advice =
		  "a flattened dump. Convert it with: makedumpfile -R vmcore.whole <" },
	{ MAGIC("EMiL"),
	  .advice = "in LiME's own format. Use format=padded to make " },
	{ MAGIC("QEVM"),
	  .advice =
		  "a virtual machine's saved state. Use dump-guest-memory to make " },
	{ MAGIC("LibvirtQemud"),
	  .advice =
		  "a virtual machine's saved state. Use virsh dump --memory-only to make " },
};

/* /tmp is often in memory, which a dump would fill. */
static int open_nameless_file(const char **folder)
{
	char *path;
	int fd;

	*folder = getenv("TMPDIR") ?: "/var/tmp";
	path = allocated(malloc(strlen(*folder) + sizeof("/ktrail-XXXXXX")));
	sprintf(path, "%s/ktrail-XXXXXX", *folder);
	fd = mkstemp(path);
	if (fd >= 0)
		unlink(path);
	free(path);
	return fd;
}

static bool write_unless_zero(int fd, const char *bytes, size_t size,
			      uint64_t offset)
{
	if (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1))
		return true;

	for (size_t done = 0; done < size;) {
		ssize_t written =
			pwrite(fd, bytes + done, size - done, offset + done);

		if (written < 0)
			return false;
		done += written;
	}
	return true;
}

/* An index page may come after the pages that it lists, so a pipe won't do. */
static bool spool(struct dump_file *file)
{
	static char block[SPOOL_BLOCK];
	const char *folder;
	int copy = open_nameless_file(&folder);
	bool is_kept = copy >= 0;
	ssize_t size = 0;

	file->size = 0;
	while (is_kept && (size = read(file->fd, block, sizeof(block))) > 0) {
		progress_show("Copying", file->size, 0);
		is_kept = write_unless_zero(copy, block, size, file->size);
		file->size += size;
	}
	is_kept = is_kept && size >= 0 && !ftruncate(copy, file->size);
	progress_erase();

	if (size < 0)
		complain("cannot read %s: %m", file->name);
	else if (!is_kept)
		complain(
			"cannot keep a copy of %s in %s: %m. Set TMPDIR, or name a file",
			file->name, folder);
	close(file->fd);
	file->fd = copy;
	return is_kept;
}

static bool make_seekable(struct dump_file *file)
{
	struct stat status;

	if (file->fd < 0 || fstat(file->fd, &status)) {
		complain("cannot open %s: %m", file->name);
		return false;
	}
	if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
		return spool(file);

	if (S_ISREG(status.st_mode)) {
		file->size = status.st_size;
	} else if (S_ISBLK(status.st_mode)) {
		file->size = lseek(file->fd, 0, SEEK_END);
	} else {
		complain("%s is %s, not a dump file", file->name,
			 S_ISDIR(status.st_mode) ? "a folder" : "a device");
		return false;
	}
	return true;
}

bool dump_file_open(struct dump_file *file, const char *path)
{
	bool is_input = !strcmp(path, "-");

	file->name = is_input ? "standard input" : path;
	file->fd = is_input ? STDIN_FILENO : open(path, O_RDONLY);
	return make_seekable(file);
}

struct memory *memory_open(const struct dump_file *file)
{
	char start[16] = "";

	if (pread(file->fd, start, sizeof(start), 0) < 0) {
		complain("cannot read %s: %m", file->name);
		return NULL;
	}
	if (!file->size) {
		complain("%s is empty", file->name);
		return NULL;
	}

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct format *format = &formats[i];

		if (memcmp(start, format->magic, format->magic_size))
			continue;
		if (format->open)
			return format->open(file);

		if (format->filter)
			complain(
				"%s is compressed. Try: %s %s | ktrail recover - -o DIR",
				file->name, format->filter,
				file->fd ? file->name : "FILE");
		else
			complain("%s is %s%s", file->name, format->advice,
				 file->fd ? file->name : "FILE");
		return NULL;
	}
	return raw_image_open(file);
}
