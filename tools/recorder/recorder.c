// SPDX-License-Identifier: GPL-2.0
/* ktrail recorder: the permanent recorder, as its systemd unit drives it. */
#include "tools/recorder/recorder.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/save.h"

/* Every descriptor of the module goes, and with them the triggers. */
static enum status watch(const struct config *config)
{
	char *words[] = {
		program_invocation_name, "recorder", "watch", "--config",
		(char *)config->path,	 NULL
	};

	recorder_watch(config);
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
	execvp(*words, words);
	complain("cannot read the triggers again: %m");
	return STATUS_FAILED;
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{},
	};
	static const struct {
		const char *name;
		enum status (*run)(const struct config *config);
	} actions[] = {
		{ "check", recorder_check },
		{ "start", recorder_start },
		{ "watch", watch },
	};
	const char *path = CONFIG_PATH, *word;
	static struct config config;

	while (next_option(argc, argv, options) != -1)
		path = optarg;
	word = argc == optind + 1 ? argv[optind] : "";
	if (!strcmp(word, "stop"))
		return end_recorder() ? STATUS_OK : STATUS_FAILED;
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(word, actions[i].name)) {
			config_read(&config, path);
			recorder_settle_disk_limit(&config);
			return actions[i].run(&config);
		}
	}
	usage_error("say one of check, start, watch and stop");
}

const struct command recorder_command = {
	.name = "recorder",
	.summary = "start or stop the permanent recorder",
	.help = "Usage: ktrail recorder check|start|watch|stop [--config=FILE]\n"
		"Drives the flight recorder that is left on. 'systemctl enable --now\n"
		"ktrail-recorder' does so at each boot.\n"
		"\n"
		"  check  try the file, and change nothing\n"
		"  start  save an earlier boot's trace, and take over from what runs\n"
		"  watch  wait for the triggers, and save a snapshot for each\n"
		"  stop   end the recorder, and save nothing\n"
		"\n"
		"  -c, --config=FILE  in place of " CONFIG_PATH "\n",
	.run = run,
};
