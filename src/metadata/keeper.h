/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the date and the host name true that a crash dump would show. All sleeps. */
#ifndef KTRAIL_METADATA_KEEPER_H
#define KTRAIL_METADATA_KEEPER_H

struct metadata;

void keeper_init(void);
void keeper_exit(void);

/* Between these two, each change of either calls metadata_refresh_dump(). */
void keeper_add(struct metadata *metadata);
void keeper_remove(struct metadata *metadata);

#endif
