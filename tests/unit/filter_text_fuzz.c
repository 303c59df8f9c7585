// SPDX-License-Identifier: GPL-2.0
/*
 * Fuzzes the compiler of "ktrail record --filter": the module must take all that it gives.
 * With FILTER_TEXT_PRINT set, it prints each result as filter_driver.c's "compile" does.
 */
#include "lib/filter/filter.h"

#include <assert.h>
#include <stdlib.h>

#include "tools/client/filter.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static void check(const struct ktrail_abi_bytecode *compiled)
{
	const u8 *bytes = (const u8 *)(compiled + 1);
	struct bytecode *loaded;
	const char *reason;

	if (kt_bytecode_load(bytes, compiled->size, compiled->code_size, false,
			     &loaded, &reason))
		assert(strstr(reason, "nest"));
	else
		kt_bytecode_free(loaded);

	if (getenv("FILTER_TEXT_PRINT")) {
		printf("%u ", compiled->code_size);
		for (u32 i = 0; i < compiled->size; i++)
			printf("%02x", bytes[i]);
		putchar('\n');
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct filter_mistake mistake;
	struct ktrail_abi_bytecode *compiled = filter_compile(text, &mistake);

	if (compiled)
		check(compiled);
	else
		assert(mistake.at >= text && mistake.at <= text + strlen(text));
	if (!compiled && getenv("FILTER_TEXT_PRINT"))
		printf("%td %s\n", mistake.at - text + 1, mistake.reason);
	free(compiled);
	free(text);
	return 0;
}
