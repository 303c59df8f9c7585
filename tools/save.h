/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_TOOLS_SAVE_H
#define KTRAIL_TOOLS_SAVE_H

#include <stdbool.h>

/* As "ktrail save". It reports on standard output, or complains and gives false. */
bool save_recorder(const char *folder, bool is_kept);

/* Ends the recorder, if there is one, and saves nothing. */
bool end_recorder(void);

#endif
