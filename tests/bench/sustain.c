// SPDX-License-Identifier: GPL-2.0
/*
 * sustain BATCHES CALLS PAUSE_US
 *
 * Calls close(-1) in batches, with a pause after each. Prints the elapsed time
 * and its own CPU time, in nanoseconds.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/bench/now.h"

int main(int argc, char **argv)
{
	long long began = now();
	long long used = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
	int calls, pause;

	if (argc != 4)
		errx(2, "usage: sustain BATCHES CALLS PAUSE_US");
	calls = atoi(argv[2]);
	pause = atoi(argv[3]);

	for (int batches = atoi(argv[1]); batches; batches--) {
		for (int i = 0; i < calls; i++)
			close(-1);
		if (pause)
			usleep(pause);
	}
	printf("%lld %lld\n", now() - began,
	       nanoseconds(CLOCK_THREAD_CPUTIME_ID) - used);
	return 0;
}
