/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers from a dump, which may be in the other byte order. */
#ifndef KTRAIL_RECOVER_NUMBERS_H
#define KTRAIL_RECOVER_NUMBERS_H

#include <byteswap.h>
#include <inttypes.h>
#include <stdbool.h>
#include <sys/param.h>

/* These convert in either direction. */
static inline uint32_t order32(bool is_swapped, uint32_t value)
{
	return is_swapped ? bswap_32(value) : value;
}

static inline uint64_t order64(bool is_swapped, uint64_t value)
{
	return is_swapped ? bswap_64(value) : value;
}

/* For qsort(). */
static inline int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
