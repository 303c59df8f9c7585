// SPDX-License-Identifier: GPL-2.0
/* ktrail recover: from a dump of physical memory to one trace per session. */
#include "tools/recover/recover.h"

#include <locale.h>
#include <search.h>
#include <stdlib.h>

#include "tools/recover/boots.h"
#include "tools/recover/previous.h"

static void explain_absence(const char *name, const struct memory *memory,
			    bool has_other_boots)
{
	if (is_out_of_reach(memory))
		complain(
			"no session can be recovered without the rest of the dump");
	else if (has_other_boots)
		complain("%s has no session of the boot in question", name);
	else if (memory->is_raw)
		complain(
			"%s is no ELF or kdump file and, read as raw memory, has no ktrail session",
			name);
	else
		complain("%s has no ktrail session", name);
}

static bool has_losses(const struct memory *memory)
{
	return memory->is_damaged || is_out_of_reach(memory);
}

/* Returns how many sessions there were. */
static size_t recover_sessions(const char *name, struct memory *memory,
			       const uint8_t *boot_id, struct harvest *harvest)
{
	struct sessions all, chosen;
	struct survey survey;
	bool is_unproven;

	survey_memory(&survey, memory);
	all = sessions_find(&survey);
	chosen = boots_choose(all, boot_id, &is_unproven);

	if (!chosen.count)
		explain_absence(name, memory, all.count);
	if (is_unproven)
		complain(
			"%s lacks a part of memory that would show these sessions to be of the last boot",
			name);
	if (chosen.count && (is_unproven || has_losses(memory)))
		complain(
			"whole rings or sessions may be missing, besides those named below");

	for (size_t i = 0; i < chosen.count; i++)
		session_recover(&chosen.list[i], harvest);
	harvest->is_incomplete |= is_unproven || has_losses(memory) ||
				  survey.is_incomplete;

	free(all.list);
	survey_free(&survey);
	return chosen.count;
}

enum status recover(const struct dump_file *files, size_t count,
		    const uint8_t *boot_id, struct output *output)
{
	const char *name = count == 1 ? files->name : "the split dump";
	struct memory *memory = memory_open(files, count);
	struct harvest harvest = { .output = output };
	enum status status = STATUS_FAILED;
	size_t nr_sessions = 0, size;
	char *summary;

	/* The summary comes last, and only for traces that reached the disk. */
	harvest.summary = allocated(open_memstream(&summary, &size));
	if (memory) {
		nr_sessions = recover_sessions(name, memory, boot_id, &harvest);
		memory->close(memory);
	}
	if (ferror(harvest.summary) || fclose(harvest.summary) || !summary)
		allocated(NULL);

	if (!nr_sessions || (!harvest.nr_traces && harvest.is_incomplete)) {
		if (nr_sessions)
			complain("no event could be recovered");
		output_abandon(output);
	} else if (output_commit(output)) {
		fputs(summary, stdout);
		status = harvest.is_incomplete ? STATUS_PARTIAL : STATUS_OK;
	}

	tdestroy(harvest.names, free);
	free(summary);
	return status;
}

static enum status recover_paths(char **paths, size_t count,
				 const uint8_t *boot_id, const char *folder)
{
	struct output *output = output_create(folder);
	enum status status = STATUS_FAILED;
	struct dump_file *files;
	size_t opened = 0;

	if (!output)
		return status;

	files = allocated(calloc(count, sizeof(*files)));
	while (opened < count &&
	       dump_file_open(&files[opened], paths[opened], folder))
		opened++;
	if (opened == count)
		status = recover(files, count, boot_id, output);
	else
		output_abandon(output);
	free(files);
	return status;
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "boot", required_argument, NULL, 'b' },
		{ "previous", no_argument, NULL, 'p' },
		{ "keep", no_argument, NULL, 'k' },
		{},
	};
	const char *folder = NULL, *boot = NULL;
	bool is_previous = false, is_kept = false;
	uint8_t boot_id[ID_SIZE];
	int letter;

	while ((letter = next_option(argc, argv, options)) != -1) {
		if (letter == 'o' || letter == 'b')
			*(letter == 'o' ? &folder : &boot) = optarg;
		else
			*(letter == 'p' ? &is_previous : &is_kept) = true;
	}
	if (is_previous && (argc > optind || boot))
		usage_error(
			"--previous reads this machine's reserved memory, and takes no dump or boot id");
	if (is_kept && !is_previous)
		usage_error(
			"--keep goes with --previous. A dump is never changed");
	if (argc == optind && !is_previous)
		usage_error(
			"name a dump file, or all the parts of a split one");
	if (!folder)
		usage_error("name a new folder for the traces, with -o");
	if (boot && !boot_id_parse(boot, boot_id))
		usage_error("%s is no boot id, which has 32 hexadecimal digits",
			    boot);

	/* Sessions' names are taken for UTF-8, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	if (is_previous)
		return recover_previous(folder, is_kept);
	return recover_paths(argv + optind, argc - optind,
			     boot ? boot_id : NULL, folder);
}

const struct command recover_command = {
	.name = "recover",
	.summary = "get traces back after a crash or a reset",
	.help = "Usage: ktrail recover DUMP... -o DIR [--boot=ID]\n"
		"   or: ktrail recover --previous [--keep] -o DIR\n"
		"Writes a CTF trace for each session that was alive when DUMP was taken, or the\n"
		"one that an earlier boot has left in the memory of ktrail.reserve=.\n"
		"\n"
		"DUMP is an ELF vmcore, a file from makedumpfile or QEMU (flattened or not), or\n"
		"a raw image of physical memory. - is standard input. Name all the parts of a\n"
		"split dump, in any order.\n"
		"\n"
		"  -o, --output=DIR  the new folder; each trace goes into DIR/SESSION\n"
		"  -b, --boot=ID     take this boot's sessions, not those of the last\n"
		"  -p, --previous    read the reserved memory, which is then free again\n"
		"  -k, --keep        but leave the trace there\n"
		"  -h, --help        show this help\n"
		"\n"
		"The exit status is 0 if all was recovered, 3 if a part was, and 1 if nothing.\n",
	.run = run,
};
