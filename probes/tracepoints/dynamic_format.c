// SPDX-License-Identifier: GPL-2.0
/* The kernel keeps the fields of such an event to itself, but prints them in its format file. */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "probes/tracepoints/dynamic.h"
#include "src/base/host.h"

/* An event has at most 128 arguments. */
#define FORMAT_SIZE_MAX SZ_64K
#define FIELDS_MAX 512

#define NAME_SIZE 80
#define LOCATED_TEXT "__data_loc char[]"
#define LOCATION_SIZE sizeof(u32)

struct text {
	size_t length;
	char bytes[FORMAT_SIZE_MAX];
};

static void add_line(char *line, void *data)
{
	struct text *text = data;

	text->length += scnprintf(text->bytes + text->length,
				  sizeof(text->bytes) - text->length, "%s\n",
				  line);
}

char *kt_dynamic_read_format(struct vfsmount *tracefs, const char *group,
			     const char *name)
{
	char *path = kasprintf(GFP_KERNEL, "events/%s/%s/format", group, name);
	struct text *text = kvzalloc(sizeof(*text), GFP_KERNEL);
	char *format = NULL;
	int error = -ENOMEM;

	if (path && text)
		error = kt_read_lines(tracefs, path, add_line, text);
	if (error != -ENOMEM)
		format = kstrdup(error ? "" : text->bytes, GFP_KERNEL);
	kvfree(text);
	kfree(path);
	return format ?: ERR_PTR(-ENOMEM);
}

/* The fields, as the kernel's own events have them. One more is empty. */
struct layout {
	struct trace_event_fields fields[FIELDS_MAX + 1];
	u16 offsets[FIELDS_MAX];
	char names[FIELDS_MAX][NAME_SIZE];
	unsigned int count;
};

/* @index is that of an array's element, or negative. */
static int add_field(struct layout *layout, const struct tracefs_field *field,
		     int index)
{
	char *name = layout->names[layout->count];
	const struct trace_event_fields kernel_field = {
		.type = field->type,
		.name = name,
		.size = field->size,
		.align = 1,
		.is_signed = field->is_signed,
	};

	if (layout->count == FIELDS_MAX)
		return -E2BIG;
	snprintf(name, NAME_SIZE, index < 0 ? "%s" : "%s_%d", field->name,
		 index);
	layout->offsets[layout->count] = field->offset;
	/* Its members are constant. */
	memcpy(&layout->fields[layout->count++], &kernel_field,
	       sizeof(kernel_field));
	return 0;
}

/* Only the print format tells an x32 from a u32. */
static bool is_shown_in_hex(const char *format, const char *name)
{
	char printed[NAME_SIZE + sizeof(" =0x%")];

	snprintf(printed, sizeof(printed), " %s=0x%%", name);
	return str_has_prefix(name, "__probe_") || strstr(format, printed);
}

static int add_declared(struct layout *layout, struct tracefs_field field,
			const char *format)
{
	int i, count = field.size / LOCATION_SIZE, error = 0;

	if (!str_has_prefix(field.type, LOCATED_TEXT "[")) {
		if (!strchr(field.type, '[') &&
		    is_shown_in_hex(format, field.name))
			field.type = "void *";
		return add_field(layout, &field, -1);
	}

	/* An array of strings becomes a field for each. */
	field.type = LOCATED_TEXT;
	field.size = LOCATION_SIZE;
	for (i = 0; i < count && !error; i++, field.offset += LOCATION_SIZE)
		error = add_field(layout, &field, i);
	return error;
}

/* @lines is a copy of the format, which the layout then points into. */
static int read_layout(struct dynamic_event *dynamic, struct layout *layout,
		       char *lines)
{
	struct tracefs_field field;
	int error = 0;
	char *line;

	while (!error && (line = strsep(&lines, "\n"))) {
		if (sscanf(line, "ID: %u", &dynamic->type) != 1 &&
		    kt_tracefs_read_field(line, &field) &&
		    field.offset >= sizeof(struct trace_entry))
			error = add_declared(layout, field, dynamic->format);
	}
	return error ?: dynamic->type ? 0 : -EINVAL;
}

int kt_dynamic_describe(struct dynamic_event *dynamic)
{
	struct layout *layout = kvzalloc(sizeof(*layout), GFP_KERNEL);
	char *lines = kstrdup(dynamic->format, GFP_KERNEL);
	/* Without a group, LTTng's names for the kernel's own events do not apply. */
	struct tp_definition definition = {
		.system = "",
		.name = kasprintf(GFP_KERNEL, "%s:%s", dynamic->group,
				  dynamic->name),
	};
	struct tp_event *event;
	int error = -ENOMEM;

	if (layout && lines && definition.name)
		error = read_layout(dynamic, layout, lines);
	if (!error) {
		definition.layout = layout->fields;
		definition.offsets = layout->offsets;
		event = kt_tp_describe(&definition);
		error = PTR_ERR_OR_ZERO(event);
	}
	if (!error)
		dynamic->event = event;
	kfree(definition.name);
	kfree(lines);
	kvfree(layout);
	return error;
}
