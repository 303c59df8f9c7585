/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_TOOLS_STATUS_H
#define KTRAIL_TOOLS_STATUS_H

#include "tools/command.h"

/* "ktrail recorder watch" keeps it locked, with a line for each trigger's name. */
#define RUN_FOLDER "/run/ktrail"
#define TRIGGERS_FILE RUN_FOLDER "/triggers"

extern const struct command status_command;

#endif
