// SPDX-License-Identifier: GPL-2.0
/*
 * ktrail save: a snapshot of the boot session. Until all is written it neither
 * stops the session nor ends or consumes a packet, so a failure loses nothing.
 *
 * The next save may thus hold a longer copy of the last packet. A reader that is
 * given both must not take them for parts of one trace, so each has its own UUID.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include <linux/random.h>

#include <ktrail/boot.h>
#include <ktrail/dump.h>

#include "tools/output.h"

#define METADATA_HEADER_SIZE sizeof(struct ktrail_abi_metadata_packet)
#define UUID_SIZE 16
#define UUID_TEXT_SIZE 36

static unsigned char trace_uuid[UUID_SIZE];

struct stream {
	int fd;
	const char *map;
	unsigned long map_size;
};

struct totals {
	unsigned long long packets;
	unsigned long long bytes;
	unsigned long long discarded;
	unsigned long long overwritten;
};

static bool fail(const char *what)
{
	complain("cannot %s: %m", what);
	return false;
}

static bool ask(const struct stream *stream, unsigned int request, void *value)
{
	return !ioctl(stream->fd, request, value) || fail("read the session");
}

/* @fd may be -1, with errno set. */
static bool open_stream(struct stream *stream, int fd)
{
	*stream = (struct stream){ .fd = fd, .map = MAP_FAILED };
	if (fd < 0)
		return fail("open the session's stream");
	if (!ask(stream, KTRAIL_GET_MMAP_LEN, &stream->map_size))
		return false;

	stream->map =
		mmap(NULL, stream->map_size, PROT_READ, MAP_PRIVATE, fd, 0);
	return stream->map != MAP_FAILED || fail("map the session's buffer");
}

static void close_stream(struct stream *stream)
{
	if (stream->map != MAP_FAILED)
		munmap((void *)stream->map, stream->map_size);
	if (stream->fd >= 0)
		close(stream->fd);
}

static bool find_held(const struct stream *stream, const char **bytes,
		      unsigned long *size)
{
	unsigned long offset;

	if (!ask(stream, KTRAIL_GET_MMAP_READ_OFFSET, &offset))
		return false;
	*bytes = stream->map + offset;
	return ask(stream, KTRAIL_GET_SUBBUF_SIZE, size);
}

/* With the @length bytes at @place, which lie within it, replaced by @with. */
static bool write_patched(struct output *output, const char *bytes, size_t size,
			  const char *place, const void *with, size_t length)
{
	return output_write(output, bytes, place - bytes) &&
	       output_write(output, with, length) &&
	       output_write(output, place + length,
			    bytes + size - (place + length));
}

static bool write_packet(const struct stream *stream, struct output *output,
			 struct totals *totals)
{
	unsigned long size;
	const char *packet;

	if (!find_held(stream, &packet, &size))
		return false;
	totals->bytes += size;
	return write_patched(output, packet, size,
			     packet + offsetof(struct ktrail_dump_packet, uuid),
			     trace_uuid, UUID_SIZE);
}

static void spell_uuid(char *text, const unsigned char *uuid)
{
	for (int i = 0; i < UUID_SIZE; i++)
		text += sprintf(text,
				i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" :
								  "%02x",
				uuid[i]);
}

static bool write_text(const struct stream *stream, struct output *output,
		       struct totals *totals)
{
	char old[UUID_TEXT_SIZE + 1], new[UUID_TEXT_SIZE + 1];
	const char *packet, *text, *place;
	unsigned long size;

	if (!find_held(stream, &packet, &size))
		return false;
	text = packet + METADATA_HEADER_SIZE;
	size -= METADATA_HEADER_SIZE;
	totals->bytes += size;

	spell_uuid(old,
		   ((const struct ktrail_abi_metadata_packet *)packet)->uuid);
	spell_uuid(new, trace_uuid);
	place = memmem(text, size, old, UUID_TEXT_SIZE);
	return place ? write_patched(output, text, size, place, new,
				     UUID_TEXT_SIZE) :
		       output_write(output, text, size);
}

static bool save_packets(const struct stream *stream, struct output *output,
			 struct totals *totals)
{
	unsigned long at, end, step;
	__u64 discarded = 0, number = 0, saved = 0;

	if (!ask(stream, KTRAIL_FLUSH_EMPTY, NULL) ||
	    !ask(stream, KTRAIL_SNAPSHOT, NULL) ||
	    !ask(stream, KTRAIL_GET_CONSUMED, &at) ||
	    !ask(stream, KTRAIL_GET_PRODUCED, &end) ||
	    !ask(stream, KTRAIL_GET_MAX_SUBBUF_SIZE, &step))
		return false;

	for (; at != end; at += step) {
		if (ioctl(stream->fd, KTRAIL_GET_SUBBUF, &at)) {
			/* It has been overwritten meanwhile. */
			if (errno == EAGAIN)
				continue;
			return fail("read the session");
		}
		if (!write_packet(stream, output, totals) ||
		    !ask(stream, KTRAIL_GET_EVENTS_DISCARDED, &discarded) ||
		    !ask(stream, KTRAIL_GET_SEQ_NUM, &number) ||
		    !ask(stream, KTRAIL_PUT_SUBBUF, NULL))
			return false;
		saved++;
	}

	totals->packets += saved;
	totals->discarded += discarded;
	totals->overwritten += saved ? number + 1 - saved : 0;
	return true;
}

static bool save_streams(int session, struct output *output,
			 struct totals *totals)
{
	bool is_good = true;

	for (unsigned long cpu = 0; is_good; cpu++) {
		int fd = ioctl(session, KTRAIL_BOOT_STREAM, cpu);
		struct stream stream;

		if (fd < 0 && errno == ERANGE)
			break;
		if (fd < 0 && errno == ENOENT)
			continue;

		is_good = open_stream(&stream, fd) &&
			  output_begin_file(output, "boot_%lu", cpu) &&
			  save_packets(&stream, output, totals);
		close_stream(&stream);
	}
	return is_good;
}

/* After the streams, so that it declares every event in them. */
static bool save_metadata(int session, struct output *output,
			  struct totals *totals)
{
	struct stream stream;
	bool is_good =
		open_stream(&stream, ioctl(session, KTRAIL_BOOT_METADATA)) &&
		output_begin_file(output, "metadata");

	while (is_good) {
		if (ioctl(stream.fd, KTRAIL_GET_NEXT)) {
			is_good = errno == EAGAIN || fail("read the metadata");
			break;
		}
		is_good = write_text(&stream, output, totals) &&
			  ask(&stream, KTRAIL_PUT_NEXT, NULL);
	}
	close_stream(&stream);
	return is_good;
}

static int open_session(void)
{
	int control = open(KTRAIL_CONTROL_PATH, O_RDWR | O_CLOEXEC);
	int session;

	if (control < 0) {
		if (errno == ENOENT)
			complain(
				"the ktrail module is not loaded, so there is no boot session");
		else if (errno == EACCES)
			complain("only root can save the boot session");
		else
			fail("open " KTRAIL_CONTROL_PATH);
		return -1;
	}

	session = ioctl(control, KTRAIL_BOOT_SESSION);
	if (session < 0 && errno == ENOENT)
		complain(
			"there is no boot session: it has been saved, or the module got no usable boot= (see dmesg)");
	else if (session < 0 && errno == EBUSY)
		complain("another process is saving the boot session");
	else if (session < 0 && errno == ENOTTY)
		complain(
			"the loaded tracer has no boot session: it is lttng-modules, or an older ktrail");
	else if (session < 0)
		fail("open the boot session");
	close(control);
	return session;
}

static void report(const char *folder, const struct totals *totals, bool keep)
{
	printf("Saved %llu packets (%llu KiB) in %s. The boot session %s.\n",
	       totals->packets, (totals->bytes + 1023) / 1024, folder,
	       keep ? "goes on" : "has ended");
	if (totals->discarded)
		printf("%llu events were discarded; a larger boot_size keeps more.\n",
		       totals->discarded);
	if (totals->overwritten)
		printf("%llu older packets were overwritten; a larger boot_size keeps more.\n",
		       totals->overwritten);
}

static bool save(int session, const char *folder, bool keep)
{
	struct output *output = output_create(folder);
	struct totals totals = {};
	bool is_saved = output && save_streams(session, output, &totals) &&
			save_metadata(session, output, &totals);

	if (is_saved)
		is_saved = output_commit(output);
	else if (output)
		output_abandon(output);
	if (!is_saved) {
		complain("nothing was saved; the boot session goes on");
		return false;
	}

	if (!keep && ioctl(session, KTRAIL_BOOT_END))
		return fail("end the boot session, which was saved");
	report(folder, &totals, keep);
	return true;
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "keep", no_argument, NULL, 'k' },
		{},
	};
	const char *folder = NULL;
	bool keep = false, is_saved;
	int option, session;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 'o')
			folder = optarg;
		else
			keep = true;
	}
	if (optind < argc)
		usage_error("unexpected argument %s; the folder goes after -o",
			    argv[optind]);
	if (!folder)
		usage_error("no output folder given (-o DIR)");

	/* Early in a boot, secure random bytes may be long in coming. */
	if (getrandom(trace_uuid, UUID_SIZE, GRND_INSECURE) != UUID_SIZE) {
		fail("make a UUID");
		return STATUS_FAILED;
	}

	session = open_session();
	if (session < 0)
		return STATUS_FAILED;
	is_saved = save(session, folder, keep);
	close(session);
	return is_saved ? STATUS_OK : STATUS_FAILED;
}

const struct command save_command = {
	.name = "save",
	.summary = "write out the session that began at boot",
	.help = "Usage: ktrail save [--keep] -o DIR\n"
		"Writes the session that ktrail.boot= started as a CTF trace, and ends it.\n"
		"If that fails, the session goes on and nothing is lost.\n"
		"\n"
		"  -o, --output=DIR  a new or empty folder for the trace\n"
		"  -k, --keep        let the session go on recording\n",
	.run = run,
};
