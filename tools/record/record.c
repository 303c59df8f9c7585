// SPDX-License-Identifier: GPL-2.0
/* ktrail record: decides when a recording begins and ends. */
#include "tools/record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tools/record/child.h"
#include "tools/record/recording.h"
#include "tools/record/rules.h"

/* How long the command may take to end after a signal, and its orphans after it. */
#define GRACE (2 * SECOND)

/* A viewer's every update has a fixed cost, so it rests for some times as long as that took. */
#define REST_PER_WORK 4
#define REST_MIN (100 * MILLISECOND)
#define REST_MAX (500 * MILLISECOND)

#define NEVER INT64_MAX

/* What is polled. The processes of -p follow, and then the streams. */
enum {
	POLL_SIGNALS,
	POLL_CHANNEL,
	POLL_PROCESSES,
};

/**
 * struct run - one recording in progress
 * @options: as typed
 * @recording: the session, and where it goes
 * @child: the command
 * @polled: see above. A process that has ended has the descriptor -1
 * @first_stream: its index there
 * @nr_running: of the processes of -p
 * @deadline: when to stop
 * @has_own_children: the process had some before the command, which pass for its orphans
 * @has_orphans: the command has left processes that still run
 * @is_interrupted: a signal has asked for the end
 */
struct run {
	const struct record_options *options;
	struct recording recording;
	struct child child;
	struct pollfd *polled;
	size_t first_stream;
	size_t nr_running;
	int64_t deadline;
	bool has_own_children;
	bool has_orphans;
	bool is_interrupted;
};

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static void end_within(struct run *run, int64_t time)
{
	run->deadline = MIN(run->deadline, now() + time);
}

/* Returns their descriptor. Under nohup, a hang-up stays ignored. */
static int catch_signals(sigset_t *old_mask)
{
	struct sigaction hang_up;
	sigset_t caught;
	int fd;

	sigemptyset(&caught);
	sigaddset(&caught, SIGCHLD);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGPIPE);
	if (!sigaction(SIGHUP, NULL, &hang_up) && hang_up.sa_handler != SIG_IGN)
		sigaddset(&caught, SIGHUP);
	sigprocmask(SIG_BLOCK, &caught, old_mask);

	fd = signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
	if (fd < 0) {
		complain("cannot catch signals: %m");
		exit(STATUS_FAILED);
	}
	return fd;
}

static void on_child_ended(struct run *run)
{
	bool has_any = child_reap(&run->child);

	if (!run->child.has_ended)
		return;
	run->has_orphans = has_any && follows_command(run->options);
	if (!run->has_orphans)
		end_within(run, 0);
	else if (!run->options->duration)
		end_within(run, GRACE);
}

static void on_interruption(struct run *run,
			    const struct signalfd_siginfo *signal)
{
	bool is_running = run->child.pid && !run->child.has_ended;
	bool is_for_child = is_running && signal->ssi_signo != SIGPIPE;

	/* A terminal has sent it to the command as well. */
	if (is_for_child && signal->ssi_code != SI_KERNEL)
		kill(run->child.pid, signal->ssi_signo);
	end_within(run, is_for_child && !run->is_interrupted ? GRACE : 0);
	run->is_interrupted = true;
}

static void take_signals(struct run *run)
{
	struct signalfd_siginfo signal;

	while (read(run->polled[POLL_SIGNALS].fd, &signal, sizeof(signal)) >
	       0) {
		if (signal.ssi_signo == SIGCHLD)
			on_child_ended(run);
		else
			on_interruption(run, &signal);
	}
}

static void take_ended_processes(struct run *run)
{
	for (size_t i = POLL_PROCESSES; i < run->first_stream; i++) {
		if (!run->polled[i].revents)
			continue;
		run->polled[i].fd = -1;
		if (!--run->nr_running && !run->child.pid)
			end_within(run, 0);
	}
}

/* Waits for something to do, until @time at the latest. Returns how many were polled. */
static size_t wait_until(struct run *run, int64_t time)
{
	const struct session *session = &run->recording.session;
	size_t count = run->first_stream + session->nr_streams;
	int64_t left = MAX(time - now(), 0) / MILLISECOND + 1;

	run->polled = allocated(
		reallocarray(run->polled, count, sizeof(*run->polled)));
	for (size_t i = run->first_stream; i < count; i++)
		run->polled[i].fd = session->streams[i - run->first_stream].fd;
	for (size_t i = 0; i < count; i++) {
		run->polled[i].events = POLLIN | POLLPRI;
		run->polled[i].revents = 0;
	}
	poll(run->polled, count, MIN(left, INT_MAX));
	return count;
}

/* Gives false if the trace cannot go on. */
static bool record_until_deadline(struct run *run)
{
	struct recording *recording = &run->recording;
	int64_t next_update = recording->viewer ? now() + REST_MIN : NEVER;

	while (now() < run->deadline) {
		size_t count = wait_until(run, MIN(run->deadline, next_update));

		for (size_t i = run->first_stream; i < count; i++) {
			if (run->polled[i].revents &&
			    !recording_read(recording, i - run->first_stream))
				return false;
		}
		if (run->polled[POLL_CHANNEL].revents)
			session_open_streams(&recording->session);
		if (run->polled[POLL_SIGNALS].revents)
			take_signals(run);
		take_ended_processes(run);

		if (now() >= next_update && now() < run->deadline) {
			int64_t began = now(), rest;

			if (!recording_update(recording))
				return false;
			rest = REST_PER_WORK * (now() - began);
			next_update =
				now() + MIN(MAX(rest, REST_MIN), REST_MAX);
		}
	}
	return true;
}

static void follow(struct run *run, pid_t id)
{
	if (!ioctl(run->recording.session.fd, KTRAIL_FOLLOW, (long)id))
		return;
	complain("cannot follow process %d: %m", id);
	exit(STATUS_FAILED);
}

static void follow_cgroup(struct session *session,
			  const struct record_options *options)
{
	session_add_cgroup_ids(session);
	if (options->takes_all ||
	    !ioctl(session->fd, KTRAIL_FOLLOW_CGROUP, (long)options->cgroup_fd))
		return;
	complain("cannot follow the cgroup %s: %m", options->cgroup);
	exit(STATUS_FAILED);
}

/* The id may be a thread's, and only a process can be waited for. */
static int watch_process(pid_t id)
{
	char path[64], line[256];
	FILE *status;

	snprintf(path, sizeof(path), "/proc/%d/status", id);
	if ((status = fopen(path, "re"))) {
		while (fgets(line, sizeof(line), status))
			sscanf(line, "Tgid: %d", &id);
		fclose(status);
	}
	return syscall(SYS_pidfd_open, id, 0);
}

/* Exits on any mistake. The command has not run then, and no folder is left. */
static void prepare(struct run *run, int tracer)
{
	const struct record_options *options = run->options;
	struct recording *recording = &run->recording;
	bool needs_symbols;

	session_create(&recording->session, tracer);
	if (options->has_stacks)
		session_add_stacks(&recording->session);
	if (options->cgroup)
		follow_cgroup(&recording->session, options);
	run->polled[POLL_CHANNEL].fd = recording->session.channel;
	for (size_t i = 0; i < options->pids.count; i++) {
		follow(run, options->pids.each[i]);
		run->polled[POLL_PROCESSES + i].fd =
			watch_process(options->pids.each[i]);
		if (run->polled[POLL_PROCESSES + i].fd < 0) {
			complain("cannot watch process %d: %m",
				 options->pids.each[i]);
			exit(STATUS_FAILED);
		}
	}
	if (follows_command(options))
		follow(run, run->child.pid);
	needs_symbols = add_rules(&recording->session, options);

	if ((options->folder || !recording->viewer) &&
	    !folder_create(&recording->folder, options->folder))
		exit(STATUS_FAILED);
	needs_symbols = needs_symbols && recording->folder.path &&
			collector_prepare(recording->session.fd);
	if (!recording_start(recording, tracer, options, run->child.pid))
		exit(STATUS_FAILED);
	if (needs_symbols)
		collector_start(&recording->collector, recording->session.fd,
				&recording->folder);
}

/* Only the user's signal ends a command. After --duration or a full disk, it goes on. */
static void await_command(struct run *run, const sigset_t *mask)
{
	take_signals(run);
	if (run->child.has_ended)
		return;
	if (run->is_interrupted)
		kill(run->child.pid, SIGTERM);
	sigprocmask(SIG_SETMASK, mask, NULL);
	child_wait(&run->child);
}

enum status record(const struct record_options *options, struct viewer *viewer)
{
	int tracer = open_tracer();
	struct run run = {
		.options = options,
		.recording.viewer = viewer,
		.first_stream = POLL_PROCESSES + options->pids.count,
		.nr_running = options->pids.count,
		.deadline = NEVER,
	};
	sigset_t mask;
	bool is_whole;

	run.polled = allocated(calloc(run.first_stream, sizeof(*run.polled)));
	run.polled[POLL_SIGNALS].fd = catch_signals(&mask);
	if (options->command) {
		run.has_own_children = child_reap(&run.child);
		child_fork(&run.child, options->command, &mask);
		/* Its orphans come to us, which shows whether any are left. */
		prctl(PR_SET_CHILD_SUBREAPER, 1);
	}
	prepare(&run, tracer);

	if (options->duration)
		end_within(&run, options->duration);
	if (options->command)
		child_release(&run.child);
	else if (!options->duration && isatty(STDERR_FILENO))
		complain("recording. Ctrl-C ends it");
	is_whole = record_until_deadline(&run);

	if (run.has_orphans && !run.has_own_children)
		complain(
			"the command has left processes running, which are recorded no further");
	is_whole = recording_finish(
		&run.recording, is_whole,
		options->nr_patterns || options->filter ? "show" : "report");
	if (options->command)
		await_command(&run, &mask);
	free(run.polled);
	return run.child.status ?: is_whole ? STATUS_OK : STATUS_PARTIAL;
}

static enum status run(int argc, char **argv)
{
	struct record_options options;

	parse_record_options(&options, argc, argv);
	return record(&options, NULL);
}

const struct command record_command = {
	.name = "record",
	.summary = "record a command, a process or the whole machine",
	.help = "Usage: ktrail record " RECORD_USAGE
		"Records a CTF trace, with no daemon. It follows the command with all that it\n"
		"starts, and returns its status. Needs root.\n"
		"\n"
		"  -o, --output=DIR     a new or empty folder for the trace\n" RECORD_OPTIONS_HELP,
	.takes_command = true,
	.run = run,
};
