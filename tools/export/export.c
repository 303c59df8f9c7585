// SPDX-License-Identifier: GPL-2.0
/* ktrail export: a trace, for a viewer that cannot read CTF. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/export/perfetto.h"
#include "tools/export/stacks.h"
#include "tools/output.h"
#include "tools/read/output.h"

/* Those without @write are written as the trace is read. */
static const struct export_format {
	const char *name;
	void (*write)(FILE *file, const struct profile *profile, bool is_time);
} formats[] = {
	{ "perfetto", NULL },
	{ "folded", write_folded },
	{ "flamegraph", write_flame_graph },
};

static const struct export_format *format = formats;
static struct ids ids;
static struct profile profile = { .ids = &ids };
static bool is_off_cpu;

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
	size_t size = file ? g_mapped_file_get_length(file) : 0;
	const char *text = size ? g_mapped_file_get_contents(file) : NULL;

	return size && (((*text == '\n' || *text == '<') &&
			 memmem(text, MIN(size, 256), EXPORT_SIGNATURE,
				strlen(EXPORT_SIGNATURE))) ||
			is_folded(text, size));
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

static void check_needs(struct machine *machine)
{
	const char *lack = (is_off_cpu ? lack_for_waits : lack_for_samples)(
		&machine->description);

	if (lack) {
		complain("%s", lack);
		exit(STATUS_FAILED);
	}
}

static void take_sample(struct machine *machine, struct thread *thread,
			const struct event *event)
{
	if (!is_off_cpu)
		profile_take_sample(&profile, machine, thread, event);
}

static void take_wait(struct machine *machine, struct thread *thread,
		      const struct span *span)
{
	(void)machine;
	if (is_off_cpu)
		profile_take_wait(&profile, thread, span);
}

static void tell_about_timeline(const struct machine *machine, const char *path)
{
	if (!machine->description.roles[ROLE_SWITCH])
		complain(
			"the trace lacks sched_switch, so there are no CPU tracks or thread states");
	if (machine->nr_losses)
		complain(
			"events were lost; the track 'Lost events' shows where");
	if (isatty(STDERR_FILENO))
		complain("open %s at https://ui.perfetto.dev", path);
}

static void tell_about_profile(const struct machine *machine)
{
	if (!profile.weight)
		complain("no thread was %s",
			 is_off_cpu ? "blocked" : "sampled");
	if (machine->nr_losses)
		complain("events were lost, so some stacks are missing");
}

static enum status convert(const char *folder, const char *path)
{
	static const struct observer profiler = {
		.wants_stacks = true,
		.begin = check_needs,
		.event = take_sample,
		.span = take_wait,
	};
	static struct machine machine;
	FILE *file = open_output(path);
	bool has_failed;

	atexit(remove_draft);
	if (!file ||
	    !machine_read(&machine,
			  format->write ? &profiler : perfetto_writer(file),
			  folder, true))
		return STATUS_FAILED;
	if (format->write)
		format->write(file, &profile, is_off_cpu);
	has_failed = ferror(file);
	if (fclose(file) || has_failed || (draft && rename(draft, path))) {
		complain("cannot write %s: %m", path);
		return STATUS_FAILED;
	}
	g_clear_pointer(&draft, g_free);

	if (machine.description.is_cut_short)
		complain(CUT_SHORT);
	if (format->write)
		tell_about_profile(&machine);
	else
		tell_about_timeline(&machine, path);
	return STATUS_OK;
}

static const struct export_format *find_format(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (!g_ascii_strcasecmp(name, formats[i].name))
			return &formats[i];
	}
	usage_error(
		"unknown format %s. There are perfetto, folded and flamegraph",
		name);
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'f' },
		{ "output", required_argument, NULL, 'o' },
		{ "off-cpu", no_argument, NULL, 'O' },
		{ "by-thread", no_argument, NULL, 't' },
		{ "pid", required_argument, NULL, 'p' },
		{ "symbols", required_argument, NULL, 'S' },
		{},
	};
	const char *path = NULL, *folder;
	int letter;

	while ((letter = next_option(argc, argv, options)) != -1) {
		if (letter == 'o')
			path = optarg;
		else if (letter == 'f')
			format = find_format(optarg);
		else if (letter == 'O')
			is_off_cpu = true;
		else if (letter == 't')
			profile.by_comm = true;
		else if (letter == 'p')
			parse_ids(&ids, optarg);
		else
			take_symbols_folder(optarg);
	}
	folder = take_folder(argc, argv);
	if (!path)
		usage_error("no output file given (-o FILE)");
	if (!format->write && (is_off_cpu || profile.by_comm || ids.count))
		usage_error(
			"--off-cpu, --by-thread and --pid need --format=folded or --format=flamegraph");
	return convert(folder, path);
}

const struct command export_command = {
	.name = "export",
	.summary = "convert a trace for ui.perfetto.dev, or draw a flame graph",
	.help = "Usage: ktrail export [OPTION]... -o FILE DIR\n"
		"Writes the trace in DIR for another viewer.\n"
		"\n"
		"  -f, --format=NAME  perfetto: a time line for ui.perfetto.dev, the default\n"
		"                     folded: a line for each stack, with its samples\n"
		"                     flamegraph: those stacks, as an SVG picture\n"
		"  -o, --output=FILE  a new file, or an earlier export\n"
		"  -O, --off-cpu      weigh stacks by the microseconds blocked in them\n"
		"  -t, --by-thread    begin each stack with its thread's name\n"
		"  -p, --pid=PID      only the stacks of this process or thread\n"
		"  -S, --symbols=DIR  also look there for the traced programs\n",
	.run = run,
};
