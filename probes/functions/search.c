// SPDX-License-Identifier: GPL-2.0
/* Finds the functions that ftrace can trace. Any other may lie on the way to a handler. */
#include <linux/bsearch.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "lib/glob.h"
#include "lib/spelling.h"
#include "probes/functions/function.h"
#include "src/base/host.h"

/* These switch stacks or serve hooked returns, where a hook would overflow the stack. */
static const char *const forbidden[] = {
	"__switch_to",
	"*rethook*",
	"*kretprobe*",
	"fprobe_*",
	"objpool_*",
	"rcu_read_lock*_held",
	"__ftrace_invalid_address*",
};

/**
 * struct search - one reading of the list
 * @functions: the pattern
 * @matches: so far, with one site each. There is room for FUNCTIONS_MAX
 * @nr_listed: the functions that it has met
 * @nr_matching: of those, the ones that match
 * @error: or 0
 * @distance: of @nearest from the pattern
 * @nearest: a name, when that is what it looks for
 */
struct search {
	const struct function_pattern *functions;
	struct matches *matches;
	unsigned int nr_listed;
	unsigned int nr_matching;
	int error;
	unsigned int distance;
	char nearest[SPELLING_NAME_MAX];
};

static bool is_forbidden(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(forbidden); i++) {
		if (kt_glob_matches_within(forbidden[i], name,
					   strcspn(name, ".")))
			return true;
	}
	return false;
}

/* "[ADDRESS ]NAME[ [MODULE]]" */
static bool read_line(char *line, struct text_symbol *symbol)
{
	symbol->address = FUNCTION_LIST_HAS_ADDRESSES ?
				  simple_strtoul(strsep(&line, " "), NULL, 16) :
				  0;
	symbol->name = strsep(&line, " ");
	symbol->module = kt_module_in_brackets(line);
	return symbol->name && *symbol->name;
}

static void take_line(char *line, void *data)
{
	struct search *search = data;
	struct matches *matches = search->matches;
	struct text_symbol symbol;
	struct match *match;

	search->nr_listed++;
	if (!read_line(line, &symbol) ||
	    !kt_function_pattern_matches(search->functions, symbol.module,
					 symbol.name) ||
	    is_forbidden(symbol.name) || ++search->nr_matching > FUNCTIONS_MAX)
		return;

	match = &matches->each[matches->count];
	match->name = kasprintf(GFP_KERNEL, "%s%c%s", symbol.name, '\0',
				symbol.module);
	if (!match->name) {
		search->error = -ENOMEM;
		return;
	}
	match->module = match->name + strlen(match->name) + 1;
	match->nr_sites = 1;
	match->sites[0] = symbol.address;
	matches->count++;
}

static void keep_if_nearer(char *line, void *data)
{
	struct search *search = data;
	struct text_symbol symbol;
	unsigned int distance;

	if (!read_line(line, &symbol) || is_forbidden(symbol.name))
		return;
	distance = spelling_distance(search->functions->glob, symbol.name,
				     strlen(symbol.name), search->distance);
	if (distance < search->distance) {
		search->distance = distance;
		strscpy(search->nearest, symbol.name, sizeof(search->nearest));
	}
}

static int read_list(void (*visit)(char *line, void *data),
		     struct search *search)
{
	struct vfsmount *tracefs = kt_mount("tracefs");
	int error;

	if (IS_ERR(tracefs))
		return PTR_ERR(tracefs) == -ENOMEM ? -ENOMEM : 0;
	error = kt_read_lines(tracefs, FUNCTION_LIST, visit, search);
	mntput(tracefs);
	return error ?: search->error;
}

static int compare_matches(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return strcmp(a->module, b->module) ?: strcmp(a->name, b->name);
}

struct match *kt_functions_find_match(const struct matches *matches,
				      const char *module, const char *name)
{
	/* Not initialised, as this runs for each of the kernel's symbols. */
	struct match key __uninitialized;

	key.name = (char *)name;
	key.module = module;
	return bsearch(&key, matches->each, matches->count, sizeof(key),
		       compare_matches);
}

static void merge_namesakes(struct matches *matches)
{
	struct match *from, *end = matches->each + matches->count, *last = NULL;

	sort(matches->each, matches->count, sizeof(*from), compare_matches,
	     NULL);
	matches->count = 0;
	for (from = matches->each; from < end; from++) {
		if (last && !compare_matches(last, from)) {
			if (last->nr_sites++ < FUNCTION_SITES_MAX)
				last->sites[last->nr_sites - 1] =
					from->sites[0];
			kfree(from->name);
		} else {
			last = &matches->each[matches->count++];
			*last = *from;
		}
	}
}

static void count_symbol(const struct text_symbol *symbol, void *matches)
{
	struct match *match =
		kt_functions_find_match(matches, symbol->module, symbol->name);

	if (match && match->nr_symbols++ < FUNCTION_SITES_MAX &&
	    !FUNCTION_LIST_HAS_ADDRESSES)
		match->sites[match->nr_symbols - 1] = symbol->address;
}

/* Without the list's addresses, the traceable ones of a name cannot be told from the rest. */
static bool can_be_hooked(const struct match *match)
{
	if (match->nr_sites > FUNCTION_SITES_MAX)
		return false;
	return FUNCTION_LIST_HAS_ADDRESSES ||
	       (match->nr_symbols == match->nr_sites &&
		(match->sites[0] || match->nr_sites == 1));
}

static void drop_ambiguous(struct matches *matches,
			   const struct pattern *pattern)
{
	struct match *from, *end = matches->each + matches->count;
	char first[SPELLING_NAME_MAX];
	unsigned int nr_dropped = 0;

	matches->count = 0;
	for (from = matches->each; from < end; from++) {
		if (can_be_hooked(from)) {
			matches->each[matches->count++] = *from;
			continue;
		}
		if (!nr_dropped++)
			strscpy(first, from->name, sizeof(first));
		kfree(from->name);
	}
	if (nr_dropped)
		ktrail_remark(
			pattern,
			"names that stand for several functions which cannot be told apart are left out: %u, such as %s",
			nr_dropped, first);
}

static int finish(struct search *search, const struct pattern *pattern)
{
	int error;

	if (!search->nr_listed)
		return ktrail_refuse(
			pattern, -EOPNOTSUPP,
			"tracefs lists no functions. It needs CONFIG_DYNAMIC_FTRACE");
	if (search->nr_matching > FUNCTIONS_MAX)
		return ktrail_refuse(
			pattern, -E2BIG,
			"it matches %u functions, and the limit is %u",
			search->nr_matching, FUNCTIONS_MAX);
	if (!search->nr_matching) {
		search->distance = PATTERN_SIZE;
		error = read_list(keep_if_nearer, search);
		ktrail_remark(
			pattern,
			"no traceable function matches so far; an inlined one is not. The nearest name is %s",
			search->nearest);
		return error;
	}

	merge_namesakes(search->matches);
	error = kt_for_each_text_symbol(count_symbol, search->matches);
	if (!error)
		drop_ambiguous(search->matches, pattern);
	return error;
}

int kt_functions_search(struct matches *matches, const struct pattern *pattern,
			const struct function_pattern *functions)
{
	struct search search = { functions, matches };
	int error;

	matches->count = 0;
	matches->each = kvcalloc(FUNCTIONS_MAX, sizeof(*matches->each),
				 GFP_KERNEL | __GFP_NOWARN);
	if (!matches->each)
		return -ENOMEM;
	error = read_list(take_line, &search) ?: finish(&search, pattern);
	if (error)
		kt_functions_free_matches(matches);
	return error;
}

void kt_functions_free_matches(struct matches *matches)
{
	while (matches->count)
		kfree(matches->each[--matches->count].name);
	kvfree(matches->each);
}
