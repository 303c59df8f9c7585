// SPDX-License-Identifier: GPL-2.0
/* Scenes whose truth is known, for "ktrail record" and its readers. Each prints "NAME NUMBER"s. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "tests/guest/programs/client.h"

#define MILLISECOND 1000000LL

static char **words;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void tell(const char *name, long long number)
{
	dprintf(STDOUT_FILENO, "%s %lld\n", name, number);
}

static void nap(int milliseconds)
{
	usleep(1000 * milliseconds);
}

static void spin(int milliseconds)
{
	for (long long end = now() + milliseconds * MILLISECOND; now() < end;)
		;
}

static void *mark(void *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/marks/%s", (char *)name);
	openat(AT_FDCWD, path, O_RDONLY);
	return NULL;
}

static pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	pthread_create(&thread, NULL, function, argument);
	return thread;
}

static void *become(void *scene)
{
	execl("/proc/self/exe", "planted", scene, "executed", NULL);
	err(1, "exec");
}

static void mark_argument(void)
{
	mark(words[0]);
}

/* A thread, a namespace, an orphan that outlasts the rest, and an exec from a thread. */
static void family(void)
{
	pthread_join(start_thread(mark, "thread"), NULL);
	if (!fork()) {
		MUST(unshare(CLONE_NEWPID));
		if (!fork())
			mark(getpid() == 1 ? "namespace" : "wrong");
		wait(NULL);
		_exit(0);
	}
	wait(NULL);

	if (!fork()) {
		pid_t parent = getpid();

		if (!fork()) {
			setsid();
			while (getppid() == parent)
				nap(10);
			nap(300);
			mark("orphan");
		}
		_exit(0);
	}
	wait(NULL);
	start_thread(become, "mark");
	pause();
}

static void *await_go(void *name)
{
	while (access("/tmp/go", F_OK))
		nap(20);
	return mark(name);
}

/* It has a thread and a grandchild before it is followed, and makes a child afterwards. */
static void running(void)
{
	pthread_t thread;

	MUST(open("/etc/passwd", O_RDONLY));
	if (!fork()) {
		if (!fork())
			await_go("grandchild");
		wait(NULL);
		_exit(0);
	}
	thread = start_thread(await_go, "thread");
	tell("ready", getpid());
	pthread_join(thread, NULL);
	lseek(3, 7, SEEK_SET);
	if (!fork())
		_exit(!mark("child"));
	while (wait(NULL) > 0)
		;
}

static void stranger(void)
{
	MUST(open("/tmp/strangers-file", O_RDONLY | O_CREAT, 0600));
	for (;; nap(5))
		mark("stranger");
}

static pid_t start_child(const char *name)
{
	pid_t child = MUST(fork());

	if (!child)
		prctl(PR_SET_NAME, name);
	return child;
}

/* The parent waits for a reader, which waits on a pipe for a sleeper. */
static void chain(void)
{
	int ends[2];
	char byte;

	MUST(pipe(ends));
	if (!start_child("reader")) {
		MUST(read(ends[0], &byte, 1));
		_exit(0);
	}
	if (!start_child("sleeper")) {
		long long began = now();

		nap(1500);
		tell("slept", now() - began);
		MUST(write(ends[1], "x", 1));
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
}

/* The server sleeps before each of its answers. */
static void turns(void)
{
	int ends[2];
	char byte;

	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	if (!start_child("server")) {
		close(ends[0]);
		while (read(ends[1], &byte, 1) > 0) {
			nap(1);
			MUST(write(ends[1], "x", 1));
		}
		_exit(0);
	}
	for (int i = 0; i < 1500; i++) {
		MUST(write(ends[0], "x", 1));
		MUST(read(ends[0], &byte, 1));
	}
	close(ends[0]);
	wait(NULL);
}

static void *work(void *unused)
{
	spin(600);
	return unused;
}

/* The first thread only waits for the one that works. */
static void worker(void)
{
	pthread_join(start_thread(work, NULL), NULL);
}

static void stay_on_one_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(1, &cpus);
	MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
}

static void be_real_time(int priority)
{
	MUST(sched_setscheduler(0, SCHED_FIFO,
				&(struct sched_param){ priority }));
}

/* On one CPU, the hog wakes the victim, and then keeps it waiting. */
static void hog(void)
{
	int ends[2];
	long long sent;

	stay_on_one_cpu();
	MUST(pipe(ends));
	be_real_time(50);
	if (!start_child("victim")) {
		MUST(read(ends[0], &sent, sizeof(sent)));
		tell("waited", now() - sent);
		_exit(0);
	}

	prctl(PR_SET_NAME, "hog");
	nap(300);
	be_real_time(60);
	sent = now();
	MUST(write(ends[1], &sent, sizeof(sent)));
	spin(300);
	wait(NULL);
}

static pid_t start_busy_child(void)
{
	static char zeros[1 << 20];
	pid_t child = start_child("busy");
	int fd = child ? -1 : MUST(open("/dev/zero", O_RDONLY));

	while (!child)
		MUST(read(fd, zeros, sizeof(zeros)));
	return child;
}

static void do_nothing(int signal)
{
	(void)signal;
}

/* A timer ends its wait while a child is busy in calls, and so passes for the waker. */
static void timeout(void)
{
	pid_t busy;

	stay_on_one_cpu();
	busy = start_busy_child();
	for (int i = 0; i < 5; i++)
		poll(NULL, 0, 200);
	kill(busy, SIGKILL);
	wait(NULL);
}

/* The same for a socket, where no result tells that no thread was the waker. */
static void bystander(void)
{
	int ends[2];
	pid_t busy;
	char byte;

	stay_on_one_cpu();
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	busy = start_busy_child();
	/* A timer's signal, like a packet, ends the wait from an interrupt. */
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = do_nothing },
		  NULL);
	for (int i = 0; i < 5; i++) {
		ualarm(200000, 0);
		if (read(ends[0], &byte, 1) >= 0)
			errx(1, "a byte has come");
	}
	kill(busy, SIGKILL);
	wait(NULL);
}

/* Its parent, the recorder, is held up for so many calls. */
static void flood(void)
{
	int fd = MUST(open("/etc/passwd", O_RDONLY));

	lseek(fd, 1, SEEK_SET);
	kill(getppid(), SIGSTOP);
	for (int i = atoi(words[0]); i; i--)
		close(-1);
	kill(getppid(), SIGCONT);
	nap(1500);
	lseek(fd, 2, SEEK_SET);
}

static void sockets(void)
{
	struct sockaddr_in address = {
		AF_INET, htons(4321), { htonl(INADDR_LOOPBACK) }, {}
	};
	struct sockaddr_in6 closed = { AF_INET6, htons(9), 0,
				       IN6ADDR_LOOPBACK_INIT, 0 };
	int server =
		MUST(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_TCP));
	int client = MUST(socket(AF_INET, SOCK_STREAM, 0));

	MUST(setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 },
			sizeof(int)));
	MUST(bind(server, (void *)&address, sizeof(address)));
	MUST(listen(server, 1));
	MUST(connect(client, (void *)&address, sizeof(address)));
	MUST(send(client, "x", 1, MSG_NOSIGNAL | MSG_DONTWAIT));
	poll(&(struct pollfd){ server, POLLIN | POLLPRI, 0 }, 1, 0);
	connect(socket(AF_INET6, SOCK_STREAM, 0), (void *)&closed,
		sizeof(closed));
}

/* Calls whose lines are known in full. lseek() marks a descriptor's path. */
static void calls(void)
{
	char hostile[] = "\033[2J\n\"\\\x7f\xc2\x9b\xff caf\xc3\xa9";
	int folder;

	mark("begin");
	open("/no/such", O_RDONLY | O_CLOEXEC);
	mkdir("/tmp/calls", 0750);
	MUST(chdir("/tmp/calls"));
	MUST(open("new", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
	MUST(dup2(3, 9));
	close(3);
	lseek(3, 0, SEEK_END);
	lseek(9, 5, SEEK_CUR);
	folder = MUST(open("/tmp", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
	close(openat(folder, "calls/./new", O_RDONLY));
	mknod("null", S_IFCHR | 0600, 0x103);
	unlink("null");
	access("", R_OK | X_OK);
	kill(getpid(), SIGWINCH);
	syscall(SYS_openat, AT_FDCWD, NULL, O_RDONLY);
	close(folder);
	sockets();
	mark("end");

	prctl(PR_SET_NAME, "a\033]0;b\a");
	close(open(hostile, O_WRONLY | O_CREAT, 0600));
	nap(120);
	become("seek");
}

/* After an exec, only the descriptors without O_CLOEXEC are what they were. */
static void seek(void)
{
	lseek(9, 101, SEEK_SET);
	lseek(3, 102, SEEK_SET);
}

/* Uses a descriptor that is older than all that a flood of calls has left in the buffers. */
static void veteran(void)
{
	int fd = MUST(open("/etc/passwd", O_RDONLY));

	for (long long end = now() + atoi(words[0]) * MILLISECOND; now() < end;)
		close(-1);
	lseek(fd, 77, SEEK_SET);
	tell("ready", getpid());
	pause();
}

/* Its flags differ between architectures. */
static void folder(void)
{
	open(words[0], O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_DIRECTORY);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "mark", mark_argument }, { "family", family },
		{ "running", running },	   { "stranger", stranger },
		{ "chain", chain },	   { "turns", turns },
		{ "worker", worker },	   { "hog", hog },
		{ "timeout", timeout },	   { "bystander", bystander },
		{ "flood", flood },	   { "calls", calls },
		{ "seek", seek },	   { "veteran", veteran },
		{ "folder", folder },
	};

	words = argv + 2;
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes);
	     i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	errx(2, "usage: planted SCENE [ARGUMENT]");
}
