// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>

bool test(struct pt_regs *regs);
bool test(struct pt_regs *regs)
{
	return regs_irqs_disabled(regs);
}
