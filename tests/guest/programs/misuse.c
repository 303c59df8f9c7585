// SPDX-License-Identifier: GPL-2.0
/*
 * misuse SEED OPERATIONS
 *
 * Threads share a pool of descriptors, make random requests of them, and close
 * them under each other's feet. They go on past OPERATIONS until each kind of
 * request has succeeded, up to a limit. Prints "what successes attempts" for each.
 */
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>

#include "misuse_arguments.h"

#define NR_THREADS 4
#define POOL_SIZE 3
#define MAX_OVERTIME 50000

enum kind {
	NOTHING,
	CONTROL,
	SESSION,
	CHANNEL,
	METADATA,
	RULE,
	STREAM,
	TEXT,
	LIST,
	GROUP,
	NOTIFIER,
	NOTIFICATIONS,
	ERRORS,
	MAP,
	BOOT,
	LOGGER,
	NR_KINDS,
};

/**
 * struct operation - an ioctl, or what @call does
 * @name: for the report
 * @on: the kind of descriptor that it is meant for
 * @weight: its share of all operations
 * @request: the ioctl's number
 * @fill: writes its argument. Without one, it gets a small number
 * @gives: the kind of descriptor that it returns
 * @call: returns -1 on failure
 */
struct operation {
	const char *name;
	enum kind on;
	unsigned int weight;
	unsigned int request;
	size_t (*fill)(void *to);
	enum kind gives;
	long (*call)(int fd);
};

/* 0 is an empty place. */
static atomic_int pool[NR_KINDS][POOL_SIZE];

static atomic_long nr_done;
static long nr_wanted;
static int logger, oom_score, watcher, nowhere, pipe_ends[2];

/* The end of a page, before one that cannot be touched. */
static __thread char *edge;

/* Room for @size bytes, which may be cut short or be nowhere. */
static void *any_buffer(size_t size)
{
	if (one_in(30))
		return (void *)BAD_ADDRESS;
	return edge - (one_in(30) ? below(size + 1) : size);
}

static long open_control(int unused)
{
	(void)unused;
	return open(KTRAIL_CONTROL_PATH, O_RDWR);
}

static long open_logger(int unused)
{
	(void)unused;
	return open(one_in(2) ? LOGGER_PATH : "/dev/lttng-logger", O_RDWR);
}

static long fire_events(int unused)
{
	(void)unused;
	umask(022);
	probed_function();
	write_all(oom_score, "0", 1);
	raise(SIGWINCH);
	memset(sink, 'n', sizeof(sink));
	return write(logger, sink, one_in(2) ? 2 : below(sizeof(sink)));
}

static long try_read(int fd)
{
	size_t size = one_in(10) ? 0 : below(PAGE);

	/* Notifications may never come: see interrupt_until_done(). */
	if (!one_in(20))
		fcntl(fd, F_SETFL, O_NONBLOCK);
	if (one_in(3))
		return read(fd, any_buffer(size), size);
	return pread(fd, any_buffer(size), size,
		     one_in(4) ? awkward_number() : 0);
}

static long try_write(int fd)
{
	size_t size = below(PAGE);

	return write(fd, any_buffer(size), size);
}

static long try_seek(int fd)
{
	return lseek(fd, (int)awkward_number(), below(5));
}

static long try_poll(int fd)
{
	struct pollfd watched = { .fd = fd, .events = POLLIN | POLLOUT };
	struct epoll_event event = { .events = EPOLLIN };

	if (one_in(2))
		return poll(&watched, 1, 0);
	epoll_ctl(watcher, one_in(3) ? EPOLL_CTL_DEL : EPOLL_CTL_ADD, fd,
		  &event);
	return epoll_wait(watcher, &event, 1, 0);
}

/* The mapping stays until the next one, whatever becomes of its descriptor. */
static long try_map(int fd)
{
	static __thread volatile char *kept;
	static __thread size_t kept_size;
	size_t size = one_in(8) ? awkward_number() : (size_t)PAGE << below(3);
	void *map = mmap(NULL, size,
			 one_in(6) ? below(8) | PROT_READ : PROT_READ,
			 one_in(2) ? MAP_SHARED : MAP_PRIVATE, fd,
			 one_in(8) * PAGE);

	if (map == MAP_FAILED)
		return -1;
	if (kept) {
		sink[0] = kept[0] + kept[kept_size - 1];
		munmap((void *)kept, kept_size);
	}
	if (!mprotect(map, size, PROT_WRITE) ||
	    mremap(map, size, size + PAGE, MREMAP_MAYMOVE) != MAP_FAILED)
		errx(1, "a mapping became writable or larger");
	kept = map;
	kept_size = size;
	return 0;
}

static long try_splice(int fd)
{
	loff_t offset = one_in(4) ? awkward_number() : 0;
	long size = splice(fd, one_in(4) ? NULL : &offset, pipe_ends[1], NULL,
			   1 + below(3 * PAGE), SPLICE_F_NONBLOCK);

	/* Now and then, into the descriptor. */
	if (size > 0 && one_in(4))
		splice(pipe_ends[0], NULL, fd, NULL, size, SPLICE_F_NONBLOCK);
	splice(pipe_ends[0], NULL, nowhere, NULL, 1 << 20, SPLICE_F_NONBLOCK);
	return size;
}

static long try_unknown(int fd)
{
	/* No request has this size, nor do those that the kernel itself answers. */
	return ioctl(fd, _IOC(below(4), 0xF6, below(256), 5), BAD_ADDRESS) <
				       0 &&
			       errno == ENOTTY ?
		       0 :
		       -1;
}

/* The boot session cannot come back, so the other requests have it first. */
static long end_boot(int fd)
{
	return nr_done < nr_wanted / 2 ? -1 : ioctl(fd, KTRAIL_BOOT_END);
}

static long close_any(int unused)
{
	int fd = atomic_exchange(&pool[below(NR_KINDS)][below(POOL_SIZE)], 0);

	(void)unused;
	return fd ? close(fd) : -1;
}

/* clang-format off */
#define ASK(kind, what, share, ...) \
	{ #kind "." #what, kind, share, .request = KTRAIL_##what, __VA_ARGS__ }
#define CALL(kind, function, share, ...) \
	{ #kind "." #function, kind, share, .call = function, __VA_ARGS__ }
#define SWITCHES(kind, on, off) ASK(kind, ENABLE, on), ASK(kind, DISABLE, off)
#define QUERIES(kind) \
	ASK(kind, READ_FIXED, 2, fill_fixed_query), \
	ASK(kind, SUM_FIXED, 2, fill_fixed_query), \
	ASK(kind, CLEAR_SLOT_FIXED, 2, fill_fixed_query), \
	ASK(kind, READ, 2, fill_query), \
	ASK(kind, SUM, 2, fill_query), \
	ASK(kind, CLEAR_SLOT, 2, fill_query)
#define PACKETS(kind) \
	ASK(kind, SNAPSHOT, 3), ASK(kind, FLUSH, 4), ASK(kind, GET_NEXT, 10), \
	ASK(kind, PUT_NEXT, 4), ASK(kind, PUT_SUBBUF, 2), \
	ASK(kind, GET_CONSUMED, 1, fill_result), \
	ASK(kind, GET_PRODUCED, 1, fill_result), \
	ASK(kind, GET_SUBBUF_SIZE, 2, fill_result), \
	ASK(kind, GET_PADDED_SUBBUF_SIZE, 2, fill_result), \
	ASK(kind, GET_MAX_SUBBUF_SIZE, 1, fill_result), \
	ASK(kind, GET_MMAP_LEN, 1, fill_result), \
	ASK(kind, GET_MMAP_READ_OFFSET, 2, fill_result), \
	CALL(kind, try_map, 4)

static const struct operation operations[] = {
	CALL(NOTHING, open_control, 1, .gives = CONTROL),
	CALL(NOTHING, open_logger, 1, .gives = LOGGER),
	CALL(NOTHING, fire_events, 30),
	CALL(NOTHING, close_any, 5),

	ASK(CONTROL, SESSION, 3, .gives = SESSION),
	ASK(CONTROL, TRACER_VERSION, 1, fill_version),
	ASK(CONTROL, ABI_VERSION, 1, fill_version),
	ASK(CONTROL, TRACEPOINT_LIST, 1, .gives = LIST),
	ASK(CONTROL, SYSCALL_LIST, 1, .gives = LIST),
	ASK(CONTROL, DESCRIBE, 1, fill_text, LIST),
	ASK(CONTROL, WAIT_QUIESCENT, 1),
	ASK(CONTROL, NOTIFIER_GROUP, 2, .gives = GROUP),
	ASK(CONTROL, BOOT_SESSION, 2, .gives = BOOT),
	CALL(CONTROL, try_seek, 8),
	CALL(CONTROL, try_unknown, 8),

	ASK(SESSION, METADATA, 3, fill_channel, METADATA),
	ASK(SESSION, CHANNEL, 16, fill_channel, CHANNEL),
	ASK(SESSION, COUNTER, 4, fill_counter, MAP),
	ASK(SESSION, START, 3),
	ASK(SESSION, STOP, 1),
	SWITCHES(SESSION, 1, 1),
	ASK(SESSION, REGENERATE_METADATA, 2),
	ASK(SESSION, STATEDUMP, 1),
	ASK(SESSION, SET_NAME, 2, fill_text),
	ASK(SESSION, SET_CREATION_TIME, 2, fill_text),
	ASK(SESSION, SET_OUTPUT_FORMAT, 3),
	ASK(SESSION, TRACK_PID, 2),
	ASK(SESSION, UNTRACK_PID, 1),
	ASK(SESSION, TRACK_ID, 3, fill_tracker),
	ASK(SESSION, UNTRACK_ID, 1, fill_tracker),

	ASK(CHANNEL, STREAM, 8, .gives = STREAM),
	ASK(CHANNEL, EVENT, 10, fill_event, RULE),
	ASK(CHANNEL, CONTEXT, 20, fill_context),
	SWITCHES(CHANNEL, 3, 1),
	CALL(CHANNEL, try_poll, 2),

	SWITCHES(RULE, 10, 2),
	ASK(RULE, FILTER, 8, fill_filter),
	ASK(RULE, ADD_CALLSITE, 10, fill_site),

	PACKETS(STREAM),
	ASK(STREAM, GET_SUBBUF, 4, fill_position),
	ASK(STREAM, SAMPLE_POSITIONS, 2),
	ASK(STREAM, FLUSH_EMPTY, 6),
	ASK(STREAM, CLEAR, 2),
	ASK(STREAM, FLUSH_OR_POPULATE, 4, fill_end_packet),
	ASK(STREAM, GET_TIMESTAMP_BEGIN, 1, fill_result),
	ASK(STREAM, GET_TIMESTAMP_END, 1, fill_result),
	ASK(STREAM, GET_EVENTS_DISCARDED, 1, fill_result),
	ASK(STREAM, GET_CONTENT_SIZE, 1, fill_result),
	ASK(STREAM, GET_PACKET_SIZE, 1, fill_result),
	ASK(STREAM, GET_STREAM_ID, 1, fill_result),
	ASK(STREAM, GET_CURRENT_TIMESTAMP, 1, fill_result),
	ASK(STREAM, GET_SEQ_NUM, 1, fill_result),
	ASK(STREAM, GET_INSTANCE_ID, 1, fill_result),
	CALL(STREAM, try_read, 8),
	CALL(STREAM, try_splice, 8),
	CALL(STREAM, try_poll, 4),

	ASK(METADATA, STREAM, 3, .gives = TEXT),
	PACKETS(TEXT),
	ASK(TEXT, GET_METADATA_VERSION, 1, fill_result),
	ASK(TEXT, METADATA_REWIND, 2),
	ASK(TEXT, GET_NEXT_METADATA_CHECK, 3, fill_result),
	CALL(TEXT, try_poll, 1),

	CALL(LIST, try_read, 3),
	CALL(LOGGER, try_write, 6),
	CALL(LOGGER, try_seek, 1),

	ASK(GROUP, NOTIFIER, 8, fill_notifier, NOTIFIER),
	ASK(GROUP, NOTIFICATION_FD, 3, .gives = NOTIFICATIONS),
	ASK(GROUP, COUNTER_FIXED, 2, fill_fixed_counter, ERRORS),
	ASK(GROUP, COUNTER, 2, fill_counter, ERRORS),
	SWITCHES(NOTIFIER, 5, 1),
	ASK(NOTIFIER, FILTER, 3, fill_filter),
	ASK(NOTIFIER, CAPTURE, 10, fill_capture),
	CALL(NOTIFICATIONS, try_read, 8),
	CALL(NOTIFICATIONS, try_poll, 2),
	QUERIES(ERRORS),

	SWITCHES(MAP, 6, 1),
	ASK(MAP, MAP_RULE, 6, fill_map_rule, RULE),
	ASK(MAP, KEY_COUNT, 1, fill_result),
	ASK(MAP, KEY_RECORD, 6, fill_key_record),
	QUERIES(MAP),

	ASK(BOOT, BOOT_STREAM, 1, .gives = STREAM),
	ASK(BOOT, BOOT_METADATA, 1, .gives = TEXT),
	CALL(BOOT, end_boot, 1),
};
/* clang-format on */

static atomic_uint attempts[COUNT_OF(operations)];
static atomic_uint successes[COUNT_OF(operations)];
static atomic_uint nr_kinds_succeeded;
static unsigned int total_weight;

static size_t any_operation(void)
{
	size_t i = below(COUNT_OF(operations));
	unsigned int left = below(total_weight);

	/* Those that have yet to succeed come more often. */
	if (!successes[i])
		return i;
	for (i = 0; left >= operations[i].weight; i++)
		left -= operations[i].weight;
	return i;
}

static long send_request(const struct operation *operation, int fd)
{
	char argument[PAGE], *place;
	size_t size;

	if (!operation->fill)
		return ioctl(fd, operation->request, (long)below(5) - 1);

	size = operation->fill(argument);
	place = any_buffer(size);
	if (place != (char *)BAD_ADDRESS)
		memcpy(place, argument, edge - place);
	return ioctl(fd, operation->request, place);
}

static void keep(enum kind kind, int fd)
{
	fd = atomic_exchange(&pool[kind][below(POOL_SIZE)], fd);
	if (fd)
		close(fd);
}

static void operate(void)
{
	size_t i = any_operation();
	const struct operation *operation = &operations[i];
	enum kind kind = one_in(10) ? below(NR_KINDS) : operation->on;
	int fd = pool[kind][below(POOL_SIZE)];
	long result;

	if (!fd && operation->on != NOTHING)
		return;

	result = operation->call ? operation->call(fd) :
				   send_request(operation, fd);
	if (result > 0 && operation->gives)
		keep(operation->gives, result);

	nr_done++;
	if (kind != operation->on)
		return;
	attempts[i]++;
	if (result >= 0 && !successes[i]++)
		nr_kinds_succeeded++;
}

static bool is_done(void)
{
	return nr_done >= nr_wanted + MAX_OVERTIME ||
	       (nr_done >= nr_wanted &&
		nr_kinds_succeeded == COUNT_OF(operations));
}

static void *run(void *own_seed)
{
	char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	seed = ADDRESS(own_seed);
	edge = pages + PAGE;
	MUST(mprotect(edge, PAGE, PROT_NONE));
	while (!is_done())
		operate();
	return NULL;
}

static void on_signal(int signal)
{
	(void)signal;
}

/* Ends the reads that wait, and whatever else a signal can interrupt. */
static void interrupt_until_done(const pthread_t *threads)
{
	for (int i = 0; i < NR_THREADS; i++) {
		while (pthread_tryjoin_np(threads[i], NULL)) {
			for (int j = i; j < NR_THREADS; j++)
				pthread_kill(threads[j], SIGUSR1);
			usleep(100000);
		}
	}
}

int main(int argc, char **argv)
{
	pthread_t threads[NR_THREADS];

	if (argc != 3)
		errx(2, "usage: misuse SEED OPERATIONS");
	nr_wanted = atol(argv[2]);
	for (size_t i = 0; i < COUNT_OF(operations); i++)
		total_weight += operations[i].weight;

	own_program = MUST(open("/proc/self/exe", O_RDONLY));
	logger = MUST(open(LOGGER_PATH, O_WRONLY));
	oom_score = MUST(open("/proc/self/oom_score_adj", O_WRONLY));
	nowhere = MUST(open("/dev/null", O_WRONLY));
	watcher = MUST(epoll_create1(0));
	MUST(pipe(pipe_ends));
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal },
		  NULL);

	for (long i = 0; i < NR_THREADS; i++)
		pthread_create(&threads[i], NULL, run,
			       (void *)(atol(argv[1]) * NR_THREADS + i));
	interrupt_until_done(threads);

	for (size_t i = 0; i < COUNT_OF(operations); i++)
		printf("%s %u %u\n", operations[i].name, successes[i],
		       attempts[i]);
	return 0;
}
