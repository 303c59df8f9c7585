// SPDX-License-Identifier: GPL-2.0
/*
 * execs32 COUNT COPY
 *
 * Has COUNT processes inside execveat() at once. They run COPY, a copy of this
 * program, and wait there for its lease.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "client.h"

int main(int argc, char **argv)
{
	int copy, started[2], status;

	if (argc != 3)
		return 0;

	signal(SIGIO, SIG_IGN);
	copy = MUST(open(argv[2], O_RDONLY));
	MUST(fcntl(copy, F_SETLEASE, F_WRLCK));
	MUST(pipe(started));
	for (int i = atoi(argv[1]); i; i--) {
		if (MUST(fork()))
			continue;
		close(started[1]);
		MUST(syscall(SYS_execveat, AT_FDCWD, argv[2], argv + 2, NULL,
			     0));
	}
	close(started[1]);
	MUST(read(started[0], &status, 1));
	sleep(1);

	MUST(fcntl(copy, F_SETLEASE, F_UNLCK));
	while (wait(&status) > 0) {
		if (status)
			errx(1, "status %#x", status);
	}
	return 0;
}
