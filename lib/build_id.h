/* SPDX-License-Identifier: GPL-2.0 */
/* The GNU build id, which tells one build of a program from all others. */
#ifndef KTRAIL_LIB_BUILD_ID_H
#define KTRAIL_LIB_BUILD_ID_H

#include "lib/port.h"

/* In hex, with a NUL. Longer ids than SHA-256's count as none. */
#define BUILD_ID_TEXT_SIZE (2 * 32 + 1)

/* Both give "" if there is none. The bytes may be anything, and may change meanwhile. */
void kt_build_id_of_notes(char id[BUILD_ID_TEXT_SIZE], const void *notes,
			  size_t size);

/* From the first @size bytes of an ELF file of this machine's byte order. */
void kt_build_id_of_file(char id[BUILD_ID_TEXT_SIZE], const void *start,
			 size_t size);

#endif
