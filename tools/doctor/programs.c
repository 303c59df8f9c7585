// SPDX-License-Identifier: GPL-2.0
/* The programs that drive ktrail and read its traces. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/doctor/ask.h"
#include "tools/doctor/checks.h"

#define VERSION(major, minor) ((major)*1000 + (minor))

#define OLDEST_LTTNG_TOOLS VERSION(2, 13)
#define FIRST_TO_RECORD_CTF_2 VERSION(2, 15)
#define FIRST_TO_READ_CTF_2 VERSION(2, 1)

/* @number is 0 if the program is absent. */
struct version {
	int number;
	const char *text;
};

/* Takes the first word with a dot, in "2.13.9" or "Babeltrace 2.0.4 ...". */
static struct version version_of(const char *program)
{
	char *answer = ask_command(text_of("%s --version", program));
	int major, minor;

	for (char *word = strtok(answer, " \n"); word;
	     word = strtok(NULL, " \n")) {
		if (sscanf(word, "%3d.%3d", &major, &minor) == 2)
			return (struct version){ VERSION(major, minor), word };
	}
	return (struct version){};
}

struct finding check_lttng_tools(void)
{
	struct version daemon = version_of("lttng-sessiond");

	if (!daemon.number)
		return FINDING(
			WARNING,
			"lttng-tools is not installed: 'ktrail record' works, but there are no lttng sessions",
			"sudo apt install lttng-tools");
	if (daemon.number < OLDEST_LTTNG_TOOLS)
		return FINDING(FAULT,
			       text_of("lttng-tools %s is older than 2.13",
				       daemon.text),
			       "sudo apt install --only-upgrade lttng-tools");
	return ALL_WELL(text_of("lttng-tools %s", daemon.text));
}

/*
 * A reader that reuses its events may leave the last text in an empty string.
 * Distributions patch their releases, so it is given such a trace to read.
 */
static bool shows_stale_texts(void)
{
	const char *surplus = ask_command(
		"trace=$(mktemp -d) || exit; "
		"echo '/* CTF 1.8 */ "
		"trace { major = 1; minor = 8; byte_order = le; }; "
		"event { name = e; fields := struct { string s; }; };' "
		">\"$trace/metadata\"; "
		"{ printf 'stale\\0%.0s' $(seq 100); head -c 100 /dev/zero; } "
		">\"$trace/stream\"; "
		"babeltrace2 \"$trace\" | tail -n +101 | grep -c stale; "
		"rm -r \"$trace\"");

	return atoi(surplus) > 0;
}

struct finding check_reader(void)
{
	struct version reader = version_of("babeltrace2");
	struct version daemon = version_of("lttng-sessiond");

	if (!reader.number)
		return FINDING(
			WARNING,
			"babeltrace2 is not installed, so traces must be read elsewhere",
			"sudo apt install babeltrace2");
	if (reader.number < FIRST_TO_READ_CTF_2 &&
	    daemon.number >= FIRST_TO_RECORD_CTF_2)
		return FINDING(
			FAULT,
			text_of("babeltrace2 %s cannot read CTF 2, which lttng-tools %s records by default",
				reader.text, daemon.text),
			"sudo lttng create --trace-format=ctf-1.8  # or install babeltrace2 2.1");
	if (shows_stale_texts())
		return FINDING(
			WARNING,
			text_of("babeltrace2 %s prints an earlier event's text in place of an empty string, so it shows false paths. babeltrace2 2.1 and babeltrace 1 are right",
				reader.text),
			"sudo apt install babeltrace  # and read with 'babeltrace DIR'");
	return ALL_WELL(text_of(
		"babeltrace2 %s reads CTF 1.8%s CTF 2", reader.text,
		reader.number < FIRST_TO_READ_CTF_2 ? ", but not" : " and"));
}
