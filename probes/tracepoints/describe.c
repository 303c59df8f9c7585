// SPDX-License-Identifier: GPL-2.0
/* From a kernel layout and the names table to CTF fields and a packing plan. */
#include <linux/slab.h>

#include "lib/ctf/check.h"
#include "lib/ctf/output.h"
#include "probes/tracepoints/labels.h"
#include "probes/tracepoints/names.h"
#include "probes/tracepoints/shape.h"

/* Longer field names are cut. */
#define FIELD_NAME_MAX 100

/* One rule gives at most a sequence and its length. */
#define FIELDS_PER_RULE 2

/**
 * struct builder - an event being described
 * @definition: of the event
 * @system: its part of the names table
 * @tables: of symbols, in its print format
 * @event: the result
 * @fields: those of @event so far
 * @steps: likewise
 * @payload_size: of the smallest payload so far
 * @has_odd_array: one of char is no text, or one of another type is
 * @error: sticks, so that only the end need look
 */
struct builder {
	const struct tp_definition *definition;
	const struct tp_system *system;
	struct tp_tables tables;
	struct tp_event *event;
	struct ctf_field *fields;
	struct tp_step *steps;
	size_t payload_size;
	bool has_odd_array;
	int error;
};

static const struct ctf_type u8_type = CTF_UINT(8);
static const struct ctf_type u32_type = CTF_UINT(32);
static const struct ctf_type s32_type = CTF_SINT(32);
static const struct ctf_type string_type = CTF_TEXT;

static bool is_taken(const struct builder *builder, const char *name)
{
	return !kt_ctf_is_name_free(builder->fields,
				    builder->event->event.payload.count, name);
}

/* Adds a field, named as nearly as a new C identifier allows. */
static const char *add_field(struct builder *builder, const char *prefix,
			     const char *name, const char *suffix,
			     const struct ctf_type *type)
{
	char identifier[FIELD_NAME_MAX + 32];
	struct ctf_field *field;
	unsigned int i, length;

	length = scnprintf(identifier, sizeof(identifier), "%s%.*s%s", prefix,
			   FIELD_NAME_MAX, name, suffix);
	kt_ctf_make_identifier(identifier);
	for (i = 2; is_taken(builder, identifier); i++)
		snprintf(identifier + length, sizeof(identifier) - length,
			 "_%u", i);

	field = &builder->fields[builder->event->event.payload.count];
	field->type = *type;
	field->name = kstrdup(identifier, GFP_KERNEL);
	if (field->name)
		builder->event->event.payload.count++;
	else
		builder->error = -ENOMEM;
	return field->name;
}

static void add_fixed(struct builder *builder, const char *name,
		      const struct ctf_type *type, size_t size)
{
	add_field(builder, "", name, "", type);
	builder->payload_size += size;
}

static void add_integer(struct builder *builder, const char *name,
			const struct ctf_type *integer,
			const struct tp_rule *rule)
{
	struct ctf_type type = *integer;

	if (rule->is_hex)
		type.base = 16;
	if (rule->nr_labels) {
		type.kind = CTF_ENUM;
		type.mappings = rule->labels;
		type.count = rule->nr_labels;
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

	type.selector = add_field(builder, "_", name, "_length", &u32_type);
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

static void add_step(struct builder *builder, const struct tp_step *step)
{
	struct tp_event *event = builder->event;
	struct tp_step *next = &builder->steps[event->nr_steps];

	if (step->op == TP_COPY && event->nr_steps && next[-1].op == TP_COPY &&
	    next[-1].offset + next[-1].size == step->offset) {
		next[-1].size += step->size;
	} else {
		*next = *step;
		event->nr_steps++;
	}
}

/* Where @field starts, if the one before it ends at @end. */
static size_t place(const struct tp_definition *definition,
		    const struct trace_event_fields *field, size_t end)
{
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

	for (field = definition->layout; field->type; field++) {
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
 * Returns false, having done nothing, unless the rule has a conversion and
 * this kernel gives the field the type that the conversion expects.
 */
static bool add_converted(struct builder *builder, const char *name,
			  const struct tp_rule *rule, struct tp_shape shape,
			  struct tp_step *step)
{
	bool is_scalar = shape.form == TP_SCALAR;
	bool is_int = is_scalar && step->size == sizeof(int);
	bool is_text = shape.element->is_text;
	bool is_string = is_text && shape.form != TP_ARRAY;

	if (rule->op == TP_PRIORITY && is_int)
		add_integer(builder, name, &s32_type, rule);
	else if (rule->op == TP_LOW_BYTE && is_int)
		add_integer(builder, name, &u8_type, rule);
	else if (rule->op == TP_RWBS && shape.form == TP_ARRAY)
		add_integer(builder, name, &u32_type, rule);
	else if (rule->op == TP_CURRENT_TID)
		add_integer(builder, name, &s32_type, rule);
	else if (rule->op == TP_POINTED_STRING && is_scalar &&
		 step->size == sizeof(char *))
		add_string(builder, name);
	else if (rule->op == TP_LEADING_BYTES && is_scalar &&
		 find_length(builder->definition, rule->length,
			     &step->length_at))
		add_sequence(builder, name, &ktrail_tp_byte);
	else if (rule->op == TP_ARRAY_STRING && is_text && !is_string)
		add_string(builder, name);
	else if (rule->op == TP_COUNTED_TEXT && is_string)
		add_sequence(builder, name, &kt_ctf_char);
	else if (rule->op == TP_TASK_NAME && is_string)
		add_task_name(builder, name);
	else
		return false;

	step->op = rule->op;
	return true;
}

static void add_unconverted(struct builder *builder, const char *name,
			    const struct tp_rule *rule, struct tp_shape shape,
			    struct tp_step *step)
{
	size_t unit = shape.element->bits / 8;
	struct ctf_type array = CTF_ARRAY_OF(shape.element, step->size / unit);

	if (shape.form == TP_SCALAR) {
		add_integer(builder, name, shape.element, rule);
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

/* A field that the table does not name has one rule, which changes nothing. */
static const struct tp_rule *next_rule(const struct builder *builder,
				       const struct trace_event_fields *field,
				       const struct tp_rule *previous)
{
	static const struct tp_rule unchanged = { .op = TP_COPY };
	const struct tp_rule *rule;

	if (previous == &unchanged)
		return NULL;
	rule = ktrail_tp_next_rule(builder->system, previous,
				   builder->definition->name, field->name);
	return rule || previous ? rule : &unchanged;
}

/* Lets the print format label the field that was added last. */
static void label_last(struct builder *builder, const char *kernel_name)
{
	struct ctf_type *type =
		&builder->fields[builder->event->event.payload.count - 1].type;

	if (type->kind == CTF_INTEGER)
		builder->error =
			ktrail_tp_label(&builder->tables, kernel_name, type);
}

static void add_kernel_field(struct builder *builder,
			     const struct trace_event_fields *field,
			     size_t offset)
{
	struct tp_shape shape =
		ktrail_tp_shape(field, builder->definition->format);
	const struct tp_rule *rule = NULL;

	builder->has_odd_array |= shape.is_char != shape.element->is_text;
	while ((rule = next_rule(builder, field, rule))) {
		struct tp_step step = {
			.relative = shape.form == TP_REL_LOC,
			.offset = offset,
			.size = field->size,
			.unit = shape.element->bits / 8,
		};
		const char *name = rule->name ?: field->name;

		if (!add_converted(builder, name, rule, shape, &step))
			add_unconverted(builder, name, rule, shape, &step);
		if (step.op == TP_COPY && !rule->is_plain && !builder->error)
			label_last(builder, field->name);
		add_step(builder, &step);
	}
}

/* Can a probe fill the payload as if it were the record? Notes how, if so. */
static bool plan_verbatim(struct tp_event *event)
{
	const struct tp_step *step = event->steps;
	size_t offset = 0;

	for (; step < event->steps + event->nr_steps; step++) {
		if (step->offset != offset)
			return false;
		if (step->op == TP_PRIORITY &&
		    event->nr_priorities < ARRAY_SIZE(event->priorities))
			event->priorities[event->nr_priorities++] = offset;
		else if (step->op != TP_COPY && step->op != TP_TEXT)
			return false;
		offset += step->size;
	}
	return offset == event->record_size;
}

static int add_layout(struct builder *builder)
{
	const struct tp_definition *definition = builder->definition;
	size_t offset = header_size(definition), nr_rules = 0;
	struct tp_event *event = builder->event;
	const struct trace_event_fields *field;
	const struct tp_rule *rule = NULL;

	for (field = definition->layout; field->type; field++) {
		if (field->type == TRACE_FUNCTION_TYPE)
			return -EOPNOTSUPP;
		while ((rule = next_rule(builder, field, rule)))
			nr_rules++;
	}
	builder->steps = kcalloc(nr_rules, sizeof(*builder->steps), GFP_KERNEL);
	builder->fields = kcalloc(nr_rules * FIELDS_PER_RULE,
				  sizeof(*builder->fields), GFP_KERNEL);
	event->steps = builder->steps;
	event->event.payload.fields = builder->fields;
	if (!builder->steps || !builder->fields)
		return -ENOMEM;

	for (field = definition->layout; field->type; field++) {
		offset = place(definition, field, offset);
		if (field->size)
			add_kernel_field(builder, field, offset);
		offset += field->size;
	}
	if (max(offset, builder->payload_size) > TP_RECORD_MAX)
		return -EMSGSIZE;

	event->record_size = offset;
	event->payload_size = builder->payload_size;
	/* A compiled probe tells text by its type, and only a plan knows better. */
	event->is_verbatim = !builder->has_odd_array && plan_verbatim(event);
	return builder->error;
}

static int build(struct builder *builder)
{
	const struct tp_definition *definition = builder->definition;
	struct ktrail_event *event = &builder->event->event;
	const char *kernel_name = kstrdup(definition->name, GFP_KERNEL);

	if (!kernel_name)
		return -ENOMEM;
	event->name = ktrail_tp_lttng_name(builder->system, kernel_name);
	if (event->name)
		event->alias = kernel_name;
	else
		event->name = kernel_name;
	event->group = kstrdup(definition->system, GFP_KERNEL);
	if (!event->group)
		return -ENOMEM;
	event->kind = KTRAIL_TRACEPOINT;
	event->match = builder->system->match;

	if (definition->payload) {
		event->payload = *definition->payload;
		return 0;
	}
	event->payload.kind = CTF_STRUCT;
	builder->event->owns_fields = true;
	return ktrail_tp_find_tables(&builder->tables, definition) ?:
		       add_layout(builder);
}

struct tp_event *ktrail_tp_describe(const struct tp_definition *definition)
{
	struct builder builder = {
		.definition = definition,
		.system = ktrail_tp_system(definition->system),
		.event = kzalloc(sizeof(*builder.event), GFP_KERNEL),
	};
	int error;

	if (!builder.event)
		return ERR_PTR(-ENOMEM);
	error = build(&builder);
	ktrail_tp_free_tables(&builder.tables);
	if (error) {
		ktrail_tp_free(builder.event);
		return ERR_PTR(error);
	}
	return builder.event;
}

void ktrail_tp_free(struct tp_event *event)
{
	const struct ctf_type *payload = &event->event.payload;
	u32 i;

	if (event->owns_fields) {
		for (i = 0; i < payload->count; i++)
			kfree(payload->fields[i].name);
		kfree(payload->fields);
	}
	kfree(event->steps);
	kfree(event->event.group);
	kfree(event->event.alias ?: event->event.name);
	kfree(event);
}

/* Equal elements and labels are shared, and a selector names the field before. */
static bool are_same_field(const struct ctf_field *a, const struct ctf_field *b)
{
	return !strcmp(a->name, b->name) && a->type.kind == b->type.kind &&
	       a->type.bits == b->type.bits && a->type.order == b->type.order &&
	       a->type.base == b->type.base &&
	       a->type.is_signed == b->type.is_signed &&
	       a->type.count == b->type.count &&
	       a->type.element == b->type.element;
}

bool ktrail_tp_are_alike(const struct tp_event *a, const struct tp_event *b)
{
	const struct ctf_type *payload = &a->event.payload;
	u32 i;

	if (strcmp(a->event.name, b->event.name) ||
	    strcmp(a->event.group, b->event.group) ||
	    a->event.match != b->event.match ||
	    payload->count != b->event.payload.count ||
	    a->record_size != b->record_size || a->nr_steps != b->nr_steps ||
	    memcmp(a->steps, b->steps, a->nr_steps * sizeof(*a->steps)))
		return false;
	for (i = 0; i < payload->count; i++)
		if (!are_same_field(&payload->fields[i],
				    &b->event.payload.fields[i]))
			return false;
	return true;
}
