// SPDX-License-Identifier: GPL-2.0
#include "lib/btf/btf.h"

#include "lib/memory.h"

#define MAGIC 0xeb9f

struct header {
	u16 magic;
	u8 version;
	u8 flags;
	u32 size;
	u32 types_at;
	u32 types_size;
	u32 names_at;
	u32 names_size;
};

/* Older kernels' headers lack the later ones, so none of theirs is used. */
enum kind {
	KIND_INT = 1,
	KIND_POINTER,
	KIND_ARRAY,
	KIND_STRUCT,
	KIND_UNION,
	KIND_ENUM,
	KIND_FORWARD,
	KIND_TYPEDEF,
	KIND_VOLATILE,
	KIND_CONST,
	KIND_RESTRICT,
	KIND_FUNCTION,
	KIND_PROTOTYPE,
	KIND_VARIABLE,
	KIND_SECTION,
	KIND_FLOAT,
	KIND_DECLARATION_TAG,
	KIND_TYPE_TAG,
	KIND_ENUM64,
	NR_KINDS,
};

/* @words are so many for the kind, and so many for each of its items. */
struct record {
	u32 name;
	u32 info;
	union {
		u32 size;
		u32 type;
	};
	u32 words[];
};

static const struct {
	u8 own;
	u8 each;
} nr_words[NR_KINDS] = {
	[KIND_INT] = { 1, 0 },	    [KIND_ARRAY] = { 3, 0 },
	[KIND_STRUCT] = { 0, 3 },   [KIND_UNION] = { 0, 3 },
	[KIND_ENUM] = { 0, 2 },	    [KIND_PROTOTYPE] = { 0, 2 },
	[KIND_VARIABLE] = { 1, 0 }, [KIND_SECTION] = { 0, 3 },
	[KIND_ENUM64] = { 0, 3 },   [KIND_DECLARATION_TAG] = { 1, 0 },
};

#define RECORD_WORDS (sizeof(struct record) / sizeof(u32))
#define INT_IS_SIGNED (1U << 24)

/* Damaged types may refer to each other in a circle. */
#define ALIASES_MAX 32
#define NESTING_MAX 8
#define MEMBERS_SEARCHED_MAX 65536

static unsigned int kind_of(const struct record *record)
{
	return record->info >> 24 & 0x7f;
}

static u32 nr_items(const struct record *record)
{
	return record->info & 0xffffff;
}

/* A structure has bit fields, or an enumeration is signed. */
static bool has_flag(const struct record *record)
{
	return record->info >> 31;
}

/* Counts the records, and notes their places unless @places is NULL. Negative if damaged. */
static long index_types(const u32 *types, u64 size, u32 *places)
{
	long count = 0;
	u64 at = 0;

	while (at + RECORD_WORDS <= size) {
		const struct record *record = (const void *)(types + at);
		unsigned int kind = kind_of(record);

		if (!kind || kind >= NR_KINDS)
			return -EINVAL;
		if (places)
			places[count] = at;
		count++;
		at += RECORD_WORDS + nr_words[kind].own +
		      (u64)nr_words[kind].each * nr_items(record);
	}
	return at == size ? count : -EINVAL;
}

int kt_btf_open(struct btf_table *table, const void *bytes, size_t size,
		const struct btf_table *base)
{
	const struct header *header = bytes;
	u64 types_at, names_at;
	long count;

	memset(table, 0, sizeof(*table));
	if (size < sizeof(*header) || header->magic != MAGIC ||
	    header->version != 1)
		return -EINVAL;
	types_at = (u64)header->size + header->types_at;
	names_at = (u64)header->size + header->names_at;
	if (types_at % sizeof(u32) || types_at + header->types_size > size ||
	    names_at + header->names_size > size)
		return -EINVAL;

	table->base = base;
	table->types = (const u32 *)bytes + types_at / sizeof(u32);
	table->names = (const char *)bytes + names_at;
	table->names_size = header->names_size;
	count = index_types(table->types, header->types_size / sizeof(u32),
			    NULL);
	if (count < 0 ||
	    (table->names_size && table->names[table->names_size - 1]))
		return -EINVAL;

	table->places = kvcalloc(count + 1, sizeof(u32), GFP_KERNEL);
	if (!table->places)
		return -ENOMEM;
	table->nr_types = index_types(
		table->types, header->types_size / sizeof(u32), table->places);
	return 0;
}

void kt_btf_close(struct btf_table *table)
{
	kvfree(table->places);
}

/* NULL for void, and for an id past the last. */
static const struct record *find_record(const struct btf_table *table, u32 id)
{
	if (table->base && id <= table->base->nr_types)
		table = table->base;
	else if (table->base)
		id -= table->base->nr_types;
	return id && id <= table->nr_types ?
		       (const void *)(table->types + table->places[id - 1]) :
		       NULL;
}

static const char *name_at(const struct btf_table *table, u32 offset)
{
	if (table->base && offset < table->base->names_size)
		table = table->base;
	else if (table->base)
		offset -= table->base->names_size;
	return offset < table->names_size ? table->names + offset : "";
}

void kt_btf_for_each_function(const struct btf_table *table,
			      void (*visit)(const char *name, u32 prototype,
					    void *data),
			      void *data)
{
	u32 i;

	for (i = 0; i < table->nr_types; i++) {
		const struct record *record =
			(const void *)(table->types + table->places[i]);

		if (kind_of(record) == KIND_FUNCTION)
			visit(name_at(table, record->name), record->type, data);
	}
}

static bool is_alias(unsigned int kind)
{
	return (kind >= KIND_TYPEDEF && kind <= KIND_RESTRICT) ||
	       kind == KIND_TYPE_TAG;
}

/* Looks past typedefs and qualifiers, and changes *@id to that of the result. */
static const struct record *resolve(const struct btf_table *table, u32 *id)
{
	const struct record *record;
	unsigned int i;

	for (i = 0; i < ALIASES_MAX; i++) {
		record = find_record(table, *id);
		if (!record || !is_alias(kind_of(record)))
			return record;
		*id = record->type;
	}
	return NULL;
}

/* Older BTF does not tell, but only a signed one has negative values. */
static bool is_signed_enum(const struct record *record)
{
	u32 i;

	for (i = 0; kind_of(record) == KIND_ENUM && i < nr_items(record); i++) {
		if ((s32)record->words[2 * i + 1] < 0 &&
		    record->size == sizeof(s32))
			return true;
	}
	return has_flag(record);
}

static bool is_byte(const struct btf_table *table, u32 id)
{
	const struct record *record = resolve(table, &id);

	return record && kind_of(record) == KIND_INT && record->size == 1;
}

struct btf_shape kt_btf_shape(const struct btf_table *table, u32 id)
{
	const struct record *record = resolve(table, &id);
	struct btf_shape shape = { .id = id };

	if (!record) {
		shape.form = id ? BTF_FORM_OTHER : BTF_FORM_VOID;
		return shape;
	}

	shape.size = record->size;
	switch (kind_of(record)) {
	case KIND_INT:
		shape.form = BTF_FORM_INTEGER;
		shape.is_signed = record->words[0] & INT_IS_SIGNED;
		break;
	case KIND_ENUM:
	case KIND_ENUM64:
		shape.form = BTF_FORM_ENUM;
		shape.is_signed = is_signed_enum(record);
		break;
	case KIND_POINTER:
		shape.form = BTF_FORM_POINTER;
		shape.size = sizeof(void *);
		break;
	case KIND_STRUCT:
	case KIND_UNION:
		shape.form = BTF_FORM_STRUCT;
		break;
	case KIND_ARRAY:
		if (is_byte(table, record->words[0]))
			shape.form = BTF_FORM_TEXT;
		shape.size = record->words[2];
		break;
	}
	return shape;
}

bool kt_btf_label(const struct btf_table *table, struct btf_shape shape,
		  u32 index, struct ctf_mapping *label)
{
	const struct record *record = find_record(table, shape.id);
	const u32 *item;

	if (shape.form != BTF_FORM_ENUM || index >= nr_items(record))
		return false;
	item = record->words + index * nr_words[kind_of(record)].each;
	label->label = name_at(table, item[0]);
	if (kind_of(record) == KIND_ENUM64)
		label->first = (u64)item[2] << 32 | item[1];
	else
		label->first = shape.is_signed ? (s64)(s32)item[1] : item[1];
	label->last = label->first;
	return true;
}

static bool takes_one_register(struct btf_shape shape)
{
	return btf_is_number(shape) && shape.size <= sizeof(long);
}

bool kt_btf_read_prototype(const struct btf_table *table, u32 id,
			   struct btf_prototype *prototype)
{
	const struct record *record = find_record(table, id);
	u32 i, count;

	if (!record || kind_of(record) != KIND_PROTOTYPE)
		return false;
	count = nr_items(record);
	if (count && !record->words[2 * count - 1])
		count--;
	if (count > BTF_ARGUMENTS_MAX)
		return false;

	prototype->nr_arguments = count;
	for (i = 0; i < count; i++) {
		struct btf_argument *argument = &prototype->arguments[i];

		argument->name = name_at(table, record->words[2 * i]);
		argument->shape = kt_btf_shape(table, record->words[2 * i + 1]);
		if (!takes_one_register(argument->shape))
			return false;
	}
	prototype->result = kt_btf_shape(table, record->type);
	return prototype->result.form == BTF_FORM_VOID ||
	       takes_one_register(prototype->result);
}

/**
 * struct search - for one member of a structure
 * @name: the member's, which need not end with a NUL
 * @length: of @name
 * @budget: of members to look at
 * @type: the result's
 * @bit_offset: likewise
 * @bits: likewise, for a bit field
 */
struct search {
	const char *name;
	size_t length;
	unsigned int budget;
	u32 type;
	u64 bit_offset;
	u8 bits;
};

/* It also looks inside members that have no name. */
static bool find_member(const struct btf_table *table, u32 id,
			struct search *search, unsigned int depth)
{
	const struct record *record = resolve(table, &id);
	u32 i;

	if (!record || depth == NESTING_MAX ||
	    (kind_of(record) != KIND_STRUCT && kind_of(record) != KIND_UNION))
		return false;

	for (i = 0; i < nr_items(record) && search->budget; i++) {
		const u32 *item = record->words + 3 * i;
		const char *name = name_at(table, item[0]);

		search->budget--;
		if (*name && !strncmp(name, search->name, search->length) &&
		    !name[search->length]) {
			search->type = item[1];
			search->bits = has_flag(record) ? item[2] >> 24 : 0;
		} else if (*name ||
			   !find_member(table, item[1], search, depth + 1)) {
			continue;
		}
		search->bit_offset += has_flag(record) ? item[2] & 0xffffff :
							 item[2];
		return true;
	}
	return false;
}

/* A bit field is read as the aligned number of its type that holds it. */
static bool place_member(struct btf_path *path, const struct search *member,
			 struct btf_shape shape)
{
	u32 bit_offset = member->bit_offset, width = shape.size * BITS_PER_BYTE;

	path->size = shape.size;
	path->bits = member->bits;
	if (member->bits) {
		if (!btf_is_number(shape))
			return false;
		path->shift = bit_offset % width;
		bit_offset -= path->shift;
		if (path->shift + path->bits > width)
			return false;
		if (PORT_BIG_ENDIAN)
			path->shift = width - path->shift - path->bits;
	}
	path->offsets[path->nr_offsets - 1] += bit_offset / BITS_PER_BYTE;
	return true;
}

#define TOO_FAR "it follows too many pointers"

const char *kt_btf_follow(const struct btf_table *table,
			  struct btf_shape *shape, const char *members,
			  bool as_text, struct btf_path *path)
{
	memset(path, 0, sizeof(*path));
	while (*members) {
		struct search member = {
			.name = members + 1,
			.length = strcspn(members + 1, "."),
			.budget = MEMBERS_SEARCHED_MAX,
		};
		u32 id = shape->id;

		if (shape->form == BTF_FORM_POINTER) {
			if (path->nr_offsets++ == BTF_HOPS_MAX)
				return TOO_FAR;
			id = find_record(table, id)->type;
		}
		if (!path->nr_offsets)
			return "that is no pointer";
		if (!find_member(table, id, &member, 0))
			return "there is no such member";
		*shape = kt_btf_shape(table, member.type);
		if (!place_member(path, &member, *shape))
			return "that bit field cannot be read at once";
		members = member.name + member.length;
	}

	if (as_text && shape->form == BTF_FORM_POINTER) {
		if (path->nr_offsets++ == BTF_HOPS_MAX)
			return TOO_FAR;
		*shape = (struct btf_shape){ .form = BTF_FORM_TEXT };
		path->size = 0;
	}
	if (shape->form == BTF_FORM_TEXT)
		return NULL;
	if (as_text)
		return "only a pointer or an array of bytes can be a string";
	return btf_is_number(*shape) ?
		       NULL :
		       "it is no number, pointer or text; name a member of it";
}
