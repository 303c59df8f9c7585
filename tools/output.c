// SPDX-License-Identifier: GPL-2.0
#include "tools/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file or folder that was not there before. */
struct creation {
	struct creation *previous;
	char path[];
};

struct output {
	const char *path;
	/* While @file is open, this is it. */
	struct creation *newest;
	FILE *file;
	bool has_failed;
};

/* There is one at a time. */
static struct output *unfinished;

/* For an exit from deep inside, as when memory runs out. */
__attribute__((destructor)) static void abandon_unfinished(void)
{
	if (unfinished)
		output_abandon(unfinished);
}

static bool fail(struct output *output, const char *verb, const char *path)
{
	if (!output->has_failed)
		complain("cannot %s %s: %m", verb, path);
	output->has_failed = true;
	return false;
}

static void note_creation(struct output *output, const char *path)
{
	struct creation *creation =
		allocated(malloc(sizeof(*creation) + strlen(path) + 1));

	creation->previous = output->newest;
	strcpy(creation->path, path);
	output->newest = creation;
}

/* Makes each folder that a slash follows in @path. */
static bool make_folders(struct output *output, char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (!mkdir(path, FOLDER_MODE))
			note_creation(output, path);
		else if (errno != EEXIST)
			fail(output, "create", path);
		*slash = '/';
	}
	return !output->has_failed;
}

static char *join(const char *folder, const char *name)
{
	char *path = allocated(malloc(strlen(folder) + strlen(name) + 2));

	sprintf(path, "%s/%s", folder, name);
	return path;
}

static bool check_empty_and_writable(struct output *output)
{
	DIR *folder = opendir(output->path);
	struct dirent *entry;
	bool is_empty = true;

	if (!folder)
		return fail(output, "write into", output->path);
	while (is_empty && (entry = readdir(folder)))
		is_empty = !strcmp(entry->d_name, ".") ||
			   !strcmp(entry->d_name, "..");
	closedir(folder);

	if (!is_empty) {
		complain("%s exists and is not empty: name a new folder",
			 output->path);
		return false;
	}
	return !access(output->path, W_OK) ||
	       fail(output, "write into", output->path);
}

struct output *output_create(const char *path)
{
	struct output *output;
	char *inside;

	if (!*path) {
		complain("the name of the output folder is empty");
		return NULL;
	}

	output = allocated(calloc(1, sizeof(*output)));
	output->path = path;
	unfinished = output;
	inside = join(path, "");
	if (!make_folders(output, inside) ||
	    !check_empty_and_writable(output)) {
		output_abandon(output);
		output = NULL;
	}
	free(inside);
	return output;
}

/* Some file systems cannot sync, which is not a failure to write. */
static bool sync_to_disk(int fd)
{
	return !fsync(fd) || errno == EINVAL;
}

static bool end_file(struct output *output)
{
	FILE *file = output->file;

	if (file) {
		output->file = NULL;
		if (fclose(file))
			fail(output, "write", output->newest->path);
	}
	return !output->has_failed;
}

static bool create_file(struct output *output, const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_MODE);

	if (fd < 0)
		return fail(output, "create", path);
	note_creation(output, path);
	output->file = allocated(fdopen(fd, "w"));
	return true;
}

bool output_begin_file(struct output *output, const char *format, ...)
{
	char *name, *path;
	va_list args;

	if (!end_file(output))
		return false;

	va_start(args, format);
	if (vasprintf(&name, format, args) < 0)
		name = NULL;
	va_end(args);

	path = join(output->path, allocated(name));
	if (make_folders(output, path))
		create_file(output, path);
	free(path);
	free(name);
	return !output->has_failed;
}

bool output_write(struct output *output, const void *bytes, size_t size)
{
	if (output->has_failed)
		return false;
	return fwrite(bytes, 1, size, output->file) == size ||
	       fail(output, "write", output->newest->path);
}

static void sync_path(struct output *output, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || !sync_to_disk(fd))
		fail(output, "write", path);
	if (fd >= 0)
		close(fd);
}

static void free_output(struct output *output)
{
	while (output->newest) {
		struct creation *creation = output->newest;

		output->newest = creation->previous;
		free(creation);
	}
	free(output);
	unfinished = NULL;
}

/* Only now is the disk waited for, since a running recorder overwrites meanwhile. */
bool output_commit(struct output *output)
{
	end_file(output);
	for (struct creation *each = output->newest; each;
	     each = each->previous)
		sync_path(output, each->path);
	sync_path(output, output->path);

	if (output->has_failed) {
		output_abandon(output);
		return false;
	}
	free_output(output);
	return true;
}

void output_abandon(struct output *output)
{
	if (output->file)
		fclose(output->file);
	for (struct creation *each = output->newest; each;
	     each = each->previous) {
		if (remove(each->path))
			complain("cannot remove %s: %m", each->path);
	}
	free_output(output);
}
