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
#include <netinet/in.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/now.h"

static const char missing_path[] =
	"/tmp/a/path/of/forty-six/bytes/that/is/missing";
_Static_assert(sizeof(missing_path) == 46 + 1, "the path has the stated size");

#define DISK "/tmp/disk"

static int ping[2], pong[2], ends[2];
static int timer, file;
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

/* A new one, since a write costs less once the file has been written back. */
static void open_file(void)
{
	unlink(DISK "/written");
	file = open(DISK "/written", O_WRONLY | O_CREAT, 0600);
}

static void write_file(void)
{
	if (pwrite(file, "x", 1, 0) != 1)
		err(1, "pwrite");
}

static void open_zero(void)
{
	file = open("/dev/zero", O_RDWR);
}

static void copy_byte(void)
{
	char byte;

	if (read(file, &byte, 1) != 1 || write(file, &byte, 1) != 1)
		err(1, "copy");
}

static void connect_to_self(void)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)
	};
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	ends[0] = socket(AF_INET, SOCK_STREAM, 0);
	if (bind(listener, &address, size) || listen(listener, 1) ||
	    getsockname(listener, &address, &size) ||
	    connect(ends[0], &address, size))
		err(1, "loopback");
	ends[1] = accept(listener, NULL, NULL);
}

static void pass_byte(int from, int to)
{
	char byte = 'x';

	if (write(from, &byte, 1) != 1 || read(to, &byte, 1) != 1)
		err(1, "passing a byte");
}

/* Each byte acknowledges the one before, so these are the only two packets. */
static void exchange_bytes(void)
{
	pass_byte(ends[0], ends[1]);
	pass_byte(ends[1], ends[0]);
}

static void open_terminal(void)
{
	struct termios raw = {};

	cfmakeraw(&raw);
	if (openpty(&ends[0], &ends[1], NULL, &raw, NULL))
		err(1, "openpty");
}

/* A terminal's input goes through a work item, on the queue "events_unbound". */
static void type_byte(void)
{
	pass_byte(ends[0], ends[1]);
}

static void use_file(void)
{
	static char block[16384];
	int fd = open(DISK "/passing", O_RDWR | O_CREAT, 0600);

	if (write(fd, block, sizeof(block)) < 0 ||
	    pread(fd, block, sizeof(block), 0) < 0 || close(fd) ||
	    unlink(DISK "/passing"))
		err(1, "a passing file");
}

static void run_child(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	if (waitpid(child, NULL, 0) < 0)
		err(1, "a child");
}

static void prepare_mix(void)
{
	connect_to_self();
	create_timer();
}

static void mix(void)
{
	for (int i = 0; i < 10; i++) {
		if (i % 5 == 0)
			use_file();
		exchange_bytes();
		arm_timer();
	}
	run_child();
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
	{ "copy", copy_byte, open_zero },
	{ "file", write_file, open_file },
	{ "tcp", exchange_bytes, connect_to_self },
	{ "terminal", type_byte, open_terminal },
	{ "mix", mix, prepare_mix },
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
