/* SPDX-License-Identifier: GPL-2.0 */
/*
 * lttng-tools' requests about counters: a trigger's errors, and maps.
 *
 * Up to 2.15 the arguments have a fixed size. From 2.16 on most start with their
 * own @size, and may be longer than here if the rest is zero.
 */
#ifndef KTRAIL_ABI_COUNTER_H
#define KTRAIL_ABI_COUNTER_H

#include "abi.h"

#define KTRAIL_FIXED_DIMENSIONS 4

enum ktrail_abi_width {
	KTRAIL_WIDTH_32,
	KTRAIL_WIDTH_64,
};

struct ktrail_abi_fixed_counter {
	__u32 arithmetic;
	__u32 width;
	__u32 nr_dimensions;
	__s64 sum_step;
	struct {
		__u64 nr_slots;
		__u64 underflow_slot;
		__u64 overflow_slot;
		__u8 has_underflow_slot;
		__u8 has_overflow_slot;
	} __attribute__((packed)) dimensions[KTRAIL_FIXED_DIMENSIONS];
	__u8 coalesce;
	__u8 reserved[67];
} __attribute__((packed));

struct ktrail_abi_fixed_index {
	__u32 nr_dimensions;
	__u64 slots[KTRAIL_FIXED_DIMENSIONS];
} __attribute__((packed));

struct ktrail_abi_fixed_value {
	__s64 value;
	__u8 underflow;
	__u8 overflow;
} __attribute__((packed));

struct ktrail_abi_fixed_read {
	struct ktrail_abi_fixed_index index;
	__s32 cpu;
	struct ktrail_abi_fixed_value result;
	__u8 zero[32];
} __attribute__((packed));

struct ktrail_abi_fixed_sum {
	struct ktrail_abi_fixed_index index;
	struct ktrail_abi_fixed_value result;
	__u8 zero[32];
} __attribute__((packed));

struct ktrail_abi_fixed_clear {
	struct ktrail_abi_fixed_index index;
	__u8 zero[32];
} __attribute__((packed));

#define KTRAIL_COUNTER_COALESCE 1

struct ktrail_abi_counter {
	__u32 size;
	__u32 flags;
	__u32 arithmetic;
	__u32 width;
	__s64 sum_step;
	__u32 nr_dimensions;
	__u32 dimension_size;
	__u64 dimensions;
} __attribute__((packed));

struct ktrail_abi_dimension {
	__u32 key_type;
	__u32 flags;
	__u64 nr_slots;
	__u64 underflow_slot;
	__u64 overflow_slot;
} __attribute__((packed));

/* @slots points to a __u64 for each dimension. */
struct ktrail_abi_index {
	__u32 size;
	__u32 nr_dimensions;
	__u64 slots;
} __attribute__((packed));

#define KTRAIL_VALUE_OVERFLOW 2

struct ktrail_abi_value {
	__s64 value;
	__u32 flags;
} __attribute__((packed));

struct ktrail_abi_read {
	struct ktrail_abi_index index;
	__s32 cpu;
	struct ktrail_abi_value result;
} __attribute__((packed));

struct ktrail_abi_sum {
	struct ktrail_abi_index index;
	struct ktrail_abi_value result;
} __attribute__((packed));

/* A key follows, and after that its tokens. */
struct ktrail_abi_map_rule {
	__u32 size;
	__u32 action;
	struct ktrail_abi_event event;
	__u32 nr_dimensions;
} __attribute__((packed));

struct ktrail_abi_key {
	__u32 size;
	__u32 type;
	__u32 nr_tokens;
} __attribute__((packed));

enum ktrail_abi_token_type {
	KTRAIL_TOKEN_TEXT,
	KTRAIL_TOKEN_EVENT_NAME,
};

/* A text follows its token, with its NUL. Other tokens lack @text_size. */
struct ktrail_abi_token {
	__u32 size;
	__u32 type;
	__u32 text_size;
} __attribute__((packed));

/* @slots_size arrives in bytes, and returns as a count. */
struct ktrail_abi_key_record {
	__u32 size;
	__u64 number;
	__u32 dimension;
	__u64 token;
	__u64 key;
	__u32 key_size;
	__u64 slots;
	__u32 slots_size;
} __attribute__((packed));

/* On a notifier group. On a session, the second makes a map. */
#define KTRAIL_COUNTER_FIXED KTRAIL_IOW(0x84, struct ktrail_abi_fixed_counter)
#define KTRAIL_COUNTER KTRAIL_IOW(0x85, struct ktrail_abi_counter)

/* On a counter of either kind. */
#define KTRAIL_READ_FIXED KTRAIL_IOWR(0xC0, struct ktrail_abi_fixed_read)
#define KTRAIL_SUM_FIXED KTRAIL_IOWR(0xC1, struct ktrail_abi_fixed_sum)
#define KTRAIL_CLEAR_SLOT_FIXED KTRAIL_IOW(0xC2, struct ktrail_abi_fixed_clear)
#define KTRAIL_READ KTRAIL_IOWR(0xC6, struct ktrail_abi_read)
#define KTRAIL_SUM KTRAIL_IOWR(0xC7, struct ktrail_abi_sum)
#define KTRAIL_CLEAR_SLOT KTRAIL_IOW(0xC8, struct ktrail_abi_index)

/* On a map. */
#define KTRAIL_KEY_COUNT KTRAIL_IOR(0xC3, __u64)
#define KTRAIL_KEY_RECORD KTRAIL_IOWR(0xC4, struct ktrail_abi_key_record)
#define KTRAIL_MAP_RULE KTRAIL_IOW(0xC5, struct ktrail_abi_map_rule)

#endif
