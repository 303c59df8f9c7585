// SPDX-License-Identifier: GPL-2.0
#include "tools/show/frames.h"

#include <inttypes.h>

#include <ktrail/notes.h>

#include "tools/read/formats.h"

/* A little beyond the thread's column. */
#define INDENT 16

static void spell_frame(GString *to, const struct frame *frame)
{
	if (!frame->function && !frame->owner)
		return put_short(to, "%#" PRIx64, frame->address);
	put_text(to, frame->function ?: frame->owner);
	if (frame->offset)
		put_short(to, "+%#" PRIx64, frame->offset);
	if (frame->function) {
		g_string_append(to, " [");
		put_text(to, strcmp(frame->owner, KTRAIL_NOTE_KERNEL) ?
				     frame->owner :
				     "kernel");
		g_string_append_c(to, ']');
	}
}

void spell_frames(GString *to, const GArray *frames)
{
	for (unsigned int i = 0; frames && i < frames->len; i++) {
		put_short(to, "\n%*s%s", INDENT, "", colours()->faint);
		spell_frame(to, &g_array_index(frames, struct frame, i));
		g_string_append(to, colours()->off);
	}
}

void add_frames_to_json(json_t *json, const GArray *frames)
{
	json_t *list;

	if (!frames || !frames->len)
		return;
	list = json_array();
	for (unsigned int i = 0; i < frames->len; i++) {
		const struct frame *frame =
			&g_array_index(frames, struct frame, i);

		json_array_append_new(
			list,
			json_pack("{so so so so sb}", "address",
				  json_sprintf("0x%" PRIx64, frame->address),
				  "function", text_to_json(frame->function),
				  "file", text_to_json(frame->owner), "offset",
				  frame->owner ? json_integer(frame->offset) :
						 json_null(),
				  "is_kernel", frame->is_kernel));
	}
	json_object_set_new(json, "stack", list);
}
