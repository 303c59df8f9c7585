// SPDX-License-Identifier: GPL-2.0
/* Reads from a dump's file, and tells the system's faults from the file's. */
#include <errno.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/recover/memory.h"
#include "tools/progress.h"

bool read_file(int fd, uint64_t offset, void *to, size_t size)
{
	while (size) {
		ssize_t done = pread(fd, to, size, offset);

		if (!done)
			errno = ENODATA;
		if (done <= 0)
			return false;
		offset += done;
		to += done;
		size -= done;
	}
	return true;
}

bool is_system_fault(int error)
{
	/* A library gets these by using a number from a damaged file. */
	return error && error != EINVAL && error != EOVERFLOW &&
	       error != ERANGE;
}

void complain_of_read(const struct dump_file *file)
{
	progress_erase();
	/* Going on without memory would lose events that the dump has. */
	if (errno == ENOMEM)
		allocated(NULL);
	complain("cannot read %s: %m", file->name);
}

void note_failed_read(struct memory *memory, const struct dump_file *file)
{
	if (!memory->nr_failed_reads++ || errno == ENOMEM)
		complain_of_read(file);
}
