/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_TOOLS_EVENTS_H
#define KTRAIL_TOOLS_EVENTS_H

#include "tools/command.h"

extern const struct command events_command;

#endif
