// SPDX-License-Identifier: GPL-2.0
#include <linux/fprobe.h>

int on_entry(struct fprobe *probe, unsigned long ip, unsigned long caller,
	     struct pt_regs *regs, void *data);

const struct fprobe test = { .entry_handler = on_entry, .nr_maxactive = 1 };
