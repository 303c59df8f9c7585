// SPDX-License-Identifier: GPL-2.0
/*
 * exposed SCRIPT PATTERN...
 *
 * Writes to the current folder every byte that the tracer lets it see of a
 * session, which records SCRIPT with those tracepoints and all system calls.
 * An earlier session, and tasks that it filters out, handle a secret.
 *
 *   earlier/    the trace that does hold the secret
 *   in_place/   a trace with the contexts of fixed size, and no filter
 *   staged/     a trace with all contexts, and for a moment all events
 *   others      whole mappings, copies, lists, notifications and replies
 */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include "scene.h"

#define SECRET "hush-hush"
#define SECRET_GID 42
#define SUBBUF_SIZE (1 << 20)
#define NR_KEYS 4096

static int control, others;
static char secret[4000], bytes[SUBBUF_SIZE];

static void handle_secret(void)
{
	int logger = MUST(open(LOGGER_PATH, O_WRONLY));

	MUST(write(logger, secret, sizeof(secret)));
	close(logger);
	/* Too long a name: only the tracer looks at it. */
	chmod(secret, 0);
}

static void run_earlier_session(void)
{
	int session = MUST(ioctl(control, KTRAIL_SESSION));
	int group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));
	int channel = MUST(open_channel(session, KTRAIL_CHANNEL,
					mmap_channel(SUBBUF_SIZE, 2, 0)));

	MUST(ioctl(session, KTRAIL_SET_NAME, SECRET));
	enable_logger(channel);
	enabled(open_rule(channel, event_named(KTRAIL_ABI_SYSCALL, "chmod")));
	enabled(with_program(open_notifier(group, tracepoint("lttng_logger")),
			     KTRAIL_CAPTURE, capture_of("msg")));
	MUST(ioctl(session, KTRAIL_START));
	for (int i = 0; i < 300; i++)
		handle_secret();
	MUST(ioctl(session, KTRAIL_STOP));
	save_trace("earlier", session, channel);
	closefrom(session);
}

/* Keeps filling the CPU's scratch memory with the secret. */
static pid_t start_bystander(int cpu, int go)
{
	pid_t child = MUST(fork());
	cpu_set_t cpus;

	if (child)
		return child;
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
	MUST(setgid(SECRET_GID));
	MUST(read(go, bytes, 1));
	for (;;) {
		handle_secret();
		usleep(100000);
	}
}

static int unless_bystander(int rule)
{
	return with_program(rule, KTRAIL_FILTER,
			    filter_comparing("$ctx.gid", OP_EQUAL, 0));
}

static int add_channel(int session, bool is_staged, char **patterns)
{
	int channel =
		MUST(open_channel(session, KTRAIL_CHANNEL,
				  mmap_channel(SUBBUF_SIZE, 16, is_staged)));
	struct ktrail_abi_event event = event_named(KTRAIL_ABI_SYSCALL, "*");

	for (__u32 kind = 0; kind < KTRAIL_NR_CONTEXTS; kind++) {
		struct ktrail_abi_context context = context_of(kind);

		if (is_staged || (kind != KTRAIL_CONTEXT_CALLSTACK_KERNEL &&
				  kind != KTRAIL_CONTEXT_CALLSTACK_USER))
			MUST(ioctl(channel, KTRAIL_CONTEXT, &context));
	}
	for (;; event = tracepoint(*patterns++)) {
		int rule = open_rule(channel, event);

		enabled(is_staged ? unless_bystander(rule) : rule);
		if (!*patterns)
			return channel;
	}
}

static void add_notifier(int group, const char *pattern)
{
	static const char *const names[] = { "comm",	     "prev_comm",
					     "filename",     "msg",
					     "sig",	     "$ctx.procname",
					     "$ctx.hostname" };
	int rule = unless_bystander(open_notifier(group, tracepoint(pattern)));

	for (size_t i = 0; i < COUNT_OF(names); i++)
		with_program(rule, KTRAIL_CAPTURE, capture_of(names[i]));
	enabled(rule);
}

static void copy_all(int fd)
{
	long size;

	MUST(fcntl(MUST(fd), F_SETFL, O_NONBLOCK));
	while ((size = read(fd, bytes, sizeof(bytes))) > 0)
		write_all(others, bytes, size);
}

/* Returns what the request does. */
static int copy_reply(int fd, unsigned int request, void *argument)
{
	int result = ioctl(fd, request, argument);

	write_all(others, argument, _IOC_SIZE(request));
	return result;
}

/* All requests that only give a result, whatever this descriptor makes of them. */
static void copy_results(int fd)
{
	for (int number = 0; number < 256; number++) {
		for (size_t size = 4; size <= 12; size += 4)
			copy_reply(fd, _IOC(_IOC_READ, 0xF6, number, size),
				   (char[12]){});
	}
}

static void copy_stream(int stream)
{
	struct ktrail_abi_end_packet end = { .address = ADDRESS(bytes) };
	size_t length = ask(stream, KTRAIL_GET_MMAP_LEN);
	int pipe_ends[2];

	copy_reply(stream, KTRAIL_FLUSH_OR_POPULATE, &end);
	write_all(others, bytes, end.size);
	copy_results(stream);
	ioctl(stream, KTRAIL_GET_NEXT);
	copy_results(stream);
	write_all(others, map_stream(stream), length);

	MUST(pipe(pipe_ends));
	splice(stream, &(loff_t){ 0 }, pipe_ends[1], NULL, length, 0);
	copy_all(pipe_ends[0]);
	MUST(ioctl(stream, KTRAIL_PUT_SUBBUF));
}

/* In a process of its own, whose end gives the streams back. */
static void copy_streams(int channel)
{
	int status;

	if (!MUST(fork())) {
		for (int cpu = 0; cpu < NR_CPUS; cpu++)
			copy_stream(MUST(ioctl(channel, KTRAIL_STREAM)));
		exit(0);
	}
	if (wait(&status) < 0 || status)
		errx(1, "the streams were not copied");
}

static void copy_map(int map)
{
	for (__u64 number = 0;; number++) {
		char key[KTRAIL_ABI_NAME_SIZE] = "";
		struct ktrail_abi_key_record record = {
			.size = sizeof(record),
			.number = number,
			.key = ADDRESS(key),
			.key_size = sizeof(key),
			.slots = ADDRESS(&number),
			.slots_size = sizeof(number),
		};
		struct ktrail_abi_sum sum = { .index = { sizeof(sum), 1,
							 ADDRESS(&number) } };
		struct ktrail_abi_fixed_read read = { .index = { 1,
								 { number } } };

		if (copy_reply(map, KTRAIL_KEY_RECORD, &record))
			return;
		write_all(others, key, sizeof(key));
		MUST(copy_reply(map, KTRAIL_SUM, &sum));
		MUST(copy_reply(map, KTRAIL_READ_FIXED, &read));
	}
}

static void run(const char *script)
{
	if (system(script))
		errx(1, "the script failed");
}

int main(int argc, char **argv)
{
	int session, group, map, in_place, staged, go[2];
	pid_t bystanders[NR_CPUS];

	if (argc < 3)
		errx(2, "usage: exposed SCRIPT PATTERN...");
	for (size_t i = 0; i < sizeof(secret) - 1; i++)
		secret[i] = SECRET[i % strlen(SECRET)];
	MUST(pipe(go));
	for (int cpu = 0; cpu < NR_CPUS; cpu++)
		bystanders[cpu] = start_bystander(cpu, go[0]);

	others = create_in(".", "others", -1);
	control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	run_earlier_session();

	session = MUST(ioctl(control, KTRAIL_SESSION));
	group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));
	in_place = add_channel(session, false, argv + 2);
	staged = add_channel(session, true, argv + 2);
	map = MUST(open_map(session, NR_KEYS));
	enabled(open_map_rule(map, tracepoint("sched_*")));

	MUST(ioctl(staged, KTRAIL_DISABLE));
	MUST(ioctl(session, KTRAIL_START));
	run(argv[1]);

	MUST(ioctl(session, KTRAIL_UNTRACK_PID, KTRAIL_ALL_IDS));
	MUST(ioctl(staged, KTRAIL_ENABLE));
	MUST(ioctl(in_place, KTRAIL_DISABLE));
	MUST(ioctl(map, KTRAIL_ENABLE));
	add_notifier(group, "sched_process_*");
	add_notifier(group, "lttng_logger");
	MUST(ioctl(session, KTRAIL_TRACK_PID, KTRAIL_ALL_IDS));

	write_all(go[1], bytes, NR_CPUS);
	run(argv[1]);
	MUST(ioctl(session, KTRAIL_STATEDUMP));
	MUST(ioctl(session, KTRAIL_UNTRACK_PID, KTRAIL_ALL_IDS));
	enabled(unless_bystander(open_rule(staged, tracepoint("*"))));
	MUST(ioctl(session, KTRAIL_TRACK_PID, getpid()));
	MUST(ioctl(session, KTRAIL_STOP));
	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		kill(bystanders[cpu], SIGKILL);
		wait(NULL);
	}

	copy_results(control);
	copy_results(map);
	copy_map(map);
	copy_all(ioctl(control, KTRAIL_TRACEPOINT_LIST));
	copy_all(ioctl(control, KTRAIL_SYSCALL_LIST));
	copy_all(ioctl(control, KTRAIL_DESCRIBE, ""));
	copy_all(ioctl(group, KTRAIL_NOTIFICATION_FD));
	copy_stream(open_metadata_stream(session));
	copy_streams(in_place);
	copy_streams(staged);
	save_trace("in_place", session, in_place);
	save_trace("staged", session, staged);
	return 0;
}
