// SPDX-License-Identifier: GPL-2.0
/*
 * lateness COMMAND...
 *
 * While the command runs, wakes every millisecond at real-time priority. Prints
 * the microseconds by which the latest wake-up was late.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/now.h"

#define PERIOD_US 1000

int main(int argc, char **argv)
{
	const struct sched_param urgent = { .sched_priority = 90 };
	pid_t child = argc > 1 ? fork() : -1;
	long long worst = 0;
	int status;

	if (!child)
		execvp(argv[1], argv + 1);
	if (child <= 0 || sched_setscheduler(0, SCHED_FIFO, &urgent))
		err(1, "cannot start");

	while (!waitpid(child, &status, WNOHANG)) {
		long long late = -now() / 1000 - PERIOD_US;

		usleep(PERIOD_US);
		late += now() / 1000;
		worst = late > worst ? late : worst;
	}
	printf("%lld\n", worst);
	return !!status;
}
