// SPDX-License-Identifier: GPL-2.0
#include "lib/filter/bound.h"

static bool is_native(const struct ctf_type *type)
{
	return is_integer(type) && type->kind != CTF_VARINT &&
	       type->kind != CTF_BOOL && type->bits >= BITS_PER_BYTE &&
	       is_power_of_2(type->bits) &&
	       ctf_is_big_endian(type) == PORT_BIG_ENDIAN;
}

static void make_direct(struct operand *operand)
{
	const struct ctf_type *type = operand->type;
	u64 skip = operand->plan->skip;
	u32 size;

	if (operand->plan->action != STEP_FOUND || skip % BITS_PER_BYTE ||
	    skip > U32_MAX)
		return;
	if (is_text(type)) {
		size = type->kind == CTF_STRING ? 1 : type->count;
	} else if (is_native(type)) {
		size = type->bits / BITS_PER_BYTE;
		operand->width = type->is_signed ? -size : size;
	} else {
		return;
	}
	operand->offset = skip / BITS_PER_BYTE;
	operand->direct_end = min((u64)operand->offset + size, (u64)SIZE_MAX);
}

static int bind_field(struct operand *operand, const char *name,
		      const struct filter_scope *scope, const char **reason)
{
	int err = kt_plan_make(scope->payload, name, &operand->plan,
			       &operand->type, reason);

	if (err)
		return err;
	if (is_text(operand->type))
		operand->shape = SHAPE_TEXT;
	else
		operand->shape = is_integer(operand->type) ? SHAPE_NUMBER :
							     SHAPE_OTHER;
	make_direct(operand);
	return 0;
}

static int bind_context(struct operand *operand, const char *name,
			const struct filter_scope *scope, const char **reason)
{
	if (!strncmp(name, CONTEXT_PREFIX, strlen(CONTEXT_PREFIX)))
		operand->context =
			scope->find_context(name + strlen(CONTEXT_PREFIX));
	if (!operand->context) {
		*reason = "there is no such context";
		return -ENOENT;
	}
	operand->shape = operand->context->number ? SHAPE_NUMBER : SHAPE_TEXT;
	return 0;
}

static int bind_name(struct operand *operand, const char *name,
		     const struct filter_scope *scope, const char **reason)
{
	operand->direct_end = SIZE_MAX;
	return *name == '$' ? bind_context(operand, name, scope, reason) :
			      bind_field(operand, name, scope, reason);
}

bool kt_filter_scope_has(const struct filter_scope *scope, const char *name)
{
	struct operand operand = {};
	const char *reason;
	int err = bind_name(&operand, name, scope, &reason);

	kvfree(operand.plan);
	return err != -ENOENT;
}

int kt_operand_bind(struct operand *operand, const struct reference *reference,
		    const struct filter_scope *scope, const char **reason)
{
	int err = 0;

	if (operand->shape == SHAPE_UNBOUND)
		err = bind_name(operand, reference->name, scope, reason);
	if (err || !operand->plan ||
	    kt_plan_in_bounds(operand->plan, reference->subscripts))
		return err;
	*reason = "the subscript is past the end";
	return -EINVAL;
}

bool kt_operand_find(const struct operand *operand, const u64 *subscripts,
		     const struct hit *hit, struct ctf_reader *reader,
		     u64 *length)
{
	ctf_reader_init(reader, hit->payload, hit->size);
	if (!kt_plan_follow(operand->plan, subscripts, reader, length))
		return false;
	if (!ctf_has_selector(operand->type))
		*length = operand->type->count;
	return true;
}

bool kt_operand_number(const struct operand *operand, const u64 *subscripts,
		       const struct hit *hit, s64 *number)
{
	struct ctf_reader reader;
	u64 length;

	if (hit->size >= operand->direct_end)
		*number = operand_direct_number(operand, hit->payload);
	else if (operand->context)
		*number = operand->context->number(hit->event);
	else
		return kt_operand_find(operand, subscripts, hit, &reader,
				       &length) &&
		       kt_ctf_read_number(&reader, operand->type, number);
	return true;
}

struct span kt_operand_indirect_text(const struct operand *operand,
				     const u64 *subscripts,
				     const struct hit *hit)
{
	const struct filter_context *context = operand->context;
	struct ctf_reader reader;
	size_t offset, left;
	u64 length;

	if (context && context->level)
		return (struct span){};
	if (context)
		return (struct span){ context->text(hit->event),
				      context->text_size };
	if (!kt_operand_find(operand, subscripts, hit, &reader, &length))
		return (struct span){};

	offset = reader.offset / BITS_PER_BYTE;
	left = hit->size - offset;
	if (operand->type->kind == CTF_STRING)
		length = left ?: 1;
	if (length > left)
		return (struct span){};
	return (struct span){ (const char *)hit->payload + offset, length };
}
