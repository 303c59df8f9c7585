// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>

void *probe = reserve_mem_find_by_name;
