// SPDX-License-Identifier: GPL-2.0
/* From a dump of physical memory to one trace per session. */
#include <search.h>
#include <stdlib.h>

#include "tools/recover/boots.h"
#include "tools/recover/recover.h"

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

enum status recover_dumps(char **paths, size_t count, const char *boot,
			  const char *folder)
{
	enum status status = STATUS_FAILED;
	uint8_t boot_id[ID_SIZE];
	struct dump_file *files;
	struct output *output;
	size_t opened = 0;

	if (boot && !boot_id_parse(boot, boot_id))
		usage_error("%s is no boot id, which has 32 hexadecimal digits",
			    boot);
	output = output_create(folder);
	if (!output)
		return status;

	files = allocated(calloc(count, sizeof(*files)));
	while (opened < count &&
	       dump_file_open(&files[opened], paths[opened], folder))
		opened++;
	if (opened == count)
		status = recover(files, count, boot ? boot_id : NULL, output);
	else
		output_abandon(output);
	free(files);
	return status;
}
