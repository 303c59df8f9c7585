// SPDX-License-Identifier: GPL-2.0
/* From a kernel layout and the names table to CTF fields and a packing plan. */
#include "probes/tracepoints/describe.h"

#include <linux/slab.h>

/**
 * struct builder - an event being described
 * @definition: of the event
 * @system: its part of the names table
 * @tables: of symbols, in its print format
 * @event: the result
 * @draft: its fields and steps so far
 * @payload_size: of the smallest payload so far
 * @has_odd_array: an array of char is no text, or one of another type is
 */
struct builder {
	const struct tp_definition *definition;
	const struct tp_system *system;
	struct tp_tables tables;
	struct tp_event *event;
	struct draft draft;
	size_t payload_size;
	bool has_odd_array;
};

static const struct ctf_type u8_type = CTF_UINT(8);
static const struct ctf_type u32_type = CTF_UINT(32);
static const struct ctf_type s32_type = CTF_SINT(32);
static const struct ctf_type string_type = CTF_TEXT;

static void add_fixed(struct builder *builder, const char *name,
		      const struct ctf_type *type, size_t size)
{
	kt_draft_add_named(&builder->draft, "", name, "", type);
	builder->payload_size += size;
}

static void add_integer(struct builder *builder, const char *name,
			const struct ctf_type *integer,
			const struct field_override *override)
{
	struct ctf_type type = *integer;

	if (override->is_hex)
		type.base = 16;
	if (override->nr_labels) {
		type.kind = CTF_ENUM;
		type.mappings = override->labels;
		type.count = override->nr_labels;
	}
	add_fixed(builder, name, &type, type.bits / 8);
}

static void add_string(struct builder *builder, const char *name)
{
	add_fixed(builder, name, &string_type, 1);
	builder->event->is_variable = true;
}

static void add_sequence(struct builder *builder, const char *name,
			 const struct ctf_type *element)
{
	struct ctf_type type = CTF_SEQUENCE_OF(element, NULL);

	type.selector = kt_draft_add_named(&builder->draft, "_", name,
					   "_length", &u32_type);
	add_fixed(builder, name, &type, sizeof(u32));
	builder->event->is_variable = true;
}

static void add_task_name(struct builder *builder, const char *name)
{
	static const struct ctf_type type =
		CTF_ARRAY_OF(&kt_ctf_char, TASK_COMM_LEN);

	add_fixed(builder, name, &type, TASK_COMM_LEN);
	/* Its location word may be bad. */
	builder->event->is_variable = true;
}

static void add_step(struct builder *builder, struct tp_step *step)
{
	struct draft *draft = &builder->draft;
	struct tp_step *last =
		draft->nr_steps ?
			(struct tp_step *)draft->steps + draft->nr_steps - 1 :
			NULL;

	if (step->op == TP_LOW_BYTE) {
		step->op = TP_COPY;
		step->offset += PORT_BIG_ENDIAN ? sizeof(int) - 1 : 0;
		step->size = 1;
	}
	if (last && last->op == TP_COPY && step->op == TP_COPY &&
	    last->offset + last->size == step->offset)
		last->size += step->size;
	else
		kt_draft_add_step(draft, step, sizeof(*step));
}

/* Where @field starts, if the one before it ends at @end. */
static size_t place(const struct tp_definition *definition,
		    const struct trace_event_fields *field, size_t end)
{
	if (definition->offsets)
		return definition->offsets[field - definition->layout];
	return definition->is_packed ? end : ALIGN(end, field->align);
}

static size_t header_size(const struct tp_definition *definition)
{
	return definition->is_packed ? 0 : sizeof(struct trace_entry);
}

/* Finds the int called @name. */
static bool find_length(const struct tp_definition *definition,
			const char *name, u16 *offset)
{
	const struct trace_event_fields *field;
	size_t at = header_size(definition);

	for (field = definition->layout;
	     field->type && field->type != TRACE_FUNCTION_TYPE; field++) {
		at = place(definition, field, at);
		if (field->size == sizeof(int) && !strcmp(field->name, name)) {
			*offset = at;
			return true;
		}
		at += field->size;
	}
	return false;
}

/*
 * Returns false, having done nothing, unless the override has a conversion and
 * this kernel gives the field the type that the conversion expects.
 */
static bool add_converted(struct builder *builder, const char *name,
			  const struct field_override *override,
			  struct tp_shape shape, struct tp_step *step)
{
	bool is_scalar = shape.form == TP_SCALAR;
	bool is_int = is_scalar && step->size == sizeof(int);
	bool is_text = shape.element->is_text;
	bool is_string = is_text && shape.form != TP_ARRAY;

	if (override->op == TP_PRIORITY && is_int)
		add_integer(builder, name, &s32_type, override);
	else if (override->op == TP_LOW_BYTE && is_int)
		add_integer(builder, name, &u8_type, override);
	else if (override->op == TP_RWBS && shape.form == TP_ARRAY)
		add_integer(builder, name, &u32_type, override);
	else if (override->op == TP_CURRENT_TID)
		add_integer(builder, name, &s32_type, override);
	else if (override->op == TP_POINTED_STRING && is_scalar &&
		 step->size == sizeof(char *))
		add_string(builder, name);
	else if (override->op == TP_LEADING_BYTES && is_scalar &&
		 find_length(builder->definition, override->length,
			     &step->length_at))
		add_sequence(builder, name, &kt_tp_byte);
	else if (override->op == TP_ARRAY_STRING && is_text && !is_string)
		add_string(builder, name);
	else if (override->op == TP_COUNTED_TEXT && is_string)
		add_sequence(builder, name, &kt_ctf_char);
	else if (override->op == TP_TASK_NAME && is_string)
		add_task_name(builder, name);
	else
		return false;

	step->op = override->op;
	return true;
}

static void add_unconverted(struct builder *builder, const char *name,
			    const struct field_override *override,
			    struct tp_shape shape, struct tp_step *step)
{
	size_t unit = shape.element->bits / 8;
	struct ctf_type array = CTF_ARRAY_OF(shape.element, step->size / unit);

	if (shape.form == TP_SCALAR) {
		add_integer(builder, name, shape.element, override);
	} else if (shape.form == TP_ARRAY) {
		step->op = shape.element->is_text ? TP_TEXT : TP_COPY;
		step->size = array.count * unit;
		add_fixed(builder, name, &array, step->size);
	} else if (shape.element->is_text) {
		step->op = TP_STRING;
		add_string(builder, name);
	} else {
		step->op = TP_SEQUENCE;
		add_sequence(builder, name, shape.element);
	}
}

/* A field that the table does not name has one override, which at most rebases it. */
static const struct field_override *
next_override(const struct builder *builder,
	      const struct trace_event_fields *field,
	      const struct field_override *previous)
{
	static const struct field_override unchanged = { .op = TP_COPY };
	static const struct field_override priority = { .op = TP_PRIORITY };
	const struct field_override *override;

	if (previous == &unchanged || previous == &priority)
		return NULL;
	if (tp_is_priority(builder->definition->system, field->name))
		return &priority;
	override = kt_tp_next_override(builder->system, previous,
				       builder->definition->name, field->name);
	return override || previous ? override : &unchanged;
}

/* Lets the print format label the field that was added last. */
static void label_last(struct builder *builder, const char *kernel_name)
{
	struct draft *draft = &builder->draft;
	struct ctf_field *last = (struct ctf_field *)&draft->payload
					 .fields[draft->payload.count - 1];

	if (last->type.kind == CTF_INTEGER)
		draft->error =
			kt_tp_label(&builder->tables, kernel_name, &last->type);
}

static void add_kernel_field(struct builder *builder,
			     const struct trace_event_fields *field,
			     size_t offset)
{
	struct tp_shape shape = kt_tp_shape(field, builder->definition->format);
	const struct field_override *override = NULL;

	builder->has_odd_array |= shape.is_char != shape.element->is_text;
	while ((override = next_override(builder, field, override))) {
		struct tp_step step = {
			.relative = shape.form == TP_REL_LOC,
			.offset = offset,
			.size = field->size,
			.unit = shape.element->bits / 8,
		};
		const char *name = override->name ?: field->name;

		if (!add_converted(builder, name, override, shape, &step))
			add_unconverted(builder, name, override, shape, &step);
		if (step.op == TP_COPY && !override->is_plain &&
		    !builder->draft.error)
			label_last(builder, field->name);
		add_step(builder, &step);
	}
}

/* Can a probe fill the payload as if it were the record? */
static bool is_verbatim(const struct tp_event *event)
{
	const struct tp_step *step;
	size_t offset = 0;

	for (step = event->steps; step != event->steps_end; step++) {
		if (step->offset != offset ||
		    (step->op != TP_COPY && step->op != TP_TEXT &&
		     step->op != TP_PRIORITY))
			return false;
		offset += step->size;
	}
	return offset == event->record_size;
}

/* Can tp_pack_simple() serve the event? Notes its strings, if so. */
static bool plan_simple(struct tp_event *event)
{
	const struct tp_step *step;
	size_t nr_strings = 0;

	for (step = event->steps; step != event->steps_end; step++) {
		if (step->op == TP_STRING && !step->relative &&
		    nr_strings < TP_SIMPLE_STRINGS_MAX &&
		    (!nr_strings ||
		     step->offset > event->strings[nr_strings - 1]))
			event->strings[nr_strings++] = step->offset;
		else if (step->op != TP_COPY && step->op != TP_TEXT)
			return false;
	}
	/* Elsewhere, its copies of words would be calls. */
	return step != event->steps &&
	       IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS);
}

static int add_layout(struct builder *builder)
{
	const struct tp_definition *definition = builder->definition;
	const struct trace_event_fields *field = definition->layout;
	size_t offset = header_size(definition);
	struct tp_event *event = builder->event;

	for (; field->type && field->type != TRACE_FUNCTION_TYPE; field++) {
		offset = place(definition, field, offset);
		if (field->size)
			add_kernel_field(builder, field, offset);
		offset += field->size;
	}
	/* Even after a failure, so that they are freed with the event. */
	event->owns_fields = true;
	event->event.payload = builder->draft.payload;
	event->steps = builder->draft.steps;
	event->steps_end = event->steps + builder->draft.nr_steps;
	if (field->type)
		return -EOPNOTSUPP;
	if (max(offset, builder->payload_size) > TP_RECORD_MAX)
		return -EMSGSIZE;

	event->record_size = offset;
	event->payload_size = builder->payload_size;
	/* A compiled probe tells text by its type, and only a plan knows better. */
	event->is_verbatim = !builder->has_odd_array && is_verbatim(event);
	event->is_simple = plan_simple(event);
	return builder->draft.error;
}

/* Where the payload has the 32-bit integer @name, if that is always the same place. */
static bool find_offset(const struct ctf_type *payload, const char *name,
			u16 *offset)
{
	const struct ctf_field *field = payload->fields;

	for (*offset = 0; field < payload->fields + payload->count; field++) {
		const struct ctf_type *type = &field->type;

		if (!strcmp(field->name, name))
			return type->kind == CTF_INTEGER && type->bits == 32;
		if (type->kind == CTF_ARRAY)
			*offset += type->count * type->element->bits / 8;
		else if (type->kind == CTF_INTEGER || type->kind == CTF_ENUM)
			*offset += type->bits / 8;
		else
			break;
	}
	return false;
}

static void set_concern(struct ktrail_event *event)
{
	const char *field = NULL;

	event->concern = kt_tp_concern(&event->names, &field);
	if (field && !find_offset(&event->payload, field, &event->tid_at))
		event->concern = KTRAIL_CONCERNS_ALL;
}

static int build(struct builder *builder)
{
	const struct tp_definition *definition = builder->definition;
	struct event_names *names = &builder->event->event.names;
	const char *kernel_name = kstrdup(definition->name, GFP_KERNEL);

	if (!kernel_name)
		return -ENOMEM;
	names->name = kt_tp_lttng_name(builder->system, kernel_name);
	if (names->name)
		names->alias = kernel_name;
	else
		names->name = kernel_name;
	names->group = kstrdup(definition->system, GFP_KERNEL);
	if (!names->group)
		return -ENOMEM;
	names->is_not_for_star = builder->system->is_not_for_star;

	if (definition->payload) {
		builder->event->event.payload = *definition->payload;
		return 0;
	}
	return kt_tp_find_tables(&builder->tables, definition) ?:
		       add_layout(builder);
}

struct tp_event *kt_tp_describe(const struct tp_definition *definition)
{
	struct builder builder = {
		.definition = definition,
		.system = kt_tp_system(definition->system),
		.event = kzalloc(sizeof(*builder.event), GFP_KERNEL),
		.draft = EMPTY_DRAFT,
	};
	int error;

	if (!builder.event)
		return ERR_PTR(-ENOMEM);
	INIT_LIST_HEAD(&builder.event->lingering_node);
	error = build(&builder);
	kt_tp_free_tables(&builder.tables);
	if (error) {
		kt_tp_free(&builder.event->event);
		return ERR_PTR(error);
	}
	set_concern(&builder.event->event);
	return builder.event;
}

void kt_tp_free(struct ktrail_event *base)
{
	struct tp_event *event = to_tp_event(base);
	u32 i;

	if (event->owns_fields) {
		for (i = 0; i < base->payload.count; i++)
			kfree(base->payload.fields[i].name);
		kfree(base->payload.fields);
	}
	kfree(event->steps);
	kfree(base->names.group);
	kfree(base->names.alias ?: base->names.name);
	kfree(event);
}
