// SPDX-License-Identifier: GPL-2.0
#include "tools/client/status.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/command.h"

#define PATIENCE_SECONDS 30
#define TRIES_PER_SECOND 20

void read_status(int tracer, struct ktrail_abi_status *status)
{
	if (!ioctl(tracer, KTRAIL_STATUS, status))
		return;
	if (errno == ENOTTY)
		complain(
			"the loaded module is older than this command. 'ktrail doctor' says how to replace it");
	else
		complain("cannot ask the module: %m");
	exit(STATUS_FAILED);
}

int ioctl_patiently(int fd, unsigned long request)
{
	int result, tries = PATIENCE_SECONDS * TRIES_PER_SECOND;

	while ((result = ioctl(fd, request)) < 0 && errno == EBUSY && tries--)
		usleep(1000000 / TRIES_PER_SECOND);
	return result;
}

const struct ending *ending_of(unsigned int ending)
{
	static const struct ending endings[] = {
		[KTRAIL_BOX_SUDDEN] = { "reset",
					"a sudden reset, as by a watchdog" },
		[KTRAIL_BOX_PANIC] = { "panic", "a panic" },
		[KTRAIL_BOX_EMERGENCY] = { "emergency",
					   "an emergency restart, as by SysRq b" },
		[KTRAIL_BOX_SHUTDOWN] = { "shutdown", "a clean shutdown" },
	};

	return &endings[ending < ARRAY_SIZE(endings) ? ending :
						       KTRAIL_BOX_SUDDEN];
}
