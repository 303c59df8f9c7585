// SPDX-License-Identifier: GPL-2.0
/* A channel's context fields: their description, and the steps that write them. */
#include "src/contexts/context.h"

#include <linux/ctype.h>
#include <linux/nospec.h>
#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/utsname.h>

#include <ktrail/abi.h>
#include <ktrail/clear_text.h>

#include "lib/ctf/check.h"
#include "lib/ctf/output.h"
#include "src/contexts/perf.h"
#include "src/contexts/stacks.h"
#include "src/contexts/values.h"

#define MAX_COUNTERS 32

/* Each kind comes once, but for counters. A call stack has a length field. */
#define MAX_STEPS (KTRAIL_NR_CONTEXTS - 1 + MAX_COUNTERS)
#define MAX_FIELDS (MAX_STEPS + 2)

enum context_op {
	OP_END,
	/* One of the three that context_set_write() writes itself. */
	OP_SKIP,
	OP_NUMBER,
	OP_TEXT,
	OP_COUNTER,
	OP_KERNEL_STACK,
	OP_USER_STACK,
};

/**
 * struct context_step - how one context is written
 * @op: an enum context_op
 * @kind: an enum ktrail_abi_context_kind
 * @size: the room that it needs
 * @name: OP_COUNTER: that of its field, allocated
 * @reader: OP_NUMBER, OP_TEXT
 * @counter: OP_COUNTER
 */
struct context_step {
	u8 op;
	u8 kind;
	u16 size;
	const char *name;
	union {
		const struct filter_context *reader;
		struct perf_counter *counter;
	};
};

/* What a set allocates with its first field. */
struct context_plan {
	struct context_step steps[MAX_STEPS + 1];
	struct ctf_field fields[MAX_FIELDS];
};

static __always_inline void put_number(void *to, u64 value, size_t size)
{
	if (size == sizeof(u32))
		__builtin_memcpy(to, &(u32){ value }, sizeof(u32));
	else if (size == sizeof(u64))
		__builtin_memcpy(to, &value, sizeof(u64));
	else
		*(u8 *)to = value;
}

static __always_inline void put_text(void *to, const char *text, size_t size)
{
	__builtin_memcpy(to, text, size);
	ktrail_clear_after_nul(to, size);
}

/* Returns the end of the field. */
static void *write_step(const struct context_step *step, void *to,
			const struct hit_site *site)
{
	if (step->op == OP_NUMBER)
		put_number(to, step->reader->number(site), step->size);
	else if (step->op == OP_TEXT)
		put_text(to, step->reader->text(site), step->size);
	else if (step->op == OP_COUNTER)
		put_number(to, perf_counter_read(step->counter), sizeof(u64));
	else if (step->op == OP_KERNEL_STACK)
		return stack_write_kernel(to, site);
	else if (step->op == OP_USER_STACK)
		return stack_write_user(to);
	return to + step->size;
}

static noinline size_t write_others(const struct context_set *set, void *to,
				    const struct hit_site *site)
{
	const struct context_step *step;
	void *at = to;

	for (step = set->steps; step->op != OP_END; step++)
		at = write_step(step, at, site);
	return at - to;
}

/* The contexts that most sessions ask for need no loop and no call. */
size_t context_set_write(const struct context_set *set, void *to,
			 const struct hit_site *site)
{
	if (set->pid_at >= 0)
		put_number(to + set->pid_at, task_tgid_nr(current),
			   sizeof(s32));
	if (set->tid_at >= 0)
		put_number(to + set->tid_at, task_pid_nr(current), sizeof(s32));
	if (set->procname_at >= 0)
		put_text(to + set->procname_at, current->comm, TASK_COMM_LEN);
	return set->has_others ? write_others(set, to, site) : set->max_size;
}

static struct context_plan *plan_of(struct context_set *set)
{
	return container_of(set->steps, struct context_plan, steps[0]);
}

static void add_field(struct context_set *set, const char *name,
		      struct ctf_type type)
{
	plan_of(set)->fields[set->type.count++] =
		(struct ctf_field){ name, type };
}

/* Only a counter's name, which the user chooses, can be in the way. */
static bool is_name_taken(const struct context_set *set, const char *name)
{
	if (kt_ctf_is_name_free(set->type.fields, set->type.count, name))
		return false;
	pr_notice_ratelimited(
		"a channel's context cannot be named %s: that clashes with another name\n",
		name);
	return true;
}

static s16 *fixed_offset_of(struct context_set *set, unsigned int kind)
{
	switch (kind) {
	case KTRAIL_CONTEXT_PID:
		return &set->pid_at;
	case KTRAIL_CONTEXT_TID:
		return &set->tid_at;
	case KTRAIL_CONTEXT_PROCNAME:
		return &set->procname_at;
	default:
		return NULL;
	}
}

static int add_value(struct context_set *set, struct context_step *step)
{
	const struct context_value *value = context_value_of(step->kind);
	s16 *offset = fixed_offset_of(set, step->kind);

	if (!value)
		return -ENOSYS;
	if (is_name_taken(set, value->reader.name))
		return -EINVAL;

	step->reader = &value->reader;
	step->size = value->reader.text_size ?:
					       value->type.bits / BITS_PER_BYTE;
	step->op = value->reader.text ? OP_TEXT : OP_NUMBER;
	if (offset && !set->is_variable) {
		*offset = set->max_size;
		step->op = OP_SKIP;
	}
	add_field(set, value->reader.name, value->type);
	return 0;
}

static int add_stack(struct context_set *set, struct context_step *step)
{
	static const struct ctf_type address = CTF_HEX(BITS_PER_LONG);
	bool is_user = step->kind == KTRAIL_CONTEXT_CALLSTACK_USER;
	const char *name = is_user ? "callstack_user" : "callstack_kernel";
	const char *length = is_user ? "_callstack_user_length" :
				       "_callstack_kernel_length";

	if (is_user ? !HAS_USER_STACKS : !HAS_KERNEL_STACKS) {
		pr_notice_ratelimited("this kernel lacks the context %s\n",
				      name);
		return -ENOSYS;
	}
	if (is_name_taken(set, name) || is_name_taken(set, length))
		return -EINVAL;

	step->op = is_user ? OP_USER_STACK : OP_KERNEL_STACK;
	step->size = is_user ? USER_STACK_SIZE : KERNEL_STACK_SIZE;
	add_field(set, length, (struct ctf_type)CTF_UINT(32));
	add_field(set, name,
		  (struct ctf_type)CTF_SEQUENCE_OF(&address, length));
	set->is_variable = true;
	return 0;
}

/* Returns @text as a C identifier, for kfree(), or NULL. */
static char *to_identifier(const char *text)
{
	char *name =
		kasprintf(GFP_KERNEL, "%s%s", isdigit(*text) ? "_" : "", text);

	if (name)
		kt_ctf_make_identifier(name);
	return name;
}

static int check_counter(const struct context_set *set, const char *name,
			 const struct ktrail_abi_context *request)
{
	const struct context_step *step;
	unsigned int count = 0;

	for (step = set->steps; step->op != OP_END; step++) {
		if (step->op != OP_COUNTER)
			continue;
		if (!strcmp(step->name, name) &&
		    perf_counter_is(step->counter, request->perf.type,
				    request->perf.config))
			return -EEXIST;
		count++;
	}
	if (count == MAX_COUNTERS) {
		pr_notice_ratelimited(
			"cannot count %s: a channel has at most %d perf counters\n",
			name, MAX_COUNTERS);
		return -EINVAL;
	}
	return is_name_taken(set, name) ? -EINVAL : 0;
}

static int add_counter(struct context_set *set, struct context_step *step,
		       const struct ktrail_abi_context *request)
{
	const char *text = request->perf.name;
	char *name;
	int error;

	if (!*text || !memchr(text, '\0', sizeof(request->perf.name))) {
		pr_notice_ratelimited(
			"a perf counter needs a name of 1 to %d bytes\n",
			KTRAIL_ABI_NAME_SIZE - 1);
		return -EINVAL;
	}
	name = to_identifier(text);
	if (!name)
		return -ENOMEM;

	error = check_counter(set, name, request);
	if (!error) {
		step->counter = perf_counter_open(name, request->perf.type,
						  request->perf.config);
		error = PTR_ERR_OR_ZERO(step->counter);
	}
	if (error) {
		kfree(name);
		return error;
	}
	step->op = OP_COUNTER;
	step->size = sizeof(u64);
	step->name = name;
	add_field(set, name, (struct ctf_type)CTF_UINT(64));
	return 0;
}

static int make_plan(struct context_set *set)
{
	struct context_plan *plan = kzalloc(sizeof(*plan), GFP_KERNEL);

	/* Besides the stacks and two texts, no context is larger than a u64. */
	BUILD_BUG_ON(KERNEL_STACK_SIZE + USER_STACK_SIZE + TASK_COMM_LEN +
			     __NEW_UTS_LEN + MAX_STEPS * sizeof(u64) >
		     CONTEXTS_MAX_SIZE);
	if (!plan)
		return -ENOMEM;
	set->steps = plan->steps;
	set->pid_at = -1;
	set->tid_at = -1;
	set->procname_at = -1;
	set->type.kind = CTF_STRUCT;
	set->type.fields = plan->fields;
	return 0;
}

int context_set_add(struct context_set *set,
		    const struct ktrail_abi_context *request)
{
	struct context_step step = {}, *end;
	int error;

	if (request->kind >= KTRAIL_NR_CONTEXTS) {
		pr_notice_ratelimited("there is no context of type %u\n",
				      request->kind);
		return -EINVAL;
	}
	step.kind = array_index_nospec(request->kind, KTRAIL_NR_CONTEXTS);
	if (!set->steps && make_plan(set))
		return -ENOMEM;

	for (end = set->steps; end->op != OP_END; end++)
		if (end->kind == step.kind && end->op != OP_COUNTER)
			return -EEXIST;

	if (step.kind == KTRAIL_CONTEXT_PERF_COUNTER)
		error = add_counter(set, &step, request);
	else if (step.kind == KTRAIL_CONTEXT_CALLSTACK_KERNEL ||
		 step.kind == KTRAIL_CONTEXT_CALLSTACK_USER)
		error = add_stack(set, &step);
	else
		error = add_value(set, &step);
	if (error)
		return error;

	*end = step;
	set->max_size += step.size;
	set->has_others |= step.op != OP_SKIP;
	return 0;
}

void context_set_destroy(struct context_set *set)
{
	const struct context_step *step;

	if (!set->steps)
		return;
	for (step = set->steps; step->op != OP_END; step++) {
		if (step->op == OP_COUNTER) {
			perf_counter_close(step->counter);
			kfree(step->name);
		}
	}
	kfree(plan_of(set));
}
