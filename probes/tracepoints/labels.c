// SPDX-License-Identifier: GPL-2.0
#include "probes/tracepoints/describe.h"

#include <linux/module.h>
#include <linux/slab.h>

#include "src/base/compat/modules.h"

/* The labels' text follows @mappings. */
struct labels {
	struct list_head node;
	size_t count;
	struct ctf_mapping mappings[];
};

/* Many events have the same list, such as that of the GFP flags. */
static LIST_HEAD(all_labels);

int kt_tp_find_tables(struct tp_tables *tables,
		      const struct tp_definition *definition)
{
	const char *format = definition->format;
	struct format_table table, *grown;

	*tables = (struct tp_tables){ .definition = definition };
	if (!format || !strchr(format, '{'))
		return 0;

	while (kt_format_next_table(&format, &table)) {
		grown = krealloc(tables->tables,
				 (tables->count + 1) * sizeof(table),
				 GFP_KERNEL);
		if (!grown)
			return -ENOMEM;
		grown[tables->count++] = table;
		tables->tables = grown;
	}
	return 0;
}

void kt_tp_free_tables(struct tp_tables *tables)
{
	kfree(tables->tables);
}

static const struct format_table *
find_sole_table(const struct tp_tables *tables, const char *field)
{
	const struct format_table *found = NULL;
	size_t i;

	for (i = 0; i < tables->count; i++) {
		const struct format_table *table = &tables->tables[i];

		if (strncmp(field, table->field, table->field_length) ||
		    field[table->field_length])
			continue;
		if (found)
			return NULL;
		found = table;
	}
	return found;
}

/* Looks @name up among the TRACE_DEFINE_ENUM()s of the event's system. */
static bool find_enumerator(const void *data, const char *name, size_t length,
			    long *value)
{
	const struct tp_definition *definition = data;
	const struct module *module = definition->arriving;
	unsigned int i;

	for (i = 0; module && i < module->num_trace_evals; i++) {
		const struct trace_eval_map *map = module->trace_evals[i];

		if (map->system == definition->system &&
		    !strncmp(map->eval_string, name, length) &&
		    !map->eval_string[length]) {
			*value = map->eval_value;
			return true;
		}
	}
	return false;
}

static bool labels_equal(const struct labels *a, const struct labels *b)
{
	size_t i;

	if (a->count != b->count)
		return false;
	for (i = 0; i < a->count; i++)
		if (a->mappings[i].first != b->mappings[i].first ||
		    strcmp(a->mappings[i].label, b->mappings[i].label))
			return false;
	return true;
}

/* Returns the shared copy of @labels, which it either keeps or frees. */
static const struct labels *intern_labels(struct labels *labels)
{
	const struct labels *known;

	list_for_each_entry(known, &all_labels, node) {
		if (labels_equal(known, labels)) {
			kfree(labels);
			return known;
		}
	}
	list_add(&labels->node, &all_labels);
	return labels;
}

int kt_tp_label(const struct tp_tables *tables, const char *field,
		struct ctf_type *type)
{
	const struct format_table *table = find_sole_table(tables, field);
	const struct format_reader reader = {
		.find_enumerator = find_enumerator,
		.data = tables->definition,
	};
	const struct labels *shared;
	struct labels *labels;

	/* A table holds a foreign-order field's values with their bytes swapped. */
	if (!table || type->order != CTF_NATIVE)
		return 0;

	labels = kmalloc(struct_size(labels, mappings, table->max_count) +
				 table->size,
			 GFP_KERNEL);
	if (!labels)
		return -ENOMEM;
	labels->count = kt_format_read_table(
		table, reader, type, labels->mappings,
		(char *)&labels->mappings[table->max_count]);
	if (!labels->count) {
		kfree(labels);
		return 0;
	}

	shared = intern_labels(labels);
	type->kind = CTF_ENUM;
	type->mappings = shared->mappings;
	type->count = shared->count;
	return 0;
}

void kt_tp_free_labels(void)
{
	struct labels *labels, *next;

	list_for_each_entry_safe(labels, next, &all_labels, node)
		kfree(labels);
}
