// SPDX-License-Identifier: GPL-2.0
/*
 * sessions COUNT RULES MIB <NAMES
 *
 * Starts sessions that share out so many rules and MiB of buffers on each CPU.
 * The rules go round the events named on the input. Prints the nanoseconds that
 * this took, and keeps the sessions until it is killed.
 */
#include <sys/resource.h>

#include "tests/bench/now.h"
#include "tests/guest/programs/client.h"

#define MIB (1 << 20)

static void add_rule(int channel)
{
	struct ktrail_abi_event event = {};

	if (scanf("%255s", event.name) != 1) {
		rewind(stdin);
		if (scanf("%255s", event.name) != 1)
			errx(2, "no event is named");
	}
	MUST(ioctl(MUST(ioctl(channel, KTRAIL_EVENT, &event)), KTRAIL_ENABLE));
}

static void start_session(int control, int rules, int mib)
{
	int session = MUST(ioctl(control, KTRAIL_SESSION));
	int channel = -1;

	MUST(open_channel(session, KTRAIL_METADATA, mmap_channel(4096, 2, 0)));
	/* A channel has a power of two of packets, so it may take several. */
	for (int packets = 2; packets <= mib; packets *= 2) {
		if (!(mib & packets))
			continue;
		channel = MUST(open_channel(session, KTRAIL_CHANNEL,
					    mmap_channel(MIB, packets, 1)));
		MUST(ioctl(channel, KTRAIL_STREAM));
	}
	while (rules--)
		add_rule(channel);
	MUST(ioctl(session, KTRAIL_START));
}

int main(int argc, char **argv)
{
	const struct rlimit files = { 65536, 65536 };
	int control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	long long began = now();
	int count;

	if (argc != 4)
		errx(2, "usage: sessions COUNT RULES MIB <NAMES");
	count = atoi(argv[1]);
	MUST(setrlimit(RLIMIT_NOFILE, &files));

	/* Rounded up to an even number of packets. */
	for (int i = 0; i < count; i++)
		start_session(control, atoi(argv[2]) / count,
			      (atoi(argv[3]) / count + 1) & ~1);
	printf("%lld\n", now() - began);
	fflush(stdout);
	return pause();
}
