/* SPDX-License-Identifier: GPL-2.0 */
/* The events of the loaded module, as it describes them. */
#ifndef KTRAIL_CLIENT_CATALOGUE_H
#define KTRAIL_CLIENT_CATALOGUE_H

#include <stdbool.h>
#include <stddef.h>

#include <ktrail/abi_describe.h>

/* All zero is an empty catalogue. */
struct catalogue {
	char *bytes;
	size_t size;
};

/* enum ktrail_item_kind says what @name and @detail are. */
struct item {
	struct ktrail_abi_item head;
	const char *name;
	const char *detail;
};

extern const char *const route_names[KTRAIL_ROUTES];

bool is_module_loaded(void);

/* Into the kernel. It then counts as loaded. */
bool is_built_in(void);

/*
 * Adds the events that @pattern matches, or all for "". Returns 0 or an errno:
 * ENOENT if ktrail is not loaded, ENOTTY if it is too old to answer.
 */
int catalogue_fetch(struct catalogue *catalogue, const char *pattern);

/* The same, but a failure is explained, and exits. */
void catalogue_add(struct catalogue *catalogue, const char *pattern);

/*
 * Likewise, and it prints what the module has to say. If nothing matches, it gives false, and
 * the reason or the name nearest to what was @typed.
 */
bool catalogue_add_matches(struct catalogue *catalogue, const char *pattern,
			   const char *typed);

/* Reads the item at *@offset and steps over it. False at the end. */
bool catalogue_next(const struct catalogue *catalogue, size_t *offset,
		    struct item *item);

#endif
