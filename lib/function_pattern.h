/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A pattern for functions: "func:[MODULE:]GLOB[(MEMBER...)]". With "func_entry_" or
 * "func_exit_" in place of "func:", it selects one of each function's two events.
 */
#ifndef KTRAIL_LIB_FUNCTION_PATTERN_H
#define KTRAIL_LIB_FUNCTION_PATTERN_H

#include "lib/pattern.h"

#define FUNCTION_ENTRY_PREFIX "func_entry_"
#define FUNCTION_EXIT_PREFIX "func_exit_"

#define FUNCTION_MEMBERS_MAX 8

/* What may end a member. */
#define MEMBER_AS_TEXT ":string"
#define MEMBER_AS_USER_TEXT ":ustring"

/**
 * struct function_pattern - one, taken apart. It must not be copied
 * @parts: what @module and @glob point into
 * @module: a glob, or NULL for any. The kernel proper is "vmlinux"
 * @glob: for a function's name
 * @members: such as "file.f_flags name:string", however they were typed; or ""
 * @sides: PATTERN_ENTRY, PATTERN_EXIT or both
 */
struct function_pattern {
	char parts[PATTERN_SIZE];
	const char *module;
	const char *glob;
	char members[PATTERN_SIZE];
	unsigned int sides;
};

bool kt_is_function_pattern(const struct pattern *pattern);

/* For a pattern that is one. Returns NULL, or what is wrong with it. */
const char *kt_function_pattern_parse(struct function_pattern *functions,
				      const struct pattern *pattern);

/*
 * @module is "" for the kernel proper, and NULL if it is not known. The compiler's copies
 * of a function, such as "read.isra.0", go by its name too.
 */
bool kt_function_pattern_matches(const struct function_pattern *functions,
				 const char *module, const char *name);

#endif
