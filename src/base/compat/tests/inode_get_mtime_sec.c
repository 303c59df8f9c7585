// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

const void *const test = inode_get_mtime_sec;
