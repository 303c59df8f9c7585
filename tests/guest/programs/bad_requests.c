// SPDX-License-Identifier: GPL-2.0
/* Makes requests that are wrong, and prints "what: errno's name" for each. */
#define _GNU_SOURCE
#include "client.h"

#define BAD_POINTER ((void *)16)
#define UNKNOWN_REQUEST KTRAIL_IO(0xEE)

static int control, session, channel, rule, stream, metadata, text;

static void try_channel(const char *what, __u64 size, __u64 count,
			int overwrite)
{
	show(what, open_channel(session, KTRAIL_CHANNEL,
				mmap_channel(size, count, overwrite)));
}

static void try_sizes(void)
{
	struct ktrail_abi_channel settings = mmap_channel(4096, 2, 0);

	try_channel("size 0", 0, 4, 0);
	try_channel("size below a page", 2048, 4, 0);
	try_channel("size not a power of two", 12288, 4, 0);
	try_channel("size 2^63", 1ULL << 63, 2, 0);
	try_channel("count 0", 4096, 0, 0);
	try_channel("count 3", 4096, 3, 0);
	try_channel("count 2^52", 4096, 1ULL << 52, 0);
	try_channel("count 1 when overwriting", 4096, 1, 1);
	try_channel("a pebibyte", 1 << 30, 1 << 20, 0);
	try_channel("all of memory", 1 << 27, 4, 0);
	settings.output = 2;
	show("output 2", open_channel(session, KTRAIL_CHANNEL, settings));
}

static void try_pointers(void)
{
	show("version pointer",
	     ioctl(control, KTRAIL_TRACER_VERSION, BAD_POINTER));
	show("ABI pointer", ioctl(control, KTRAIL_ABI_VERSION, BAD_POINTER));
	show("channel pointer", ioctl(session, KTRAIL_CHANNEL, BAD_POINTER));
	show("metadata pointer", ioctl(session, KTRAIL_METADATA, BAD_POINTER));
	show("name pointer", ioctl(session, KTRAIL_SET_NAME, BAD_POINTER));
	show("event pointer", ioctl(channel, KTRAIL_EVENT, BAD_POINTER));
	show("result pointer", ioctl(stream, KTRAIL_GET_MMAP_LEN, BAD_POINTER));
	show("position pointer", ioctl(stream, KTRAIL_GET_SUBBUF, BAD_POINTER));
	show("end pointer",
	     ioctl(stream, KTRAIL_FLUSH_OR_POPULATE, BAD_POINTER));
	show("flag pointer", ioctl(text, KTRAIL_GET_NEXT_METADATA_CHECK, NULL));
	show("get after the bad flag", ioctl(text, KTRAIL_GET_NEXT));
}

static void try_unknown(void)
{
	show("unknown on control", ioctl(control, UNKNOWN_REQUEST));
	show("unknown on session", ioctl(session, UNKNOWN_REQUEST));
	show("unknown on channel", ioctl(channel, UNKNOWN_REQUEST));
	show("unknown on rule", ioctl(rule, UNKNOWN_REQUEST));
	show("unknown on stream", ioctl(stream, UNKNOWN_REQUEST));
	show("unknown on metadata", ioctl(metadata, UNKNOWN_REQUEST));
	show("unknown on metadata stream", ioctl(text, UNKNOWN_REQUEST));
}

static void try_descriptions(void)
{
	struct ktrail_abi_event event = { .name = "x", .instrumentation = 99 };

	show("event type 99", ioctl(channel, KTRAIL_EVENT, &event));
	event.instrumentation = KTRAIL_ABI_SYSCALL;
	event.details.syscall.site = 3;
	show("site 3", ioctl(channel, KTRAIL_EVENT, &event));
	event.instrumentation = KTRAIL_ABI_TRACEPOINT;
	memset(event.name, 'x', sizeof(event.name));
	show("endless event name", ioctl(channel, KTRAIL_EVENT, &event));
	show("endless session name",
	     ioctl(session, KTRAIL_SET_NAME, event.name));
	show("format 3", ioctl(session, KTRAIL_SET_OUTPUT_FORMAT, 3));
	show("format after start", ioctl(session, KTRAIL_SET_OUTPUT_FORMAT, 2));
}

static void try_trackers(void)
{
	struct ktrail_abi_tracker change = { KTRAIL_NR_TRACKERS, 1 };

	show("tracker 6", ioctl(session, KTRAIL_TRACK_ID, &change));
	show("tracker pointer", ioctl(session, KTRAIL_TRACK_ID, BAD_POINTER));
	show("id -2", ioctl(session, KTRAIL_TRACK_PID, -2));
	MUST(ioctl(session, KTRAIL_TRACK_PID, 1));
	show("tracking twice", ioctl(session, KTRAIL_TRACK_PID, 1));
	show("untracking another", ioctl(session, KTRAIL_UNTRACK_PID, 2));
}

static void try_mapping(const char *what, size_t length, int protection,
			off_t offset)
{
	void *map = mmap(NULL, length, protection, MAP_PRIVATE, stream, offset);

	show(what, map == MAP_FAILED ? -1 : 0);
	if (map != MAP_FAILED)
		show("making it writable", mprotect(map, length, PROT_WRITE));
}

static void try_stream(void)
{
	size_t length = ask(stream, KTRAIL_GET_MMAP_LEN);
	unsigned long value = 1;
	char byte;

	show("put with nothing held", ioctl(stream, KTRAIL_PUT_NEXT));
	show("size with nothing held",
	     ioctl(stream, KTRAIL_GET_SUBBUF_SIZE, &value));
	show("read with nothing held", pread(stream, &byte, 1, 0));
	show("get with nothing closed", ioctl(stream, KTRAIL_GET_NEXT));
	MUST(ioctl(stream, KTRAIL_FLUSH));
	show("get inside a packet", ioctl(stream, KTRAIL_GET_SUBBUF, &value));
	MUST(ioctl(stream, KTRAIL_GET_NEXT));
	show("second get", ioctl(stream, KTRAIL_GET_NEXT));
	show("clear while held", ioctl(stream, KTRAIL_CLEAR));
	show("read past the packet", pread(stream, &byte, 1, 4000));
	try_mapping("mapping too much", length + 4096, PROT_READ, 0);
	try_mapping("mapping at an offset", length, PROT_READ, 4096);
	try_mapping("mapping to write", length, PROT_WRITE, 0);
	try_mapping("mapping to read", length, PROT_READ, 0);
}

int main(void)
{
	struct ktrail_abi_channel settings = mmap_channel(4096, 2, 0);

	control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	session = MUST(ioctl(control, KTRAIL_SESSION));
	channel = MUST(open_channel(session, KTRAIL_CHANNEL, settings));
	metadata = MUST(open_channel(session, KTRAIL_METADATA, settings));
	rule = enable_logger(channel);
	stream = MUST(ioctl(channel, KTRAIL_STREAM));
	text = MUST(ioctl(metadata, KTRAIL_STREAM));

	try_sizes();
	show("stop before start", ioctl(session, KTRAIL_STOP));
	MUST(ioctl(session, KTRAIL_START));
	show("second start", ioctl(session, KTRAIL_START));
	try_channel("channel after start", 4096, 2, 0);
	try_pointers();
	try_unknown();
	try_descriptions();
	try_trackers();
	try_stream();
	return 0;
}
