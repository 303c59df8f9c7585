// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target for what reads a print format's conversions. */
#include <stdlib.h>

#include "lib/format/conversions.h"

int LLVMFuzzerTestOneInput(const u8 *input, size_t size);

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	char *format = strndup((const char *)input, size);

	if (kt_format_use_of(format, "x") != FORMAT_UNTOLD &&
	    !strchr(format, 'x'))
		abort();
	free(format);
	return 0;
}
