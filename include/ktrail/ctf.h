/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Field descriptions: what the bytes of a payload mean. Metadata in either
 * format is generated from these alone, and the bytes are the same in both. A
 * description never changes once it is in use.
 */
#ifndef KTRAIL_CTF_H
#define KTRAIL_CTF_H

/* In user space, whoever includes this supplies the kernel's types. */
#ifdef __KERNEL__
#include <linux/kernel.h>
#include <linux/types.h>
#endif

/**
 * enum ctf_kind - how a value is laid out
 * @CTF_INTEGER: @bits bits, in two's complement if signed
 * @CTF_FLOAT: 32 or 64 bits of IEEE 754
 * @CTF_ENUM: an integer, some of whose values have labels
 * @CTF_STRING: on a byte: any bytes, then a NUL
 * @CTF_ARRAY: @count elements. Aligned as one element
 * @CTF_SEQUENCE: as many elements as @selector holds. Aligned as one element,
 *	even when there is none
 * @CTF_STRUCT: its members in order. Aligned as the strictest of them
 * @CTF_VARIANT: the one option that @selector's label names. No alignment but
 *	that option's, and none that counts for the struct around it
 * @CTF_BOOL: as an unsigned integer. Zero is false and all else true. Of 64
 *	bits, the top one is never set
 * @CTF_BIT_ARRAY: as an unsigned integer, whose least significant bit has
 *	index 0. With @mappings, which name bits, it is CTF 2's bit map
 * @CTF_VARINT: on a byte: 1 to CTF_VARINT_MAX bytes of LEB128. Each holds seven
 *	bits of the value, the least significant first, and has bit 7 set unless
 *	it is the last. If signed, bit 6 of the last byte is the sign
 * @CTF_BLOB: on a byte: as many bytes as @selector holds or, without one,
 *	@count bytes
 * @CTF_OPTIONAL: one element if @selector is true, else nothing, not even
 *	padding. Aligned as a variant is
 *
 * Each value follows the one before, after the zero bits that its alignment
 * calls for. A little-endian number fills each byte from the low bit up and
 * gives its low bits first. A big-endian one fills it from the high bit down,
 * high bits first. The two orders cannot share a byte.
 */
enum ctf_kind {
	CTF_INTEGER,
	CTF_FLOAT,
	CTF_ENUM,
	CTF_STRING,
	CTF_ARRAY,
	CTF_SEQUENCE,
	CTF_STRUCT,
	CTF_VARIANT,
	CTF_BOOL,
	CTF_BIT_ARRAY,
	CTF_VARINT,
	CTF_BLOB,
	CTF_OPTIONAL,
};

#define CTF_VARINT_MAX 10

enum ctf_byte_order {
	CTF_NATIVE,
	CTF_LITTLE_ENDIAN,
	CTF_BIG_ENDIAN,
};

/* An inclusive range. Unsigned values are held as their bit pattern. */
struct ctf_mapping {
	const char *label;
	s64 first;
	s64 last;
};

/*
 * A note for readers, which takes no room in a payload. @space says who defines
 * @name, such as "example.org,2024". Where @text is NULL, the value is @number.
 */
struct ctf_attribute {
	const char *space;
	const char *name;
	const char *text;
	s64 number;
};

struct ctf_field;

/**
 * struct ctf_type - how one value is laid out
 * @kind: an enum ctf_kind; it says which of the other members count. A "number"
 *	below is an integer, enum, float, bool or bit array
 * @bits: number: 1 to 64; for a float, 32 or 64
 * @order: number: an enum ctf_byte_order
 * @base: integer, enum, varint: shown in base 2, 8, 10 or 16; 0 means 10
 * @is_signed: integer, enum, varint
 * @is_text: an 8-bit integer whose arrays and sequences read as text
 * @align: in bits, a power of two, counted from the start of the packet.
 *	Number: 0 means 8 for whole bytes, else 1.
 *	Struct: a minimum, on top of what its members need
 * @count: array: elements. Blob: bytes. Struct, variant: @fields. Enum, bit
 *	array, varint: @mappings, of which the last two may have none
 * @nr_attributes: any kind: @attributes
 * @element: array, sequence, optional
 * @mappings: enum, varint: ranges of values. Bit array: ranges of bit indexes.
 *	Several may share a label
 * @fields: struct: its members. Variant: its options, named as the labels of
 *	the enumeration that chooses among them
 * @media_type: blob: such as "image/png". NULL means application/octet-stream
 * @selector: the name of an earlier member of the nearest struct. Sequence,
 *	blob: an unsigned CTF_INTEGER. Variant: a CTF_ENUM. Optional: a CTF_BOOL
 * @attributes: those of a payload's own struct belong to the event
 */
struct ctf_type {
	u8 kind;
	u8 bits;
	u8 order;
	u8 base;
	bool is_signed;
	bool is_text;
	u16 align;
	u32 count;
	u32 nr_attributes;
	union {
		const struct ctf_type *element;
		const struct ctf_mapping *mappings;
		const struct ctf_field *fields;
		const char *media_type;
	};
	const char *selector;
	const struct ctf_attribute *attributes;
};

/*
 * @name is any bytes, at least one, and is what a reader shows. A byte that the
 * format cannot hold in a name is spelt _xHH: in CTF 1.8 all but ASCII letters,
 * digits and the underscore, in CTF 2 only what is not UTF-8. Two fields of one
 * struct or variant that would be spelt alike are refused.
 */
struct ctf_field {
	const char *name;
	struct ctf_type type;
};

/* Initialisers. Trailing arguments set further members: ".base = 16". */
#define CTF_TYPE(of_kind, ...)                   \
	{                                        \
		.kind = (of_kind), ##__VA_ARGS__ \
	}
#define CTF_UINT(n, ...) CTF_TYPE(CTF_INTEGER, .bits = (n), ##__VA_ARGS__)
#define CTF_SINT(n, ...) CTF_UINT(n, .is_signed = true, ##__VA_ARGS__)
#define CTF_HEX(n, ...) CTF_UINT(n, .base = 16, ##__VA_ARGS__)
#define CTF_REAL(n, ...) CTF_TYPE(CTF_FLOAT, .bits = (n), ##__VA_ARGS__)
#define CTF_BOOLEAN(n, ...) CTF_TYPE(CTF_BOOL, .bits = (n), ##__VA_ARGS__)
#define CTF_BITS(n, ...) CTF_TYPE(CTF_BIT_ARRAY, .bits = (n), ##__VA_ARGS__)
#define CTF_VAR_UINT(...) CTF_TYPE(CTF_VARINT, __VA_ARGS__)
#define CTF_VAR_SINT(...) CTF_VAR_UINT(.is_signed = true, __VA_ARGS__)
#define CTF_TEXT CTF_TYPE(CTF_STRING)
#define CTF_ENUM_OF(n, list, ...) \
	CTF_TYPE(CTF_ENUM, .bits = (n), CTF_MAPPINGS(list), ##__VA_ARGS__)
#define CTF_FLAGS_OF(n, list, ...) \
	CTF_BITS(n, CTF_MAPPINGS(list), ##__VA_ARGS__)
#define CTF_ARRAY_OF(type, n, ...) \
	CTF_TYPE(CTF_ARRAY, .element = (type), .count = (n), ##__VA_ARGS__)
#define CTF_SEQUENCE_OF(type, length, ...)                              \
	CTF_TYPE(CTF_SEQUENCE, .element = (type), .selector = (length), \
		 ##__VA_ARGS__)
#define CTF_STATIC_BLOB(n, ...) CTF_TYPE(CTF_BLOB, .count = (n), ##__VA_ARGS__)
#define CTF_DYNAMIC_BLOB(length, ...) \
	CTF_TYPE(CTF_BLOB, .selector = (length), ##__VA_ARGS__)
#define CTF_OPTIONAL_OF(type, flag, ...)                              \
	CTF_TYPE(CTF_OPTIONAL, .element = (type), .selector = (flag), \
		 ##__VA_ARGS__)
#define CTF_STRUCT_OF(list, ...)                                          \
	CTF_TYPE(CTF_STRUCT, .fields = (list), .count = ARRAY_SIZE(list), \
		 ##__VA_ARGS__)
#define CTF_VARIANT_OF(list, tag, ...)                                     \
	CTF_TYPE(CTF_VARIANT, .fields = (list), .count = ARRAY_SIZE(list), \
		 .selector = (tag), ##__VA_ARGS__)

/* Trailing arguments that take an array. */
#define CTF_MAPPINGS(list) .mappings = (list), .count = ARRAY_SIZE(list)
#define CTF_ATTRIBUTES(list) \
	.attributes = (list), .nr_attributes = ARRAY_SIZE(list)

#endif
