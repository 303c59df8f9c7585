// SPDX-License-Identifier: GPL-2.0
#include "tools/record/recording.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/text.h"

#define ENVIRONMENT_START "\nenv {\n"

/* Our first entry there. Its digit is changed in place, which takes no room on a disk. */
#define UNFINISHED_IS "\t" ENV_UNFINISHED " = "

static struct recording *to_recording(struct reader *reader)
{
	return (struct recording *)reader;
}

static bool take_text(struct reader *reader, const char *text, size_t size)
{
	struct recording *recording = to_recording(reader);

	recording->text = allocated(
		realloc(recording->text, recording->text_size + size + 1));
	memcpy(recording->text + recording->text_size, text, size);
	recording->text_size += size;
	recording->text[recording->text_size] = '\0';
	return true;
}

static void add_environment(struct recording *recording)
{
	char *text = recording->text, *place = strstr(text, ENVIRONMENT_START);

	if (place) {
		place += strlen(ENVIRONMENT_START);
		recording->unfinished_at = place - text + strlen(UNFINISHED_IS);
		recording->text = text_of("%.*s%s%s", (int)(place - text), text,
					  recording->environment, place);
		recording->text_size = strlen(recording->text);
		free(text);
	}
	free(recording->environment);
	recording->environment = NULL;
}

/* The module adds whole declarations, so the text ends with one when it has no more. */
static bool pass_on_text(struct recording *recording)
{
	struct viewer *viewer = recording->viewer;
	size_t size;

	if (!recording->text_size)
		return true;
	if (recording->environment)
		add_environment(recording);
	size = recording->text_size;
	recording->text_size = 0;
	return (!recording->folder.path ||
		folder_add_text(&recording->folder, recording->text, size)) &&
	       (!viewer || viewer->reader.take_text(&viewer->reader,
						    recording->text, size));
}

static bool take_packet(struct reader *reader, size_t index,
			const struct ktrail_dump_packet *packet, size_t size)
{
	struct recording *recording = to_recording(reader);
	struct viewer *viewer = recording->viewer;

	while (recording->nr_counts <= index) {
		recording->discarded = allocated(reallocarray(
			recording->discarded, recording->nr_counts + 1,
			sizeof(uint64_t)));
		recording->discarded[recording->nr_counts++] = 0;
	}
	recording->discarded[index] = packet->events_discarded;

	return pass_on_text(recording) &&
	       (!recording->folder.path ||
		folder_add_packet(&recording->folder, index, packet, size)) &&
	       (!viewer || viewer->reader.take_packet(&viewer->reader, index,
						      packet, size));
}

/* In percent-encoding, since readers differ in the escapes that they take. */
static void describe_folder(FILE *lines, pid_t process)
{
	char *link = text_of("/proc/%d/cwd", process), path[PATH_MAX];
	ssize_t length = readlink(link, path, sizeof(path));

	free(link);
	if (length <= 0 || length == sizeof(path))
		return;
	fputs("\t" ENV_SUBJECT_FOLDER " = \"", lines);
	for (ssize_t i = 0; i < length; i++) {
		unsigned char byte = path[i];

		fprintf(lines,
			isalnum(byte) || strchr("/._-", byte) ? "%c" : "%%%02X",
			byte);
	}
	fputs("\";\n", lines);
}

static void describe_process(FILE *lines, int tracer, const char *name,
			     pid_t id)
{
	int host_id = id ? ioctl(tracer, KTRAIL_HOST_PID, (long)id) : 0;

	if (host_id > 0)
		fprintf(lines, "\t%s = %d;\n", name, host_id);
}

bool recording_start(struct recording *recording, int tracer,
		     const struct record_options *options, pid_t command)
{
	pid_t subject = options->pids.count ? options->pids.each[0] :
			options->takes_all || follows_command(options) ?
					      command :
					      0;
	size_t size;
	FILE *lines = allocated(open_memstream(&recording->environment, &size));

	fputs(UNFINISHED_IS "1;\n", lines);
	fprintf(lines, "\t" ENV_FOLLOWS " = %d;\n", !options->takes_all);
	fprintf(lines, "\t" ENV_FILTERED " = %d;\n", !!options->filter);
	describe_process(lines, tracer, ENV_SUBJECT, subject);
	describe_process(lines, tracer, ENV_COMMAND, command);
	describe_process(lines, tracer, ENV_RECORDER, getpid());
	if (subject)
		describe_folder(lines, subject);
	fclose(lines);

	recording->reader = (struct reader){ take_text, take_packet };
	if (ioctl(recording->session.fd, KTRAIL_START)) {
		complain(
			"cannot start recording: %m. dmesg may have the cause");
		return false;
	}
	return session_read_text(&recording->session, &recording->reader) &&
	       pass_on_text(recording);
}

bool recording_read(struct recording *recording, size_t index)
{
	return session_read_packets(&recording->session, index,
				    &recording->reader);
}

/* With a flush, even an idle CPU has a packet that ends now. A stop makes those itself. */
static bool read_all(struct recording *recording, bool flushes)
{
	struct session *session = &recording->session;

	session_open_streams(session);
	for (size_t i = 0; i < session->nr_streams; i++) {
		/* First make room, for a ring that is full. */
		if (!recording_read(recording, i))
			return false;
		if (flushes &&
		    !ioctl(session->streams[i].fd, KTRAIL_FLUSH_EMPTY) &&
		    !recording_read(recording, i))
			return false;
	}
	return true;
}

bool recording_update(struct recording *recording)
{
	return read_all(recording, true) &&
	       recording->viewer->update(recording->viewer, false);
}

static void summarise(struct recording *recording, bool is_whole,
		      const char *next_command)
{
	const struct folder *folder = &recording->folder;
	uint64_t recorded = 0, lost = 0;
	char *counts, *path;

	ioctl(recording->session.channel, KTRAIL_GET_RECORDED, &recorded);
	for (size_t i = 0; i < recording->nr_counts; i++)
		lost += recording->discarded[i];
	counts = is_whole ?
			 text_of("%" PRIu64 " event%s, %" PRIu64 " lost",
				 recorded, recorded == 1 ? "" : "s", lost) :
			 text_of("the trace ends early, with a part of %" PRIu64
				 " events",
				 recorded);

	if (folder->path) {
		path = shell_quoted(folder->path);
		complain("%s, %s. Next: %sktrail %s %s", counts,
			 spell_size(folder->size).text,
			 getenv("SUDO_USER") ? "sudo " : "", next_command,
			 path);
		free(path);
	} else if (is_whole) {
		complain("%s", counts);
	}
	free(counts);
}

bool recording_finish(struct recording *recording, bool is_whole,
		      const char *next_command)
{
	struct viewer *viewer = recording->viewer;

	ioctl(recording->session.fd, KTRAIL_STOP);
	is_whole = is_whole && read_all(recording, false);
	if (is_whole && recording->folder.path && recording->unfinished_at)
		is_whole = folder_change_text(&recording->folder,
					      recording->unfinished_at, '0');
	collector_finish(&recording->collector, &recording->folder);
	if (recording->folder.path)
		is_whole &= folder_close(&recording->folder);
	if (viewer)
		is_whole &= viewer->update(viewer, true);
	summarise(recording, is_whole, next_command);
	return is_whole;
}
