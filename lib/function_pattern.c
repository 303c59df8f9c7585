// SPDX-License-Identifier: GPL-2.0
#include "lib/function_pattern.h"

#include "lib/glob.h"
#include "lib/spelling.h"

#define BLANKS " \t"
#define BETWEEN_MEMBERS BLANKS ",;"

static bool is_word(char c)
{
	return c == '_' || (c >= '0' && c <= '9') ||
	       (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}

static bool skip(const char **text, const char *prefix)
{
	size_t length = strlen(prefix);

	if (strncmp(*text, prefix, length))
		return false;
	*text += length;
	return true;
}

static unsigned int sides_of(const struct pattern *pattern)
{
	const char *text = pattern->text;

	if (!(pattern->kinds & PATTERN_TRACEPOINT))
		return 0;
	if (skip(&text, FUNCTION_ENTRY_PREFIX))
		return PATTERN_ENTRY;
	if (skip(&text, FUNCTION_EXIT_PREFIX))
		return PATTERN_EXIT;
	return pattern->group &&
			       !strcmp(pattern->group, PATTERN_FUNCTION_GROUP) ?
		       PATTERN_CALL :
		       0;
}

bool kt_is_function_pattern(const struct pattern *pattern)
{
	return sides_of(pattern);
}

/* Copies one member, which gets no longer. Gives false if it is malformed. */
static bool copy_member(const char **from, char **to)
{
	const char *at = *from, *end;

	do {
		at += strspn(at, BLANKS);
		if (!is_word(*at))
			return false;
		while (is_word(*at))
			*(*to)++ = *at++;
		*(*to)++ = '.';
		end = at;
		at += strspn(at, BLANKS);
	} while (skip(&at, "->") || skip(&at, "."));
	--*to;

	at = end;
	if (skip(&at, MEMBER_AS_TEXT) || skip(&at, MEMBER_AS_USER_TEXT)) {
		memcpy(*to, end, at - end);
		*to += at - end;
	}
	*from = at;
	return strchr(BETWEEN_MEMBERS ")", *at);
}

static const char *read_members(char *to, const char *at)
{
	unsigned int count = 0;

	while (*(at += strspn(at, BETWEEN_MEMBERS)) != ')') {
		if (!*at)
			return "a bracket is not closed. lttng cuts a name at each comma, so put spaces between members";
		if (count == FUNCTION_MEMBERS_MAX)
			return "it takes at most " __stringify(
				FUNCTION_MEMBERS_MAX) " members";
		if (count++)
			*to++ = ' ';
		if (!copy_member(&at, &to))
			return "a member is written as in file->f_flags or name:string";
	}
	*to = '\0';
	return at[1] ? "nothing may follow the bracket" : NULL;
}

/* Takes the blanks out. */
static void copy_names(char *to, const char *from, const char *end)
{
	for (; from < end; from++) {
		if (!strchr(BLANKS, *from))
			*to++ = *from == '-' ? '_' : *from;
	}
	*to = '\0';
}

const char *kt_function_pattern_parse(struct function_pattern *functions,
				      const struct pattern *pattern)
{
	const char *text = pattern->text, *bracket;
	char *colon;

	memset(functions, 0, sizeof(*functions));
	functions->sides = sides_of(pattern);
	if (!skip(&text, FUNCTION_ENTRY_PREFIX) &&
	    !skip(&text, FUNCTION_EXIT_PREFIX)) {
		/* The parts are in lower case, and members are not. */
		text += strlen(text) - min(strlen(text), strlen(pattern->name));
	}
	bracket = text + strcspn(text, "(");
	copy_names(functions->parts, text, bracket);

	functions->glob = functions->parts;
	colon = strchr(functions->parts, ':');
	if (colon) {
		*colon = '\0';
		functions->module = functions->parts;
		functions->glob = colon + 1;
	}
	if (!*functions->glob || colon == functions->parts ||
	    strchr(functions->glob, ':'))
		return "write func:GLOB or func:MODULE:GLOB";
	return *bracket ? read_members(functions->members, bracket + 1) : NULL;
}

bool kt_function_pattern_matches(const struct function_pattern *functions,
				 const char *module, const char *name)
{
	const char *dot = strchr(name, '.');

	if (functions->module && module &&
	    !kt_glob_matches_any_case(functions->module,
				      *module ? module : "vmlinux", SIZE_MAX))
		return false;
	return kt_glob_matches_any_case(functions->glob, name, SIZE_MAX) ||
	       (dot &&
		kt_glob_matches_any_case(functions->glob, name, dot - name));
}
