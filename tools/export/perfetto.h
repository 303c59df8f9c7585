/* SPDX-License-Identifier: GPL-2.0 */
/* Writes what a machine does in the format of ui.perfetto.dev. */
#ifndef KTRAIL_EXPORT_PERFETTO_H
#define KTRAIL_EXPORT_PERFETTO_H

#include <stdio.h>

#include "tools/read/machine.h"

/* It is among the first bytes of the file. */
#define EXPORT_SIGNATURE "ktrail export"

/* There is one at a time. The caller checks @file for errors. */
const struct observer *perfetto_writer(FILE *file);

#endif
