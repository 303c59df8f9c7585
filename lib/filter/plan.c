// SPDX-License-Identifier: GPL-2.0
/*
 * Compiles the path of a field into a plan. Each skip_*() adds the steps that
 * move over a value, and each enter_*() those that move to a part of it. A plan
 * is made twice, the first time only to count its steps.
 */
#include "lib/filter/bound.h"

/* A size that is not fixed, or is too large to add up safely. */
#define VARIABLE ((u64)U32_MAX)
/* Offset 0 satisfies any alignment, and no type asks for more than this. */
#define START_ALIGN (1U << 16)

struct slot {
	bool is_taken;
	/* The member loaded here, its struct's depth, and its last user. */
	const struct ctf_field *selector;
	u32 level;
	const struct ctf_field *last_user;
};

struct planner {
	/* NULL while counting, when @dummy takes every write. */
	struct step *steps;
	struct step dummy;
	u32 count;
	/* Bits to skip at the next step. */
	u64 pending;
	/* The position, without @pending, is known to be a multiple of this. */
	u64 align;
	u32 level;
	struct slot slots[PLAN_SLOTS];
	bool out_of_slots;
};

const struct ctf_type *kt_list_element(const struct ctf_type *list)
{
	static const struct ctf_type byte = CTF_UINT(8);

	return list->kind == CTF_BLOB ? &byte : list->element;
}

static u64 fixed_size(const struct ctf_type *type);

/* The size of elements that follow each other without padding, or VARIABLE. */
static u64 stride(const struct ctf_type *list)
{
	u64 size = fixed_size(kt_list_element(list));

	return size & (kt_ctf_align(list) - 1) ? VARIABLE : size;
}

/* In bits, from an aligned start. */
static u64 fixed_size(const struct ctf_type *type)
{
	u64 size = 0;
	u32 i;

	if (ctf_has_selector(type) || type->kind == CTF_STRING ||
	    type->kind == CTF_VARINT)
		return VARIABLE;
	if (is_list(type))
		return min(stride(type) * type->count, VARIABLE);
	if (type->kind != CTF_STRUCT)
		return type->bits;

	for (i = 0; i < type->count && size < VARIABLE; i++) {
		const struct ctf_type *member = &type->fields[i].type;

		size = ALIGN(size, (u64)kt_ctf_align(member)) +
		       fixed_size(member);
	}
	return min(size, VARIABLE);
}

/* Notes that the position has moved by some multiple of @bits. */
static void reduce_align(struct planner *planner, u64 bits)
{
	if (bits)
		planner->align = min(planner->align, bits & -bits);
}

static struct step *step_at(struct planner *planner, u32 index)
{
	return planner->steps ? &planner->steps[index] : &planner->dummy;
}

static struct step *add_step(struct planner *planner, enum action action,
			     u8 slot)
{
	struct step *step = step_at(planner, planner->count++);

	step->action = action;
	step->slot = slot;
	step->skip = planner->pending;
	reduce_align(planner, planner->pending);
	planner->pending = 0;
	return step;
}

static void align_for(struct planner *planner, const struct ctf_type *type)
{
	u64 align = kt_ctf_align(type);

	if (align <= planner->align) {
		planner->pending = ALIGN(planner->pending, align);
	} else {
		add_step(planner, STEP_ALIGN, 0)->amount = align;
		planner->align = align;
	}
}

/* Makes the step at @jump lead to what is added next. */
static void patch_jump(struct planner *planner, u32 jump)
{
	if (planner->pending)
		add_step(planner, STEP_MOVE, 0);
	step_at(planner, jump)->target = planner->count;
	planner->align = 1;
}

static u8 take_slot(struct planner *planner)
{
	u8 slot;

	for (slot = 0; slot < PLAN_SLOTS; slot++) {
		if (!planner->slots[slot].is_taken) {
			planner->slots[slot] =
				(struct slot){ .is_taken = true };
			return slot;
		}
	}
	planner->out_of_slots = true;
	return 0;
}

static u8 selector_slot(struct planner *planner, const struct ctf_type *type)
{
	u8 i;

	for (i = 0; i < PLAN_SLOTS; i++) {
		const struct slot *slot = &planner->slots[i];

		if (slot->is_taken && slot->selector &&
		    slot->level == planner->level &&
		    !strcmp(slot->selector->name, type->selector))
			return i;
	}
	/* Reached only when out of slots, and then the plan is refused. */
	return 0;
}

/* The last member after @member and before @end that depends on @name. */
static const struct ctf_field *last_user(const struct ctf_field *member,
					 const struct ctf_field *end,
					 const char *name)
{
	while (--end > member) {
		if (kt_ctf_depends_on(&end->type, name))
			return end;
	}
	return NULL;
}

static void skip_type(struct planner *planner, const struct ctf_type *type);

/* Returns the slot that the number is left in. */
static u8 load(struct planner *planner, const struct ctf_type *type)
{
	u8 slot = take_slot(planner);

	align_for(planner, type);
	add_step(planner, STEP_LOAD, slot)->type = type;
	reduce_align(planner,
		     type->kind == CTF_VARINT ? BITS_PER_BYTE : type->bits);
	return slot;
}

/*
 * Skips the first @count members, and loads those that any of the first @users
 * members has as its selector.
 */
static void skip_members(struct planner *planner, const struct ctf_type *parent,
			 u32 count, u32 users)
{
	const struct ctf_field *last;
	struct slot *slot;
	u32 i;

	align_for(planner, parent);
	planner->level++;
	last = count ? last_user(parent->fields, parent->fields + users, NULL) :
		       NULL;

	for (i = 0; i < count; i++) {
		const struct ctf_field *member = &parent->fields[i];
		const struct ctf_field *user =
			last ? last_user(member, last + 1, member->name) : NULL;

		if (user) {
			slot = &planner->slots[load(planner, &member->type)];
			slot->selector = member;
			slot->level = planner->level;
			slot->last_user = user;
			continue;
		}
		skip_type(planner, &member->type);
		for (slot = planner->slots; slot < planner->slots + PLAN_SLOTS;
		     slot++) {
			if (slot->last_user == member)
				slot->is_taken = false;
		}
	}
}

static void count_elements(struct planner *planner, const struct ctf_type *list)
{
	align_for(planner, list);
	if (ctf_has_selector(list))
		add_step(planner, STEP_COUNT_LOADED,
			 selector_slot(planner, list));
	else
		add_step(planner, STEP_COUNT, 0)->amount = list->count;
}

/* Skips as many elements as the preceding step left in the count. */
static void skip_elements(struct planner *planner, const struct ctf_type *list)
{
	u64 size = stride(list);
	u32 loop = planner->count;
	struct step *repeat;
	u8 left, mark;

	if (size != VARIABLE) {
		add_step(planner, STEP_STRIDE, 0)->amount = size;
		reduce_align(planner, size);
		return;
	}

	left = take_slot(planner);
	mark = take_slot(planner);
	add_step(planner, STEP_LOOP, left)->mark = mark;
	planner->align = 1;
	skip_type(planner, list->element);
	repeat = add_step(planner, STEP_REPEAT, left);
	repeat->mark = mark;
	repeat->target = loop + 1;
	patch_jump(planner, loop);
	planner->slots[left].is_taken = false;
	planner->slots[mark].is_taken = false;
}

/*
 * Adds steps that continue if @option is present, and otherwise reach a step
 * with the action @otherwise. Returns the index of that step. @option is NULL
 * if @parent is an optional.
 */
static u32 add_branch(struct planner *planner, const struct ctf_type *parent,
		      const struct ctf_field *option, enum action otherwise)
{
	static const struct ctf_mapping present = { .first = 1, .last = 1 };
	u8 slot = selector_slot(planner, parent);
	const struct ctf_field *tag = planner->slots[slot].selector;
	u32 first = planner->count, i;

	if (!option)
		add_step(planner, STEP_JUMP_IF, slot)->range = &present;
	for (i = 0; option && !planner->out_of_slots && i < tag->type.count;
	     i++) {
		const struct ctf_mapping *mapping = &tag->type.mappings[i];

		if (!strcmp(mapping->label, option->name))
			add_step(planner, STEP_JUMP_IF, slot)->range = mapping;
	}
	add_step(planner, otherwise, 0);
	for (i = first; i < planner->count - 1; i++)
		step_at(planner, i)->target = planner->count;
	return planner->count - 1;
}

static void skip_if_present(struct planner *planner,
			    const struct ctf_type *parent,
			    const struct ctf_field *option)
{
	u32 absent = add_branch(planner, parent, option, STEP_JUMP);

	skip_type(planner, option ? &option->type : parent->element);
	patch_jump(planner, absent);
}

static void skip_type(struct planner *planner, const struct ctf_type *type)
{
	u64 size = fixed_size(type);
	u32 i;

	align_for(planner, type);
	if (size != VARIABLE) {
		planner->pending += size;
	} else if (is_list(type)) {
		count_elements(planner, type);
		skip_elements(planner, type);
	} else if (type->kind == CTF_STRING) {
		add_step(planner, STEP_SKIP_STRING, 0);
		reduce_align(planner, BITS_PER_BYTE);
	} else if (type->kind == CTF_VARINT) {
		planner->slots[load(planner, type)].is_taken = false;
	} else if (type->kind == CTF_STRUCT) {
		skip_members(planner, type, type->count, type->count);
		planner->level--;
	} else if (type->kind == CTF_OPTIONAL) {
		skip_if_present(planner, type, NULL);
	} else {
		for (i = 0; i < type->count; i++)
			skip_if_present(planner, type, &type->fields[i]);
	}
}

/* Returns the type that it arrives at, or NULL if there is no such member. */
static const struct ctf_type *enter_member(struct planner *planner,
					   const struct ctf_type *parent,
					   const char *name, size_t length)
{
	u32 i;

	if (!ctf_has_fields(parent))
		return NULL;
	for (i = 0; i < parent->count; i++) {
		const struct ctf_field *field = &parent->fields[i];

		if (strncmp(field->name, name, length) || field->name[length])
			continue;
		if (parent->kind == CTF_STRUCT)
			skip_members(planner, parent, i, i + 1);
		else
			add_branch(planner, parent, field, STEP_FAIL);
		return &field->type;
	}
	return NULL;
}

static const struct ctf_type *enter_element(struct planner *planner,
					    const struct ctf_type *list)
{
	count_elements(planner, list);
	add_step(planner, STEP_SUBSCRIPT, 0)->amount =
		ctf_has_selector(list) ? U64_MAX : list->count;
	skip_elements(planner, list);
	return kt_list_element(list);
}

static int enter_path(struct planner *planner, const char *name,
		      const struct ctf_type **reached, const char **reason)
{
	const struct ctf_type *type = *reached;
	size_t length = strcspn(name, ".[");

	planner->align = START_ALIGN;
	type = enter_member(planner, type, name, length);
	for (name += length; type; name += length) {
		for (; type->kind == CTF_OPTIONAL; type = type->element)
			add_branch(planner, type, NULL, STEP_FAIL);
		if (!*name)
			break;

		length = 1 + strcspn(name + 1, ".[");
		if (*name == '.') {
			type = enter_member(planner, type, name + 1,
					    length - 1);
		} else if (is_list(type) && !is_text(type)) {
			type = enter_element(planner, type);
		} else {
			*reason = "it has no elements to subscript";
			return -EINVAL;
		}
	}
	if (!type) {
		*reason = "there is no such field";
		return -ENOENT;
	}

	align_for(planner, type);
	if (is_list(type) && ctf_has_selector(type))
		count_elements(planner, type);
	add_step(planner, STEP_FOUND, 0);
	*reached = type;
	if (!planner->out_of_slots)
		return 0;
	*reason = "its place depends on over " __stringify(
		PLAN_SLOTS) " lengths and tags at once";
	return -EINVAL;
}

int kt_plan_make(const struct ctf_type *payload, const char *name,
		 struct step **plan, const struct ctf_type **type,
		 const char **reason)
{
	struct planner *planner = kvzalloc(sizeof(*planner), GFP_KERNEL);
	int err;

	if (!planner)
		return -ENOMEM;
	*type = payload;
	err = enter_path(planner, name, type, reason);
	if (!err) {
		*plan = kvcalloc(planner->count, sizeof(**plan), GFP_KERNEL);
		memset(planner, 0, sizeof(*planner));
		planner->steps = *plan;
		err = *plan ? enter_path(planner, name, &payload, reason) :
			      -ENOMEM;
	}
	kvfree(planner);
	return err;
}

bool kt_plan_in_bounds(const struct step *plan, const u64 *subscripts)
{
	for (; plan->action != STEP_FOUND; plan++) {
		if (plan->action == STEP_SUBSCRIPT &&
		    *subscripts++ >= plan->amount)
			return false;
	}
	return true;
}
