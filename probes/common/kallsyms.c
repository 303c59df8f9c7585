// SPDX-License-Identifier: GPL-2.0
#include "probes/common/common.h"
#include "src/base/host.h"
#include "src/base/symbols.h"

struct walk {
	void (*visit)(const struct text_symbol *symbol, void *data);
	void *data;
};

const char *kt_module_in_brackets(char *text)
{
	if (!text || *text++ != '[')
		return "";
	return strsep(&text, "]");
}

/* "ADDRESS TYPE NAME", and perhaps a tab and the module. */
static void take_line(char *line, void *data)
{
	const char *address = strsep(&line, " ");
	const char *type = strsep(&line, " ");
	const char *name = strsep(&line, "\t");
	const struct walk *walk = data;

	if (name && strchr("tTwW", *type))
		walk->visit(
			&(struct text_symbol){
				simple_strtoul(address, NULL, 16), name,
				kt_module_in_brackets(line) },
			walk->data);
}

static int take_symbol(const char *name, unsigned long address,
		       unsigned long size, void *data)
{
	const struct walk *walk = data;

	walk->visit(&(struct text_symbol){ address, name, "" }, walk->data);
	return 0;
}

int kt_for_each_text_symbol(void (*visit)(const struct text_symbol *symbol,
					  void *data),
			    void *data)
{
	struct walk walk = { visit, data };

	/* A built-in ktrail starts before there is that file, or any module. */
	if (system_state < SYSTEM_RUNNING && IS_BUILT_IN)
		return kt_for_each_symbol(NULL, take_symbol, &walk);
	return kt_read_proc_lines("kallsyms", take_line, &walk);
}
