// SPDX-License-Identifier: GPL-2.0
#include "tools/client/catalogue.h"

#include <ctype.h>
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
	[KTRAIL_ROUTE_FUNCTION] = "function",
	[KTRAIL_ROUTE_TRACEFS] = "tracefs",
};

bool is_module_loaded(void)
{
	return !access("/sys/module/ktrail", F_OK);
}

bool is_built_in(void)
{
	return is_module_loaded() &&
	       access("/sys/module/ktrail/initstate", F_OK);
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

static bool find_nearest(const char *pattern, char name[KTRAIL_ABI_NAME_SIZE])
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

void catalogue_add(struct catalogue *catalogue, const char *pattern)
{
	int error = catalogue_fetch(catalogue, pattern);

	switch (error) {
	case 0:
		return;
	case ENAMETOOLONG:
		usage_error("a pattern has at most %d bytes",
			    KTRAIL_ABI_NAME_SIZE - 1);
	case ENOENT:
		complain(
			"the ktrail module is not loaded. Run 'sudo modprobe ktrail', or 'ktrail doctor' if that fails");
		break;
	case EACCES:
		complain(
			"only root may ask the module. Run 'sudo ktrail events'");
		break;
	case ENOTTY:
		complain(
			"the loaded module is older than this command. 'ktrail doctor' says how to replace it");
		break;
	default:
		complain("cannot ask the module: %s", strerror(error));
	}
	exit(STATUS_FAILED);
}

static void explain_no_match(const char *typed, const char *pattern)
{
	char nearest[KTRAIL_ABI_NAME_SIZE] = "";

	if (!find_nearest(pattern, nearest)) {
		complain("no event matches '%s'", typed);
		return;
	}
	for (char *c = nearest; *c; c++)
		*c = iscntrl((unsigned char)*c) ? '*' : *c;
	complain("no event matches '%s'. The nearest name is '%s'", typed,
		 nearest);
}

/* Prints the module's remark, if that is the item at @start, and takes it out. */
static bool pass_on_remark(struct catalogue *catalogue, size_t start)
{
	size_t end = start;
	struct item item;

	if (!catalogue_next(catalogue, &end, &item) ||
	    item.head.kind != KTRAIL_ITEM_REMARK)
		return false;
	complain("'%s': %s", item.name, item.detail);
	memmove(catalogue->bytes + start, catalogue->bytes + end,
		catalogue->size - end);
	catalogue->size -= end - start;
	return true;
}

bool catalogue_add_matches(struct catalogue *catalogue, const char *pattern,
			   const char *typed)
{
	size_t before = catalogue->size;

	catalogue_add(catalogue, pattern);
	if (!pass_on_remark(catalogue, before) && catalogue->size == before)
		explain_no_match(typed, pattern);
	return catalogue->size != before;
}
