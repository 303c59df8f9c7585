// SPDX-License-Identifier: GPL-2.0
#include "tools/read/programs.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"
#include "tools/symbols/table.h"

#define DELETED " (deleted)"

static GPtrArray *folders;
static unsigned int nr_missing;
static const char *first_missing;

struct program *program_named(const char *id, const char *path)
{
	g_autofree char *key = g_strconcat(id, " ", path, NULL);
	static GHashTable *programs;
	struct program *program;

	programs = programs ?: g_hash_table_new(g_str_hash, g_str_equal);
	program = g_hash_table_lookup(programs, key);
	if (!program) {
		g_autofree char *kept = g_strndup(
			path, strlen(path) - (g_str_has_suffix(path, DELETED) ?
						      strlen(DELETED) :
						      0));

		program = g_new0(struct program, 1);
		program->id = g_intern_string(id);
		program->path = g_intern_string(kept);
		program->base_name = strrchr(program->path, '/');
		program->base_name = program->base_name ?
					     program->base_name + 1 :
					     program->path;
		g_hash_table_insert(programs, g_steal_pointer(&key), program);
	}
	return program;
}

void programs_add_folder(const char *folder)
{
	folders = folders ?: g_ptr_array_new();
	g_ptr_array_add(folders, g_strdup(folder));
}

/* A trace may name a device or a pipe, which it would not be harmless to open. */
static bool is_plain_file(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static GArray *read_saved(const char *folder, const char *id)
{
	g_autofree char *path =
		g_build_filename(folder, SYMBOLS_FOLDER, id, NULL);
	g_autofree char *text = NULL;

	return is_plain_file(path) &&
			       g_file_get_contents(path, &text, NULL, NULL) ?
		       symbols_parse(text) :
		       NULL;
}

static GArray *read_file(const char *folder, const char *name, const char *id)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	int fd = is_plain_file(path) ?
			 open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) :
			 -1;
	GArray *symbols;
	FILE *table;
	size_t size;
	char *text;

	if (fd < 0)
		return NULL;
	table = allocated(open_memstream(&text, &size));
	write_symbol_table(table, fd, id);
	fclose(table);
	symbols = symbols_parse(text);
	free(text);
	return symbols;
}

/* The user's folders come first, as those may have what a stripped program lacked. */
static GArray *search(const struct program *program)
{
	GArray *symbols = NULL;

	for (unsigned int i = 0; !symbols && folders && i < folders->len; i++) {
		const char *folder = folders->pdata[i];

		symbols =
			read_saved(folder, program->id)			      ?:
				read_file(folder, program->path, program->id) ?:
				read_file(folder, program->base_name,
					  program->id);
	}
	return symbols ?: read_file("/", program->path, program->id);
}

const GArray *program_symbols(struct program *program)
{
	if (!program->is_searched && is_file_id(program->id)) {
		program->symbols = search(program);
		if (!program->symbols && !nr_missing++)
			first_missing = program->path;
	}
	program->is_searched = true;
	return program->symbols;
}

void warn_about_programs(void)
{
	if (nr_missing)
		complain(
			"%s%s not here in the build that was traced, so some frames have no names. --symbols=DIR says where to look",
			first_missing,
			nr_missing > 1 ? " and others are" : " is");
}
