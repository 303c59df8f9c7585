/* SPDX-License-Identifier: GPL-2.0 */
/* The names of the kernel's code, whatever kptr_restrict says. All of this sleeps. */
#ifndef KTRAIL_SRC_BASE_SYMBOLS_H
#define KTRAIL_SRC_BASE_SYMBOLS_H

#include <linux/module.h>

#include "lib/build_id.h"

/* Anything but 0 ends the walk, and is its result. */
typedef int symbol_visitor(const char *name, unsigned long address,
			   unsigned long size, void *data);

/* The functions of @module or, for NULL, of the kernel proper. */
int kt_for_each_symbol(const struct module *module, symbol_visitor *visit,
		       void *data);

/* Each is kept from being freed meanwhile, but not from being removed. */
int kt_for_each_module(int (*visit)(struct module *module, void *data),
		       void *data);

/* Gives "" if sysfs does not tell, as for a module that has yet to start. */
void kt_read_build_id(char id[BUILD_ID_TEXT_SIZE], const struct module *module);

#endif
