// SPDX-License-Identifier: GPL-2.0
/* ktrail recover: its options. */
#include "tools/recover/recover.h"

#include <locale.h>

#include "tools/recover/previous.h"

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

	/* Sessions' names are taken for UTF-8, whatever the user's locale. */
	setlocale(LC_CTYPE, "C.UTF-8");

	if (is_previous)
		return recover_previous(folder, is_kept);
	return recover_dumps(argv + optind, argc - optind, boot, folder);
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
