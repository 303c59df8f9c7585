// SPDX-License-Identifier: GPL-2.0
/* Stands in for "ktrail recover" in a build that lacked its libraries. */
#include "tools/recover/recover.h"

#define REASON                                                                \
	"this ktrail was built without 'recover'. Install the headers of "    \
	"libkdumpfile, libelf and zlib (Debian: libkdumpfile-dev libelf-dev " \
	"zlib1g-dev), then build it again"

static enum status run(__attribute__((unused)) int argc,
		       __attribute__((unused)) char **argv)
{
	complain(REASON);
	return STATUS_FAILED;
}

const struct command recover_command = {
	.name = "recover",
	.summary = "(not in this build)",
	.help = REASON ".\n",
	.run = run,
};
