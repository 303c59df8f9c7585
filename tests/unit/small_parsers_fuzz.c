// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target for build ids, tracefs's lines, and the patterns of functions and samples. */
#include <stdlib.h>

#include "lib/build_id.h"
#include "lib/format/tracefs.h"
#include "lib/function_pattern.h"
#include "lib/sample_pattern.h"
#include "tests/unit/unit.h"

int LLVMFuzzerTestOneInput(const u8 *input, size_t size);

static void read_build_ids(const u8 *input, size_t size)
{
	char id[BUILD_ID_TEXT_SIZE];

	kt_build_id_of_file(id, input, size);
	CHECK(!id[strspn(id, "0123456789abcdef")]);
	kt_build_id_of_notes(id, input, size);
	CHECK(!id[strspn(id, "0123456789abcdef")]);
}

static void read_lines(const char *text)
{
	char *first = strdup(text), *second = strdup(text);
	struct tracefs_event event;
	struct tracefs_field field;

	if (kt_tracefs_read_event(first, &event))
		CHECK(*event.group && strstr(text, event.name));
	if (kt_tracefs_read_field(second, &field))
		CHECK(*field.type && strstr(text, field.name));
	free(first);
	free(second);
}

static void read_patterns(const char *text)
{
	struct function_pattern functions;
	struct sample_pattern samples;
	struct pattern pattern;
	const char *fault;

	kt_pattern_parse(&pattern, text, PATTERN_TRACEPOINT);
	if (kt_sample_pattern_parse(&samples, &pattern, &fault) && !fault)
		CHECK(samples.counter < NR_SAMPLE_COUNTERS && samples.hz &&
		      samples.hz <= SAMPLE_HZ_MAX);
	if (kt_is_function_pattern(&pattern) &&
	    !kt_function_pattern_parse(&functions, &pattern)) {
		unsigned int blanks = 0;

		for (const char *at = functions.members; *at; at++)
			blanks += *at == ' ';
		CHECK(*functions.glob && blanks < FUNCTION_MEMBERS_MAX);
		kt_function_pattern_matches(&functions, "ext4", "read.isra.0");
	}
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	char *text = strndup((const char *)input, min(size, (size_t)255));

	read_build_ids(input, size);
	read_lines(text);
	read_patterns(text);
	free(text);
	return 0;
}
