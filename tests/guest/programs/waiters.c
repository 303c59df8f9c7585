// SPDX-License-Identifier: GPL-2.0
/*
 * waiters COUNT
 *
 * Has that many threads inside pause() at one time, then ends.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int nr_started;

static void *wait_for_the_end(void *unused)
{
	nr_started++;
	syscall(SYS_pause);
	return unused;
}

int main(int argc, char **argv)
{
	struct sched_param first_in_first_out = { .sched_priority = 1 };
	int count = argc > 1 ? atoi(argv[1]) : 0;
	pthread_attr_t small;
	pthread_t thread;
	cpu_set_t one;

	/* On one CPU and in this class, a thread runs until it blocks. */
	CPU_ZERO(&one);
	CPU_SET(0, &one);
	if (sched_setaffinity(0, sizeof(one), &one) ||
	    sched_setscheduler(0, SCHED_FIFO, &first_in_first_out))
		err(1, "scheduling");

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 65536);
	for (int i = 0; i < count; i++) {
		if (pthread_create(&thread, &small, wait_for_the_end, NULL))
			errx(1, "cannot start thread %d", i);
	}
	while (nr_started < count)
		sched_yield();
	return 0;
}
