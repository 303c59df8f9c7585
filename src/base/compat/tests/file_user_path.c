// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>

const void *const test = file_user_path;
