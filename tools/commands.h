/* SPDX-License-Identifier: GPL-2.0 */
/* The parts that need libraries, and so may be missing from a build. */
#ifndef KTRAIL_TOOLS_COMMANDS_H
#define KTRAIL_TOOLS_COMMANDS_H

#include <stdbool.h>

#include "tools/client/catalogue.h"
#include "tools/command.h"

extern const struct command recover_command;
extern const struct command recorder_command;
extern const struct command trace_command;
extern const struct command show_command;
extern const struct command report_command;
extern const struct command export_command;

/* Does libbabeltrace2 read all of the trace in @folder? It may exit instead. True without it. */
bool is_decodable(const char *folder);

/* Each of @events holds the items of one. Gives false after a complaint. */
bool print_events_as_json(const struct catalogue *events, size_t count);

#endif
