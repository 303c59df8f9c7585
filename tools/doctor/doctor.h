/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_TOOLS_DOCTOR_H
#define KTRAIL_TOOLS_DOCTOR_H

#include "tools/command.h"

extern const struct command doctor_command;

#endif
