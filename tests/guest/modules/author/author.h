/* SPDX-License-Identifier: GPL-2.0 */
#ifndef AUTHOR_H
#define AUTHOR_H

#include <ktrail/events.h>

/* Each registers its own events, and leaves none registered. */
int emit_kinds(void);
int make_mistakes(void);
int try_refusals(void);

#endif
