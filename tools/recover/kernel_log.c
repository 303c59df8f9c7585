// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/kernel_log.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <ktrail/notes.h>

#include "tools/text.h"

/* The extended form of event_header_large. */
struct event_header {
	uint16_t escape;
	uint32_t id;
	uint64_t time;
} __attribute__((packed));

void kernel_log_declare(FILE *metadata)
{
	fprintf(metadata,
		"\nstream {\n\tid = %d;\n"
		"\tevent.header := struct event_header_large;\n"
		"\tpacket.context := struct packet_context;\n};\n"
		"\nevent {\n\tname = \"ktrail_kernel_log\";\n\tid = 0;\n"
		"\tstream_id = %d;\n\tfields := struct { string _msg; };\n};\n",
		KTRAIL_LOG_STREAM_ID, KTRAIL_LOG_STREAM_ID);
}

/* NULL if the record is too short for one. Else sets *@text, for free(). */
static const struct ktrail_box_line *
line_in(const struct ktrail_box_record *record, char **text)
{
	const struct ktrail_box_line *line = (const void *)record->body;

	if (record->size < sizeof(*line))
		return NULL;
	*text = allocated(strndup(line->text, record->size - sizeof(*line)));
	return line;
}

void kernel_log_write_text(struct output *output, struct records lines,
			   const struct metadata *metadata)
{
	char *all, *text;
	size_t size;
	FILE *file = allocated(open_memstream(&all, &size));

	for (size_t i = 0; i < lines.count; i++) {
		const struct ktrail_box_line *line =
			line_in(lines.each[i], &text);

		if (!line)
			continue;
		if (metadata) {
			metadata_print_time(file, metadata, line->time);
			fputs(" UTC ", file);
		}
		print_text(file, text);
		fputc('\n', file);
		free(text);
	}
	fclose(file);
	output_begin_file(output, KERNEL_LOG_FILE);
	output_write(output, allocated(all), size);
	free(all);
}

void kernel_log_write_stream(struct output *output, struct records lines,
			     const char *folder, uint64_t since)
{
	struct ktrail_dump_packet packet = { .magic = KTRAIL_DUMP_PACKET_MAGIC,
					     .stream_id =
						     KTRAIL_LOG_STREAM_ID };
	char *events, *text;
	size_t size;
	FILE *file = allocated(open_memstream(&events, &size));

	for (size_t i = 0; i < lines.count; i++) {
		const struct ktrail_box_line *line =
			line_in(lines.each[i], &text);

		if (line && line->time >= since) {
			/* Two CPUs may have taken their slots in the other order. */
			packet.timestamp_end =
				MAX(packet.timestamp_end, line->time);
			packet.timestamp_begin = packet.timestamp_begin ?:
							 line->time;
			memcpy(packet.uuid, lines.each[i]->uuid,
			       sizeof(packet.uuid));
			fwrite(&(struct event_header){ UINT16_MAX, 0,
						       packet.timestamp_end },
			       sizeof(struct event_header), 1, file);
			fwrite(text, strlen(text) + 1, 1, file);
		}
		if (line)
			free(text);
	}
	fclose(file);
	if (allocated(events) && size) {
		packet.content_size = (sizeof(packet) + size) * CHAR_BIT;
		packet.packet_size = packet.content_size;
		output_begin_file(output, "%s/" KERNEL_LOG_STREAM, folder);
		output_write(output, &packet, sizeof(packet));
		output_write(output, events, size);
	}
	free(events);
}
