// SPDX-License-Identifier: GPL-2.0
#include "lib/pattern.h"

#include "lib/glob.h"
#include "lib/spelling.h"

/* The group in which perf and tracefs have the system calls. */
#define CALL_GROUP "syscalls"
#define SEPARATORS ":/"

/*
 * What stands before a call's name in that of an entry or an exit. A late event
 * is recorded only after its entry, so the names of the two select both.
 */
static const struct side_prefix {
	const char *text;
	unsigned int kind;
	bool is_compat_only;
} side_prefixes[] = {
	{ "syscall_entry_", PATTERN_ENTRY, false },
	{ "syscall_late_", PATTERN_ENTRY, false },
	{ "syscall_exit_", PATTERN_EXIT, false },
	{ "sys_enter_", PATTERN_ENTRY, false },
	{ "sys_exit_", PATTERN_EXIT, false },
	{ "compat_syscall_entry_", PATTERN_ENTRY, true },
	{ "compat_syscall_late_", PATTERN_ENTRY, true },
	{ "compat_syscall_exit_", PATTERN_EXIT, true },
	{},
};

/* Text that is pasted brings these: no-break and zero-width spaces, and a BOM. */
static const char *const blanks[] = {
	" ", "\t", "\r", "\n", "\xc2\xa0", "\xe2\x80\x8b", "\xef\xbb\xbf", NULL,
};

/* What follows @prefix in @text, or NULL if it is not there. */
static const char *after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return strncmp(text, prefix, length) ? NULL : text + length;
}

static char *trim(char *text)
{
	const char *const *blank = blanks;

	while (*blank) {
		size_t size = strlen(*blank), length = strlen(text);

		if (after(text, *blank)) {
			text += size;
			blank = blanks;
		} else if (length >= size &&
			   !strcmp(text + length - size, *blank)) {
			text[length - size] = '\0';
			blank = blanks;
		} else {
			blank++;
		}
	}
	return text;
}

/* Takes the last two parts, so "tracepoint:sched:sched_switch:" does too. */
static void split(struct pattern *pattern)
{
	char *rest = pattern->parts, *part;

	pattern->group = NULL;
	pattern->name = "";
	while ((part = strsep(&rest, SEPARATORS))) {
		part = trim(part);
		if (!*part)
			continue;
		if (!*pattern->name && rest &&
		    !strcmp(part, PATTERN_FUNCTION_GROUP)) {
			pattern->group = part;
			pattern->name = rest;
			return;
		}
		pattern->group = pattern->name;
		pattern->name = part;
	}
	if (pattern->group &&
	    (!*pattern->group || !strcmp(pattern->group, "*")))
		pattern->group = NULL;
}

static bool has_side_prefix(const char *name)
{
	/* That is a call's symbol, since no call is named "group". */
	if (!strcmp(name, "sys_exit_group"))
		return false;
	return after(name, "syscall") || after(name, "compat_syscall") ||
	       after(name, "sys_enter_") || after(name, "sys_exit_");
}

/* The call in a symbol such as "__x64_sys_read" or "__NR_read", or NULL. */
static const char *call_in_symbol(const char *name)
{
	const char *infix = after(name, "__") ? strstr(name, "_sys_") : NULL;

	if (infix)
		return after(infix, "_sys_");
	return after(name, "__nr_")		  ?:
		       after(name, "compat_sys_") ?:
						    after(name, "sys_");
}

/* Could a name that begins like a call's symbol mean these two tracepoints? */
static bool may_be_raw_tracepoint(const char *name)
{
	return after(name, "sys_") &&
	       (strchr(name, '*') || !strcmp(name, "sys_enter") ||
		!strcmp(name, "sys_exit"));
}

static void find_call(struct pattern *pattern)
{
	const char *name = pattern->name, *symbol = call_in_symbol(name);
	bool is_surely_call = pattern->group;

	pattern->sides = 0;
	pattern->call = NULL;
	pattern->names_side = false;
	if (pattern->group && !kt_glob_matches(pattern->group, CALL_GROUP))
		return;

	if (!pattern->group && !strcmp(name, CALL_GROUP)) {
		pattern->call = "*";
		is_surely_call = true;
	} else if (has_side_prefix(name)) {
		pattern->names_side = is_surely_call = true;
	} else {
		pattern->call = symbol ?: name;
		is_surely_call |= symbol && !may_be_raw_tracepoint(name);
		/* As in "syscalls:sys_*_read" and "syscalls:*enter_read". */
		pattern->names_side = pattern->group &&
				      (may_be_raw_tracepoint(name) ||
				       strstr(name, "enter_") ||
				       strstr(name, "exit_"));
	}
	pattern->sides = pattern->kinds & PATTERN_CALL;
	if (!pattern->sides && is_surely_call)
		pattern->sides = PATTERN_CALL;
}

void kt_pattern_parse(struct pattern *pattern, const char *typed,
		      unsigned int kinds)
{
	size_t i;

	snprintf(pattern->parts, PATTERN_SIZE, "%s", typed);
	snprintf(pattern->text, PATTERN_SIZE, "%s", trim(pattern->parts));
	for (i = 0; i < PATTERN_SIZE; i++) {
		pattern->parts[i] = ascii_lower(pattern->text[i]);
		if (!pattern->text[i])
			break;
	}
	pattern->kinds = kinds;
	split(pattern);
	find_call(pattern);
}

static bool is_match(const char *glob, const char *name)
{
	return name && kt_glob_matches_any_case(glob, name, SIZE_MAX);
}

static bool matches_name(const char *glob, const struct event_names *event)
{
	return is_match(glob, event->name) || is_match(glob, event->alias);
}

/* As in tracefs's set_event, a word alone may be a group. */
static bool names_group(const struct pattern *pattern,
			const struct event_names *event)
{
	return !pattern->group && !strchr(pattern->name, '*') &&
	       is_match(pattern->name, event->group);
}

static bool requests(const struct pattern *pattern,
		     const struct event_names *event)
{
	const char *name = pattern->name;

	if (pattern->group)
		return event->group && !strcmp(pattern->group, event->group) &&
		       matches_name(name, event);
	if (strchr(name, '*') && !(event->group && after(name, event->group)))
		return false;
	return is_match(name, event->name) || names_group(pattern, event);
}

static bool matches_tracepoint(const struct pattern *pattern,
			       const struct event_names *event)
{
	if (event->is_on_request)
		return requests(pattern, event);
	if (!pattern->group && !strcmp(pattern->name, "*"))
		return !event->is_not_for_star;

	/* A module's own event may have a separator in its name. */
	if (matches_name(pattern->text, event))
		return true;
	if (pattern->group)
		return is_match(pattern->group, event->group) &&
		       matches_name(pattern->name, event);
	return matches_name(pattern->name, event) ||
	       names_group(pattern, event);
}

/* Steps *@word to the next of a list with blanks between. Returns its length. */
static size_t next_word(const char **word, size_t length)
{
	if (!*word)
		return 0;
	*word += length;
	*word += **word == ' ';
	return strcspn(*word, " ");
}

/* Called for each name of a call. Returns true to stop. */
typedef bool name_visitor(const char *typed, const char *name, size_t length,
			  void *data);

static bool visit_sides(const struct pattern *pattern,
			const struct event_names *event, const char *call,
			size_t length, name_visitor *visit, void *data)
{
	const struct side_prefix *prefix;
	char name[SPELLING_NAME_MAX];

	for (prefix = side_prefixes; prefix->text; prefix++) {
		size_t start = strlen(prefix->text);

		if (prefix->kind != event->side ||
		    (prefix->is_compat_only && !event->is_compat) ||
		    start + length > sizeof(name))
			continue;
		memcpy(name, prefix->text, start);
		memcpy(name + start, call, length);
		if (visit(pattern->name, name, start + length, data))
			return true;
	}
	return false;
}

static bool visit_call(const struct pattern *pattern, const char *typed_call,
		       const struct event_names *event, name_visitor *visit,
		       void *data)
{
	const char *call = event->alias, *synonym = event->synonyms;
	size_t length = strlen(call), synonym_length = 0;

	if (typed_call && event->is_nameless && strcmp(typed_call, "*"))
		typed_call = NULL;
	while (length) {
		if (typed_call && visit(typed_call, call, length, data))
			return true;
		if (pattern->names_side &&
		    visit_sides(pattern, event, call, length, visit, data))
			return true;
		length = synonym_length = next_word(&synonym, synonym_length);
		call = synonym;
	}
	return false;
}

static bool stop_at_match(const char *typed, const char *name, size_t length,
			  void *data __always_unused)
{
	return kt_glob_matches_any_case(typed, name, length);
}

bool kt_pattern_matches(const struct pattern *pattern,
			const struct event_names *event)
{
	if (!event->side)
		return pattern->kinds & PATTERN_TRACEPOINT &&
		       matches_tracepoint(pattern, event);
	return pattern->sides & event->side &&
	       visit_call(pattern, pattern->call, event, stop_at_match, NULL);
}

bool kt_pattern_is_open(const struct pattern *pattern,
			const struct event_names *event)
{
	return pattern->kinds &&
	       (strchr(pattern->text, '*') || names_group(pattern, event));
}

/* @data is the least distance so far. */
static bool measure(const char *typed, const char *name, size_t length,
		    void *data)
{
	unsigned int *distance = data;

	*distance = spelling_distance(typed, name, length, *distance);
	return false;
}

static bool is_for_calls_alone(const struct pattern *pattern)
{
	return !(pattern->kinds & PATTERN_TRACEPOINT) ||
	       (pattern->group && !strcmp(pattern->group, CALL_GROUP));
}

void kt_pattern_consider(const struct pattern *pattern,
			 const struct event_names *event,
			 struct nearest_name *nearest)
{
	unsigned int limit = nearest->name ? nearest->distance : PATTERN_SIZE;
	unsigned int distance = limit;
	const char *name = event->name;

	if (event->side) {
		/* Also for a tracepoint's pattern, which may lack --syscall. */
		visit_call(pattern,
			   pattern->call || pattern->names_side ?
				   pattern->call :
				   pattern->name,
			   event, measure, &distance);
		if (pattern->kinds & PATTERN_CALL && pattern->call)
			name = event->alias;
	} else if (!is_for_calls_alone(pattern)) {
		measure(pattern->name, name, strlen(name), &distance);
		if (event->alias)
			measure(pattern->name, event->alias,
				strlen(event->alias), &distance);
	}
	if (distance < limit)
		*nearest = (struct nearest_name){ name, distance };
}
