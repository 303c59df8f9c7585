// SPDX-License-Identifier: GPL-2.0
/* Opens a dump, and tells its format from its first bytes. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/recover/flattened.h"
#include "tools/recover/memory.h"
#include "tools/recover/parts.h"

#define START_SIZE FLATTENED_MAGIC_SIZE
#define MAGIC(text) text, sizeof(text) - 1

static const char standard_input[] = "standard input";

enum kind {
	REFUSED,
	RAW,
	ELF,
	KDUMP,
	FLATTENED
};

/* A format that is refused can be unpacked by a @filter, or gets @advice. */
static const struct format {
	const char *magic;
	size_t magic_size;
	enum kind kind;
	const char *filter;
	const char *advice;
} formats[] = {
	{ MAGIC("\177ELF"), .kind = ELF },
	{ MAGIC("KDUMP   "), .kind = KDUMP },
	{ MAGIC("DISKDUMP"), .kind = KDUMP },
	{ MAGIC(FLATTENED_MAGIC "\0"), .kind = FLATTENED },
	{ MAGIC("\x1f\x8b"), .filter = "zcat" },
	{ MAGIC("\3757zXZ"), .filter = "xzcat" },
	{ MAGIC("\x28\xb5\x2f\xfd"), .filter = "zstdcat" },
	{ MAGIC("\x04\x22\x4d\x18"), .filter = "lz4cat" },
	{ MAGIC("BZh"), .filter = "bzcat" },
	{ MAGIC("EMiL"),
	  .advice = "in LiME's own format. Use format=padded to make " },
	{ MAGIC("QEVM"),
	  .advice =
		  "a virtual machine's saved state. Use dump-guest-memory to make " },
	{ MAGIC("LibvirtQemud"),
	  .advice =
		  "a virtual machine's saved state. Use virsh dump --memory-only to make " },
};

/* Complains of a format that it refuses. */
static enum kind identify(const char *name, const char start[START_SIZE])
{
	const char *path = name == standard_input ? "FILE" : name;

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct format *format = &formats[i];

		if (memcmp(start, format->magic, format->magic_size))
			continue;
		if (format->filter)
			complain(
				"%s is compressed. Try: %s %s | ktrail recover - -o DIR",
				name, format->filter, path);
		if (format->advice)
			complain("%s is %s%s", name, format->advice, path);
		return format->kind;
	}
	return RAW;
}

static enum kind identify_file(const struct dump_file *file)
{
	char start[START_SIZE] = "";

	if (!file->size) {
		complain("%s is empty", file->name);
		return REFUSED;
	}
	if (!read_file(file->fd, 0, start, MIN(sizeof(start), file->size))) {
		complain_of_read(file);
		return REFUSED;
	}
	return identify(file->name, start);
}

/* A writer that pads the dump would be killed if the pipe were closed on it. */
static void drain(FILE *pipe)
{
	char rest[BUFSIZ];

	while (fread(rest, 1, sizeof(rest), pipe))
		;
}

/*
 * Replaces the file with a plain copy. An index page may come after the pages
 * that it lists, so one pass over a pipe won't do. And the libraries read only
 * from a descriptor, so a flattened dump cannot be read in place.
 */
static bool make_copy(struct dump_file *file, bool is_pipe,
		      const char *spare_folder)
{
	struct spool spool = {
		.source = allocated(fdopen(file->fd, "r")),
		.name = file->name,
	};
	char start[START_SIZE] = "";
	size_t size = sizeof(start);
	enum kind kind;
	bool is_kept;

	if (!spool_read_source(&spool, start, &size))
		return false;
	kind = identify(file->name, start);
	if (kind == REFUSED || !spool_create(&spool, spare_folder))
		return false;

	if (kind == FLATTENED)
		is_kept = unflatten(&spool, &file->is_damaged);
	else
		is_kept = spool_put(&spool, 0, start, size) &&
			  spool_copy(&spool, size, UINT64_MAX);
	if (!is_kept || !spool_finish(&spool))
		return false;

	if (is_pipe)
		drain(spool.source);
	if (file->fd != STDIN_FILENO)
		fclose(spool.source);
	file->fd = spool.fd;
	file->size = spool.size;
	return true;
}

bool dump_file_open(struct dump_file *file, const char *path,
		    const char *spare_folder)
{
	bool is_input = !strcmp(path, "-");
	struct stat status;
	enum kind kind;
	off_t size;

	*file = (struct dump_file){
		.name = is_input ? standard_input : path,
		.fd = is_input ? STDIN_FILENO : open(path, O_RDONLY),
	};
	if (file->fd < 0 || fstat(file->fd, &status)) {
		complain("cannot open %s: %m", file->name);
		return false;
	}
	if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
		return make_copy(file, true, spare_folder);
	if (!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)) {
		complain("%s is %s, not a dump file", file->name,
			 S_ISDIR(status.st_mode) ? "a folder" : "a device");
		return false;
	}

	size = S_ISREG(status.st_mode) ? status.st_size :
					 lseek(file->fd, 0, SEEK_END);
	if (size < 0 || lseek(file->fd, 0, SEEK_SET)) {
		complain_of_read(file);
		return false;
	}
	file->size = size;

	kind = identify_file(file);
	if (kind == FLATTENED)
		return make_copy(file, false, spare_folder);
	return kind != REFUSED;
}

struct memory *memory_open(const struct dump_file *files, size_t count)
{
	struct memory *memory;
	enum kind kind = REFUSED;

	for (size_t i = 0; i < count; i++) {
		kind = identify_file(&files[i]);
		if (kind == REFUSED)
			return NULL;
		if (kind != KDUMP && count > 1) {
			complain(NOT_A_PART, files[i].name);
			return NULL;
		}
	}

	if (kind == KDUMP)
		memory = kdump_open(files, count);
	else if (kind == ELF)
		memory = elf_core_open(files);
	else
		memory = raw_image_open(files);

	for (size_t i = 0; memory && i < count; i++)
		memory->is_damaged |= files[i].is_damaged;
	return memory;
}
