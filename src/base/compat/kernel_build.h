/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_COMPAT_KERNEL_BUILD_H
#define KTRAIL_COMPAT_KERNEL_BUILD_H

#include <linux/string.h>
#include <linux/utsname.h>
#include <generated/utsrelease.h>

#include "generated/features.h"

#if defined(KTRAIL_IN_TREE)
/* The build gets its number only after ktrail is compiled. */
#elif defined(KTRAIL_HAVE_UTSVERSION_HEADER)
#include <generated/utsversion.h>
#elif defined(KTRAIL_HAVE_COMPILE_HEADER)
#include <generated/compile.h>
#endif

/* Is the running kernel the very build whose headers ktrail was compiled with? */
static inline bool runs_on_own_kernel(void)
{
#ifdef UTS_VERSION
	if (strcmp(init_utsname()->version, UTS_VERSION))
		return false;
#endif
	return !strcmp(init_utsname()->release, UTS_RELEASE);
}

#endif
