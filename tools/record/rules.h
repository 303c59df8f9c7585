/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the patterns and the filter into rules. A mistake is explained, and exits. */
#ifndef KTRAIL_RECORD_RULES_H
#define KTRAIL_RECORD_RULES_H

#include "tools/client/session.h"
#include "tools/record/options.h"

/* Gives true if the trace will have addresses of programs' code. */
bool add_rules(struct session *session, const struct record_options *options);

#endif
