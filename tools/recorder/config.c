// SPDX-License-Identifier: GPL-2.0
#include "tools/recorder/config.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/client/filter.h"
#include "tools/command.h"
#include "tools/record/options.h"
#include "tools/text.h"
#include "tools/units.h"

#define FOLDER_USUAL "/var/log/ktrail"
#define INTERVAL_USUAL (60 * SECOND)
#define INTERVAL_MIN SECOND

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A trigger's name becomes part of a folder's. */
#define NAME_LETTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define NAME_LENGTH_MAX 32

enum section {
	NO_SECTION,
	RECORDER = 1,
	EVENTS = 2,
	TRIGGER = 4,
};

/* @given has a bit for each key that the section has had. */
struct parser {
	struct config *config;
	FILE *file;
	unsigned int line;
	enum section section;
	unsigned int given;
};

void config_blame(const struct config *config, unsigned int line)
{
	static char *place;

	free(place);
	place = line ? text_of("%s:%u", config->path, line) : NULL;
	set_place_of_complaints(place);
}

static struct group *last_group(const struct parser *parser)
{
	return &parser->config->groups[parser->config->nr_groups - 1];
}

static char *name_trigger(const struct config *config, const char *name)
{
	if (!name || name[strspn(name, NAME_LETTERS)] ||
	    strlen(name) > NAME_LENGTH_MAX)
		usage_error(
			"write [trigger NAME], with at most %d letters, digits, - and _",
			NAME_LENGTH_MAX);
	for (size_t i = 0; i < config->nr_groups; i++) {
		if (!strcmp(config->groups[i].trigger ?: "", name))
			usage_error("line %u has a trigger of that name too",
				    config->groups[i].line);
	}
	return allocated(strdup(name));
}

/* inih tells of no section that is empty, or that has the name of the one before. */
static void begin_section(struct parser *parser, const char *heading)
{
	char *copy = allocated(strndup(heading + 1, strcspn(heading + 1, "]")));
	const char *kind = strtok(copy, BLANKS "\"") ?: "";
	const char *name = strtok(NULL, "\"\r\n");
	struct config *config = parser->config;
	struct group group = { .line = parser->line,
			       .interval = INTERVAL_USUAL };

	parser->section = !strcasecmp(kind, "recorder") ? RECORDER :
			  !strcasecmp(kind, "events")	? EVENTS :
			  !strcasecmp(kind, "trigger")	? TRIGGER :
							  NO_SECTION;
	if (!parser->section || !strchr(heading, ']'))
		usage_error(
			"the sections are [recorder], [events] and [trigger NAME]");
	if (parser->section == TRIGGER)
		group.trigger = name_trigger(
			config, name ? strtok((char *)name, BLANKS) : NULL);
	if (parser->section != RECORDER) {
		config->groups = allocated(reallocarray(
			config->groups, config->nr_groups + 1, sizeof(group)));
		config->groups[config->nr_groups++] = group;
	}
	parser->given = 0;
	free(copy);
}

/* A # after a blank begins one, unless it is between a filter's quotes. */
static void cut_comment(char *line)
{
	bool is_quoted = false;

	for (char *at = line; *at; at++) {
		is_quoted ^= *at == '"';
		if (*at == '#' && !is_quoted &&
		    (at == line || isspace((unsigned char)at[-1]))) {
			*at = '\0';
			return;
		}
	}
}

/* Without its indentation, which inih would take for the last value going on. */
static char *next_line(char *to, int room, void *data)
{
	struct parser *parser = data;
	char *line = NULL, *start;
	ssize_t length = getline(&line, &(size_t){ 0 }, parser->file);

	if (length < 0) {
		free(line);
		return NULL;
	}
	config_blame(parser->config, ++parser->line);
	if (strlen(line) != (size_t)length)
		usage_error(
			"this is no plain text. If it is UTF-16, save it as UTF-8");

	start = line + (strncmp(line, BYTE_ORDER_MARK, 3) ? 0 : 3);
	start += strspn(start, BLANKS);
	cut_comment(start);
	if (snprintf(to, room, "%s", *start == ';' ? "" : start) >= room - 1)
		usage_error(
			"a line has at most %d characters. To go on, repeat its key on the next",
			room - 3);
	if (*to == '[')
		begin_section(parser, to);
	else if (*to && !strchr(to, '='))
		usage_error(
			"a line is a [section], a key = value or a # comment");
	free(line);
	return to;
}

static void add_words(struct words *words, const char *value, unsigned int line)
{
	char **texts = NULL, *copy = allocated(strdup(value));
	size_t count = 0;

	parse_patterns(&texts, &count, copy);
	words->each = allocated(reallocarray(words->each, words->count + count,
					     sizeof(*words->each)));
	for (size_t i = 0; i < count; i++)
		words->each[words->count++] =
			(struct word){ allocated(strdup(texts[i])), line };
	free(texts);
	free(copy);
}

static void set_size(struct parser *parser, const char *value)
{
	parser->config->size = parse_size("size", value);
	parser->config->size_line = parser->line;
}

static void add_contexts(struct parser *parser, const char *value)
{
	add_words(&parser->config->contexts, value, parser->line);
}

static void set_folder(struct parser *parser, const char *value)
{
	if (*value != '/')
		usage_error(
			"the folder must be a whole path, which begins with /");
	parser->config->folder = allocated(strdup(value));
}

static void set_disk_limit(struct parser *parser, const char *value)
{
	parser->config->disk_limit = parse_size("disk_limit", value);
	parser->config->disk_limit_line = parser->line;
}

static void add_patterns(struct parser *parser, const char *value)
{
	add_words(&last_group(parser)->patterns, value, parser->line);
}

static void add_to_filter(struct parser *parser, const char *value)
{
	struct word *filter = &last_group(parser)->filter;
	char *before = filter->text;

	filter->text =
		text_of("%s%s%s", before ?: "", before ? " " : "", value);
	filter->line = filter->line ?: parser->line;
	free(before);
}

static void set_interval(struct parser *parser, const char *value)
{
	last_group(parser)->interval = parse_duration("interval", value, true);
	if (last_group(parser)->interval < INTERVAL_MIN)
		usage_error("the interval is 1s at least");
}

static const struct key {
	const char *name;
	unsigned int sections;
	bool may_repeat;
	void (*take)(struct parser *parser, const char *value);
} keys[] = {
	{ "size", RECORDER, false, set_size },
	{ "contexts", RECORDER, true, add_contexts },
	{ "folder", RECORDER, false, set_folder },
	{ "disk_limit", RECORDER, false, set_disk_limit },
	{ "match", EVENTS | TRIGGER, true, add_patterns },
	{ "filter", EVENTS | TRIGGER, true, add_to_filter },
	{ "interval", TRIGGER, false, set_interval },
};

/* Shells want quotes around a value, so people write them here too. */
static char *unquoted(const char *value)
{
	size_t length = strlen(value);
	bool is_quoted = length > 1 && strchr("'\"", *value) &&
			 strchr(value + 1, *value) == value + length - 1;

	return allocated(strndup(value + is_quoted, length - 2 * is_quoted));
}

static int take_pair(void *data, const char *section, const char *name,
		     const char *value)
{
	struct parser *parser = data;
	struct suggestion best = {};
	char *plain;

	(void)section;
	if (!parser->section)
		usage_error("%s comes before any [section]", name);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!(keys[i].sections & parser->section))
			continue;
		suggest(&best, name, keys[i].name);
		if (strcasecmp(name, keys[i].name))
			continue;
		if (parser->given & 1 << i && !keys[i].may_repeat)
			usage_error("%s is given twice", name);
		if (!*(plain = unquoted(value)))
			usage_error("%s has no value", name);
		parser->given |= 1 << i;
		keys[i].take(parser, plain);
		free(plain);
		return true;
	}
	if (best.name)
		usage_error("this section has no key %s. Did you mean %s?",
			    name, best.name);
	usage_error("this section has no key %s. 'man ktrail' lists them",
		    name);
}

static void finish_group(const struct config *config, struct group *group)
{
	struct filter_mistake mistake;

	config_blame(config, group->line);
	if (!group->patterns.count)
		usage_error(
			"this section names no events. Add match = PATTERN");
	if (!group->filter.text)
		return;
	config_blame(config, group->filter.line);
	group->bytecode = filter_compile(group->filter.text, &mistake);
	if (!group->bytecode)
		refuse_filter(group->filter.text, mistake.at, mistake.reason);
}

void config_read(struct config *config, const char *path)
{
	struct parser parser = { .config = config, .file = fopen(path, "re") };
	int bad_line;

	*config = (struct config){ .path = path, .folder = FOLDER_USUAL };
	bad_line = parser.file ? ini_parse_stream(next_line, &parser, take_pair,
						  &parser) :
				 -1;
	if (bad_line < 0 || ferror(parser.file)) {
		complain("cannot read %s: %m", path);
		exit(STATUS_FAILED);
	}
	fclose(parser.file);
	config_blame(config, (unsigned int)bad_line ?: parser.line ?: 1);
	if (bad_line)
		usage_error(
			"a line is a [section], a key = value or a # comment");
	if (!config->nr_groups)
		usage_error("the file has no [events]");
	for (size_t i = 0; i < config->nr_groups; i++)
		finish_group(config, &config->groups[i]);
	config_blame(config, 0);
}
