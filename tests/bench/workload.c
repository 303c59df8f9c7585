// SPDX-License-Identifier: GPL-2.0
/*
 * usage: workload NAME BATCHES STEPS [longest]
 *
 * Repeats one small step, and prints the nanoseconds that each batch took.
 * With "longest", those of its longest step, unless a timer interrupted it.
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "tests/bench/now.h"

static const char missing_path[] =
	"/tmp/a/path/of/forty-six/bytes/that/is/missing";
_Static_assert(sizeof(missing_path) == 46 + 1, "the path has the stated size");

static int ping[2], pong[2];
static int timer, oom_score;
static pid_t self;

static void start_partner(void)
{
	char token;
	pid_t child;

	if (pipe(ping) || pipe(pong))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (child)
		return;

	close(ping[1]);
	while (read(ping[0], &token, 1) == 1)
		if (write(pong[1], &token, 1) != 1)
			err(1, "write");
	_exit(0);
}

static void ping_pong(void)
{
	char token = 0;

	if (write(ping[1], &token, 1) != 1 || read(pong[0], &token, 1) != 1)
		err(1, "ping-pong");
}

static void ignore_signal(void)
{
	self = getpid();
	signal(SIGURG, SIG_IGN);
	/* The name that the filter asks for. */
	prctl(PR_SET_NAME, "load");
}

static void send_signal(void)
{
	kill(self, SIGURG);
}

static void create_timer(void)
{
	timer = timerfd_create(CLOCK_MONOTONIC, 0);
	if (timer < 0)
		err(1, "timerfd_create");
}

static void arm_timer(void)
{
	const struct itimerspec far_off = { .it_value.tv_sec = 3600 };

	timerfd_settime(timer, 0, &far_off, NULL);
}

static void close_nothing(void)
{
	close(-1);
}

static void open_missing(void)
{
	openat(AT_FDCWD, missing_path, O_RDONLY);
}

static void ask_parent(void)
{
	getppid();
}

static void open_oom_score(void)
{
	oom_score = open("/proc/self/oom_score_adj", O_WRONLY);
}

static void adjust_oom_score(void)
{
	if (write(oom_score, "0", 1) != 1)
		err(1, "oom_score_adj");
}

static const struct workload {
	const char *name;
	void (*step)(void);
	void (*prepare)(void);
} workloads[] = {
	{ "switch", ping_pong, start_partner },
	{ "signal", send_signal, ignore_signal },
	{ "timer", arm_timer, create_timer },
	{ "close", close_nothing, NULL },
	{ "openat", open_missing, NULL },
	{ "getppid", ask_parent, NULL },
	{ "oom", adjust_oom_score, open_oom_score },
};

static const struct workload *find_workload(const char *name)
{
	for (size_t i = 0; i < sizeof(workloads) / sizeof(*workloads); i++)
		if (!strcmp(workloads[i].name, name))
			return &workloads[i];
	errx(2, "no workload is called %s", name);
}

static void time_batch(void (*step)(void), int steps)
{
	long long began = now();

	while (steps--)
		step();
	printf("%lld\n", now() - began);
}

static long timer_interrupts(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	char line[256];
	long count;

	while (file && fgets(line, sizeof(line), file)) {
		if (sscanf(line, " LOC: %ld", &count) == 1) {
			fclose(file);
			return count;
		}
	}
	errx(1, "cannot count timer interrupts");
}

static void time_longest_step(void (*step)(void), int steps)
{
	long interrupts = timer_interrupts();
	long long longest = 0;

	while (steps--) {
		long long began = now(), took;

		step();
		took = now() - began;
		longest = took > longest ? took : longest;
	}
	if (timer_interrupts() == interrupts)
		printf("%lld\n", longest);
}

int main(int argc, char **argv)
{
	static char output[1 << 16];
	const struct workload *workload;
	int batches, steps;

	if (argc != 4 && argc != 5)
		errx(2, "usage: workload NAME BATCHES STEPS [longest]");
	workload = find_workload(argv[1]);
	batches = atoi(argv[2]);
	steps = atoi(argv[3]);

	if (workload->prepare)
		workload->prepare();
	/* A write would bring interrupts. */
	setvbuf(stdout, output, _IOFBF, sizeof(output));
	/* The first step may find pages missing. */
	workload->step();
	while (batches-- > 0) {
		if (argc == 5)
			time_longest_step(workload->step, steps);
		else
			time_batch(workload->step, steps);
	}
	return 0;
}
