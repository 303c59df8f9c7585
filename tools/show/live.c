// SPDX-License-Identifier: GPL-2.0
/*
 * ktrail trace: shows a trace while it is recorded. libbabeltrace2 reads only whole files,
 * so the latest packets are given to it as a small trace, over and over. Each pass ends at
 * a time up to which all CPUs have reported, which keeps the events in order.
 */
#include <errno.h>
#include <glib/gstdio.h>
#include <stdio_ext.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/commands.h"
#include "tools/record/record.h"
#include "tools/show/lines.h"

/**
 * struct live - a viewer
 * @viewer: what the recorder calls
 * @machine: lasts over all passes
 * @reading: likewise
 * @text: the metadata
 * @streams: a GQueue of GBytes for each. Its first packet may have been shown already,
 *	and is kept for its count of losses
 * @has_news: some packet has an event or a loss that has not been shown
 */
struct live {
	struct viewer viewer;
	struct machine machine;
	struct reading reading;
	GQueue text;
	GArray *streams;
	bool has_news;
};

static const struct ktrail_dump_packet *header_of(GBytes *packet)
{
	return g_bytes_get_data(packet, NULL);
}

static bool take_text(struct reader *reader, const char *text, size_t size)
{
	g_queue_push_tail(&((struct live *)reader)->text,
			  g_bytes_new(text, size));
	return true;
}

static bool take_packet(struct reader *reader, size_t index,
			const struct ktrail_dump_packet *packet, size_t size)
{
	struct live *live = (struct live *)reader;
	GQueue *packets;

	if (live->streams->len <= index)
		g_array_set_size(live->streams, index + 1);
	packets = &g_array_index(live->streams, GQueue, index);
	live->has_news |= size > sizeof(*packet) ||
			  (packets->tail &&
			   header_of(packets->tail->data)->events_discarded !=
				   packet->events_discarded);
	g_queue_push_tail(packets, g_bytes_new(packet, size));
	return true;
}

/* A link to a file in memory, so that no event reaches a disk. Returns it, or NULL. */
static FILE *add_file(const char *folder, const char *name,
		      const GQueue *pieces)
{
	int fd = memfd_create("ktrail", MFD_CLOEXEC);
	FILE *file = fd < 0 ? NULL : allocated(fdopen(fd, "w"));
	g_autofree char *target = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree char *link = g_build_filename(folder, name, NULL);

	if (!file)
		return NULL;
	for (const GList *each = pieces->head; each; each = each->next)
		fwrite(g_bytes_get_data(each->data, NULL), 1,
		       g_bytes_get_size(each->data), file);
	if (!fflush(file) && !ferror(file) && !symlink(target, link))
		return file;
	fclose(file);
	return NULL;
}

static void remove_folder(const char *folder)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	const char *name;

	while (listing && (name = g_dir_read_name(listing))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		unlink(path);
	}
	rmdir(folder);
}

static void close_file(void *file)
{
	if (file)
		fclose(file);
}

static bool show_packets(struct live *live)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(close_file);
	g_autofree char *folder = g_dir_make_tmp("ktrail-XXXXXX", NULL);
	g_autoptr(GPtrArray) parts = g_ptr_array_new();
	bool is_shown = false;

	g_ptr_array_add(files,
			folder ? add_file(folder, "metadata", &live->text) :
				 NULL);
	for (unsigned int i = 0; i < live->streams->len && files->pdata[i];
	     i++) {
		g_autofree char *name = g_strdup_printf("%u", i);

		g_ptr_array_add(files, add_file(folder, name,
						&g_array_index(live->streams,
							       GQueue, i)));
	}

	if (files->pdata[files->len - 1]) {
		g_ptr_array_add(parts, folder);
		live->reading.parts = parts;
		names_read_metadata(live->machine.names, parts);
		is_shown = read_trace(&live->reading);
	} else {
		complain("cannot make a file in %s, or in memory: %m",
			 g_get_tmp_dir());
	}
	if (folder)
		remove_folder(folder);
	return is_shown;
}

static uint64_t time_reported_by_all(const struct live *live)
{
	uint64_t time = UINT64_MAX;

	for (unsigned int i = 0; i < live->streams->len; i++) {
		const GQueue *packets =
			&g_array_index(live->streams, GQueue, i);

		time = MIN(
			time,
			packets->tail ?
				header_of(packets->tail->data)->timestamp_end :
				0);
	}
	return time;
}

static void drop_shown(struct live *live)
{
	for (unsigned int i = 0; i < live->streams->len; i++) {
		GQueue *packets = &g_array_index(live->streams, GQueue, i);

		while (packets->length > 1 &&
		       header_of(packets->head->next->data)->timestamp_end <=
			       live->reading.after)
			g_bytes_unref(g_queue_pop_head(packets));
	}
}

/* A closed pipe ends the recording by its signal, with nothing to say. */
static bool flush_lines(void)
{
	if ((!fflush(stdout) && !ferror(stdout)) || errno != EPIPE)
		return !ferror(stdout);
	__fpurge(stdout);
	clearerr(stdout);
	return true;
}

static bool update(struct viewer *viewer, bool is_last)
{
	struct live *live = (struct live *)viewer;
	struct reading *reading = &live->reading;
	bool is_shown = true;

	reading->until =
		is_last ? UINT64_MAX :
			  MAX(time_reported_by_all(live), reading->after);
	if (live->has_news) {
		is_shown = show_packets(live);
		live->has_news = reading->has_later;
		reading->is_continued = true;
	}
	reading->after = reading->until;
	drop_shown(live);
	if (is_last)
		machine_finish(&live->machine);
	flush_held_line();
	return flush_lines() && is_shown;
}

static enum status run(int argc, char **argv)
{
	static struct choice choice = EVERYTHING;
	static struct live live = {
		.viewer = { { take_text, take_packet }, update },
	};
	struct record_options options;

	parse_record_options(&options, argc, argv);
	choice.hides_recorder = true;
	live.streams = g_array_new(false, true, sizeof(GQueue));
	machine_init(&live.machine, line_printer(&choice, (struct style){}));
	machine_attach(&live.machine, &live.reading);
	return record(&options, &live.viewer);
}

const struct command trace_command = {
	.name = "trace",
	.summary = "record, and print the events as they happen",
	.help = "Usage: ktrail trace " RECORD_USAGE
		"Records as 'ktrail record' does, and prints the lines of 'ktrail show' meanwhile.\n"
		"Needs root.\n"
		"\n"
		"  -o, --output=DIR     also keep the trace, in a new or empty folder\n" RECORD_OPTIONS_HELP,
	.takes_command = true,
	.run = run,
};
