/* SPDX-License-Identifier: GPL-2.0 */
/* An operand is a field or context, bound to one event. Reads take any context. */
#ifndef KTRAIL_LIB_FILTER_OPERAND_H
#define KTRAIL_LIB_FILTER_OPERAND_H

#include "lib/filter/plan.h"

enum shape {
	SHAPE_UNBOUND,
	SHAPE_NUMBER,
	SHAPE_TEXT,
	/* A float, or something made of parts. */
	SHAPE_OTHER,
};

/**
 * struct operand - how to read a field or context
 * @shape: an enum shape
 * @width: of a direct number, in bytes; negative if it is signed
 * @offset: of a direct field, in bytes
 * @direct_end: a payload this long holds the field at @offset, as a text or as
 *	a number of the machine's own. SIZE_MAX if the field is not like that
 * @type: field
 * @plan: field
 * @context: context
 */
struct operand {
	u8 shape;
	s8 width;
	u32 offset;
	size_t direct_end;
	const struct ctf_type *type;
	struct step *plan;
	const struct filter_context *context;
};

/* One occurrence of an event. */
struct hit {
	const u8 *payload;
	size_t size;
	const void *site;
};

/* A text, to a NUL or for @size bytes. @bytes is NULL if it is absent. */
struct span {
	const char *bytes;
	size_t size;
};

/*
 * Binds a zeroed @operand, or checks that one bound to the same path suits
 * @reference too. Returns as kt_filter_bind() does.
 */
int kt_operand_bind(struct operand *operand, const struct reference *reference,
		    const struct filter_scope *scope, const char **reason);

/* The same for a zeroed @operand, whatever the subscripts in @name are. */
int kt_operand_bind_name(struct operand *operand, const char *name,
			 const struct filter_scope *scope, const char **reason);

static inline void operand_release(struct operand *operand)
{
	kvfree(operand->plan);
}

static inline bool is_integer(const struct ctf_type *type)
{
	return type->kind == CTF_INTEGER || type->kind == CTF_ENUM ||
	       type->kind == CTF_BOOL || type->kind == CTF_BIT_ARRAY ||
	       type->kind == CTF_VARINT;
}

/* Puts @reader on a field, and gives the @length of one that is a list. */
bool kt_operand_find(const struct operand *operand, const u64 *subscripts,
		     const struct hit *hit, struct ctf_reader *reader,
		     u64 *length);

bool kt_operand_number(const struct operand *operand, const u64 *subscripts,
		       const struct hit *hit, s64 *number);

struct span kt_operand_indirect_text(const struct operand *operand,
				     const u64 *subscripts,
				     const struct hit *hit);

static __always_inline s64 operand_direct_number(const struct operand *operand,
						 const u8 *payload)
{
	const u8 *field = payload + operand->offset;

	/* The commonest first. */
	if (likely(operand->width == -4))
		return load_unaligned(s32, field);
	if (operand->width == 8 || operand->width == -8)
		return load_unaligned(s64, field);
	if (operand->width == 4)
		return load_unaligned(u32, field);
	if (operand->width == 2)
		return load_unaligned(u16, field);
	if (operand->width == -2)
		return load_unaligned(s16, field);
	return operand->width < 0 ? (s8)*field : *field;
}

static __always_inline struct span operand_text(const struct operand *operand,
						const u64 *subscripts,
						const struct hit *hit)
{
	size_t end = operand->direct_end;

	if (hit->size < end)
		return kt_operand_indirect_text(operand, subscripts, hit);
	if (operand->type->kind == CTF_STRING)
		end = hit->size;
	return (struct span){ (const char *)hit->payload + operand->offset,
			      end - operand->offset };
}

#endif
