// SPDX-License-Identifier: GPL-2.0
#include "tools/client/session.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "tools/client/catalogue.h"
#include "tools/command.h"

/* A CPU's ring has so many packets, of a size between these two. */
#define NR_PACKETS 16
#define PACKET_SIZE_MIN (16 << 10)
#define PACKET_SIZE_MAX (1 << 20)

/* All rings together take at most this part of the memory. */
#define SHARE_OF_MEMORY 64

/* If the recorder is killed, no more than this much of the trace is still in the rings. */
#define SWITCH_TIMER_US 1000000

_Noreturn static void fail(const char *what)
{
	complain("cannot %s: %m", what);
	exit(STATUS_FAILED);
}

/* For a request that makes a descriptor. */
static int checked(int fd, const char *what)
{
	if (fd < 0)
		fail(what);
	return fd;
}

_Noreturn static void refuse(const char *reason)
{
	complain("%s", reason);
	exit(STATUS_FAILED);
}

static void load_module(void)
{
	if (!access(KTRAIL_CONTROL_PATH, F_OK) && !is_module_loaded())
		refuse("lttng-modules is loaded, and ktrail cannot run beside it. 'ktrail doctor' says how to remove it");
	if (geteuid())
		refuse("only root can load the module. Run this with sudo");
	/* Its status is lost if SIGCHLD is ignored, so the result is what counts. */
	if (system("PATH=$PATH:/usr/sbin:/sbin modprobe ktrail") &&
	    !is_module_loaded())
		refuse("cannot load the module. 'ktrail doctor' says why");
}

int open_tracer(void)
{
	int tracer;

	/* Another recorder may be half-way through loading it, and modprobe waits for that. */
	if (!is_module_loaded() || access(KTRAIL_CONTROL_PATH, F_OK))
		load_module();
	tracer = open(KTRAIL_CONTROL_PATH, O_RDWR | O_CLOEXEC);
	if (tracer < 0 && errno == EACCES)
		refuse("only root can trace. Run this with sudo");
	checked(tracer, "open " KTRAIL_CONTROL_PATH);
	if (ioctl(tracer, KTRAIL_HOST_PID, (long)getpid()) < 0)
		refuse("the loaded module is older than this command. 'ktrail doctor' says how to replace it");
	return tracer;
}

static void map_stream(struct stream *stream, int fd)
{
	unsigned long size;

	stream->fd = fd;
	if (ioctl(fd, KTRAIL_GET_MMAP_LEN, &size))
		fail("measure a buffer");
	stream->map = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (stream->map == MAP_FAILED)
		fail("map a buffer");
}

static void open_metadata(struct session *session)
{
	struct ktrail_abi_channel settings = { .output = KTRAIL_OUTPUT_MMAP };
	int channel = checked(ioctl(session->fd, KTRAIL_METADATA, &settings),
			      "ask for metadata");

	map_stream(&session->metadata,
		   checked(ioctl(channel, KTRAIL_STREAM), "open the metadata"));
	close(channel);
}

static int create_channel(int session)
{
	uint64_t page = getpagesize(), least = MAX(page, PACKET_SIZE_MIN);
	uint64_t share = page * get_phys_pages() / SHARE_OF_MEMORY /
			 sysconf(_SC_NPROCESSORS_CONF) / NR_PACKETS;
	struct ktrail_abi_channel settings = {
		.subbuf_size = PACKET_SIZE_MAX,
		.nr_subbufs = NR_PACKETS,
		.switch_timer_us = SWITCH_TIMER_US,
		.output = KTRAIL_OUTPUT_MMAP,
	};
	int channel;

	while (settings.subbuf_size > MAX(share, least))
		settings.subbuf_size /= 2;
	/* The module refuses buffers that would leave the machine short. */
	while ((channel = ioctl(session, KTRAIL_CHANNEL, &settings)) < 0 &&
	       errno == ENOMEM && settings.subbuf_size > least)
		settings.subbuf_size /= 2;
	return checked(channel, "make the buffers");
}

static void name_trace(int session, const char *title)
{
	char name[KTRAIL_ABI_NAME_SIZE] = "";
	char date[KTRAIL_ABI_TIME_SIZE];
	time_t now = time(NULL);

	strncat(name, title, sizeof(name) - 1);
	strftime(date, sizeof(date), "%Y%m%dT%H%M%S%z", localtime(&now));
	if (ioctl(session, KTRAIL_SET_NAME, name) ||
	    ioctl(session, KTRAIL_SET_CREATION_TIME, date))
		fail("name the trace");
}

/* Each CPU takes a stream and a file. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

void session_begin(struct session *session, int tracer, const char *name)
{
	allow_many_descriptors();
	*session = (struct session){
		.fd = checked(ioctl(tracer, KTRAIL_SESSION), "make a session"),
	};
	name_trace(session->fd, name);
}

void session_add_thread_ids(struct session *session)
{
	static const unsigned int contexts[] = {
		KTRAIL_CONTEXT_TID,
		KTRAIL_CONTEXT_PID,
		KTRAIL_CONTEXT_PROCNAME,
	};

	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		struct ktrail_abi_context context = { .kind = contexts[i] };

		if (ioctl(session->channel, KTRAIL_CONTEXT, &context))
			fail("add a context");
	}
}

void session_create(struct session *session, int tracer)
{
	session_begin(session, tracer, "ktrail");
	open_metadata(session);
	session->channel = create_channel(session->fd);
	session_add_thread_ids(session);
	session_open_streams(session);
}

void session_add_stacks(struct session *session)
{
	struct ktrail_abi_context kernel = {
		.kind = KTRAIL_CONTEXT_CALLSTACK_KERNEL
	};
	struct ktrail_abi_context user = {
		.kind = KTRAIL_CONTEXT_CALLSTACK_USER
	};

	if (ioctl(session->channel, KTRAIL_CONTEXT, &kernel))
		fail("record the kernel's stacks");
	if (ioctl(session->channel, KTRAIL_CONTEXT, &user))
		fail("record the programs' stacks");
}

void session_add_cgroup_ids(struct session *session)
{
	struct ktrail_abi_context context = {
		.kind = KTRAIL_CONTEXT_PERF_COUNTER,
		.perf = { .type = PERF_TYPE_RAW,
			  .name = KTRAIL_CGROUP_ID_COUNTER },
	};

	if (ioctl(session->channel, KTRAIL_CONTEXT, &context))
		fail("record cgroups");
}

int session_add_rule(struct session *session, unsigned int kind,
		     const char *pattern)
{
	struct ktrail_abi_event event = { .instrumentation = kind };

	strncat(event.name, pattern, sizeof(event.name) - 1);
	return checked(ioctl(session->channel, KTRAIL_EVENT, &event),
		       "make a rule");
}

void session_open_streams(struct session *session)
{
	int fd;

	while ((fd = ioctl(session->channel, KTRAIL_STREAM)) >= 0) {
		session->streams = allocated(
			reallocarray(session->streams, session->nr_streams + 1,
				     sizeof(*session->streams)));
		map_stream(&session->streams[session->nr_streams++], fd);
	}
	if (errno != ENOENT)
		fail("open a CPU's stream");
}

/* Returns the oldest packet, or NULL if none is ready. */
static const void *hold_packet(const struct stream *stream, unsigned long *size)
{
	unsigned long offset;

	if (ioctl(stream->fd, KTRAIL_GET_NEXT)) {
		if (errno != EAGAIN)
			fail("read a buffer");
		return NULL;
	}
	if (ioctl(stream->fd, KTRAIL_GET_MMAP_READ_OFFSET, &offset) ||
	    ioctl(stream->fd, KTRAIL_GET_SUBBUF_SIZE, size))
		fail("read a buffer");
	return stream->map + offset;
}

static void consume_packet(const struct stream *stream)
{
	if (ioctl(stream->fd, KTRAIL_PUT_NEXT))
		fail("give back a buffer");
}

bool session_read_text(struct session *session, struct reader *reader)
{
	const struct ktrail_abi_metadata_packet *packet;
	bool is_taken = true;
	unsigned long size;

	while (is_taken && (packet = hold_packet(&session->metadata, &size))) {
		is_taken = reader->take_text(reader, packet->text,
					     size - sizeof(*packet));
		consume_packet(&session->metadata);
	}
	return is_taken;
}

bool session_read_packets(struct session *session, size_t index,
			  struct reader *reader)
{
	const struct stream *stream = &session->streams[index];
	bool is_taken = true;

	/* A full ring takes one more packet at a stop, for its last count of losses. */
	for (int i = 0; is_taken && i <= NR_PACKETS; i++) {
		unsigned long size;
		const void *packet = hold_packet(stream, &size);

		if (!packet)
			break;
		is_taken = session_read_text(session, reader) &&
			   reader->take_packet(reader, index, packet, size);
		consume_packet(stream);
	}
	return is_taken;
}
