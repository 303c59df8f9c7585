// SPDX-License-Identifier: GPL-2.0
/* A libFuzzer target for BTF. The input is read as the kernel's, and as a module's on top of it. */
#include <stdlib.h>

#include "lib/btf/btf.h"

int LLVMFuzzerTestOneInput(const u8 *input, size_t size);

static void follow(const struct btf_table *table, struct btf_shape start)
{
	static const char *const ways[] = { "",		".a",	 ".next.next.b",
					    ".inner.a", ".text", ".bits" };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(ways); i++) {
		struct btf_shape shape = start;
		struct ctf_mapping label;
		struct btf_path path;

		if (kt_btf_follow(table, &shape, ways[i / 2], i % 2, &path))
			continue;
		/* The recording code relies on all of these. */
		if (path.nr_offsets > BTF_HOPS_MAX ||
		    (shape.form != BTF_FORM_TEXT &&
		     (!btf_is_number(shape) ||
		      path.shift + path.bits > shape.size * BITS_PER_BYTE)))
			abort();
		for (u32 j = 0; kt_btf_label(table, shape, j, &label); j++) {
			if (strlen(label.label) > table->names_size)
				abort();
		}
	}
}

static void visit(const char *name, u32 id, void *data)
{
	const struct btf_table *table = data;
	struct btf_prototype prototype;

	if (strlen(name) > table->names_size)
		abort();
	if (!kt_btf_read_prototype(table, id, &prototype))
		return;
	follow(table, prototype.result);
	for (unsigned int i = 0; i < prototype.nr_arguments; i++)
		follow(table, prototype.arguments[i].shape);
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	struct btf_table kernel, module;

	if (kt_btf_open(&kernel, input, size, NULL))
		return 0;
	kt_btf_for_each_function(&kernel, visit, &kernel);
	if (!kt_btf_open(&module, input, size, &kernel))
		kt_btf_for_each_function(&module, visit, &module);
	kt_btf_close(&module);
	kt_btf_close(&kernel);
	return 0;
}
