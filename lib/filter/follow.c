// SPDX-License-Identifier: GPL-2.0
/* Follows a plan through a payload, which may not match its description. */
#include "lib/filter/bound.h"

static bool is_within(const struct ctf_mapping *range, u64 value)
{
	return value - range->first <= (u64)range->last - range->first;
}

bool kt_plan_follow(const struct step *plan, const u64 *subscripts,
		    struct ctf_reader *reader, u64 *count)
{
	const struct step *next = plan;
	s64 slots[PLAN_SLOTS];
	bool ok = true;
	u64 bits;

	while (ok && ctf_skip_bits(reader, next->skip)) {
		const struct step *step = next++;
		s64 *slot = &slots[step->slot];
		bool jumps = false;

		switch ((enum action)step->action) {
		case STEP_FOUND:
			return true;
		case STEP_FAIL:
			return false;
		case STEP_MOVE:
			break;
		case STEP_ALIGN:
			ok = ctf_skip_padding(reader, step->amount);
			break;
		case STEP_SKIP_STRING:
			ok = kt_ctf_read_string(reader);
			break;
		case STEP_LOAD:
			ok = kt_ctf_read_number(reader, step->type, slot);
			break;
		case STEP_COUNT:
			*count = step->amount;
			break;
		case STEP_COUNT_LOADED:
			*count = *slot;
			break;
		case STEP_SUBSCRIPT:
			ok = *subscripts < *count;
			*count = *subscripts++;
			break;
		case STEP_STRIDE:
			ok = !__builtin_mul_overflow(*count, step->amount,
						     &bits) &&
			     ctf_skip_bits(reader, bits);
			break;
		case STEP_LOOP:
			*slot = *count;
			slots[step->mark] = reader->offset;
			jumps = !*count;
			break;
		case STEP_REPEAT:
			/* After one empty element, all the others are empty. */
			*slot = (u64)*slot - 1;
			jumps = *slot &&
				(u64)slots[step->mark] != reader->offset;
			slots[step->mark] = reader->offset;
			break;
		case STEP_JUMP:
			jumps = true;
			break;
		case STEP_JUMP_IF:
			jumps = is_within(step->range, *slot);
			break;
		}
		if (jumps)
			next = plan + step->target;
	}
	return false;
}
