// SPDX-License-Identifier: GPL-2.0
/* Compares a place in a tree with a path, name by name, so that its own path is never built. */
#include "lib/filter/bound.h"
#include "lib/glob.h"

/* The longest name of a folder, with its NUL. */
#define NAME_SIZE 256

/* @part is @length bytes of @path's text. */
static bool is_named(const char *name, const struct instruction *path,
		     const char *part, size_t length, bool is_last)
{
	char glob[NAME_SIZE];

	if (path->opcode != OP_GLOB)
		return !strncmp(name, part, length) &&
		       (!name[length] || (is_last && path->is_prefix));
	if (length >= sizeof(glob))
		return false;
	memcpy(glob, part, length);
	glob[length] = '\0';
	return kt_glob_matches(glob, name);
}

static bool matches_from(const struct filter_context *tree, unsigned int level,
			 const struct instruction *path, const char *at,
			 const char *end)
{
	for (; at < end; at++) {
		const char *part = at, *name;

		while (at < end && *at != '/')
			at++;
		if (at == part)
			continue;
		name = tree->level(level++);
		if (!name || !is_named(name, path, part, at - part, at == end))
			return false;
	}
	return true;
}

bool kt_tree_is_within(const struct filter_context *tree,
		       const struct instruction *path)
{
	size_t length = path->opcode == OP_GLOB ? strlen(path->text) :
						  path->length;
	const char *at = path->text, *end = at + length;
	size_t root = strlen(tree->root);
	unsigned int level;

	if (length >= root && !memcmp(at, tree->root, root) &&
	    (length == root || at[root] == '/'))
		return matches_from(tree, 1, path, at + root, end);
	if (length && *at == '/')
		return matches_from(tree, 1, path, at, end);

	/* Without a slash in front, it may begin at any level. */
	for (level = 1; tree->level(level); level++) {
		if (matches_from(tree, level, path, at, end))
			return true;
	}
	return false;
}
