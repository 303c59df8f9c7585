/* SPDX-License-Identifier: GPL-2.0 */
/* A map: a session's counts of hits, each under a key that its rules make. */
#ifndef KTRAIL_MAP_H
#define KTRAIL_MAP_H

#include <ktrail/abi_counter.h>

struct ktrail_session;

/* @from is a struct ktrail_abi_counter. Returns a descriptor or an error. */
int map_open(struct ktrail_session *session, const void __user *from);

#endif
