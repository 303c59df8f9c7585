/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A plan finds one field in the payloads of one event. It is a short list of
 * steps over what has no fixed size; all else is added up when it is made.
 */
#ifndef KTRAIL_LIB_FILTER_PLAN_H
#define KTRAIL_LIB_FILTER_PLAN_H

#include "lib/ctf/layout.h"
#include "lib/ctf/reader.h"
#include "lib/filter/bytecode.h"

/* For lengths and tags that are read but not yet used, and two for each loop. */
#define PLAN_SLOTS 32

/* "The count" is a number of elements that one step leaves for the next. */
enum action {
	/* The field starts here. If it has a selector, the count is its length. */
	STEP_ARRIVE,
	/* The field is absent from this payload. */
	STEP_FAIL,
	/* Nothing but the @skip. */
	STEP_MOVE,
	/* Moves to a multiple of @amount bits. */
	STEP_ALIGN,
	STEP_PASS_STRING,
	/* Reads a number of @type into @slot. */
	STEP_LOAD,
	/* These set the count: to @amount, or to @slot. */
	STEP_COUNT,
	STEP_COUNT_LOADED,
	/*
	 * Lowers the count to the next subscript, or fails. No payload has
	 * more than @amount elements.
	 */
	STEP_SUBSCRIPT,
	/* Passes that many elements of @amount bits. */
	STEP_STRIDE,
	/*
	 * These enclose steps that run that many times. @slot counts down, and
	 * @mark holds where the round began. Each has its @target after the other.
	 */
	STEP_LOOP,
	STEP_REPEAT,
	/* These go to @target: always, or if @slot is within @range. */
	STEP_JUMP,
	STEP_CHOOSE,
};

/* Each step moves @skip bits on before its @action. */
struct step {
	u8 action;
	u8 slot;
	u8 mark;
	u32 target;
	u64 skip;
	union {
		u64 amount;
		const struct ctf_type *type;
		const struct ctf_mapping *range;
	};
};

/* Arrays, sequences and blobs are all lists. */
static inline bool is_list(const struct ctf_type *type)
{
	return ctf_is_repeated(type) || type->kind == CTF_BLOB;
}

const struct ctf_type *kt_list_element(const struct ctf_type *list);

static inline bool is_text(const struct ctf_type *type)
{
	return type->kind == CTF_STRING || ctf_is_text(type);
}

/*
 * The plan for the field that @name designates, whatever its subscripts, and
 * that field's @type. Returns as kt_filter_bind() does. kvfree() frees the plan.
 */
int kt_plan_make(const struct ctf_type *payload, const char *name,
		 struct step **plan, const struct ctf_type **type,
		 const char **reason);

/* Can any payload have elements at these @subscripts? */
bool kt_plan_allows(const struct step *plan, const u64 *subscripts);

/*
 * Any context. Moves @reader from the start of a payload to the field, if it is
 * there. Time is at most the payload's size times the plan's.
 */
bool kt_plan_follow(const struct step *plan, const u64 *subscripts,
		    struct ctf_reader *reader, u64 *count);

#endif
