// SPDX-License-Identifier: GPL-2.0
/* The ways in which users spell functions and samples. */
#include "lib/function_pattern.h"
#include "lib/sample_pattern.h"
#include "tests/unit/unit.h"

/* Only the ring, which is linked in too, reads the clock. */
u64 port_clock(void)
{
	abort();
}

static struct pattern pattern;
static struct function_pattern functions;

static bool parses(const char *typed)
{
	kt_pattern_parse(&pattern, typed, PATTERN_TRACEPOINT);
	return kt_is_function_pattern(&pattern) &&
	       !kt_function_pattern_parse(&functions, &pattern);
}

static void test_members(void)
{
	static const char *const spellings[] = {
		"func:vfs_read(file->f_flags buf:ustring)",
		"func:vfs_read(file.f_flags, buf:ustring)",
		" FUNC: vfs_read ( file -> f_flags ; buf:ustring ) ",
		"\xef\xbb\xbf"
		"func:vfs_read(file->f_flags\tbuf:ustring)\r\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		CHECK(parses(spellings[i]));
		CHECK(!strcmp(functions.glob, "vfs_read") && !functions.module);
		CHECK(!strcmp(functions.members, "file.f_flags buf:ustring"));
		CHECK(functions.sides == PATTERN_CALL);
	}
	CHECK(parses("func:f(a b c d e f g h)"));
	CHECK(!parses("func:f(a b c d e f g h i)"));
	CHECK(!parses("func:f(a->)") && !parses("func:f(a:text)"));
	CHECK(!parses("func:f(a) b") && !parses("func:a:b:c"));
}

static void test_matching(void)
{
	CHECK(parses("func:snd-hda*:read"));
	CHECK(kt_function_pattern_matches(&functions, "snd_hda_intel", "read"));
	CHECK(kt_function_pattern_matches(&functions, "snd_hda",
					  "read.isra.0"));
	CHECK(!kt_function_pattern_matches(&functions, "snd_hda", "readv"));
	CHECK(!kt_function_pattern_matches(&functions, "", "read"));

	CHECK(parses("func_exit_vmlinux:*") && functions.sides == PATTERN_EXIT);
	CHECK(kt_function_pattern_matches(&functions, "", "read"));
	CHECK(!kt_function_pattern_matches(&functions, "ext4", "read"));
	CHECK(!parses("*") && !parses("func*") && !parses("*:vfs_read"));
}

/* 0 if it is refused, and -1 if it is no pattern for samples. */
static int rate_of(const char *typed)
{
	struct sample_pattern samples;
	const char *fault;

	kt_pattern_parse(&pattern, typed, PATTERN_TRACEPOINT);
	if (!kt_sample_pattern_parse(&samples, &pattern, &fault))
		return -1;
	return fault ? 0 : samples.hz;
}

static void test_rates(void)
{
	CHECK(rate_of("sample:cpu-clock") == 99 && rate_of("cpu_sample") == 99);
	CHECK(rate_of("Sample:CPU_clock @ 2 kHz") == 2000);
	CHECK(rate_of("sample:cycles@10000") == 10000);
	CHECK(!rate_of("sample:cycles@10001") && !rate_of("sample:cycles@"));
	CHECK(!rate_of("sample:cycles@4294967297") && !rate_of("sample:x@9"));
	CHECK(rate_of("*") == -1 && rate_of("sample:*") == -1);
}

int main(void)
{
	test_members();
	test_matching();
	test_rates();
	return 0;
}
