// SPDX-License-Identifier: GPL-2.0
#include "tools/read/spell.h"

#include <inttypes.h>

#include "tools/read/formats.h"
#include "tools/units.h"

/* These errors make the kernel start the call again, or return EINTR. */
#define FIRST_RESTART 512
#define LAST_RESTART 516

/* Names are interned, so their addresses tell them apart. */
struct word {
	const char *field;
	struct format format;
};

/**
 * struct plan - how a kind of call or event is spelt
 * @words: of struct word. Unless @is_fixed, one is added for each new field
 * @is_fixed: its row has given the fields and their order
 * @result: a call's format for that
 */
struct plan {
	GArray *words;
	bool is_fixed;
	struct format result;
};

static void read_row(struct plan *plan, const struct machine *machine,
		     const char *row)
{
	g_auto(GStrv) words = g_strsplit(row, " ", 0);

	plan->is_fixed = true;
	for (char **each = words; *each; each++) {
		char *format = *each, *field = strsep(&format, ":");
		struct word word = {
			g_intern_string(field),
			format_named(machine,
				     format ?: format_of_argument(field)),
		};

		if (strcmp(field, "ret"))
			g_array_append_val(plan->words, word);
		else
			plan->result = word.format;
	}
}

static struct plan *plan_for(const void *kind, const struct machine *machine,
			     const char *row)
{
	static GHashTable *plans;
	struct plan *plan;

	plans = plans ?: g_hash_table_new(NULL, NULL);
	plan = g_hash_table_lookup(plans, kind);
	if (!plan) {
		plan = g_new0(struct plan, 1);
		plan->words = g_array_new(false, false, sizeof(struct word));
		if (row)
			read_row(plan, machine, row);
		g_hash_table_insert(plans, (void *)kind, plan);
	}
	return plan;
}

/* @event is NULL for a call's argument. */
static const struct format *format_for(struct plan *plan,
				       const struct machine *machine,
				       const char *event, const char *field)
{
	struct word *words = (struct word *)plan->words->data;
	struct word word = { .field = field };

	for (unsigned int i = 0; i < plan->words->len; i++) {
		if (words[i].field == field)
			return &words[i].format;
	}
	word.format =
		format_named(machine, event ? format_of_field(event, field) :
					      format_of_argument(field));
	g_array_append_val(plan->words, word);
	return &g_array_index(plan->words, struct word, plan->words->len - 1)
			.format;
}

/* The length of a list, which the list shows. */
static bool is_length(const struct value *field)
{
	return field->name[0] == '_' &&
	       g_str_has_suffix(field->name, "_length");
}

static void add_argument(GString *to, size_t start, const struct format *format,
			 const struct argument *argument)
{
	size_t before = to->len, after;

	if (before > start)
		g_string_append(to, ", ");
	after = to->len;
	if (argument->value)
		put_argument(to, format, argument);
	else
		g_string_append_c(to, '?');
	if (to->len == after)
		g_string_truncate(to, before);
}

/* A 32-bit call passes a 64-bit argument in two. Gives @joined, or NULL. */
static const struct value *join_halves(const struct value *fields,
				       const char *name, struct value *joined)
{
	g_autofree char *low = g_strconcat(name, "_lo", NULL);
	g_autofree char *high = g_strconcat(name, "_hi", NULL);

	if (!find_field(fields, low) || !find_field(fields, high))
		return NULL;
	*joined = (struct value){
		.name = name,
		.number = (uint64_t)field_number(fields, high, 0) << 32 |
			  field_number(fields, low, 0),
		.span = 1,
		.kind = VALUE_SIGNED,
	};
	return joined;
}

static void add_by_row(GString *to, const struct plan *plan,
		       struct argument *argument)
{
	size_t start = to->len;

	for (unsigned int i = 0; i < plan->words->len; i++) {
		const struct word *word =
			&g_array_index(plan->words, struct word, i);
		struct value joined;

		argument->value =
			find_field(argument->call->entry, word->field)	      ?:
				find_field(argument->call->exit, word->field) ?:
				join_halves(argument->call->entry, word->field,
					    &joined);
		add_argument(to, start, &word->format, argument);
	}
}

/* What the call only writes through is in its exit, and nearly always comes last. */
static void add_by_fields(GString *to, struct plan *plan,
			  struct argument *argument)
{
	const struct call *call = argument->call;
	const struct value *sides[] = { call->entry, call->exit };
	size_t start = to->len;

	for (size_t side = 0; side < G_N_ELEMENTS(sides) && sides[side];
	     side++) {
		for_each_member(member, sides[side]) {
			if (is_length(member) ||
			    (side && (!strcmp(member->name, "ret") ||
				      find_field(call->entry, member->name))))
				continue;
			argument->value = member;
			add_argument(to, start,
				     format_for(plan, argument->machine, NULL,
						member->name),
				     argument);
		}
	}
}

void spell_call(GString *to, const struct machine *machine,
		const struct call *call)
{
	struct plan *plan =
		plan_for(call->kind, machine, call->kind->arguments);
	struct argument argument = { machine, call, NULL };

	put_text(to, call->kind->name);
	g_string_append_c(to, '(');
	if (!call->entry)
		g_string_append(to, "...");
	else if (plan->is_fixed)
		add_by_row(to, plan, &argument);
	else
		add_by_fields(to, plan, &argument);
	if (field_number(call->entry, "overflow", 0))
		g_string_append(to, " <cut>");
	g_string_append_c(to, ')');
}

void spell_result(GString *to, const struct machine *machine,
		  const struct call *call)
{
	const struct plan *plan =
		plan_for(call->kind, machine, call->kind->arguments);
	struct argument argument = { machine, call,
				     find_field(call->exit, "ret") };

	if (!argument.value) {
		g_string_append_c(to, '?');
	} else if (call->error) {
		/* The program never sees those. */
		g_string_append(to,
				call->error >= FIRST_RESTART &&
						call->error <= LAST_RESTART ?
					"? " :
					"-1 ");
		put_error(to, call->error);
	} else {
		put_argument(to, &plan->result, &argument);
	}
}

void spell_event(GString *to, const struct machine *machine,
		 const struct event *event)
{
	struct plan *plan = plan_for(event->kind, machine, NULL);
	struct argument argument = { machine, NULL, NULL };

	put_text(to, event->kind->name);
	for_each_member(member, event->fields) {
		if (is_length(member))
			continue;
		g_string_append_c(to, ' ');
		put_text(to, member->name);
		g_string_append_c(to, '=');
		argument.value = member;
		put_argument(to,
			     format_for(plan, machine, event->kind->name,
					member->name),
			     &argument);
	}
}

static void put_field(GString *to, const struct machine *machine,
		      const struct value *field, const char *name)
{
	if (name) {
		put_text(to, name);
		g_string_append_c(to, '=');
	}
	put_argument(to, &(struct format){},
		     &(struct argument){ machine, NULL, field });
}

/* It marks the members that could not be read, and is mostly 0. */
static bool says_nothing(const struct value *field)
{
	return !strcmp(field->name, "unreadable") && !field->number;
}

void spell_function(GString *to, const struct machine *machine,
		    const struct event *event)
{
	const struct value *entry = event->function->entry;
	const char *separator = "";

	put_text(to, event->kind->function);
	g_string_append(to, entry ? "(" : "(...");
	if (entry) {
		for_each_member(member, entry) {
			if (says_nothing(member))
				continue;
			g_string_append(to, separator);
			put_field(to, machine, member, member->name);
			separator = ", ";
		}
	}
	g_string_append_c(to, ')');
}

void spell_function_end(GString *to, const struct machine *machine,
			const struct event *event)
{
	int error = error_of(event);

	for_each_member(member, event->fields) {
		bool is_result = !strcmp(member->name, "ret");

		if (!strcmp(member->name, "duration") || says_nothing(member))
			continue;
		g_string_append(to, is_result ? " = " : " ");
		put_field(to, machine, member, is_result ? NULL : member->name);
		if (is_result && error && error_name(error))
			put_short(to, " %s", error_name(error));
	}
	put_short(
		to, " <%s>",
		spell_duration(field_number(event->fields, "duration", 0)).text);
}

void spell_loss(GString *to, const struct loss *loss)
{
	const char *things = loss->kind == LOST_EVENTS ? "event" : "packet";

	if (loss->kind == LOST_START)
		put_short(to, "earlier events of CPU %u were overwritten",
			  loss->cpu);
	else if (loss->count)
		put_short(to, "%" PRIu64 " %s%s lost on CPU %u", loss->count,
			  things, loss->count == 1 ? "" : "s", loss->cpu);
	else
		put_short(to, "%ss may have been lost on CPU %u", things,
			  loss->cpu);
}
