// SPDX-License-Identifier: GPL-2.0
/*
 * hoard [channels]
 *
 * Piles up each kind of thing that the tracer keeps, until it is refused.
 * Prints "what: errno's name count" for each, and lets go of it.
 */
#define _GNU_SOURCE
#include <sys/resource.h>
#include <sys/wait.h>

#include "scene.h"

#define MAX_FILES 500000
#define MAX_CAPTURES 1024

static int control, session, channel, group;

/* How many there are so far. */
static int count;

/* Each adds one thing, and returns -1 if it cannot. */

static int add_channel(void)
{
	return open_channel(session, KTRAIL_CHANNEL,
			    mmap_channel(1 << 20, 2, 0));
}

static int add_map(void)
{
	return open_map(session, 1 << 18);
}

static int add_group(void)
{
	return ioctl(control, KTRAIL_NOTIFIER_GROUP);
}

static int add_list(void)
{
	return ioctl(control, KTRAIL_DESCRIBE, "");
}

/* !!…!0, as long as a filter can be. */
static int add_filter(void)
{
	enum {
		SIZE = 65000,
		OP_NOT = 50
	};
	static struct {
		struct ktrail_abi_bytecode envelope;
		__u8 code[SIZE];
	} filter = { { SIZE, SIZE, 0 }, { OP_NUMBER, [SIZE - 1] = OP_RETURN } };
	int rule = open_rule(channel, tracepoint("lttng_logger"));

	if (!count)
		memset(filter.code + 9, OP_NOT, SIZE - 10);
	return rule < 0 ? rule : ioctl(rule, KTRAIL_FILTER, &filter);
}

/* One request binds each capture to each event. */
static int add_captures(void)
{
	struct program capture = capture_of("fd");
	int rule = open_notifier(group, event_named(KTRAIL_ABI_SYSCALL, "*"));

	for (int i = 0; rule >= 0 && i < MAX_CAPTURES; i++) {
		if (ioctl(rule, KTRAIL_CAPTURE, &capture))
			return -1;
	}
	return rule < 0 ? rule : ioctl(rule, KTRAIL_ENABLE);
}

static int add_scattered_id(void)
{
	return ioctl(session, KTRAIL_TRACK_PID, count * 16384);
}

static int add_metadata(void)
{
	session = MUST(ioctl(control, KTRAIL_SESSION));
	return ioctl(session, KTRAIL_START);
}

static void pile_up(const char *what, int (*add)(void), bool is_small)
{
	int status;

	if (MUST(fork())) {
		MUST(wait(&status));
		if (status)
			errx(1, "%s: status %#x", what, status);
		/* Rules are freed after a grace period. */
		MUST(ioctl(control, KTRAIL_WAIT_QUIESCENT));
		return;
	}

	session = MUST(ioctl(control, KTRAIL_SESSION));
	channel = MUST(open_channel(session, KTRAIL_CHANNEL,
				    mmap_channel(4096, 2, 0)));
	group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));

	/* Buffers are the quickest way to the edge. */
	while (is_small && add_channel() >= 0)
		;
	while (add() >= 0)
		count++;
	printf("%s: %s %d\n", what, strerrorname_np(errno), count);
	exit(0);
}

int main(int argc, char **argv)
{
	MUST(setrlimit(RLIMIT_NOFILE,
		       &(struct rlimit){ MAX_FILES, MAX_FILES }));
	control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));

	pile_up("channels", add_channel, false);
	if (argc > 1 && !strcmp(argv[1], "channels"))
		return 0;
	pile_up("maps", add_map, false);
	pile_up("metadata", add_metadata, true);
	pile_up("groups", add_group, true);
	pile_up("lists", add_list, true);
	pile_up("filters", add_filter, true);
	pile_up("captures", add_captures, true);
	pile_up("ids", add_scattered_id, false);
	return 0;
}
