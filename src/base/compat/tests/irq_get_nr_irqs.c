// SPDX-License-Identifier: GPL-2.0
#include <linux/irqnr.h>

const void *const test = irq_get_nr_irqs;
