/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Filters and captures. The bytecode that lttng-tools sends is verified once,
 * then bound to each event that its rule matches. Binding resolves names and
 * types, so that what runs for each hit only reads and compares.
 *
 * Loading and binding may sleep. The functions that free do not, and take NULL.
 */
#ifndef KTRAIL_LIB_FILTER_FILTER_H
#define KTRAIL_LIB_FILTER_FILTER_H

#include "lib/port.h"

/* The limit for the code and its table of names together. */
#define BYTECODE_MAX_SIZE 65536
/* The depth of the operand stack. Only right-nested expressions deepen it. */
#define BYTECODE_MAX_DEPTH 16

struct bytecode;
struct filter;
struct captures;

/*
 * One of @number, @text and @level is set. A text ends at a NUL or at @text_size. @event
 * is what kt_filter_accepts() or kt_captures_write() was given.
 *
 * With @level, it is a place in a tree of folders, and equals the path of any folder
 * that it lies in. That gives the names on the way down, from level 1 on, and then NULL.
 * A path may begin with @root.
 */
struct filter_context {
	const char *name;
	s64 (*number)(const void *event);
	const char *(*text)(const void *event);
	size_t text_size;
	const char *(*level)(unsigned int level);
	const char *root;
};

/*
 * What names refer to. @payload is a struct that kt_ctf_is_valid() accepts; it and
 * the contexts outlive what is bound. @find_context gets no "$ctx." prefix.
 */
struct filter_scope {
	const struct ctf_type *payload;
	const struct filter_context *(*find_context)(const char *name);
};

/*
 * @name is the field or context at fault, as the user typed it, or NULL. It
 * points into the bytecode, where names later in the expression have higher
 * addresses. @is_unknown means that the scope has nothing of that name.
 */
struct filter_fault {
	const char *name;
	const char *reason;
	bool is_unknown;
};

/*
 * Verifies and copies @size bytes, of which the first @code_size are code.
 * Returns 0, -ENOMEM, or -EINVAL with a @reason. The result must outlive
 * whatever is bound to it.
 */
int kt_bytecode_load(const u8 *data, u32 size, u32 code_size, bool is_capture,
		     struct bytecode **loaded, const char **reason);
void kt_bytecode_free(struct bytecode *bytecode);

/* The name of the @index-th field or context read, or NULL past the last. */
const char *kt_bytecode_name(const struct bytecode *bytecode, u32 index);

/* Does @scope have @name, which came from kt_bytecode_name()? */
bool kt_filter_scope_has(const struct filter_scope *scope, const char *name);

/*
 * Returns 0 or -ENOMEM. Or fills @fault and returns -ENOENT for an unknown
 * name, and -EINVAL if the filter can never be true for another reason.
 */
int kt_filter_bind(const struct bytecode *bytecode,
		   const struct filter_scope *scope, struct filter **bound,
		   struct filter_fault *fault);
void kt_filter_free(struct filter *filter);

/* Does it read a field of the payload that is a text? Takes NULL. */
bool kt_filter_names_text(const struct filter *filter);

/* Any context. Never reads past @size. */
bool kt_filter_accepts(const struct filter *filter, const void *payload,
		       size_t size, const void *event);

/* Returns 0 or -ENOMEM. A capture that cannot be bound gives nil. */
int kt_captures_bind(struct bytecode *const *list, size_t count,
		     const struct filter_scope *scope, struct captures **bound);
void kt_captures_free(struct captures *captures);

/*
 * Any context. Writes a MessagePack array with one element for each capture,
 * and returns its size. A value that does not fit becomes nil. Returns 0 if
 * not even nils fit, or if there are no captures.
 */
size_t kt_captures_write(const struct captures *captures, const void *payload,
			 size_t size, const void *event, void *to, size_t room);

#endif
