// SPDX-License-Identifier: GPL-2.0
/*
 * fail_allocations GROUP
 * fail_allocations arrival NAME FILE LIMIT
 * fail_allocations load PARAMETERS FILE LIMIT
 *
 * Fails each allocation of these in turn: see failures.h. Where the call decides
 * what is recorded, each round leaves a trace NAME.NUMBER in the current folder.
 */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "failures.h"

#define PAGE 4096
/* A mapping there needs page tables of its own. */
#define FAR_AWAY ((void *)(1UL << 44))
#define FOR_EACH(name) FOR_EACH_FAILURE(name, 300, AND_ALL_LATER)
#define FOR_SOME(name) FOR_EACH_FAILURE(name, 3, AND_ALL_LATER)

/* A request that can be made again once its descriptor is closed. */
#define OPEN_AND_CLOSE(name, call) \
	FOR_EACH(name)             \
	close(TRY(call))

static int control, logger, oom_score, program, session, channel;
static char text[1 << 20];

static int small_channel(int overwrite)
{
	return open_channel(session, KTRAIL_CHANNEL,
			    mmap_channel(PAGE, 2, overwrite));
}

/* It takes only this process's events. */
static void new_session(void)
{
	session = MUST(ioctl(control, KTRAIL_SESSION));
	MUST(ioctl(session, KTRAIL_TRACK_PID, getpid()));
	channel = MUST(small_channel(0));
}

/* The session's descriptor is the lowest of those that the round has opened. */
static void close_session(void)
{
	closefrom(session);
}

static void fire_events(void)
{
	write_all(logger, "n 7", 3);
	raise(SIGWINCH);
	write_all(oom_score, "7", 1);
	umask(027);
	probed_function();
}

static void save_and_close(void)
{
	static int number;
	char folder[64];

	MUST(ioctl(session, KTRAIL_STOP));
	snprintf(folder, sizeof(folder), "%s.%d", trial.name, number++);
	if (!trial.was_logged)
		save_trace(folder, session, channel);
	close_session();
}

static void expect(bool is_true, const char *what)
{
	if (!is_true)
		errx(1, "%s, round %d: %s", trial.name, trial.round, what);
}

/* Past the ftrace site: the kernel warns if it has no memory to arm one there. */
static struct ktrail_abi_event plain_kprobe(void)
{
	struct ktrail_abi_event event = kernel_probe(KTRAIL_ABI_KPROBE);

	event.details.kprobe.offset = 5;
	return event;
}

static void try_lists(void)
{
	int list = MUST(ioctl(control, KTRAIL_DESCRIBE, "lttng_logger"));

	FOR_EACH("read_list")
		expect(TRY(pread(list, text, PAGE, 0)) > 15 &&
			       !strcmp(text + 3, "lttng_logger"),
		       "the list is wrong");
	close(list);
	OPEN_AND_CLOSE("tracepoints", ioctl(control, KTRAIL_TRACEPOINT_LIST));
	OPEN_AND_CLOSE("system_calls", ioctl(control, KTRAIL_SYSCALL_LIST));
	OPEN_AND_CLOSE("describe", ioctl(control, KTRAIL_DESCRIBE, "sched_*"));
}

static void try_session(void)
{
	OPEN_AND_CLOSE("control", open(KTRAIL_CONTROL_PATH, O_RDWR));
	OPEN_AND_CLOSE("session", ioctl(control, KTRAIL_SESSION));

	new_session();
	OPEN_AND_CLOSE("channel", small_channel(trial.round % 2));
	OPEN_AND_CLOSE("map", open_map(session, 8));
	OPEN_AND_CLOSE("metadata", open_channel(session, KTRAIL_METADATA,
						mmap_channel(0, 0, 0)));
	OPEN_AND_CLOSE("stream", ioctl(channel, KTRAIL_STREAM));
	FOR_EACH("name")
		TRY(ioctl(session, KTRAIL_SET_NAME, "name"));
	FOR_EACH("creation_time")
		TRY(ioctl(session, KTRAIL_SET_CREATION_TIME, "now"));
	FOR_EACH("track") {
		struct ktrail_abi_tracker id = { KTRAIL_TRACKER_UID, 1 << 30 };

		TRY(ioctl(session, KTRAIL_TRACK_ID, &id));
		MUST(ioctl(session, KTRAIL_UNTRACK_ID, &id));
	}
	close_session();

	FOR_EACH("follow") {
		new_session();
		TRY(ioctl(session, KTRAIL_FOLLOW, getpid()));
		close_session();
	}

	FOR_EACH("metadata_stream") {
		int metadata;

		new_session();
		metadata = MUST(open_channel(session, KTRAIL_METADATA,
					     mmap_channel(0, 0, 0)));
		TRY(ioctl(metadata, KTRAIL_STREAM));
		close_session();
	}
}

static void try_rules(void)
{
	struct program filter = filter_matching("msg");
	__u64 offset = probed_offset();
	int rule, map;

	new_session();
	map = MUST(open_map(session, 8));
	OPEN_AND_CLOSE("rule", open_rule(channel, tracepoint("x")));
	OPEN_AND_CLOSE("map_rule", open_map_rule(map, tracepoint("x")));
	OPEN_AND_CLOSE("kprobe", open_rule(channel, plain_kprobe()));
	OPEN_AND_CLOSE("uprobe", open_rule(channel, user_probe(program)));
	FOR_SOME("kretprobe")
		close(TRY(open_rule(channel,
				    kernel_probe(KTRAIL_ABI_KRETPROBE))));
	FOR_EACH("filter") {
		rule = MUST(open_rule(channel, tracepoint("x")));
		TRY(ioctl(rule, KTRAIL_FILTER, &filter));
		close(rule);
	}
	FOR_EACH("site") {
		rule = MUST(open_rule(channel, user_probe(program)));
		TRY(ioctl(rule, KTRAIL_ADD_CALLSITE, &offset));
		close(rule);
	}
	close_session();
}

static void enable_and_record(struct ktrail_abi_event event)
{
	__u64 offset = probed_offset();
	int rule;

	new_session();
	MUST(ioctl(session, KTRAIL_START));
	rule = with_program(open_rule(channel, event), KTRAIL_FILTER,
			    filter_comparing("$ctx.tid", OP_AT_LEAST, 1));
	if (event.instrumentation == KTRAIL_ABI_UPROBE)
		MUST(ioctl(rule, KTRAIL_ADD_CALLSITE, &offset));
	TRY(ioctl(rule, KTRAIL_ENABLE));
	fire_events();
	save_and_close();
}

static void try_enabling(void)
{
	FOR_EACH("enable_compiled")
		enable_and_record(tracepoint("signal_generate"));
	FOR_EACH("enable_system_call")
		enable_and_record(event_named(KTRAIL_ABI_SYSCALL, "umask"));
	FOR_SOME("enable_all_system_calls")
		enable_and_record(event_named(KTRAIL_ABI_SYSCALL, "*"));
	FOR_EACH("enable_kprobe")
		enable_and_record(plain_kprobe());
	FOR_EACH("enable_uprobe")
		enable_and_record(user_probe(program));
}

/* A work item opens perf's event, and its allocations cannot be failed. */
static void try_run_time_route(void)
{
	FOR_EACH("enable_run_time")
		enable_and_record(tracepoint("oom_score_adj_update"));
}

/* Each round reads the kernel's lists, so only some allocations are failed. */
static void try_asked_for(void)
{
	FOR_EACH_FAILURE("function_rule", 20, AND_ALL_LATER) {
		new_session();
		TRY(open_rule(channel, tracepoint("func:__*_sys_umask")));
		close_session();
	}
	FOR_EACH("enable_latency")
		enable_and_record(tracepoint("latency:syscall"));
	FOR_SOME("enable_samples")
		enable_and_record(tracepoint("sample:cpu-clock"));
}

static void new_logger_session(void)
{
	new_session();
	enabled(with_program(open_rule(channel, tracepoint("lttng_logger")),
			     KTRAIL_FILTER, filter_matching("msg")));
}

static void try_starting(void)
{
	struct ktrail_abi_context counter =
		context_of(KTRAIL_CONTEXT_PERF_COUNTER);

	FOR_EACH("context") {
		new_logger_session();
		TRY(ioctl(channel, KTRAIL_CONTEXT, &counter));
		MUST(ioctl(session, KTRAIL_START));
		fire_events();
		save_and_close();
	}
	FOR_EACH("start") {
		new_logger_session();
		TRY(ioctl(session, KTRAIL_START));
		fire_events();
		save_and_close();
	}
	FOR_EACH("enable_channel") {
		new_logger_session();
		MUST(ioctl(channel, KTRAIL_DISABLE));
		MUST(ioctl(session, KTRAIL_START));
		TRY(ioctl(channel, KTRAIL_ENABLE));
		fire_events();
		save_and_close();
	}
	FOR_EACH("regenerate") {
		new_logger_session();
		MUST(ioctl(session, KTRAIL_START));
		fire_events();
		TRY(ioctl(session, KTRAIL_REGENERATE_METADATA));
		save_and_close();
	}
}

/* To take one probe off a tracepoint that has another, the kernel allocates. */
static void try_stopping(void)
{
	int other;

	new_session();
	other = session;
	enabled(open_rule(channel, tracepoint("sys_enter")));
	MUST(ioctl(other, KTRAIL_START));
	FOR_EACH("stop") {
		new_logger_session();
		enabled(open_rule(channel,
				  event_named(KTRAIL_ABI_SYSCALL, "sync")));
		MUST(ioctl(session, KTRAIL_START));
		TRY(ioctl(session, KTRAIL_STOP));
		MUST(ioctl(session, KTRAIL_START));
		fire_events();
		save_and_close();
	}
	closefrom(other);
}

static void try_state_dump(void)
{
	new_session();
	enabled(open_rule(channel, tracepoint("lttng_statedump_*")));
	MUST(ioctl(session, KTRAIL_START));
	FOR_EACH("state_dump")
		TRY(ioctl(session, KTRAIL_STATEDUMP));
	close_session();
}

static void try_reading(void)
{
	int stream, metadata, pipe_ends[2], size;
	char *map;

	new_logger_session();
	MUST(ioctl(session, KTRAIL_START));
	FOR_EACH("log")
		TRY(write(logger, "n 7", 3));
	MUST(ioctl(session, KTRAIL_STOP));

	stream = MUST(ioctl(channel, KTRAIL_STREAM));
	MUST(ioctl(stream, KTRAIL_GET_NEXT));
	size = ask(stream, KTRAIL_GET_SUBBUF_SIZE);
	MUST(pipe(pipe_ends));
	FOR_EACH("read")
		expect(TRY(pread(stream, text, size, 0)) == size, "too short");
	FOR_EACH("splice") {
		TRY(splice(stream, &(loff_t){ 0 }, pipe_ends[1], NULL, size,
			   0));
		expect(read(pipe_ends[0], text + size, size) == size &&
			       !memcmp(text, text + size, size),
		       "the packet differs");
	}
	FOR_EACH("mmap") {
		map = (char *)TRY(mmap(FAR_AWAY, PAGE, PROT_READ, MAP_PRIVATE,
				       stream, 0));
		expect(!memcmp(map, text, size), "the packet differs");
		munmap(map, PAGE);
	}

	metadata = open_metadata_stream(session);
	MUST(ioctl(metadata, KTRAIL_GET_NEXT));
	size = ask(metadata, KTRAIL_GET_MMAP_LEN);
	FOR_EACH("mmap_metadata") {
		map = (char *)TRY(mmap(FAR_AWAY, size, PROT_READ, MAP_PRIVATE,
				       metadata, 0));
		expect(memmem(map, size, "lttng_logger", 12), "no declaration");
		munmap(map, size);
	}
	close_session();
}

static void try_maps(void)
{
	FOR_EACH("enable_map") {
		struct ktrail_abi_fixed_sum sum = { .index.nr_dimensions = 1 };
		int map;

		new_session();
		map = MUST(open_map(session, 1));
		enabled(open_map_rule(map, tracepoint("lttng_logger")));
		MUST(ioctl(session, KTRAIL_START));
		TRY(ioctl(map, KTRAIL_ENABLE));
		fire_events();
		MUST(ioctl(map, KTRAIL_SUM_FIXED, &sum));
		expect(sum.result.value == 1, "the count is wrong");
		close_session();
	}
}

static void try_triggers(void)
{
	struct ktrail_abi_fixed_counter errors = fixed_counter(1);
	struct program capture = capture_of("msg");
	int group, reader, rule;

	OPEN_AND_CLOSE("group", ioctl(control, KTRAIL_NOTIFIER_GROUP));
	FOR_EACH("errors") {
		group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));
		TRY(ioctl(group, KTRAIL_COUNTER_FIXED, &errors));
		closefrom(group);
	}

	group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));
	OPEN_AND_CLOSE("notifier", open_notifier(group, tracepoint("x")));
	OPEN_AND_CLOSE("notifications", ioctl(group, KTRAIL_NOTIFICATION_FD));
	FOR_EACH("capture") {
		rule = MUST(open_notifier(group, tracepoint("x")));
		TRY(ioctl(rule, KTRAIL_CAPTURE, &capture));
		close(rule);
	}

	reader = MUST(ioctl(group, KTRAIL_NOTIFICATION_FD));
	FOR_EACH("enable_notifier") {
		rule = with_program(open_notifier(group,
						  tracepoint("lttng_logger")),
				    KTRAIL_CAPTURE, capture);
		TRY(ioctl(rule, KTRAIL_ENABLE));
		fire_events();
		expect(memmem(text, MUST(read(reader, text, PAGE)), "n 7", 3),
		       "no capture");
		close(rule);
	}
	enabled(open_notifier(group, tracepoint("lttng_logger")));
	FOR_EACH("read_notification") {
		fire_events();
		expect(TRY(read(reader, text, PAGE)) ==
			       sizeof(struct ktrail_abi_notification),
		       "the size is wrong");
	}
	closefrom(group);
}

static void run_on(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
}

/* A CPU that came up without its buffer gets it the next time. */
static void try_hotplug(void)
{
	int online =
		MUST(open("/sys/devices/system/cpu/cpu1/online", O_WRONLY));

	FOR_EACH_FAILURE("hotplug", 12, ONLY_THAT_ONE) {
		run_on(0);
		write_all(online, "0", 1);
		new_logger_session();
		MUST(ioctl(session, KTRAIL_START));
		TRY(write(online, "1", 1));
		if (trial.was_logged) {
			write_all(online, "0", 1);
			write_all(online, "1", 1);
			trial.was_logged = false;
		}
		run_on(1);
		fire_events();
		save_and_close();
	}
}

static void *module;
static size_t module_size;

static void read_module(const char *path)
{
	int file = MUST(open(path, O_RDONLY));

	module_size = MUST(lseek(file, 0, SEEK_END));
	module = malloc(module_size);
	if (pread(file, module, module_size, 0) != (ssize_t)module_size)
		err(1, "%s", path);
}

static long load(const char *parameters)
{
	return syscall(SYS_init_module, module, module_size, parameters);
}

static void unload(const char *name)
{
	MUST(syscall(SYS_delete_module, name, 0));
}

/* The module @name fires its event NAME_number or NAME_count. */
static void try_arrival(const char *name, int limit)
{
	FOR_EACH_FAILURE(name, limit, ONLY_THAT_ONE) {
		int count;

		new_session();
		enabled(open_rule(channel, tracepoint("sample_number")));
		enabled(open_rule(channel, tracepoint("author_count")));
		MUST(ioctl(session, KTRAIL_START));
		TRY(load(strcmp(name, "sample") ? "" : "first=7"));
		count = open("/sys/module/author/parameters/count", O_WRONLY);
		if (count >= 0)
			write_all(count, "1", 1);
		save_and_close();
		unload(name);
	}
}

/* All that the tracer has to offer, as a number. */
static long measure_tracer(void)
{
	int own = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	int list = MUST(ioctl(own, KTRAIL_DESCRIBE, ""));
	long size = ioctl(own, KTRAIL_BOOT_SESSION) >= 0, piece;

	while ((piece = MUST(read(list, text, sizeof(text)))))
		size += piece;
	closefrom(own);
	return size;
}

static void try_load(const char *parameters, int limit)
{
	long whole = 0;

	FOR_EACH_FAILURE(*parameters ? "load_with_boot" : "load", limit,
			 ONLY_THAT_ONE) {
		long size;

		TRY(load(parameters));
		size = measure_tracer();
		whole = whole ?: size;
		expect(size == whole || trial.was_logged,
		       "something is missing");
		unload("ktrail");
	}
}

static void try_group(const char *name)
{
	static const struct {
		const char *name;
		void (*try)(void);
	} groups[] = {
		{ "lists", try_lists },
		{ "session", try_session },
		{ "rules", try_rules },
		{ "enabling", try_enabling },
		{ "run_time", try_run_time_route },
		{ "asked_for", try_asked_for },
		{ "starting", try_starting },
		{ "stopping", try_stopping },
		{ "state_dump", try_state_dump },
		{ "reading", try_reading },
		{ "maps", try_maps },
		{ "triggers", try_triggers },
		{ "hotplug", try_hotplug },
	};

	run_on(0);
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		if (!strcmp(name, groups[i].name))
			groups[i].try();
	}
}

int main(int argc, char **argv)
{
	if (argc != 2 && argc != 5)
		errx(2, "usage: see fail_allocations.c");
	if (argc == 5)
		read_module(argv[3]);
	failures_init();

	if (argc == 5 && !strcmp(argv[1], "load")) {
		try_load(argv[2], atoi(argv[4]));
		return 0;
	}

	control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	logger = MUST(open(LOGGER_PATH, O_WRONLY));
	oom_score = MUST(open("/proc/self/oom_score_adj", O_WRONLY));
	program = MUST(open("/proc/self/exe", O_RDONLY));
	if (argc == 5)
		try_arrival(argv[2], atoi(argv[4]));
	else
		try_group(argv[1]);
	return 0;
}
