// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/uprobes.h>

int handler(struct uprobe_consumer *, struct pt_regs *, __u64 *);

const struct uprobe_consumer test = { .handler = handler };
