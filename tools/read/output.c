// SPDX-License-Identifier: GPL-2.0
#include "tools/read/output.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/read/programs.h"

const struct colours *colours(void)
{
	static const struct colours none = { "", "", "", "", "" };
	static const struct colours some = { "\033[1m", "\033[2m", "\033[31m",
					     "\033[33m", "\033[0m" };
	static const struct colours *chosen;

	if (!chosen)
		chosen = isatty(STDOUT_FILENO) &&
					 !*(getenv("NO_COLOR") ?: "") &&
					 g_strcmp0(getenv("TERM"), "dumb") ?
				 &some :
				 &none;
	return chosen;
}

const char *take_folder(int argc, char **argv)
{
	if (optind == argc)
		usage_error("no trace folder given");
	if (optind + 1 < argc)
		usage_error(
			"unexpected argument %s; one folder is read at a time",
			argv[optind + 1]);
	signal(SIGPIPE, SIG_DFL);
	return argv[optind];
}

void take_symbols_folder(const char *path)
{
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		usage_error("--symbols takes a folder, and %s is none", path);
	programs_add_folder(path);
}

void add_cgroup_to_json(json_t *json, const struct cgroup *cgroup)
{
	if (cgroup)
		json_object_update_new(
			json, json_pack("{so so}", "cgroup",
					text_to_json(cgroup->path), "container",
					text_to_json(cgroup->container)));
}

json_t *text_to_json(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string_nocheck(valid) : json_null();
}

json_t *value_to_json(const struct value *value)
{
	json_t *json;

	switch (value->kind) {
	case VALUE_UNSIGNED:
	case VALUE_OCTAL:
		if (value->number > INT64_MAX)
			return json_sprintf("%" PRIu64, value->number);
		return json_integer(value->number);
	case VALUE_SIGNED:
		return json_integer(value->number);
	case VALUE_HEX:
		return json_sprintf("0x%" PRIx64, value->number);
	case VALUE_REAL:
		return isfinite(value->real) ? json_real(value->real) :
					       json_sprintf("%g", value->real);
	case VALUE_TEXT:
		return text_to_json(value_text(value));
	case VALUE_LIST:
		json = json_array();
		for_each_member(member, value)
			json_array_append_new(json, value_to_json(member));
		return json;
	case VALUE_STRUCT:
		json = json_object();
		for_each_member(member, value)
			json_object_set_new(json, member->name,
					    value_to_json(member));
		return json;
	default:
		return json_null();
	}
}

/* JSON allows DEL as it is, which is a control character all the same. */
static int print_piece(const char *text, size_t size, void *unused)
{
	(void)unused;
	for (size_t i = 0; i < size; i++) {
		if (text[i] == '\x7f')
			fputs("\\u007f", stdout);
		else
			putchar_unlocked(text[i]);
	}
	return 0;
}

void print_json(json_t *json, bool is_one_line)
{
	json_dump_callback(allocated(json), print_piece, NULL,
			   JSON_ENSURE_ASCII |
				   (is_one_line ? 0 : JSON_INDENT(2)));
	putchar('\n');
	json_decref(json);
}
