/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads BTF, the kernel's description of its own types. It trusts none of the bytes.
 * Names point into them.
 */
#ifndef KTRAIL_LIB_BTF_BTF_H
#define KTRAIL_LIB_BTF_BTF_H

#include "lib/port.h"

/**
 * struct btf_table - the types of the kernel proper, or of a module
 * @base: a module's ids and names continue the kernel's; else NULL
 * @types: the records, in words
 * @places: of each record, in @types
 * @nr_types: how many
 * @names: end with a NUL
 * @names_size: in bytes
 */
struct btf_table {
	const struct btf_table *base;
	const u32 *types;
	u32 *places;
	u32 nr_types;
	const char *names;
	u32 names_size;
};

/* @bytes are aligned on a word, and must last. Returns 0, -ENOMEM or -EINVAL. */
int kt_btf_open(struct btf_table *table, const void *bytes, size_t size,
		const struct btf_table *base);
void kt_btf_close(struct btf_table *table);

/* Visits the table's own functions, with the ids of their prototypes. */
void kt_btf_for_each_function(const struct btf_table *table,
			      void (*visit)(const char *name, u32 prototype,
					    void *data),
			      void *data);

enum btf_form {
	BTF_FORM_OTHER,
	BTF_FORM_VOID,
	BTF_FORM_INTEGER,
	BTF_FORM_ENUM,
	BTF_FORM_POINTER,
	BTF_FORM_STRUCT,
	/* An array of bytes. Its size is 0 if that is left open. */
	BTF_FORM_TEXT,
};

/* A type without its typedefs and qualifiers. */
struct btf_shape {
	enum btf_form form;
	u32 id;
	u32 size;
	bool is_signed;
};

struct btf_shape kt_btf_shape(const struct btf_table *table, u32 id);

/* Can it be recorded as one integer? */
static inline bool btf_is_number(struct btf_shape shape)
{
	return shape.form >= BTF_FORM_INTEGER &&
	       shape.form <= BTF_FORM_STRUCT && is_power_of_2(shape.size) &&
	       shape.size <= sizeof(u64);
}

/* Gives false past the last of an enumeration's labels. */
bool kt_btf_label(const struct btf_table *table, struct btf_shape shape,
		  u32 index, struct ctf_mapping *label);

#define BTF_ARGUMENTS_MAX 12

/* Those that "..." stands for are left out. */
struct btf_prototype {
	struct btf_shape result;
	unsigned int nr_arguments;
	struct btf_argument {
		const char *name;
		struct btf_shape shape;
	} arguments[BTF_ARGUMENTS_MAX];
};

/* Gives false unless each argument, and the result if any, takes one register. */
bool kt_btf_read_prototype(const struct btf_table *table, u32 id,
			   struct btf_prototype *prototype);

#define BTF_HOPS_MAX 8

/**
 * struct btf_path - the way from a pointer to something behind it
 * @offsets: each is added to an address. All but the last lead to the next address
 * @nr_offsets: at least 1
 * @size: of the number that holds the member, or of the text; 0 if that is not known
 * @shift: of a bit field, from the number's lowest bit
 * @bits: of a bit field; else 0
 */
struct btf_path {
	u32 offsets[BTF_HOPS_MAX];
	u8 nr_offsets;
	u8 shift;
	u8 bits;
	u32 size;
};

/*
 * Follows @members, such as ".f_path.dentry" or "", from a value of *@shape, which becomes
 * that of the end. With @as_text, a pointer there is followed too. Returns NULL, or why
 * there is no way.
 */
const char *kt_btf_follow(const struct btf_table *table,
			  struct btf_shape *shape, const char *members,
			  bool as_text, struct btf_path *path);

#endif
