// SPDX-License-Identifier: GPL-2.0
/* Begins snapshots as lttng-tools 2.14 does, and prints what each would save. Run it on CPU 0. */
#define _GNU_SOURCE
#include <poll.h>
#include <stdint.h>

#include "client.h"

#define SIZE 4096
#define COUNT 4
#define NUMBER_OFFSET 64

static int stream, logger;

static void close_packets(int count)
{
	while (count--) {
		MUST(write(logger, "x", 1));
		MUST(ioctl(stream, KTRAIL_FLUSH));
	}
}

static void snapshot(const char *what, int packets_meanwhile)
{
	static __u64 packet[SIZE / sizeof(__u64)];
	struct ktrail_abi_end_packet end = { .address = (uintptr_t)packet };

	MUST(ioctl(stream, KTRAIL_FLUSH_OR_POPULATE, &end));
	close_packets(packets_meanwhile);
	MUST(ioctl(stream, KTRAIL_SNAPSHOT));

	printf("%s: populated %d, ", what, end.is_populated);
	if (end.is_populated)
		printf("number %llu, ", packet[NUMBER_OFFSET / sizeof(__u64)]);
	printf("packets %lu to %lu\n", ask(stream, KTRAIL_GET_CONSUMED) / SIZE,
	       ask(stream, KTRAIL_GET_PRODUCED) / SIZE);
}

int main(void)
{
	int control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	int session = MUST(ioctl(control, KTRAIL_SESSION));
	int channel = MUST(open_channel(session, KTRAIL_CHANNEL,
					mmap_channel(SIZE, COUNT, 1)));
	struct ktrail_abi_end_packet nowhere = {};

	logger = MUST(open("/proc/lttng-logger", O_WRONLY));
	stream = MUST(ioctl(channel, KTRAIL_STREAM));
	enable_logger(channel);
	MUST(ioctl(session, KTRAIL_START));

	MUST(write(logger, "x", 1));
	snapshot("open", 0);
	snapshot("idle", 0);
	snapshot("overtaken", 1);
	snapshot("overwritten", 2 * COUNT);
	if (ioctl(stream, KTRAIL_FLUSH_OR_POPULATE, &nowhere))
		printf("bad address: %s\n", strerrorname_np(errno));

	MUST(poll(&(struct pollfd){ stream, POLLIN, 0 }, 1, 0));
	MUST(write(logger, "x", 1));
	snapshot("streamed", 0);
	return 0;
}
