/* SPDX-License-Identifier: GPL-2.0 */
/* The actions of "ktrail recorder". Each that fails has complained, and may exit. */
#ifndef KTRAIL_RECORDER_RECORDER_H
#define KTRAIL_RECORDER_RECORDER_H

#include "tools/command.h"
#include "tools/recorder/config.h"

/* start.c. The others need the first, which checks the limit or sets its default. */
void recorder_settle_disk_limit(struct config *config);
enum status recorder_check(const struct config *config);
enum status recorder_start(const struct config *config);

/* A snapshot of the recorder, among the saved traces. */
bool recorder_save(const struct config *config, int tracer, const char *reason);

/* watch.c. It returns only to be run again, after a SIGHUP. */
void recorder_watch(const struct config *config);

#endif
