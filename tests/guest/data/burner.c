// SPDX-License-Identifier: GPL-2.0
/*
 * burner split|endless|block|load LIBRARY|log
 *
 * Spends its time in known chains of calls. The tests build it themselves, with
 * frame pointers, and also as a library.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))
#define ROUNDS 40

static volatile unsigned long counter;

/* The clock is read seldom, since the C library keeps no frames. */
static inline __attribute__((always_inline)) void burn(long milliseconds)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (int i = 0; i < 200000; i++)
			counter++;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000 +
			 (now.tv_nsec - start.tv_nsec) / 1000000 <
		 milliseconds);
}

#ifdef LIBRARY

KEPT void in_library(void)
{
	burn(500);
}

#else

static KEPT void heavy(void)
{
	burn(45);
}

static KEPT void light(void)
{
	burn(15);
}

/* syscall() keeps no frame, and so hides its caller. */
static KEPT long hidden(long number, long first, long second, long third)
{
	return syscall(number, first, second, third);
}

static KEPT void inner(const char *scene)
{
	if (!strcmp(scene, "block"))
		hidden(SYS_nanosleep, (long)&(struct timespec){ 0, 700000000 },
		       0, 0);
	else
		hidden(SYS_write, open("/proc/lttng-logger", O_WRONLY),
		       (long)"here", 4);
}

static KEPT void outer(char **words)
{
	if (!strcmp(words[0], "load")) {
		((void (*)(void))dlsym(dlopen(words[1], RTLD_NOW),
				       "in_library"))();
	} else if (!strcmp(words[0], "split") || !strcmp(words[0], "endless")) {
		for (int i = 0; i < ROUNDS || *words[0] == 'e'; i++) {
			heavy();
			light();
		}
	} else {
		inner(words[0]);
		/* On PREEMPT_RT, its files are found only while it lives. */
		usleep(200000);
	}
}

int main(int argc, char **argv)
{
	if (argc > 1)
		outer(argv + 1);
	return 0;
}

#endif
