/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_RECOVER_PREVIOUS_H
#define KTRAIL_RECOVER_PREVIOUS_H

#include "tools/command.h"

/* Writes the earlier boot's trace. Unless it is to be @kept, its memory is then free again. */
enum status recover_previous(const char *folder, bool is_kept);

#endif
