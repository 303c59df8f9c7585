// SPDX-License-Identifier: GPL-2.0
/*
 * notifier_client flood COUNT
 *	Logs COUNT messages while it does not read their notifications. Prints how
 *	many it can then read, and how many errors were counted.
 *
 * notifier_client echo EVENT...
 *	Has triggers on the events, and sleeps until a logged message wakes it.
 *	Reads until a quiet spell or 10,000 notifications. Prints how many came
 *	for each event.
 */
#define _GNU_SOURCE
#include <poll.h>

#include "client.h"
#include "include/uapi/ktrail/abi_counter.h"

#define MAX_TRIGGERS 16
#define QUIET_MS 200

static int group, notifications, errors;
static unsigned long received[MAX_TRIGGERS];

static void add_trigger(const char *name, int token)
{
	struct ktrail_abi_notifier notifier = { .event.token = token,
						.error_slot = token };

	strncpy(notifier.event.name, name, sizeof(notifier.event.name) - 1);
	MUST(ioctl(MUST(ioctl(group, KTRAIL_NOTIFIER, &notifier)),
		   KTRAIL_ENABLE));
}

static void log_messages(int count)
{
	int logger = MUST(open("/proc/lttng-logger", O_WRONLY));

	while (count--)
		MUST(write(logger, "x", 1));
}

/* In two pieces, since a reader may stop anywhere. */
static void read_one(void)
{
	struct ktrail_abi_notification header;
	char *bytes = (char *)&header;

	if (read(notifications, bytes, 5) != 5 ||
	    read(notifications, bytes + 5, sizeof(header) - 5) !=
		    sizeof(header) - 5 ||
	    header.token >= MAX_TRIGGERS || header.captures_size)
		errx(1, "a bad notification");
	received[header.token]++;
}

static void read_until_quiet(int limit)
{
	struct pollfd watched = { .fd = notifications, .events = POLLIN };

	while (limit-- && MUST(poll(&watched, 1, QUIET_MS)))
		read_one();
}

static void flood(int count)
{
	struct ktrail_abi_fixed_sum sum = { .index.nr_dimensions = 1 };

	log_messages(count);
	read_until_quiet(count);
	MUST(ioctl(errors, KTRAIL_SUM_FIXED, &sum));
	printf("%lu %lld\n", received[0], sum.result.value);
}

static void echo(int nr_events, char **events)
{
	for (int i = 0; i < nr_events; i++)
		add_trigger(events[i], i + 1);

	if (!MUST(fork())) {
		usleep(QUIET_MS * 1000);
		log_messages(1);
		exit(0);
	}
	while (!received[0])
		read_one();
	read_until_quiet(10000);

	for (int i = 0; i < nr_events; i++)
		printf("%s %lu\n", events[i], received[i + 1]);
}

int main(int argc, char **argv)
{
	struct ktrail_abi_fixed_counter counter = {
		.width = KTRAIL_WIDTH_64,
		.nr_dimensions = 1,
		.dimensions[0].nr_slots = MAX_TRIGGERS,
	};
	int control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));

	if (argc < 3 || argc > MAX_TRIGGERS)
		errx(2, "usage: notifier_client flood COUNT | echo EVENT...");

	group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));
	notifications = MUST(ioctl(group, KTRAIL_NOTIFICATION_FD));
	errors = MUST(ioctl(group, KTRAIL_COUNTER_FIXED, &counter));
	add_trigger("lttng_logger", 0);

	if (!strcmp(argv[1], "flood"))
		flood(atoi(argv[2]));
	else
		echo(argc - 2, argv + 2);
	return 0;
}
