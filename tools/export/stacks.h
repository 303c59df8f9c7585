/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a profile as folded stacks, or draws it as a flame graph. The caller checks for errors. */
#ifndef KTRAIL_EXPORT_STACKS_H
#define KTRAIL_EXPORT_STACKS_H

#include <stdio.h>

#include "tools/read/profile.h"

/* With @is_time, the weights are nanoseconds, and are written as microseconds. */
void write_folded(FILE *file, const struct profile *profile, bool is_time);
void write_flame_graph(FILE *file, const struct profile *profile, bool is_time);

/* Could @text be an earlier file of folded stacks? */
bool is_folded(const char *text, size_t size);

#endif
