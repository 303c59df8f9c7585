// SPDX-License-Identifier: GPL-2.0
/*
 * stalled_file FOLDER
 *
 * Puts a user-space probe in a FUSE file whose reads do not return. While each
 * request waits, another session starts and stops, and a process forks. Prints
 * "what: ok" if they get through, and "what: blocks" if not.
 */
#define _GNU_SOURCE
#include <linux/fuse.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <time.h>

#include "scene.h"

#define SIZE 4096
#define PATIENCE_S 10
#define NOP 0x90

/* Shared with the server. */
static struct {
	sem_t is_asked, may_answer;
	bool stalls;
} * reads;

static int control, file;

static void reply(int fuse, __u64 unique, int error, const void *bytes,
		  size_t size)
{
	struct {
		struct fuse_out_header header;
		char bytes[SIZE];
	} out = { { sizeof(out.header) + size, -error, unique }, "" };

	memcpy(out.bytes, bytes, size);
	MUST(write(fuse, &out, out.header.len));
}

/* Every name is that of one file, which holds instructions that do nothing. */
static void serve(int fuse)
{
	static __u64 request[FUSE_MIN_READ_BUFFER];
	const struct fuse_in_header *in = (void *)request;
	const struct fuse_init_out init = { .major = 7,
					    .minor = 31,
					    .max_write = SIZE };
	const struct fuse_entry_out entry = {
		.nodeid = 2,
		.entry_valid = 1000,
		.attr_valid = 1000,
		.attr = { .ino = 2,
			  .size = SIZE,
			  .mode = S_IFREG | 0755,
			  .nlink = 1 },
	};
	char content[SIZE];

	memset(content, NOP, SIZE);
	while (read(fuse, request, sizeof(request)) > 0) {
		if (in->opcode == FUSE_READ && reads->stalls) {
			sem_post(&reads->is_asked);
			sem_wait(&reads->may_answer);
		}
		if (in->opcode == FUSE_INIT)
			reply(fuse, in->unique, 0, &init, sizeof(init));
		else if (in->opcode == FUSE_LOOKUP)
			reply(fuse, in->unique, 0, &entry, sizeof(entry));
		else if (in->opcode == FUSE_GETATTR)
			reply(fuse, in->unique, 0,
			      &(struct fuse_attr_out){ .attr_valid = 1000,
						       .attr = entry.attr },
			      sizeof(struct fuse_attr_out));
		else if (in->opcode == FUSE_OPEN)
			reply(fuse, in->unique, 0, &(struct fuse_open_out){},
			      sizeof(struct fuse_open_out));
		else if (in->opcode == FUSE_READ)
			reply(fuse, in->unique, 0, content, SIZE);
		else if (in->opcode != FUSE_FORGET)
			reply(fuse, in->unique, ENOSYS, "", 0);
	}
	_exit(0);
}

static pid_t start_server(const char *folder)
{
	int fuse = MUST(open("/dev/fuse", O_RDWR));
	char options[80];
	pid_t server;

	reads = mmap(NULL, sizeof(*reads), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	sem_init(&reads->is_asked, true, 0);
	sem_init(&reads->may_answer, true, 0);
	sprintf(options, "fd=%d,rootmode=40000,user_id=0,group_id=0", fuse);
	MUST(mount("stalled", folder, "fuse", 0, options));
	server = MUST(fork());
	if (!server)
		serve(fuse);
	close(fuse);
	return server;
}

struct request {
	int fd;
	unsigned int number;
};

static void *make_request(void *argument)
{
	const struct request *request = argument;

	MUST(ioctl(request->fd, request->number, &(__u64){ 0 }));
	return NULL;
}

static void *go_on_living(void *unused)
{
	int session = MUST(ioctl(control, KTRAIL_SESSION));
	pid_t child;

	MUST(ioctl(session, KTRAIL_START));
	MUST(ioctl(session, KTRAIL_STOP));
	child = MUST(fork());
	if (!child)
		_exit(0);
	MUST(waitpid(child, NULL, 0));
	return unused;
}

static void try(const char *what, int fd, unsigned int number)
{
	struct request request = { fd, number };
	pthread_t waiting, other;
	struct timespec deadline;

	posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	reads->stalls = true;
	pthread_create(&waiting, NULL, make_request, &request);
	sem_wait(&reads->is_asked);

	pthread_create(&other, NULL, go_on_living, NULL);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_S;
	printf("%s: %s\n", what,
	       pthread_timedjoin_np(other, NULL, &deadline) ? "blocks" : "ok");

	reads->stalls = false;
	sem_post(&reads->may_answer);
	pthread_join(waiting, NULL);
}

/* The kernel reads the file for a process that maps it. */
static pid_t start_user(void)
{
	void *code =
		mmap(NULL, SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
	pid_t user = MUST(fork());

	if (!user)
		pause();
	MUST(munmap(code, SIZE));
	return user;
}

int main(int argc, char **argv)
{
	pid_t server = start_server(argv[argc - 1]), user;
	int session, channel, rule;

	MUST(chdir(argv[argc - 1]));
	file = MUST(open("program", O_RDONLY));
	/* The server refuses this flush, so that no later close waits for it. */
	close(dup(file));
	user = start_user();

	control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	session = MUST(ioctl(control, KTRAIL_SESSION));
	channel = MUST(open_channel(session, KTRAIL_CHANNEL,
				    mmap_channel(SIZE, 2, 0)));
	rule = MUST(open_rule(channel, user_probe(file)));

	try("site", rule, KTRAIL_ADD_CALLSITE);
	MUST(ioctl(rule, KTRAIL_ENABLE));
	try("start", session, KTRAIL_START);
	MUST(ioctl(rule, KTRAIL_DISABLE));
	try("enable rule", rule, KTRAIL_ENABLE);
	MUST(ioctl(channel, KTRAIL_DISABLE));
	try("enable channel", channel, KTRAIL_ENABLE);

	close(rule);
	kill(user, SIGKILL);
	kill(server, SIGKILL);
	return 0;
}
