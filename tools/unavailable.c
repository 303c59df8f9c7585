// SPDX-License-Identifier: GPL-2.0
/* Stands in for the parts of the command whose libraries the build lacked. */
#include "tools/command.h"
#include "tools/commands.h"
#include "tools/record/collector.h"
#include "tools/recover/recover.h"

#define UNAVAILABLE(word, needs)                                \
	static enum status refuse_##word(int argc, char **argv) \
	{                                                       \
		(void)argc, (void)argv;                         \
		complain(REASON(#word, needs));                 \
		return STATUS_FAILED;                           \
	}                                                       \
	const struct command word##_command = {                 \
		.name = #word,                                  \
		.summary = "(not in this build)",               \
		.help = REASON(#word, needs) ".\n",             \
		.run = refuse_##word,                           \
	}

#define REASON(what, needs)                                        \
	"this ktrail was built without '" what "'. Install " needs \
	", then build it again"

#define FOR_DUMPS                                                              \
	"the headers of libkdumpfile, libelf and zlib (Debian: " DUMP_PACKAGES \
	")"

#ifndef HAVE_ZLIB
UNAVAILABLE(recover, FOR_DUMPS);
#elif !defined(HAVE_DUMP_LIBRARIES)
enum status recover_dumps(char **paths, size_t count, const char *boot,
			  const char *folder)
{
	(void)paths, (void)count, (void)boot, (void)folder;
	complain(REASON("recover DUMP", FOR_DUMPS));
	return STATUS_FAILED;
}
#endif

#ifndef HAVE_RECORDER_LIBRARIES
UNAVAILABLE(recorder,
	    "the headers of zlib and inih (Debian: zlib1g-dev libinih-dev)");
#endif

#ifndef HAVE_READING_LIBRARIES
#define FOR_READING                                                                 \
	"libbabeltrace2 and the other reading libraries (Debian: " READING_PACKAGES \
	")"

UNAVAILABLE(trace, FOR_READING);
UNAVAILABLE(show, FOR_READING);
UNAVAILABLE(report, FOR_READING);
UNAVAILABLE(export, FOR_READING);

bool collector_prepare(int session)
{
	(void)session;
	complain(REASON("saving symbols", FOR_READING));
	return false;
}

/* Without a preparation there is nothing to start or to finish. */
void collector_start(struct collector *collector, int session,
		     const struct folder *folder)
{
	(void)collector, (void)session, (void)folder;
}

void collector_finish(struct collector *collector, struct folder *folder)
{
	(void)collector, (void)folder;
}

bool is_decodable(const char *folder)
{
	(void)folder;
	return true;
}

bool print_events_as_json(const struct catalogue *events, size_t count)
{
	(void)events, (void)count;
	complain(REASON("events --json", FOR_READING));
	return false;
}
#endif
