// SPDX-License-Identifier: GPL-2.0
#include "tools/record/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/text.h"

#define METADATA "metadata"

/* Makes the folder, so that two recorders of one second cannot both choose it. */
static char *new_name(void)
{
	time_t now = time(NULL);
	char stem[64], *name;

	strftime(stem, sizeof(stem), "ktrail-%Y%m%d-%H%M%S", localtime(&now));
	name = text_of("%s", stem);
	for (int i = 2; mkdir(name, FOLDER_MODE) && errno == EEXIST; i++) {
		free(name);
		name = text_of("%s-%d", stem, i);
	}
	return name;
}

bool folder_create(struct folder *folder, const char *path)
{
	*folder = (struct folder){ .path = path ?: new_name() };
	folder->draft = output_create(folder->path);
	return folder->draft;
}

static bool fail(const struct folder *folder)
{
	complain("cannot write into %s: %m", folder->path);
	return false;
}

static bool begin(struct folder *folder, const char *text, size_t size)
{
	struct output *draft = folder->draft;

	folder->draft = NULL;
	output_begin_file(draft, METADATA);
	output_write(draft, text, size);
	if (!output_commit(draft))
		return false;

	folder->size = folder->metadata.size = size;
	folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder->fd < 0)
		return fail(folder);
	folder->metadata.fd =
		openat(folder->fd, METADATA, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
	return folder->metadata.fd >= 0 || fail(folder);
}

static bool append(struct folder *folder, struct growing_file *file,
		   const char *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(file->fd, bytes + done, size - done,
					 file->size + done);

		if (written < 0) {
			fail(folder);
			/* Readers refuse a file that ends inside a packet. */
			if (ftruncate(file->fd, file->size))
				fail(folder);
			return false;
		}
		done += written;
	}
	file->size += size;
	folder->size += size;
	return true;
}

bool folder_add_text(struct folder *folder, const char *text, size_t size)
{
	return folder->draft ? begin(folder, text, size) :
			       append(folder, &folder->metadata, text, size);
}

bool folder_change_text(struct folder *folder, off_t place, char letter)
{
	return pwrite(folder->metadata.fd, &letter, 1, place) == 1 ||
	       fail(folder);
}

bool folder_add_packet(struct folder *folder, size_t index,
		       const struct ktrail_dump_packet *packet, size_t size)
{
	struct growing_file *file;

	while (folder->nr_streams <= index) {
		folder->streams = allocated(reallocarray(folder->streams,
							 folder->nr_streams + 1,
							 sizeof(*file)));
		folder->streams[folder->nr_streams++] =
			(struct growing_file){ .fd = -1 };
	}

	file = &folder->streams[index];
	if (file->fd < 0) {
		char *name = text_of("record_%u", packet->cpu_id);

		file->fd = openat(folder->fd, name,
				  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				  FILE_MODE);
		free(name);
	}
	return file->fd < 0 ? fail(folder) :
			      append(folder, file, (const char *)packet, size);
}

/* A network's file system may report a full disk only now. */
bool folder_close(struct folder *folder)
{
	bool is_whole = !close(folder->metadata.fd);

	for (size_t i = 0; i < folder->nr_streams; i++) {
		if (folder->streams[i].fd >= 0 && close(folder->streams[i].fd))
			is_whole = false;
	}
	return is_whole || fail(folder);
}
