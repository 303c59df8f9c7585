// SPDX-License-Identifier: GPL-2.0
/* Binds a filter to an event: finds what it names, then checks its types. */
#include "lib/filter/bound.h"

/* Each *_fault() returns what is wrong, or NULL. */

static const char *number_fault(const struct filter *filter,
				const struct instruction *instruction)
{
	const struct operand *operand;

	if (is_text_value(filter, instruction))
		return "a string is used as a number";
	if (instruction->opcode == OP_FLOAT)
		return "floating-point numbers are not supported";
	if (instruction->opcode != OP_FIELD)
		return NULL;

	operand = operand_of(filter, instruction);
	if (operand->shape == SHAPE_NUMBER)
		return NULL;
	if (operand->type->kind == CTF_FLOAT)
		return "floating-point numbers are not supported";
	return is_list(operand->type) ? "it needs a subscript" :
					"it needs a member's name";
}

static const char *text_pair_fault(const struct filter *filter,
				   const struct instruction *pair)
{
	int globs = (pair[0].opcode == OP_GLOB) + (pair[1].opcode == OP_GLOB);
	bool is_ordered = pair[2].opcode != OP_EQUAL &&
			  pair[2].opcode != OP_UNEQUAL;

	if ((tree_of(filter, &pair[0]) || tree_of(filter, &pair[1])) &&
	    (is_ordered || !(is_text_literal(pair[0].opcode) ||
			     is_text_literal(pair[1].opcode))))
		return "it takes only == or !=, with a path in quotes";
	if (globs == 2)
		return "two patterns are compared";
	if (globs && is_ordered)
		return "patterns have no order";
	return NULL;
}

static const char *name_of(const struct instruction *instruction)
{
	return instruction->opcode == OP_FIELD ? instruction->reference->name :
						 NULL;
}

static int check_types(const struct filter *filter, struct filter_fault *fault)
{
	const struct instruction *at = filter->instructions;

	for (; at->opcode != OP_RETURN; at++) {
		fault->name = name_of(at);
		if (at->starts_pair && is_text_value(filter, at) &&
		    is_text_value(filter, at + 1)) {
			fault->reason = text_pair_fault(filter, at++);
		} else if (at->starts_pair && (is_text_literal(at[0].opcode) ||
					       is_text_literal(at[1].opcode))) {
			fault->name = name_of(at) ?: name_of(at + 1);
			fault->reason = "it is not a string";
		} else {
			fault->reason = number_fault(filter, at);
		}
		if (fault->reason)
			return -EINVAL;
	}
	return 0;
}

int kt_filter_bind(const struct bytecode *bytecode,
		   const struct filter_scope *scope, struct filter **bound,
		   struct filter_fault *fault)
{
	struct filter *filter;
	int err = 0;
	u32 i;

	*fault = (struct filter_fault){};
	filter = kvzalloc(struct_size(filter, operands, bytecode->path_count),
			  GFP_KERNEL);
	if (!filter)
		return -ENOMEM;
	filter->first_test = bytecode->first_test;
	filter->instructions = bytecode->instructions;
	filter->operand_count = bytecode->path_count;

	for (i = 0; !err && i < bytecode->reference_count; i++) {
		const struct reference *reference = &bytecode->references[i];

		fault->name = reference->name;
		err = kt_operand_bind(&filter->operands[reference->path],
				      reference, scope, &fault->reason);
	}
	fault->is_unknown = err == -ENOENT;
	if (!err)
		err = check_types(filter, fault);
	if (err)
		kt_filter_free(filter);
	else
		*bound = filter;
	return err;
}

const char *kt_bytecode_name(const struct bytecode *bytecode, u32 index)
{
	return index < bytecode->reference_count ?
		       bytecode->references[index].name :
		       NULL;
}

bool kt_filter_names_text(const struct filter *filter)
{
	u32 i;

	for (i = 0; filter && i < filter->operand_count; i++) {
		if (filter->operands[i].shape == SHAPE_TEXT &&
		    !filter->operands[i].context)
			return true;
	}
	return false;
}

void kt_filter_free(struct filter *filter)
{
	u32 i;

	for (i = 0; filter && i < filter->operand_count; i++)
		kvfree(filter->operands[i].plan);
	kvfree(filter);
}
