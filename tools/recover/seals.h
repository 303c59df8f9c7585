/* SPDX-License-Identifier: GPL-2.0 */
/* Mends a copy of a black box's ring by its seals, so that ring.c takes no damaged packet. */
#ifndef KTRAIL_RECOVER_SEALS_H
#define KTRAIL_RECOVER_SEALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <ktrail/box.h>

/**
 * struct verdict_on_ring - what the seals tell
 * @begin_time: of the oldest sound packet, or UINT64_MAX
 * @nr_unchecked: bytes at the end, for which no seal vouches
 * @has_lost_end: the newest events are damaged, or the state that would lead to them
 */
struct verdict_on_ring {
	uint64_t begin_time;
	uint64_t nr_unchecked;
	bool has_lost_end;
};

/*
 * Gives false unless @place lies in the @size bytes of @half. With @drops_unchecked, the
 * ring ends where its seals do.
 */
bool seals_apply(uint8_t *half, size_t size,
		 const struct ktrail_box_ring *place, bool drops_unchecked,
		 struct verdict_on_ring *verdict);

#endif
