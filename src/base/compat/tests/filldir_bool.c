// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

bool actor(struct dir_context *, const char *, int, loff_t, u64, unsigned int);

const filldir_t test = actor;
