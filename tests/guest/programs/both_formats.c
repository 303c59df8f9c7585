// SPDX-License-Identifier: GPL-2.0
/*
 * both_formats FOLDER NAME GLOB[,GLOB...] SCRIPT
 *
 * Records the tracepoints and system calls that match a GLOB in two sessions at
 * once, both called NAME, into FOLDER/1 as CTF 1.8 and FOLDER/2 as CTF 2. Both
 * track only the group that SCRIPT runs as, and so see the very same hits.
 */
#include <sys/stat.h>
#include <sys/wait.h>

#include "client.h"

#define TRACKED_GID 4242
#define MAX_STREAMS 64
/* A metadata packet's header ends with the major and the minor version. */
#define METADATA_HEADER_SIZE sizeof(struct ktrail_abi_metadata_packet)

struct session {
	enum ktrail_abi_format format;
	int fd;
	int metadata;
	int streams[MAX_STREAMS];
	int nr_streams;
};

static void add_contexts(int channel)
{
	static const __u32 kinds[] = {
		KTRAIL_CONTEXT_TID,  KTRAIL_CONTEXT_PROCNAME,
		KTRAIL_CONTEXT_NICE, KTRAIL_CONTEXT_HOSTNAME,
		KTRAIL_CONTEXT_GID,  KTRAIL_CONTEXT_CALLSTACK_USER,
	};

	for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++) {
		struct ktrail_abi_context context = { .kind = kinds[i] };

		MUST(ioctl(channel, KTRAIL_CONTEXT, &context));
	}
}

static void enable(int channel, __u32 instrumentation, const char *glob)
{
	struct ktrail_abi_event event = { .instrumentation = instrumentation };
	int length = strcspn(glob, ",");

	snprintf(event.name, sizeof(event.name), "%.*s", length, glob);
	MUST(ioctl(MUST(ioctl(channel, KTRAIL_EVENT, &event)), KTRAIL_ENABLE));
	if (glob[length])
		enable(channel, instrumentation, glob + length + 1);
}

static void create(struct session *session, const char *name, const char *glob)
{
	struct ktrail_abi_channel settings = mmap_channel(1 << 20, 16, 0);
	struct ktrail_abi_tracker tracker = { KTRAIL_TRACKER_GID, TRACKED_GID };
	int control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));
	char padded_name[KTRAIL_ABI_NAME_SIZE] = "";
	int channel, stream;

	snprintf(padded_name, sizeof(padded_name), "%s", name);
	session->fd = MUST(ioctl(control, KTRAIL_SESSION));
	MUST(ioctl(session->fd, KTRAIL_SET_NAME, padded_name));
	MUST(ioctl(session->fd, KTRAIL_SET_OUTPUT_FORMAT, session->format));
	MUST(ioctl(session->fd, KTRAIL_TRACK_ID, &tracker));

	channel = MUST(open_channel(session->fd, KTRAIL_METADATA, settings));
	session->metadata = MUST(ioctl(channel, KTRAIL_STREAM));

	channel = MUST(open_channel(session->fd, KTRAIL_CHANNEL, settings));
	add_contexts(channel);
	enable(channel, KTRAIL_ABI_TRACEPOINT, glob);
	enable(channel, KTRAIL_ABI_SYSCALL, glob);
	while (session->nr_streams < MAX_STREAMS &&
	       (stream = ioctl(channel, KTRAIL_STREAM)) >= 0)
		session->streams[session->nr_streams++] = stream;
}

static void start(const struct session *session)
{
	MUST(ioctl(session->fd, KTRAIL_START));
	if (!ioctl(session->fd, KTRAIL_SET_OUTPUT_FORMAT,
		   3 - session->format) ||
	    errno != EBUSY)
		errx(1, "the format of a started session was not kept");
}

static void run_tracked(const char *script)
{
	int status;

	if (!MUST(fork())) {
		MUST(setgid(TRACKED_GID));
		MUST(execl("/bin/sh", "sh", "-ec", script, NULL));
	}
	MUST(wait(&status));
	if (status)
		errx(1, "the script failed");
	/* A task is reaped before its last events. */
	usleep(300000);
}

/* With a @version, takes metadata out of its packets, as lttng-tools does. */
static void drain(int stream, const char *path, const char *version)
{
	size_t length = ask(stream, KTRAIL_GET_MMAP_LEN);
	char *map = mmap(NULL, length, PROT_READ, MAP_PRIVATE, stream, 0);
	int skip = version ? METADATA_HEADER_SIZE : 0;
	int file = MUST(creat(path, 0644));

	if (map == MAP_FAILED)
		err(1, "mmap");
	while (!ioctl(stream, KTRAIL_GET_NEXT)) {
		char *from =
			map + ask(stream, KTRAIL_GET_MMAP_READ_OFFSET) + skip;
		int size = ask(stream, KTRAIL_GET_SUBBUF_SIZE) - skip;

		if (version && memcmp(from - 2, version, 2))
			errx(1, "%s has version %d.%d", path, from[-2],
			     from[-1]);
		if (write(file, from, size) != size)
			err(1, "%s", path);
		MUST(ioctl(stream, KTRAIL_PUT_NEXT));
	}
}

static void finish(const struct session *session)
{
	char path[32];

	/* What is read back is thus a new preamble and the old declarations. */
	MUST(ioctl(session->fd, KTRAIL_REGENERATE_METADATA));
	MUST(ioctl(session->fd, KTRAIL_STOP));

	snprintf(path, sizeof(path), "%d", session->format);
	MUST(mkdir(path, 0755));
	snprintf(path, sizeof(path), "%d/metadata", session->format);
	drain(session->metadata, path,
	      session->format == KTRAIL_FORMAT_CTF_2 ? "\2\0" : "\1\10");

	for (int i = 0; i < session->nr_streams; i++) {
		MUST(ioctl(session->streams[i], KTRAIL_FLUSH));
		snprintf(path, sizeof(path), "%d/stream_%d", session->format,
			 i);
		drain(session->streams[i], path, NULL);
	}
}

int main(int argc, char **argv)
{
	struct session sessions[] = { { .format = KTRAIL_FORMAT_CTF_1_8 },
				      { .format = KTRAIL_FORMAT_CTF_2 } };

	if (argc != 5)
		errx(2, "usage: both_formats FOLDER NAME GLOB SCRIPT");
	MUST(chdir(argv[1]));

	for (int i = 0; i < 2; i++) {
		create(&sessions[i], argv[2], argv[3]);
		start(&sessions[i]);
	}
	run_tracked(argv[4]);
	for (int i = 0; i < 2; i++)
		finish(&sessions[i]);
	return 0;
}
