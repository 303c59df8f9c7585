/* SPDX-License-Identifier: GPL-2.0 */
/* Memory outlives a warm reboot: tells the boot that crashed from earlier ones. */
#ifndef KTRAIL_RECOVER_BOOTS_H
#define KTRAIL_RECOVER_BOOTS_H

#include "tools/recover/session.h"

/* Takes an id as /proc/sys/kernel/random/boot_id or journalctl gives it. */
bool boot_id_parse(const char *text, uint8_t id[ID_SIZE]);

/*
 * Returns the sessions of the boot @wanted or, if that is NULL, of the one that
 * crashed. They are a part of @all. Complains of each boot that it leaves out.
 * Sets @is_unproven if the dump lacks the page that would confirm the choice.
 */
struct sessions boots_choose(struct sessions all, const uint8_t *wanted,
			     bool *is_unproven);

#endif
