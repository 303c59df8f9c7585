/* SPDX-License-Identifier: GPL-2.0 */
/*
 * syscalls SCENE: makes system calls with known arguments, for
 * test_syscalls.py. Prints who it is, then plays the scene between two
 * marks. This is the whole of both the 64-bit and the 32-bit program.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define PAGE getpagesize()
#define UNMAPPED 16
#define NOBODY 65534
#define X32_BIT 0x40000000

#ifdef SYS__newselect
#undef SYS_select
#define SYS_select SYS__newselect
#endif

/* New architectures have only their successors, and play no scene that needs them. */
#ifndef SYS_access
enum {
	SYS_access = 5000,
	SYS_dup2,
	SYS_epoll_wait,
	SYS_fork,
	SYS_pause,
	SYS_poll,
	SYS_rename,
	SYS_rmdir,
	SYS_select,
	SYS_unlink,
	SYS_vfork,
};
#endif

static long must(long result)
{
	if (result == -1)
		err(1, "a call failed");
	return result;
}

static void mark(const char *text)
{
	syscall(SYS_removexattr, "", text);
}

static char *map(size_t size, int fd)
{
	return (char *)must(
		(long)mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0));
}

/* A page that is followed by one that cannot be read. */
static char *last_page(void)
{
	char *page = map(2 * PAGE, -1);

	must(mprotect(page + PAGE, PAGE, PROT_NONE));
	return page;
}

/* A copy of @bytes that is mapped, but not paged in. */
static char *not_paged_in(const void *bytes, size_t size)
{
	int fd = must(memfd_create("scene", 0));

	must(write(fd, bytes, size));
	return map(PAGE, fd);
}

static char *repeated(char letter, size_t count)
{
	return memset(map(count + 1, -1), letter, count);
}

/* Strings are on the stack where it matters that they are paged in. */
static void files(void)
{
	char path[] = "/tmp/syscalls-file", other[] = "/tmp/syscalls-other";
	char host[] = "abcdef", byte;
	int fd = must(
		syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT, 0640));

	must(syscall(SYS_dup2, fd, 40));
	must(syscall(SYS_write, 40, path, 7));
	must(syscall(SYS_lseek, 40, -3L, SEEK_END));
	must(syscall(SYS_read, 40, &byte, 1));
	must(syscall(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, other, 0));
	must(syscall(SYS_unlink, other));
	syscall(SYS_close, -1);
	syscall(SYS_setdomainname, host, -1);
	must(syscall(SYS_unshare, CLONE_NEWUTS));
	must(syscall(SYS_sethostname, host, 3));
}

/* The calls that Trace Compass follows descriptors and threads by. */
static void viewers(void)
{
	int word = 0, fds[2];
	long child;

	must(pipe(fds));
	must(syscall(SYS_dup2, fds[0], 50));
	must(syscall(SYS_dup2, fds[1], 51));
	must(syscall(SYS_dup, 50));
	must(syscall(SYS_fcntl, 50, F_DUPFD, 60));
	syscall(SYS_splice, 70, NULL, 71, NULL, 72, 0);
	syscall(SYS_sendfile, 73, 74, NULL, 75);
	must(syscall(SYS_futex, &word, 129, 1, NULL, NULL, 0));
	child = must(syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0));
	if (!child)
		_exit(0);
	must(waitpid(child, NULL, 0));
}

static void strings(void)
{
	char empty[] = "", *page = last_page();
	char *first = not_paged_in("/first", 7);
	char *second = not_paged_in("/second", 8);
	char *whole = repeated('w', 4095), *over = repeated('o', 4096);
	char *huge = repeated('h', 1 << 20);

	syscall(SYS_rmdir, empty);
	syscall(SYS_rmdir, NULL);
	syscall(SYS_rmdir, UNMAPPED);
	syscall(SYS_rmdir, -PAGE + 0L);
	memcpy(page + PAGE - 4, "end", 4);
	syscall(SYS_rmdir, page + PAGE - 4);
	page[PAGE - 1] = 's';
	syscall(SYS_rmdir, page + PAGE - 4);
	syscall(SYS_rmdir, whole);
	syscall(SYS_rmdir, over);
	syscall(SYS_rmdir, huge);
	syscall(SYS_mount, huge, UNMAPPED, huge, 12345, NULL);
	syscall(SYS_mount, huge, huge, huge, 54321, NULL);
	syscall(SYS_rename, first, second);
}

static volatile char changing[200];
static volatile unsigned int changes;

static void *change(void *unused)
{
	for (unsigned int i = 0;; changes = ++i) {
		changing[i * 7 % 199] = '\0';
		changing[i * 7 % 199] = 'c';
		changing[i % 2 ? 3 : 100] = i % 4 < 2 ? '\0' : 'c';
	}
	return unused;
}

static void race(void)
{
	pthread_t thread;

	memset((char *)changing, 'c', sizeof(changing) - 1);
	if (pthread_create(&thread, NULL, change, NULL))
		errx(1, "no thread");
	for (int i = 0; i < 3000; i++) {
		unsigned int seen = changes;

		syscall(SYS_access, changing, 1000 + i);
		/* The other thread may have no CPU, or one that the host holds up. */
		while (i % 100 == 0 && changes == seen)
			usleep(100);
	}
}

static void call_self(const void *address, socklen_t size, const void *from)
{
	int family = ((const struct sockaddr *)address)->sa_family, on = 1;
	int server = must(socket(family, SOCK_STREAM, 0));
	int client = must(socket(family, SOCK_STREAM, 0));
	const struct linger reset = { .l_onoff = 1 };
	struct sockaddr_storage peer;
	socklen_t peer_size = sizeof(peer);

	/* The next scene connects the same two ports at once. */
	must(setsockopt(server, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	must(setsockopt(client, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)));
	must(setsockopt(client, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset)));
	must(syscall(SYS_bind, server, address, size));
	must(syscall(SYS_bind, client, from, size));
	must(listen(server, 1));
	must(syscall(SYS_connect, client, address, size));
	close(must(syscall(SYS_accept4, server, &peer, &peer_size, 0)));
	close(client);
	close(server);
}

static void sockets(void)
{
	struct sockaddr_in v4 = { .sin_family = AF_INET,
				  .sin_port = htons(4001),
				  .sin_addr.s_addr = htonl(0x7f000002) };
	struct sockaddr_in6 v6 = { .sin6_family = AF_INET6,
				   .sin6_port = htons(6001),
				   .sin6_addr = IN6ADDR_LOOPBACK_INIT };
	struct sockaddr_un un = { AF_UNIX, "\0server" };
	struct sockaddr_in from_v4 = v4;
	struct sockaddr_in6 from_v6 = v6;
	struct sockaddr_un from_un = { AF_UNIX, "\0client" };
	socklen_t size = sizeof(v4);

	from_v4.sin_port = htons(4002);
	from_v6.sin6_port = htons(6002);
	call_self(&v4, sizeof(v4), &from_v4);
	call_self(&v6, sizeof(v6), &from_v6);
	call_self(&un, sizeof(un.sun_family) + 7, &from_un);

	memset(un.sun_path, 'p', sizeof(un.sun_path));
	syscall(SYS_connect, -1, &un, 1 << 20);
	syscall(SYS_connect, -1, &v6, 8);
	syscall(SYS_connect, -1, &v4, -1);
	syscall(SYS_connect, -1, UNMAPPED, sizeof(v4));
	syscall(SYS_accept4, -1, &v4, &size, 0);
}

/* Descriptor 20 can be read, 21 written, and 22 is never ready. */
static void open_pipes(void)
{
	int fds[2];

	must(syscall(SYS_pipe2, fds, O_CLOEXEC));
	must(dup2(fds[0], 20));
	must(dup2(fds[1], 21));
	must(write(21, "x", 1));
	must(pipe(fds));
	must(dup2(fds[0], 22));
}

static void sets(void)
{
	struct pollfd polled[] = { { 22, POLLIN, 0 },
				   { 20, POLLIN | POLLRDHUP, 0 },
				   { 21, POLLOUT, 0 } };
	struct epoll_event event = { EPOLLIN | EPOLLET,
				     { .u64 = 0x1122334400000014 } };
	struct epoll_event ready[4];
	fd_set reading = {}, writing = {};
	int epoll = must(epoll_create1(0)), fds[2];

	open_pipes();
	must(syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, fds));
	syscall(SYS_pipe2, fds, -1);

	must(syscall(SYS_poll, polled, 3, 1000));
	syscall(SYS_poll, UNMAPPED, 3, 0);

	FD_SET(20, &reading);
	FD_SET(22, &reading);
	FD_SET(21, &writing);
	must(syscall(SYS_select, 23, &reading, &writing, NULL, NULL));
	must(syscall(SYS_select, 1 << 30, &reading, NULL, NULL, NULL));
	syscall(SYS_select, 23, UNMAPPED, NULL, NULL, NULL);
	syscall(SYS_select, -1, &reading, NULL, NULL, NULL);

	must(syscall(SYS_epoll_ctl, epoll, EPOLL_CTL_ADD, 20, &event));
	must(syscall(SYS_epoll_wait, epoll, ready, 4, 1000));
	must(syscall(SYS_epoll_ctl, epoll, EPOLL_CTL_DEL, 20, NULL));
	syscall(SYS_epoll_wait, -1, ready, 4, 0);
}

static void large_sets(void)
{
	enum {
		COUNT = 3000,
		FIRST = 100,
		LAST = 65000
	};
	static struct pollfd polled[COUNT];
	static struct epoll_event ready[COUNT];
	struct rlimit limit = { 1 << 16, 1 << 16 };
	char *set = repeated(0, LAST / 8 + 8);
	int epoll = must(epoll_create1(0));

	must(setrlimit(RLIMIT_NOFILE, &limit));
	open_pipes();
	for (int i = 0; i < COUNT; i++)
		polled[i] =
			(struct pollfd){ i < COUNT - 1 ? 22 : 20, POLLIN, 0 };
	must(syscall(SYS_poll, polled, COUNT, 0));

	for (int fd = FIRST; fd < FIRST + 1000; fd++) {
		struct epoll_event event = { EPOLLIN, { .u64 = fd } };

		must(epoll_ctl(epoll, EPOLL_CTL_ADD, dup2(20, fd), &event));
	}
	must(syscall(SYS_epoll_wait, epoll, ready, COUNT, 0));

	must(dup2(20, LAST));
	set[20 / 8] = 1 << 20 % 8;
	must(syscall(SYS_select, LAST + 1, set, NULL, NULL, NULL));
}

static void exec_arguments(void)
{
	char path[] = "/missing", word[] = "two words", empty[] = "";
	char *few[] = { path, word, empty, (char *)UNMAPPED, NULL };
	char *large[] = { repeated('a', 3000), repeated('b', 100000), path,
			  NULL };
	static char *many[2001];

	for (int i = 0; i < 2000; i++)
		many[i] = word + 8;
	syscall(SYS_execve, path, few, NULL);
	syscall(SYS_execve, path, NULL, NULL);
	syscall(SYS_execve, path, UNMAPPED, NULL);
	syscall(SYS_execve, path, many, NULL);
	syscall(SYS_execve, path, large, NULL);
}

/* Becomes the program that $NEXT names, which ends the scene. */
static void exec_next(void)
{
	char *argv[] = { getenv("NEXT"), "nothing", NULL };

	must(syscall(SYS_execveat, AT_FDCWD, argv[0], argv, environ, 0));
}

static void exec_plainly(void)
{
	must(execl(getenv("NEXT"), "syscalls", "nothing", NULL));
}

/* Calls whose names, registers or structures on Arm are not those of x86. */
static void arm(void)
{
	const long long offset = 0x123456789;
	int epoll = must(epoll_create1(0));
	struct epoll_event ready[2];

	must(syscall(SYS_personality, 0xffffffff));
	if (pread64(70, ready, 3, offset) != -1 || !ftruncate64(71, offset) ||
	    !fallocate64(72, 1, offset, 5))
		errx(1, "a closed descriptor was taken");
	must((long)mmap((void *)0xa0000000, PAGE, PROT_NONE,
			MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));

	open_pipes();
	for (int fd = 20; fd <= 21; fd++) {
		struct epoll_event event = { EPOLLIN | EPOLLOUT,
					     { .u64 = offset + fd } };

		must(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	}
	must(epoll_pwait(epoll, ready, 2, 0, NULL));
}

static void nothing(void)
{
}

static void handle(int signal)
{
	(void)signal;
}

static void interrupted(void)
{
	struct sigaction action = { .sa_handler = handle };
	sigset_t set, none = {};

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	must(sigprocmask(SIG_BLOCK, &set, NULL));
	must(sigaction(SIGUSR1, &action, NULL));
	must(kill(getpid(), SIGUSR1));
	sigsuspend(&none);
}

static void unknown(void)
{
	/* 251 is a gap among the 32-bit numbers, 400 among the 64-bit ones. */
	long numbers[] = { sizeof(long) == 4 ? 251 : 400, 5000, -1, -7,
			   X32_BIT | 1000 };

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		syscall(numbers[i], 1L, 2L, 3L, 4L, 5L, 6L);
}

/* A 32-bit call ignores the upper halves of a 64-bit program's registers. */
static void int80(void)
{
#ifdef __x86_64__
	long number = 37; /* kill */

	asm volatile("int $0x80"
		     : "+a"(number)
		     : "b"(0x12345678ffff0000), "c"(0x1234567800000000)
		     : "r8", "r9", "r10", "r11", "memory");
#endif
}

/* Calls that were added in Linux 6.6 and 6.13. */
static void recent(void)
{
	char path[] = "/missing", name[] = "user.name";

	syscall(452, AT_FDCWD, path, 0600, 0); /* fchmodat2 */
	syscall(466, AT_FDCWD, path, 0, name); /* removexattrat */
}

static int returns_once(long number)
{
	static const long others[] = {
		SYS_exit,      SYS_exit_group, SYS_fork,	 SYS_vfork,
		SYS_clone,     SYS_pause,      SYS_rt_sigreturn,
#ifdef SYS_sigreturn
		SYS_sigreturn, SYS_sigsuspend,
#elif defined(__x86_64__)
		335, 336, /* for uprobes only: others get SIGILL */
#endif
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (others[i] == number)
			return 0;
	return 1;
}

/* Every call, without privileges, and with arguments that are all invalid. */
static void every_call(void)
{
	must(setuid(NOBODY));
	for (long number = 0; number < 512; number++)
		if (returns_once(number))
			syscall(number, -3935L, -3934L, -3933L, -3932L, -3931L,
				-3930L);
}

#define SCENE(function)             \
	{                           \
#function, function \
	}

static const struct {
	const char *name;
	void (*play)(void);
} scenes[] = {
	SCENE(files),	    SCENE(viewers),
	SCENE(strings),	    SCENE(race),
	SCENE(sockets),	    SCENE(sets),
	SCENE(large_sets),  SCENE(exec_arguments),
	SCENE(exec_next),   SCENE(nothing),
	SCENE(interrupted), SCENE(unknown),
	SCENE(int80),	    SCENE(recent),
	SCENE(every_call),  SCENE(exec_plainly),
	SCENE(arm),
};

int main(int argc, char **argv)
{
	char end[] = "end";

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(scenes); i++) {
		if (strcmp(scenes[i].name, argv[1]))
			continue;
		dprintf(STDOUT_FILENO, "%d %s %zu\n", getpid(), argv[1],
			sizeof(long) * 8);
		mark(argv[1]);
		scenes[i].play();
		mark(end);
		return 0;
	}
	errx(2, "usage: syscalls SCENE");
}
