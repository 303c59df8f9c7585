// SPDX-License-Identifier: GPL-2.0
/* The bit writer, against known bytes and against a bit-by-bit reference. */
#include "lib/ctf/bits.h"
#include "tests/unit/unit.h"

#define UNTOUCHED 0x5a
#define MAX_SIZE 96

/* The worked example of the CTF community's note on bit fields. */
static void check_example(bool big_endian, const char *expected)
{
	struct ctf_writer writer;
	u8 data[6];

	memset(data, UNTOUCHED, sizeof(data));
	ctf_writer_init(&writer, data, sizeof(data));
	kt_ctf_write_bits(&writer, 0xe, 4, big_endian);
	kt_ctf_write_bits(&writer, 0xa1b2c3d4, 32, big_endian);
	kt_ctf_write_bits(&writer, 0xf, 4, big_endian);

	CHECK(!writer.overflow && ctf_writer_size(&writer) == 5);
	CHECK(!memcmp(data, expected, 5));
	CHECK(data[5] == UNTOUCHED);
}

static void test_described_values(void)
{
	const struct ctf_type flag = CTF_UINT(1, .order = CTF_BIG_ENDIAN);
	const struct ctf_type port = CTF_SINT(16, .order = CTF_LITTLE_ENDIAN);
	const struct ctf_type real = { .kind = CTF_FLOAT,
				       .bits = 32,
				       .align = 64,
				       .order = CTF_BIG_ENDIAN };
	const char expected[] = "\x80\xfe\xff\x80hi\0\0\x3f\xc0\0\0";
	u8 data[sizeof(expected) - 1];
	struct ctf_writer writer;

	memset(data, UNTOUCHED, sizeof(data));
	ctf_writer_init(&writer, data, sizeof(data));
	kt_ctf_write_number(&writer, &flag, 1);
	kt_ctf_write_number(&writer, &port, -2);
	kt_ctf_write_number(&writer, &flag, 1);
	kt_ctf_write_string(&writer, "hi");
	kt_ctf_write_number(&writer, &real, 0x3fc00000);

	CHECK(!writer.overflow && !memcmp(data, expected, sizeof(data)));
}

static void test_size_that_wraps_in_bits(void)
{
	struct ctf_writer writer;
	u8 data[4];

	ctf_writer_init(&writer, data, sizeof(data));
	kt_ctf_write_bytes(&writer, "", SIZE_MAX / BITS_PER_BYTE + 1);
	CHECK(writer.overflow && !writer.offset);
}

struct reference {
	u8 data[MAX_SIZE];
	size_t offset;
	size_t limit;
	bool overflow;
};

static bool reference_fits(struct reference *ref, size_t bits)
{
	ref->overflow |= ref->offset + bits > ref->limit;
	return !ref->overflow;
}

static void reference_bit(struct reference *ref, bool bit, bool big_endian)
{
	size_t byte = ref->offset / 8, index = ref->offset % 8;

	if (!index)
		ref->data[byte] = 0;
	ref->data[byte] |= bit << (big_endian ? 7 - index : index);
	ref->offset++;
}

static void reference_bits(struct reference *ref, u64 value, unsigned int bits,
			   bool big_endian)
{
	if (!reference_fits(ref, bits))
		return;
	for (unsigned int i = 0; i < bits; i++)
		reference_bit(ref, value >> (big_endian ? bits - 1 - i : i) & 1,
			      big_endian);
}

static void reference_padding(struct reference *ref, unsigned int align)
{
	if (!reference_fits(ref, ALIGN(ref->offset, align) - ref->offset))
		return;
	while (ref->offset % align)
		reference_bit(ref, 0, false);
}

static void reference_bytes(struct reference *ref, const u8 *from, size_t size)
{
	if (!reference_fits(ref, -ref->offset % 8 + size * 8))
		return;
	reference_padding(ref, 8);
	for (size_t i = 0; i < size; i++)
		reference_bits(ref, from[i], 8, false);
}

static void write_both(struct prng *prng, struct ctf_writer *writer,
		       struct reference *ref, bool big_endian)
{
	unsigned int align = 1 << prng_below(prng, 8);
	unsigned int bits = 1 + prng_below(prng, 64);
	size_t size = prng_below(prng, sizeof(u64) + 1);
	u64 value = prng_next(prng);

	switch (prng_below(prng, 8)) {
	case 0:
		kt_ctf_write_padding(writer, align);
		reference_padding(ref, align);
		break;
	case 1:
		kt_ctf_write_bytes(writer, &value, size);
		reference_bytes(ref, (u8 *)&value, size);
		break;
	default:
		kt_ctf_write_bits(writer, value, bits, big_endian);
		reference_bits(ref, value, bits, big_endian);
	}
}

/* Fills a buffer of random size, and goes on writing once it is full. */
static void check_random_run(u64 seed)
{
	struct prng prng = { seed };
	size_t size = prng_below(&prng, MAX_SIZE);
	struct reference ref = { .limit = size * 8 };
	struct ctf_writer writer;
	bool big_endian = false;
	u8 data[MAX_SIZE];

	memset(data, UNTOUCHED, sizeof(data));
	memset(ref.data, UNTOUCHED, sizeof(ref.data));
	ctf_writer_init(&writer, data, size);

	for (int refused = 0; refused < 4; refused += ref.overflow) {
		if (ref.offset % 8 == 0)
			big_endian = prng_below(&prng, 2);
		write_both(&prng, &writer, &ref, big_endian);

		CHECK(writer.offset == ref.offset);
		CHECK(writer.overflow == ref.overflow);
		CHECK(!memcmp(data, ref.data, sizeof(data)));
	}
}

int main(void)
{
	check_example(true, "\xea\x1b\x2c\x3d\x4f");
	check_example(false, "\x4e\x3d\x2c\x1b\xfa");
	test_described_values();
	test_size_that_wraps_in_bits();
	for (u64 seed = 0; seed < 10000; seed++)
		check_random_run(seed);
	return 0;
}
