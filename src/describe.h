/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_DESCRIBE_H
#define KTRAIL_DESCRIBE_H

#include <ktrail/abi_describe.h>

/* Answers KTRAIL_DESCRIBE. */
int describe_events(const char __user *pattern);
int describe_nearest(char __user *text);

#endif
