/* SPDX-License-Identifier: GPL-2.0 */
/* Field descriptions, for code that also builds in user space. */
#ifndef KTRAIL_LIB_CTF_TYPES_H
#define KTRAIL_LIB_CTF_TYPES_H

#include "lib/port.h"

#include "include/ktrail/ctf.h"

#endif
