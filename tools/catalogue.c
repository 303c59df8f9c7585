// SPDX-License-Identifier: GPL-2.0
#include "tools/catalogue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/command.h"

#define FIRST_ROOM 65536

const char *const route_names[KTRAIL_ROUTES] = {
	[KTRAIL_ROUTE_OWN] = "own",
	[KTRAIL_ROUTE_HAND_WRITTEN] = "hand-written",
	[KTRAIL_ROUTE_COMPILED] = "compiled",
	[KTRAIL_ROUTE_RUN_TIME] = "run-time",
	[KTRAIL_ROUTE_SYSCALL] = "syscall",
	[KTRAIL_ROUTE_MODULE] = "module",
};

bool is_module_loaded(void)
{
	return !access("/sys/module/ktrail", F_OK);
}

static int read_items(struct catalogue *catalogue, int fd)
{
	ssize_t got;

	do {
		size_t room = catalogue->size + FIRST_ROOM;

		catalogue->bytes = allocated(
			realloc(catalogue->bytes, catalogue->size + room));
		got = read(fd, catalogue->bytes + catalogue->size, room);
		if (got < 0)
			return errno;
		catalogue->size += got;
	} while (got);
	return 0;
}

/* Returns the request's result, or a negative errno. */
static int ask(unsigned long request, const char *pattern,
	       char text[KTRAIL_ABI_NAME_SIZE])
{
	int control, result;

	if (strlen(pattern) >= KTRAIL_ABI_NAME_SIZE)
		return -ENAMETOOLONG;
	strcpy(text, pattern);

	/* The control file may be that of lttng-modules. */
	if (!is_module_loaded())
		return -ENOENT;
	control = open(KTRAIL_CONTROL_PATH, O_RDWR | O_CLOEXEC);
	if (control < 0)
		return -errno;

	result = ioctl(control, request, text);
	if (result < 0)
		result = -errno;
	close(control);
	return result;
}

int catalogue_fetch(struct catalogue *catalogue, const char *pattern)
{
	char padded[KTRAIL_ABI_NAME_SIZE] = "";
	int listing = ask(KTRAIL_DESCRIBE, pattern, padded), error;

	if (listing < 0)
		return -listing;
	error = read_items(catalogue, listing);
	close(listing);
	return error;
}

bool catalogue_nearest(const char *pattern, char name[KTRAIL_ABI_NAME_SIZE])
{
	return !ask(KTRAIL_NEAREST, pattern, name) && *name;
}

static const char *next_text(const struct catalogue *catalogue, size_t *offset)
{
	const char *text;

	if (*offset >= catalogue->size)
		return NULL;
	text = catalogue->bytes + *offset;
	*offset += strnlen(text, catalogue->size - *offset) + 1;
	return *offset <= catalogue->size ? text : NULL;
}

bool catalogue_next(const struct catalogue *catalogue, size_t *offset,
		    struct item *item)
{
	size_t start = *offset;

	*offset += sizeof(item->head);
	item->name = next_text(catalogue, offset);
	item->detail = next_text(catalogue, offset);
	if (!item->detail)
		return false;

	memcpy(&item->head, catalogue->bytes + start, sizeof(item->head));
	/* A newer module may have more routes. */
	if (item->head.route >= KTRAIL_ROUTES)
		item->head.route = KTRAIL_ROUTE_OWN;
	return true;
}
