/* SPDX-License-Identifier: GPL-2.0 */
/* A stack, under the line that it belongs to. */
#ifndef KTRAIL_SHOW_FRAMES_H
#define KTRAIL_SHOW_FRAMES_H

#include "tools/read/machine.h"
#include "tools/read/output.h"

/* Adds a line for each frame to @to, after a newline. Takes NULL for @frames. */
void spell_frames(GString *to, const GArray *frames);

/* Adds them to @json as "stack", if there are any. */
void add_frames_to_json(json_t *json, const GArray *frames);

#endif
