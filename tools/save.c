// SPDX-License-Identifier: GPL-2.0
/*
 * ktrail save: a snapshot of the boot session or its successor. Until all is written it neither
 * stops the session nor ends or consumes a packet, so a failure loses nothing.
 *
 * The next save may thus hold a longer copy of the last packet. A reader that is
 * given both must not take them for parts of one trace, so each has its own UUID.
 */
#include "tools/save.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include <linux/random.h>

#include <ktrail/boot.h>
#include <ktrail/dump.h>

#include "tools/client/status.h"
#include "tools/output.h"

#define METADATA_HEADER_SIZE sizeof(struct ktrail_abi_metadata_packet)
#define UUID_SIZE 16
#define UUID_TEXT_SIZE 36

static unsigned char trace_uuid[UUID_SIZE];

/* What runs has taken over from the boot session, or was started in its place. */
static bool is_permanent;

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
	return fd >= 0 || fail("open the session's stream");
}

static bool map_stream(struct stream *stream)
{
	if (!ask(stream, KTRAIL_GET_MMAP_LEN, &stream->map_size))
		return false;

	stream->map = mmap(NULL, stream->map_size, PROT_READ, MAP_PRIVATE,
			   stream->fd, 0);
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

/* It is read, since reserved memory cannot be mapped. */
static bool write_packet(const struct stream *stream, struct output *output,
			 struct totals *totals)
{
	struct ktrail_dump_packet *packet;
	unsigned long size;
	bool is_written;

	if (!ask(stream, KTRAIL_GET_SUBBUF_SIZE, &size))
		return false;
	packet = allocated(malloc(size));
	is_written = pread(stream->fd, packet, size, 0) == (ssize_t)size ||
		     fail("read the session");
	memcpy(packet->uuid, trace_uuid, UUID_SIZE);
	is_written = is_written && output_write(output, packet, size);
	totals->bytes += size;
	free(packet);
	return is_written;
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

/* Its old dumps are not missed, so it counts only in the size. */
static bool save_state(int session, struct output *output,
		       struct totals *totals)
{
	int fd = ioctl(session, KTRAIL_BOOT_STATE_STREAM);
	struct totals own = {};
	struct stream stream;
	bool is_good;

	if (fd < 0 && (errno == ENOENT || errno == ENOTTY))
		return true;
	is_good = open_stream(&stream, fd) &&
		  output_begin_file(output, "state") &&
		  save_packets(&stream, output, &own);
	close_stream(&stream);
	totals->bytes += own.bytes;
	return is_good;
}

/* After the streams, so that it declares every event in them. */
static bool save_metadata(int session, struct output *output,
			  struct totals *totals)
{
	struct stream stream;
	bool is_good =
		open_stream(&stream, ioctl(session, KTRAIL_BOOT_METADATA)) &&
		map_stream(&stream) && output_begin_file(output, "metadata");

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
	struct ktrail_abi_status status = {};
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

	/* An older module does not answer, and has only a boot session. */
	ioctl(control, KTRAIL_STATUS, &status);
	is_permanent = status.is_running && strcmp(status.name, "boot");
	session = ioctl_patiently(control, KTRAIL_BOOT_SESSION);
	if (session < 0 && errno == ENOENT)
		complain(
			"there is no boot session or recorder: it has been saved, or the module got no usable boot= (see dmesg)");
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

static const char *what_runs(void)
{
	return is_permanent ? "recorder" : "boot session";
}

static void report(const char *folder, const struct totals *totals, bool keep)
{
	const char *setting = is_permanent ? "size" : "boot_size";

	printf("Saved %llu packets (%llu KiB) in %s. The %s %s.\n",
	       totals->packets, (totals->bytes + 1023) / 1024, folder,
	       what_runs(), keep ? "goes on" : "has ended");
	if (totals->discarded)
		printf("%llu events were discarded; a larger %s keeps more.\n",
		       totals->discarded, setting);
	if (totals->overwritten && !is_permanent)
		printf("%llu older packets were overwritten; a larger %s keeps more.\n",
		       totals->overwritten, setting);
}

static bool save(int session, const char *folder, bool keep)
{
	struct output *output = output_create(folder);
	struct totals totals = {};
	bool is_saved;

	/* Before the streams, so that they have every call up to it. It fails if none is kept. */
	ioctl(session, KTRAIL_BOOT_DUMP_STATE);
	is_saved = output && save_streams(session, output, &totals) &&
		   save_state(session, output, &totals) &&
		   save_metadata(session, output, &totals);
	if (is_saved)
		is_saved = output_commit(output);
	else if (output)
		output_abandon(output);
	if (!is_saved) {
		complain("nothing was saved; the %s goes on", what_runs());
		return false;
	}

	if (!keep && ioctl(session, KTRAIL_BOOT_END))
		return fail("end the session, which was saved");
	report(folder, &totals, keep);
	return true;
}

bool save_recorder(const char *folder, bool is_kept)
{
	bool is_saved;
	int session;

	/* Early in a boot, secure random bytes may be long in coming. */
	if (getrandom(trace_uuid, UUID_SIZE, GRND_INSECURE) != UUID_SIZE)
		return fail("make a UUID");
	session = open_session();
	if (session < 0)
		return false;
	is_saved = save(session, folder, is_kept);
	close(session);
	return is_saved;
}

bool end_recorder(void)
{
	int control = open(KTRAIL_CONTROL_PATH, O_RDWR | O_CLOEXEC);
	int session = control < 0 ?
			      -1 :
			      ioctl_patiently(control, KTRAIL_BOOT_SESSION);

	if (session < 0 && errno == ENOENT)
		return true;
	return (session >= 0 && !ioctl(session, KTRAIL_BOOT_END) &&
		!close(session)) ||
	       fail("end the recorder");
}

static enum status run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "keep", no_argument, NULL, 'k' },
		{},
	};
	const char *folder = NULL;
	bool keep = false;
	int option;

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

	return save_recorder(folder, keep) ? STATUS_OK : STATUS_FAILED;
}

const struct command save_command = {
	.name = "save",
	.summary = "write out the boot session or the permanent recorder",
	.help = "Usage: ktrail save [--keep] -o DIR\n"
		"Writes the permanent recorder, or the session that ktrail.boot= started, as a\n"
		"CTF trace, and ends it. With --keep, this is a snapshot.\n"
		"If that fails, the session goes on and nothing is lost.\n"
		"\n"
		"  -o, --output=DIR  a new or empty folder for the trace\n"
		"  -k, --keep        let the session go on recording\n",
	.run = run,
};
