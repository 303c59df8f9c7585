// SPDX-License-Identifier: GPL-2.0
/*
 * context_channels FOLDER COMMAND
 *
 * Records what COMMAND logs into the trace FOLDER, through one channel for each
 * kind of context, and one that has as many perf counters as a channel takes.
 * Fails unless bad requests get the right errors on the way.
 */
#include <linux/perf_event.h>
#include <sys/stat.h>

#include "client.h"

#define MAX_COUNTERS 32
#define MAX_STREAMS 1024

#define REFUSED(call, error)                              \
	do {                                              \
		if ((call) >= 0 || errno != (error))      \
			err(1, "%s: not " #error, #call); \
	} while (0)

static int session, streams[MAX_STREAMS], nr_streams;

static int add_counter(int channel, const char *name, __u32 type, __u64 config)
{
	struct ktrail_abi_context context = {
		.kind = KTRAIL_CONTEXT_PERF_COUNTER,
		.perf = { .type = type, .config = config },
	};

	memcpy(context.perf.name, name, strnlen(name, KTRAIL_ABI_NAME_SIZE));
	return ioctl(channel, KTRAIL_CONTEXT, &context);
}

static int add_clock(int channel, const char *name)
{
	return add_counter(channel, name, PERF_TYPE_SOFTWARE,
			   PERF_COUNT_SW_CPU_CLOCK);
}

static int add(int channel, __u32 kind)
{
	struct ktrail_abi_context context = { .kind = kind };

	if (kind == KTRAIL_CONTEXT_PERF_COUNTER)
		return add_clock(channel, "clock");
	return ioctl(channel, KTRAIL_CONTEXT, &context);
}

static int new_channel(void)
{
	int channel = MUST(open_channel(session, KTRAIL_CHANNEL,
					mmap_channel(4096, 8, 0)));
	int stream;

	enable_logger(channel);
	while (nr_streams < MAX_STREAMS &&
	       (stream = ioctl(channel, KTRAIL_STREAM)) >= 0)
		streams[nr_streams++] = stream;
	return channel;
}

static void fill_with_counters(int channel)
{
	static const char *const odd[] = { "9 \"};\n\xc3\xa9", "struct",
					   "tid" };
	char name[KTRAIL_ABI_NAME_SIZE + 1] = "";
	size_t count;

	REFUSED(add(channel, KTRAIL_NR_CONTEXTS), EINVAL);
	REFUSED(add(channel, 256), EINVAL);
	REFUSED(ioctl(channel, KTRAIL_CONTEXT, NULL), EFAULT);
	REFUSED(add_clock(channel, ""), EINVAL);
	REFUSED(add_clock(channel, memset(name, 'x', sizeof(name) - 1)),
		EINVAL);
	REFUSED(add_counter(channel, "a", PERF_TYPE_TRACEPOINT, 1), EINVAL);
	REFUSED(add_counter(channel, "a", PERF_TYPE_SOFTWARE, 1000), ENOSYS);

	for (count = 0; count < sizeof(odd) / sizeof(*odd); count++)
		MUST(add_clock(channel, odd[count]));
	REFUSED(add(channel, KTRAIL_CONTEXT_TID), EINVAL);
	REFUSED(add_counter(channel, "struct", PERF_TYPE_SOFTWARE,
			    PERF_COUNT_SW_PAGE_FAULTS),
		EINVAL);

	for (; count < MAX_COUNTERS; count++) {
		snprintf(name, sizeof(name), "c%zu", count);
		MUST(add_clock(channel, name));
	}
	REFUSED(add_clock(channel, "one_more"), EINVAL);
}

static void save(int stream, const char *name)
{
	size_t length = ask(stream, KTRAIL_GET_MMAP_LEN);
	char *map = mmap(NULL, length, PROT_READ, MAP_PRIVATE, stream, 0);
	int file = MUST(creat(name, 0644));

	if (map == MAP_FAILED)
		err(1, "mmap");
	while (!ioctl(stream, KTRAIL_GET_NEXT)) {
		MUST(write(file, map + ask(stream, KTRAIL_GET_MMAP_READ_OFFSET),
			   ask(stream, KTRAIL_GET_PADDED_SUBBUF_SIZE)));
		MUST(ioctl(stream, KTRAIL_PUT_NEXT));
	}
	close(file);
}

int main(int argc, char **argv)
{
	int control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	int channel, metadata;
	char name[32];

	if (argc != 3)
		errx(2, "usage: context_channels FOLDER COMMAND");
	session = MUST(ioctl(control, KTRAIL_SESSION));
	channel = MUST(open_channel(session, KTRAIL_METADATA,
				    mmap_channel(4096, 2, 0)));
	metadata = MUST(ioctl(channel, KTRAIL_STREAM));

	for (int kind = 0; kind < KTRAIL_NR_CONTEXTS; kind++) {
		channel = new_channel();
		MUST(add(channel, kind));
		REFUSED(add(channel, kind), EEXIST);
	}
	fill_with_counters(new_channel());

	MUST(ioctl(session, KTRAIL_START));
	if (system(argv[2]))
		errx(1, "the command failed");
	MUST(ioctl(session, KTRAIL_STOP));
	REFUSED(add(channel, KTRAIL_CONTEXT_PID), EPERM);

	MUST(mkdir(argv[1], 0755));
	MUST(chdir(argv[1]));
	save(metadata, "metadata");
	while (nr_streams--) {
		snprintf(name, sizeof(name), "stream_%d", nr_streams);
		MUST(ioctl(streams[nr_streams], KTRAIL_FLUSH));
		save(streams[nr_streams], name);
	}
	return 0;
}
