// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

const size_t test = offsetof(struct task_struct, migration_disabled);
