/* SPDX-License-Identifier: GPL-2.0 */
/* The requests by which "ktrail save" reaches the session that began at load. */
#ifndef KTRAIL_BOOT_ABI_H
#define KTRAIL_BOOT_ABI_H

#include "abi.h"

/*
 * On the control file. Returns a descriptor, which one caller at a time can
 * have. ENOENT if there is no such session, EBUSY if another caller has it.
 */
#define KTRAIL_BOOT_SESSION KTRAIL_IO(0xE8)

/*
 * On that descriptor. Returns the stream of the CPU that is passed by value.
 * ENOENT if that CPU has never run, ERANGE past the last one.
 */
#define KTRAIL_BOOT_STREAM KTRAIL_IO(0xE9)

/* Returns a metadata stream, with the date and host name as they are now. */
#define KTRAIL_BOOT_METADATA KTRAIL_IO(0xEA)

/* The session ends when the descriptor is closed. */
#define KTRAIL_BOOT_END KTRAIL_IO(0xEB)

#endif
