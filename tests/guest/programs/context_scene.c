// SPDX-License-Identifier: GPL-2.0
/*
 * context_scene [pause]
 *
 * Four tasks each log what they know of themselves, as "name=value;...": the
 * first process of a container, its child, a thread of that child, and then a
 * process outside. With "pause", the thread first prints its message and waits
 * for input.
 */
#define _GNU_SOURCE
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "client.h"

/* What the container's user and group 0 are outside. */
#define FIRST_UID 100000
#define FIRST_GID 200000

static int logger;
static bool is_contained, pauses;

static void describe_ids(FILE *out, const char *kind, const unsigned int *ids,
			 unsigned int first)
{
	static const char *const prefixes[] = { "", "e", "s" };

	for (int i = 0; i < 3; i++)
		fprintf(out, "v%s%s=%u;%s%s=%u;", prefixes[i], kind, ids[i],
			prefixes[i], kind, ids[i] + (is_contained ? first : 0));
}

static void describe_namespaces(FILE *out)
{
	static const char *const kinds[] = { "cgroup", "ipc",  "mnt",  "net",
					     "pid",    "time", "user", "uts" };
	struct stat status;
	char path[64];

	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++) {
		snprintf(path, sizeof(path), "/proc/thread-self/ns/%s",
			 kinds[i]);
		/* 32-bit Arm has no time namespaces. */
		if (!stat(path, &status))
			fprintf(out, "%s_ns=%lu;", kinds[i], status.st_ino);
	}
}

/* /proc is still the machine's, so it has the global ids. */
static void describe_pids(FILE *out)
{
	FILE *status = fopen("/proc/thread-self/status", "r");
	char line[256];
	int id;

	if (!status)
		err(1, "status");
	while (fgets(line, sizeof(line), status)) {
		if (sscanf(line, "Tgid: %d", &id) == 1)
			fprintf(out, "pid=%d;vpid=%d;", id, getpid());
		if (sscanf(line, "Pid: %d", &id) == 1)
			fprintf(out, "tid=%d;vtid=%d;", id, gettid());
		if (sscanf(line, "PPid: %d", &id) == 1)
			fprintf(out, "ppid=%d;vppid=%d;", id, getppid());
	}
	fclose(status);
}

static void report(const char *name, int nice, bool pause)
{
	char text[1024], host[HOST_NAME_MAX + 1];
	FILE *out = fmemopen(text, sizeof(text), "w");
	unsigned int ids[3];

	MUST(prctl(PR_SET_NAME, name));
	MUST(setpriority(PRIO_PROCESS, 0, nice));
	describe_pids(out);
	describe_namespaces(out);
	MUST(getresuid(&ids[0], &ids[1], &ids[2]));
	describe_ids(out, "uid", ids, FIRST_UID);
	MUST(getresgid(&ids[0], &ids[1], &ids[2]));
	describe_ids(out, "gid", ids, FIRST_GID);
	MUST(gethostname(host, sizeof(host)));
	fprintf(out, "procname=\"%s\";hostname=\"%s\";nice=%d;prio=%d;", name,
		host, nice, 20 + nice);
	fprintf(out, "cpu_id=%d;interruptible=1;migratable=1", sched_getcpu());
	fclose(out);

	if (pause) {
		dprintf(STDOUT_FILENO, "%s\n", text);
		getchar();
	}
	MUST(write(logger, text, strlen(text)));
}

/* Lets the child leave its CPU for the last time before it is reaped. */
static void reap(pid_t child)
{
	siginfo_t info;
	int status;

	MUST(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
	usleep(50000);
	MUST(waitpid(child, &status, 0));
	if (status)
		errx(1, "a child failed");
}

static pid_t spawn(void (*body)(void))
{
	pid_t child = MUST(fork());

	if (!child) {
		body();
		exit(0);
	}
	return child;
}

static void *run_thread(void *unused)
{
	report("scene-thread-15", 9, pauses);
	return unused;
}

static void run_child(void)
{
	pthread_t thread;

	report("scene-child", 7, false);
	if (pthread_create(&thread, NULL, run_thread, NULL) ||
	    pthread_join(thread, NULL))
		errx(1, "no thread");
}

static void run_first(void)
{
	char host[HOST_NAME_MAX];

	MUST(sethostname(memset(host, 'h', sizeof(host)), sizeof(host)));
	MUST(setresgid(11, 12, 13));
	MUST(setresuid(21, 22, 23));
	report("scene-first", 3, false);
	reap(spawn(run_child));
}

static void make_container(void)
{
	MUST(unshare(CLONE_NEWUSER | CLONE_NEWCGROUP | CLONE_NEWIPC |
		     CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID |
		     (access("/proc/self/ns/time", F_OK) ? 0 : CLONE_NEWTIME) |
		     CLONE_NEWUTS));
	is_contained = true;
	raise(SIGSTOP);
	reap(spawn(run_first));
}

static void map_ids(pid_t process, const char *file, unsigned int first)
{
	char path[64];
	int map;

	snprintf(path, sizeof(path), "/proc/%d/%s", process, file);
	map = MUST(open(path, O_WRONLY));
	MUST(dprintf(map, "0 %u 1000\n", first));
	close(map);
}

int main(int argc, char **argv)
{
	pid_t maker;

	pauses = argc > 1 && !strcmp(argv[1], "pause");
	logger = MUST(open("/proc/lttng-logger", O_WRONLY));
	maker = spawn(make_container);
	MUST(waitpid(maker, NULL, WUNTRACED));
	map_ids(maker, "uid_map", FIRST_UID);
	map_ids(maker, "gid_map", FIRST_GID);
	MUST(kill(maker, SIGCONT));
	reap(maker);
	report("outside", -4, false);
	return 0;
}
