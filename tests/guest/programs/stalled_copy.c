// SPDX-License-Identifier: GPL-2.0
/*
 * Makes requests whose argument lies in a page that does not come. While each
 * waits, other requests take every lock that the tracer shares. Prints "what: ok"
 * if they get through, and "what: blocks" if they had to wait for the page.
 */
#define _GNU_SOURCE
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>

#include "scene.h"

#define PAGE 4096
#define PATIENCE_S 5

/* Neither is the number of an ioctl. */
#define READ 1
#define WRITE 2

static int control, session, group, faults;
static char *page;

struct stalled {
	int fd;
	unsigned int request;
};

static void *stall(void *argument)
{
	const struct stalled *stalled = argument;
	struct ktrail_abi_end_packet end = { .address = ADDRESS(page) };
	long result;

	if (stalled->request == READ)
		result = pread(stalled->fd, page, 1, 0);
	else if (stalled->request == WRITE)
		result = write(stalled->fd, page, 1);
	else if (stalled->request == KTRAIL_FLUSH_OR_POPULATE)
		result = ioctl(stalled->fd, stalled->request, &end);
	else
		result = ioctl(stalled->fd, stalled->request, page);
	return (void *)result;
}

/* A stop takes the tracer's lock, and under it that of each buffer. */
static void *take_locks(void *unused)
{
	MUST(ioctl(session, KTRAIL_START));
	MUST(ioctl(session, KTRAIL_REGENERATE_METADATA));
	MUST(ioctl(session, KTRAIL_STOP));
	return unused;
}

static void try(const char *what, int fd, unsigned int request)
{
	struct uffdio_zeropage zeros = { .range = { ADDRESS(page), PAGE } };
	struct stalled stalled = { MUST(fd), request };
	pthread_t waiting, other;
	struct timespec deadline;
	struct uffd_msg message;
	bool blocks;

	MUST(madvise(page, PAGE, MADV_DONTNEED));
	pthread_create(&waiting, NULL, stall, &stalled);
	MUST(read(faults, &message, sizeof(message)));

	pthread_create(&other, NULL, take_locks, NULL);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += PATIENCE_S;
	blocks = pthread_timedjoin_np(other, NULL, &deadline);
	printf("%s: %s\n", what, blocks ? "blocks" : "ok");

	MUST(ioctl(faults, UFFDIO_ZEROPAGE, &zeros));
	pthread_join(waiting, NULL);
	if (blocks)
		pthread_join(other, NULL);
}

static void make_page(void)
{
	struct uffdio_register watch = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { .api = UFFD_API };

	page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	watch.range = (struct uffdio_range){ ADDRESS(page), PAGE };
	faults = MUST(syscall(SYS_userfaultfd, 0));
	MUST(ioctl(faults, UFFDIO_API, &api));
	MUST(ioctl(faults, UFFDIO_REGISTER, &watch));
}

static void try_streams(int channel)
{
	int stream = MUST(ioctl(channel, KTRAIL_STREAM));

	try("position", stream, KTRAIL_GET_SUBBUF);
	/* The page of zeros has asked for the first packet. */
	try("packet", stream, READ);
	try("result", stream, KTRAIL_GET_SUBBUF_SIZE);
	try("end packet", stream, KTRAIL_FLUSH_OR_POPULATE);
	try("metadata flag", open_metadata_stream(session),
	    KTRAIL_GET_NEXT_METADATA_CHECK);
}

int main(void)
{
	int program = MUST(open("/proc/self/exe", O_RDONLY));
	int channel, other_channel, map, rule;

	make_page();
	control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));
	session = MUST(ioctl(control, KTRAIL_SESSION));
	channel = MUST(open_channel(session, KTRAIL_CHANNEL,
				    mmap_channel(PAGE, 2, 0)));
	map = MUST(open_map(session, 1));
	rule = MUST(open_rule(channel, user_probe(program)));
	/* Only a session that has never started takes contexts. */
	other_channel = open_channel(MUST(ioctl(control, KTRAIL_SESSION)),
				     KTRAIL_CHANNEL, mmap_channel(PAGE, 2, 0));

	try("version", control, KTRAIL_TRACER_VERSION);
	try("pattern", control, KTRAIL_DESCRIBE);
	try("list", ioctl(control, KTRAIL_SYSCALL_LIST), READ);
	try("channel", session, KTRAIL_CHANNEL);
	try("map", session, KTRAIL_COUNTER);
	try("name", session, KTRAIL_SET_NAME);
	try("tracker", session, KTRAIL_TRACK_ID);
	try("event", channel, KTRAIL_EVENT);
	try("context", other_channel, KTRAIL_CONTEXT);
	try("filter", rule, KTRAIL_FILTER);
	try("site", rule, KTRAIL_ADD_CALLSITE);
	try("notifier", group, KTRAIL_NOTIFIER);
	try("errors", group, KTRAIL_COUNTER_FIXED);
	try("map rule", map, KTRAIL_MAP_RULE);
	try("key count", map, KTRAIL_KEY_COUNT);
	try("key", map, KTRAIL_KEY_RECORD);
	try("sum", map, KTRAIL_SUM);
	try("message", open(LOGGER_PATH, O_WRONLY), WRITE);
	try_streams(channel);
	return 0;
}
