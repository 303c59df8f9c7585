// SPDX-License-Identifier: GPL-2.0
#include "tools/recorder/shelf.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "tools/output.h"
#include "tools/text.h"
#include "tools/units.h"

#define TAG_FILE ".ktrail-saved"
#define TAG_OF_FAILURE "failure\n"
#define TRACE_FOLDER "trace"

/* Of a path within a trace's folder. */
#define OWN_FOLDER "(/(boot|recorder|[^/]*[.]without-metadata))?"
#define OWN_FILE "/(metadata|(boot|channel[0-9]+)_[0-9]+|state|kernel[_.]log)"

/* @path is NULL if there is none. */
struct saved {
	char *path;
	unsigned long serial;
	bool is_of_failure;
};

/* @last_serial is also that of folders which are no longer ours. */
struct inventory {
	uint64_t size;
	unsigned long last_serial;
	unsigned long last_failure;
	uint64_t last_failure_size;
	struct saved least_needed;
};

/* nftw() passes no data on. */
static struct {
	regex_t own_folder;
	regex_t own_file;
	size_t top_length;
	uint64_t counted;
} walk;

static bool is_own(const char *path, const struct stat *file)
{
	return (S_ISREG(file->st_mode) || S_ISDIR(file->st_mode)) &&
	       !regexec(S_ISDIR(file->st_mode) ? &walk.own_folder :
						 &walk.own_file,
			path + walk.top_length, 0, NULL, 0);
}

static int count_entry(const char *path, const struct stat *file, int type,
		       struct FTW *place)
{
	(void)place;
	if (type != FTW_NS && is_own(path, file))
		walk.counted += MAX(file->st_size, file->st_blocks * DEV_BSIZE);
	return 0;
}

/* A folder in which somebody has put a file stays. */
static int remove_entry(const char *path, const struct stat *file, int type,
			struct FTW *place)
{
	(void)place;
	if (type != FTW_NS && is_own(path, file))
		return remove(path) && errno != ENOTEMPTY;
	return 0;
}

static bool walk_trace(const char *folder,
		       int (*visit)(const char *, const struct stat *, int,
				    struct FTW *))
{
	char *trace = text_of("%s/" TRACE_FOLDER, folder);
	int result;

	if (!walk.top_length &&
	    (regcomp(&walk.own_folder, "^" OWN_FOLDER "$", REG_EXTENDED) ||
	     regcomp(&walk.own_file, "^" OWN_FOLDER OWN_FILE "$",
		     REG_EXTENDED)))
		allocated(NULL);
	walk.top_length = strlen(trace);
	result = nftw(trace, visit, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	free(trace);
	return !result || errno == ENOENT;
}

static bool remove_saved(const char *folder)
{
	char *tag = text_of("%s/" TAG_FILE, folder);
	bool is_removed = walk_trace(folder, remove_entry) && !unlink(tag);

	if (is_removed)
		rmdir(folder);
	else
		complain("cannot remove %s: %m", folder);
	free(tag);
	return is_removed;
}

/* A folder that has been renamed or copied is the user's. */
static bool read_tag(int shelf, const char *name, bool *is_of_failure)
{
	int folder = openat(shelf, name,
			    O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	int fd = openat(folder, TAG_FILE,
			O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char tag[NAME_MAX + sizeof("\n" TAG_OF_FAILURE)] = "";
	size_t length = strlen(name);
	bool is_ours = read(fd, tag, sizeof(tag) - 1) > 0 &&
		       !strncmp(tag, name, length) && tag[length] == '\n';

	*is_of_failure = is_ours && !strcmp(tag + length + 1, TAG_OF_FAILURE);
	close(fd);
	close(folder);
	return is_ours;
}

static bool goes_first(const struct saved *a, const struct saved *b)
{
	if (!b->path || a->is_of_failure != b->is_of_failure)
		return !b->path || b->is_of_failure;
	return a->serial < b->serial;
}

/* The trace at @spared, if any, counts but is not chosen. */
static struct inventory take_inventory(DIR *shelf, const char *path,
				       const char *spared)
{
	struct inventory inventory = {};
	const struct dirent *entry;

	rewinddir(shelf);
	while ((entry = readdir(shelf))) {
		struct saved saved = { .serial = strtoul(entry->d_name, NULL,
							 10) };

		if (!read_tag(dirfd(shelf), entry->d_name,
			      &saved.is_of_failure))
			continue;
		inventory.last_serial =
			MAX(inventory.last_serial, saved.serial);
		saved.path = text_of("%s/%s", path, entry->d_name);
		walk.counted = 0;
		walk_trace(saved.path, count_entry);
		inventory.size += walk.counted;
		if (saved.is_of_failure &&
		    saved.serial >= inventory.last_failure) {
			inventory.last_failure = saved.serial;
			inventory.last_failure_size = walk.counted;
		}
		if (strcmp(saved.path, spared) &&
		    goes_first(&saved, &inventory.least_needed)) {
			free(inventory.least_needed.path);
			inventory.least_needed = saved;
		} else {
			free(saved.path);
		}
	}
	return inventory;
}

/* Gives false if what is left takes more than @room. The last failure yields only to a new one. */
static bool shrink(DIR *shelf, const char *path, uint64_t room,
		   const char *spared, bool is_for_failure,
		   unsigned long *last_serial)
{
	for (;;) {
		struct inventory inventory =
			take_inventory(shelf, path, spared);
		char *victim = inventory.least_needed.path;
		bool may_go = is_for_failure ||
			      inventory.last_failure_size <= room;
		bool goes_on = inventory.size > room && victim && may_go &&
			       remove_saved(victim);

		*last_serial = MAX(*last_serial, inventory.last_serial);
		if (goes_on)
			printf("Removed %s, to stay under the disk limit.\n",
			       victim);
		free(victim);
		if (!goes_on)
			return inventory.size <= room;
	}
}

/* The tag comes first, so that what a crash leaves half written is counted too. */
static char *make_folder(const char *shelf, unsigned long serial,
			 const char *reason, bool is_of_failure)
{
	char date[32], *name, *path, *tag;
	time_t now = time(NULL);
	struct output *output;

	strftime(date, sizeof(date), "%Y%m%dT%H%M%SZ", gmtime(&now));
	name = text_of("%06lu-%s-%s", serial, date, reason);
	path = text_of("%s/%s", shelf, name);
	tag = text_of("%s\n%s", name, is_of_failure ? TAG_OF_FAILURE : "");
	output = output_create(path);
	if (output) {
		output_begin_file(output, TAG_FILE);
		output_write(output, tag, strlen(tag));
	}
	if (!output || !output_commit(output)) {
		free(path);
		path = NULL;
	}
	free(tag);
	free(name);
	return path;
}

static bool add(DIR *shelf, const struct config *config, const char *reason,
		bool is_of_failure, uint64_t size, trace_writer *write)
{
	uint64_t limit = config->disk_limit;
	unsigned long serial = 0;
	char *path, *trace;
	bool is_saved;

	if (size > limit || !shrink(shelf, config->folder, limit - size, "",
				    is_of_failure, &serial)) {
		complain("a trace of up to %s does not fit the disk limit%s",
			 spell_size(size).text,
			 size > limit ? "" : ", beside that of the last reset");
		return false;
	}
	path = make_folder(config->folder, serial + 1, reason, is_of_failure);
	if (!path)
		return false;

	trace = text_of("%s/" TRACE_FOLDER, path);
	is_saved = write(trace);
	if (is_saved)
		shrink(shelf, config->folder, limit, path, is_of_failure,
		       &serial);
	else
		remove_saved(path);
	free(trace);
	free(path);
	return is_saved;
}

bool shelf_add(const struct config *config, const char *reason,
	       bool is_of_failure, uint64_t size, trace_writer *write)
{
	DIR *shelf = opendir(config->folder);
	struct output *made;
	bool is_saved;

	if (!shelf && errno == ENOENT) {
		made = output_create(config->folder);
		if (!made || !output_commit(made))
			return false;
		shelf = opendir(config->folder);
	}
	/* A trigger may fire while the recorder is being started again. */
	is_saved = shelf && !flock(dirfd(shelf), LOCK_EX);
	if (is_saved)
		is_saved =
			add(shelf, config, reason, is_of_failure, size, write);
	else
		complain("cannot open %s: %m", config->folder);
	if (shelf)
		closedir(shelf);
	fflush(stdout);
	return is_saved;
}
