/* SPDX-License-Identifier: GPL-2.0 */
/* Tells ktrail's frames from the kernel's, in a call stack. */
#ifndef KTRAIL_SRC_BASE_OWN_CODE_H
#define KTRAIL_SRC_BASE_OWN_CODE_H

#include <linux/module.h>

/* Built in, it has no module. Kbuild then links these two before and after all its code. */
void kt_code_begin(void);
void kt_code_end(void);

static inline bool is_own_code(unsigned long address)
{
#ifdef MODULE
	return within_module(address, THIS_MODULE);
#else
	return address >= (unsigned long)kt_code_begin &&
	       address < (unsigned long)kt_code_end;
#endif
}

#endif
