// SPDX-License-Identifier: GPL-2.0
/* From a function's prototype to the fields of its two events, and the steps that write them. */
#include <linux/slab.h>

#include <ktrail/route.h>

#include "lib/ctf/check.h"
#include "probes/functions/function.h"
#include "src/base/arch.h"

#define LABELS_MAX 256

/**
 * struct member - one of a pattern's
 * @name: of the argument that it starts from, or "ret"
 * @length: of that
 * @path: the rest, as kt_btf_follow() takes it
 * @is_text: a string is asked for
 * @is_user: in user memory
 */
struct member {
	const char *name;
	size_t length;
	const char *path;
	bool is_text;
	bool is_user;
};

/**
 * struct builder - a function being described
 * @types: or NULL
 * @prototype: if the function is_typed
 * @members: as asked for
 * @nr_members: how many
 * @results: of those
 * @event: the one in the making
 * @draft: its fields and steps
 * @text: what @members point into
 */
struct builder {
	const struct btf_table *types;
	struct btf_prototype prototype;
	struct member members[FUNCTION_MEMBERS_MAX];
	unsigned int nr_members;
	struct member_results *results;
	struct function_event *event;
	struct draft draft;
	char text[PATTERN_SIZE];
};

static void read_members(struct builder *builder, const char *members)
{
	char *rest = builder->text, *word;

	strscpy(builder->text, members, sizeof(builder->text));
	while ((word = strsep(&rest, " ")) && *word) {
		struct member *member =
			&builder->members[builder->nr_members++];
		char *colon = strchr(word, ':');

		member->is_text = colon;
		member->is_user = colon && !strcmp(colon, MEMBER_AS_USER_TEXT);
		if (colon)
			*colon = '\0';
		member->name = word;
		member->length = strcspn(word, ".");
		member->path = word + member->length;
	}
}

/* Makes @type an enumeration, with one block for kfree(), unless readers would refuse it. */
static void add_labels(struct builder *builder, struct btf_shape shape,
		       struct ctf_type *type)
{
	struct ctf_field field = { "field", *type };
	struct ctf_type payload = { CTF_STRUCT, .count = 1, .fields = &field };
	struct ctf_mapping label, *labels;
	struct ctf_fault fault;
	size_t size = 0;
	u32 i, count;
	char *text;

	for (count = 0; kt_btf_label(builder->types, shape, count, &label);
	     count++)
		size += sizeof(label) + strlen(label.label) + 1;
	if (!count || count > LABELS_MAX)
		return;
	labels = kmalloc(size, GFP_KERNEL);
	if (!labels) {
		builder->draft.error = -ENOMEM;
		return;
	}

	text = (char *)(labels + count);
	for (i = 0; i < count; i++) {
		kt_btf_label(builder->types, shape, i, &labels[i]);
		size = strlen(labels[i].label) + 1;
		labels[i].label = memcpy(text, labels[i].label, size);
		text += size;
	}
	field.type.kind = CTF_ENUM;
	field.type.mappings = labels;
	field.type.count = count;
	if (kt_ctf_is_valid(&payload, &fault))
		*type = field.type;
	else
		kfree(labels);
}

static void add_field(struct builder *builder, const char *name,
		      struct btf_shape shape, struct function_step step)
{
	struct function_event *event = builder->event;
	struct ctf_type type = CTF_UINT(shape.size * BITS_PER_BYTE,
					.is_signed = shape.is_signed);

	if (shape.form == BTF_FORM_TEXT)
		type = (struct ctf_type)CTF_TEXT;
	else if (shape.form == BTF_FORM_ENUM)
		add_labels(builder, shape, &type);
	else if (shape.form != BTF_FORM_INTEGER)
		type.base = 16;

	step.size = shape.form == BTF_FORM_TEXT ? 0 : shape.size;
	step.is_signed = shape.is_signed;
	event->size += step.size;
	event->nr_texts += !step.size;
	event->nr_far_numbers += step.size && step.path.nr_offsets;

	if (!kt_draft_add_named(&builder->draft, "", name, "", &type) &&
	    type.kind == CTF_ENUM)
		kfree(type.mappings);
	kt_draft_add_step(&builder->draft, &step, sizeof(step));
}

/* Gives false if it is not to be had. */
static bool add_member(struct builder *builder, unsigned int index, u8 from,
		       struct btf_shape shape)
{
	const struct member *member = &builder->members[index];
	struct function_step step = { from, .is_user = member->is_user };
	const char *fault = kt_btf_follow(builder->types, &shape, member->path,
					  member->is_text, &step.path);

	if (fault) {
		builder->results->faults[index] = fault;
		return false;
	}
	__set_bit(index, &builder->results->found);
	add_field(builder, member->name, shape, step);
	return true;
}

static bool starts_from(const struct member *member, const char *name)
{
	return !strncmp(member->name, name, member->length) &&
	       !name[member->length];
}

/* An argument or the result, and then what was asked for behind it. */
static void add_value(struct builder *builder, const char *name, u8 from,
		      struct btf_shape shape)
{
	bool is_replaced = false;
	unsigned int i;

	for (i = 0; i < builder->nr_members; i++) {
		if (starts_from(&builder->members[i], name) &&
		    !*builder->members[i].path)
			is_replaced |= add_member(builder, i, from, shape);
	}
	if (!is_replaced)
		add_field(builder, name, shape, (struct function_step){ from });
	for (i = 0; i < builder->nr_members; i++) {
		if (starts_from(&builder->members[i], name) &&
		    *builder->members[i].path)
			add_member(builder, i, from, shape);
	}
}

static void add_arguments(struct builder *builder)
{
	const struct btf_prototype *prototype = &builder->prototype;
	char spare[sizeof("arg4294967295")];
	unsigned int i;

	for (i = 0; i < prototype->nr_arguments; i++) {
		const struct btf_argument *argument = &prototype->arguments[i];

		snprintf(spare, sizeof(spare), "arg%u", i + 1);
		add_value(builder, *argument->name ? argument->name : spare, i,
			  argument->shape);
	}
}

static void add_results(struct builder *builder, bool is_typed)
{
	const struct btf_shape word = { BTF_FORM_POINTER,
					.size = sizeof(long) };
	const struct btf_shape time = { BTF_FORM_INTEGER, .size = sizeof(u64) };

	/* Its width is not known, so a filter on "ret" would go wrong in silence. */
	if (!is_typed)
		add_field(builder, "raw_ret", word,
			  (struct function_step){ FROM_RESULT });
	else if (builder->prototype.result.form != BTF_FORM_VOID)
		add_value(builder, "ret", FROM_RESULT,
			  builder->prototype.result);
	add_field(builder, "duration", time,
		  (struct function_step){ FROM_DURATION });
}

/* Whatever it allocates is the event's, even after a failure. */
static bool describe(struct builder *builder, struct function *function,
		     unsigned int side)
{
	static const struct ctf_type flags = CTF_HEX(8);
	struct function_event *event = &function->events[side];
	struct draft *draft = &builder->draft;

	builder->event = event;
	*draft = EMPTY_DRAFT;
	if (side == ON_EXIT)
		add_results(builder, function->is_typed);
	else if (function->is_typed)
		add_arguments(builder);
	if (event->nr_far_numbers) {
		kt_draft_add_named(draft, "", "unreadable", "", &flags);
		event->size += sizeof(u8);
	}

	event->function = function;
	event->steps = draft->steps;
	event->steps_end = event->steps + draft->nr_steps;
	event->event.payload = draft->payload;
	event->event.route = KTRAIL_ROUTE_FUNCTION;
	event->event.preempt_levels = side == ON_ENTRY ? ENTRY_PREEMPT_LEVELS :
							 EXIT_PREEMPT_LEVELS;
	event->event.names.name = kasprintf(
		GFP_KERNEL, "%s%s",
		side == ON_ENTRY ? FUNCTION_ENTRY_PREFIX : FUNCTION_EXIT_PREFIX,
		function->name);
	return event->event.names.name && !draft->error;
}

/* On a 32-bit machine, one wide argument would move all that follow it. */
static bool is_within_reach(const struct btf_prototype *prototype)
{
	unsigned int i;

	for (i = 0; i < prototype->nr_arguments; i++) {
		if (i >= ARCH_ARGUMENTS_WITHIN_REACH ||
		    prototype->arguments[i].shape.size > sizeof(long))
			return false;
	}
	return prototype->result.size <= sizeof(long);
}

/* A compiler's copy of a function, which has a dot in its name, may take other arguments. */
static bool read_prototype(struct builder *builder, const struct match *match)
{
	return builder->types && match->nr_prototypes == 1 &&
	       match->nr_sites == 1 && match->nr_symbols <= 1 &&
	       kt_btf_read_prototype(builder->types, match->prototype,
				     &builder->prototype) &&
	       is_within_reach(&builder->prototype);
}

struct function *kt_function_create(const struct match *match,
				    const struct btf_table *types,
				    const char *members,
				    struct member_results *results)
{
	struct builder *builder = kzalloc(sizeof(*builder), GFP_KERNEL);
	struct function *function = kzalloc(
		struct_size(function, sites, match->nr_sites), GFP_KERNEL);
	bool is_whole = false;

	if (builder && function) {
		builder->types = types;
		builder->results = results;
		read_members(builder, members);

		function->is_typed = read_prototype(builder, match);
		function->name = kstrdup(match->name, GFP_KERNEL);
		strscpy(function->module, match->module, MODULE_NAME_LEN);
		function->members = kstrdup(members, GFP_KERNEL);
		function->nr_sites = match->nr_sites;
		memcpy(function->sites, match->sites,
		       match->nr_sites * sizeof(*match->sites));
		is_whole = function->name && function->members &&
			   describe(builder, function, ON_ENTRY) &&
			   describe(builder, function, ON_EXIT);
	}
	kfree(builder);
	if (is_whole)
		return function;
	if (function)
		kt_function_free(function);
	return NULL;
}

void kt_function_free(struct function *function)
{
	const struct function_event *event;
	u32 i;

	for (event = function->events; event < function->events + NR_SIDES;
	     event++) {
		const struct ctf_type *payload = &event->event.payload;

		for (i = 0; i < payload->count; i++) {
			if (payload->fields[i].type.kind == CTF_ENUM)
				kfree(payload->fields[i].type.mappings);
			kfree(payload->fields[i].name);
		}
		kfree(payload->fields);
		kfree(event->steps);
		kfree(event->event.names.name);
	}
	kfree(function->members);
	kfree(function->name);
	kfree(function);
}
