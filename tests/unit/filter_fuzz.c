// SPDX-License-Identifier: GPL-2.0
/*
 * A libFuzzer target. Its input is a description, a payload and bytecode, after
 * three 16-bit sizes: of the first two, and of the code. Besides what the
 * sanitizers find, the fused tests must agree with the bare stack machine, and
 * captures must be valid MessagePack.
 *
 * Libraries: msgpackc
 */
#include "lib/filter/bound.h"
#include "tests/unit/filter_scene.h"

struct sizes {
	u16 description;
	u16 payload;
	u16 code;
};

struct input {
	const struct filter_scope *scope;
	u8 *payload;
	u8 *bytecode;
	size_t bytecode_size;
	struct sizes sizes;
};

static struct bytecode *load(const struct input *input, bool is_capture)
{
	struct bytecode *bytecode = NULL;
	const char *reason;
	int err = kt_bytecode_load(input->bytecode, input->bytecode_size,
				   input->sizes.code, is_capture, &bytecode,
				   &reason);

	CHECK(!err || (err == -EINVAL && reason));
	return bytecode;
}

static void try_filter(const struct input *input,
		       const struct bytecode *bytecode)
{
	const struct test unfused = { .kind = TEST_REST,
				      .start = bytecode->instructions };
	struct filter_fault fault;
	struct filter *filter;
	bool accepts;

	if (kt_filter_bind(bytecode, input->scope, &filter, &fault)) {
		CHECK(fault.reason);
		return;
	}
	accepts = kt_filter_accepts(filter, input->payload,
				    input->sizes.payload, &site);

	filter->first_test = &unfused;
	for (u32 i = 0; i < filter->operand_count; i++)
		filter->operands[i].direct_end = SIZE_MAX;
	CHECK(accepts == kt_filter_accepts(filter, input->payload,
					   input->sizes.payload, &site));
	kt_filter_free(filter);
}

static void try_capture(const struct input *input, struct bytecode *bytecode)
{
	struct bytecode *list[] = { bytecode, bytecode };
	struct captures *captures;

	CHECK(!kt_captures_bind(list, ARRAY_SIZE(list), input->scope,
				&captures));
	for (size_t room = 1; room < 1000; room *= 3)
		check_captures(captures, ARRAY_SIZE(list), input->payload,
			       input->sizes.payload, room, NULL);
	kt_captures_free(captures);
}

/* In memory of its exact size, so that the sanitizer sees any read past it. */
static u8 *exact_copy(const void *from, size_t size)
{
	return memcpy(malloc(size), from, size);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct bytecode *bytecode;
	struct input input;
	size_t before_code;

	if (size < sizeof(input.sizes))
		return 0;
	memcpy(&input.sizes, data, sizeof(input.sizes));
	before_code = sizeof(input.sizes) + input.sizes.description +
		      input.sizes.payload;
	if (size < before_code)
		return 0;

	input.scope = decode_scope(data + sizeof(input.sizes),
				   input.sizes.description);
	input.payload = exact_copy(data + before_code - input.sizes.payload,
				   input.sizes.payload);
	input.bytecode_size = size - before_code;
	input.bytecode = exact_copy(data + before_code, input.bytecode_size);

	bytecode = load(&input, false);
	if (bytecode && input.scope)
		try_filter(&input, bytecode);
	kt_bytecode_free(bytecode);
	bytecode = load(&input, true);
	if (bytecode && input.scope)
		try_capture(&input, bytecode);
	kt_bytecode_free(bytecode);

	free(input.bytecode);
	free(input.payload);
	return 0;
}
