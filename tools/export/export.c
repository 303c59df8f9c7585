// SPDX-License-Identifier: GPL-2.0
/* ktrail export: a trace, for a viewer that cannot read CTF. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/export/perfetto.h"
#include "tools/output.h"
#include "tools/read/output.h"

/* A file that is not whole yet, and is removed if we exit. */
static char *draft;

static void remove_draft(void)
{
	if (draft)
		unlink(draft);
}

static bool is_export(const char *path)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
	size_t size = file ? MIN(g_mapped_file_get_length(file), 256) : 0;

	return size && *g_mapped_file_get_contents(file) == '\n' &&
	       memmem(g_mapped_file_get_contents(file), size, EXPORT_SIGNATURE,
		      strlen(EXPORT_SIGNATURE));
}

/* Complains and returns NULL on failure. A device or a pipe is written to as it is. */
static FILE *open_output(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
	struct stat old;
	bool exists = !stat(path, &old);
	int fd;

	if (g_file_test(metadata, G_FILE_TEST_IS_REGULAR)) {
		complain(
			"%s would lie in a trace's folder, where readers take every file for a stream",
			path);
		return NULL;
	}
	if (exists && S_ISREG(old.st_mode) && old.st_size && !is_export(path)) {
		complain("%s exists, and is no earlier export: name a new file",
			 path);
		return NULL;
	}

	if (exists && (!S_ISREG(old.st_mode) ||
		       g_file_test(path, G_FILE_TEST_IS_SYMLINK))) {
		fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	} else {
		draft = g_strconcat(path, ".XXXXXX", NULL);
		fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, FILE_MODE);
	}
	if (fd >= 0)
		return allocated(fdopen(fd, "w"));
	complain("cannot create %s: %m", path);
	draft = NULL;
	return NULL;
}

static enum status convert(const char *folder, const char *path)
{
	static struct machine machine;
	FILE *file = open_output(path);
	bool has_failed;

	atexit(remove_draft);
	if (!file ||
	    !machine_read(&machine, perfetto_writer(file), folder, true))
		return STATUS_FAILED;
	has_failed = ferror(file);
	if (fclose(file) || has_failed || (draft && rename(draft, path))) {
		complain("cannot write %s: %m", path);
		return STATUS_FAILED;
	}
	g_clear_pointer(&draft, g_free);

	if (!machine.description.roles[ROLE_SWITCH])
		complain(
			"the trace lacks sched_switch, so there are no CPU tracks or thread states");
	if (machine.nr_losses)
		complain(
			"events were lost; the track 'Lost events' shows where");
	if (machine.description.is_cut_short)
		complain(CUT_SHORT);
	if (isatty(STDERR_FILENO))
		complain("open %s at https://ui.perfetto.dev", path);
	return STATUS_OK;
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{},
	};
	const char *path = NULL, *folder;
	int letter;

	while ((letter = next_option(argc, argv, options)) != -1) {
		if (letter == 'o')
			path = optarg;
		else if (g_ascii_strcasecmp(optarg, "perfetto"))
			usage_error("unknown format %s. There is only perfetto",
				    optarg);
	}
	folder = take_folder(argc, argv);
	if (!path)
		usage_error("no output file given (-o FILE)");
	return convert(folder, path);
}

const struct command export_command = {
	.name = "export",
	.summary = "convert a trace for ui.perfetto.dev",
	.help = "Usage: ktrail export [--format=perfetto] -o FILE DIR\n"
		"Writes the trace in DIR for ui.perfetto.dev: CPU tracks, thread states, wake-ups,\n"
		"system calls as slices, and all other events.\n"
		"\n"
		"  -f, --format=NAME  perfetto, the only one\n"
		"  -o, --output=FILE  a new file, or an earlier export\n",
	.run = run,
};
