// SPDX-License-Identifier: GPL-2.0
/* A channel's context fields: their description, and the steps that write them. */
#include <linux/ctype.h>
#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/utsname.h>

#include "lib/ctf/check.h"
#include "lib/ctf/output.h"
#include "src/base/percpu_perf.h"
#include "src/core/contexts/readers.h"

#define MAX_COUNTERS 32

/* Each value and each of the two call stacks comes once. A stack has two fields. */
#define MAX_STEPS (NR_CONTEXT_VALUES + 2 + MAX_COUNTERS)
#define MAX_FIELDS (MAX_STEPS + 2)

enum context_op {
	OP_END,
	/* context_set_write() has written it: pid, tid or procname. */
	OP_SKIP,
	OP_NUMBER,
	OP_TEXT,
	OP_COUNTER,
	OP_KERNEL_STACK,
	OP_USER_STACK,
};

struct perf_counter {
	struct percpu_perf perf;
	char name[];
};

/**
 * struct context_step - how one context is written
 * @op: an enum context_op
 * @size: the room that it needs
 * @name: that of its field
 * @reader: OP_NUMBER, OP_TEXT
 * @counter: OP_COUNTER
 */
struct context_step {
	u8 op;
	u16 size;
	const char *name;
	union {
		const struct filter_context *reader;
		struct perf_counter *counter;
	};
};

static __always_inline bool is_counter(const struct context_step *step)
{
	return IS_ENABLED(CONFIG_PERF_EVENTS) && step->op == OP_COUNTER;
}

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

/* Returns the end of the field. */
static void *write_step(const struct context_step *step, void *to,
			const struct ktrail_event *event)
{
	if (step->op == OP_NUMBER)
		put_number(to, step->reader->number(event), step->size);
	else if (step->op == OP_TEXT)
		context_put_text(to, step->reader->text(event), step->size);
	else if (is_counter(step))
		put_number(to, kt_percpu_perf_read(&step->counter->perf),
			   sizeof(u64));
	else if (step->op == OP_KERNEL_STACK)
		return kt_stack_write_kernel(to, event);
	else if (step->op == OP_USER_STACK)
		return kt_stack_write_user(to);
	return to + step->size;
}

size_t kt_context_set_write_others(const struct context_set *set, void *to,
				   const struct ktrail_event *event)
{
	const struct context_step *step;
	void *at = to;

	for (step = set->steps; step->op != OP_END; step++)
		at = write_step(step, at, event);
	return at - to;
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

static s16 *fixed_offset_of(struct context_set *set, const char *name)
{
	if (!strcmp(name, "pid"))
		return &set->pid_at;
	if (!strcmp(name, "tid"))
		return &set->tid_at;
	return strcmp(name, "procname") ? NULL : &set->procname_at;
}

static int add_value(struct context_set *set, struct context_step *step,
		     const char *name)
{
	const struct context_value *value = kt_context_value(name);
	s16 *offset = fixed_offset_of(set, name);

	if (!value)
		return -ENOSYS;
	if (is_name_taken(set, name))
		return -EINVAL;

	step->name = value->reader.name;
	step->reader = &value->reader;
	step->size = value->type.bits / BITS_PER_BYTE + value->reader.text_size;
	step->op = value->reader.text ? OP_TEXT : OP_NUMBER;
	if (offset && !set->is_variable) {
		*offset = set->max_size;
		step->op = OP_SKIP;
	}
	add_field(set, step->name, value->type);
	return 0;
}

#define KERNEL_STACK "callstack_kernel"
#define USER_STACK "callstack_user"

static int add_stack(struct context_set *set, struct context_step *step,
		     bool is_user)
{
	static const struct ctf_type address = CTF_HEX(BITS_PER_LONG);
	const char *name = is_user ? USER_STACK : KERNEL_STACK;
	const char *length = is_user ? "_" USER_STACK "_length" :
				       "_" KERNEL_STACK "_length";

	if (!is_user && !HAS_KERNEL_STACKS) {
		pr_notice_ratelimited("this kernel lacks the context %s\n",
				      name);
		return -ENOSYS;
	}
	if (is_name_taken(set, name) || is_name_taken(set, length))
		return -EINVAL;

	step->name = name;
	step->op = is_user ? OP_USER_STACK : OP_KERNEL_STACK;
	step->size = is_user ? USER_STACK_SIZE : KERNEL_STACK_SIZE;
	add_field(set, length, (struct ctf_type)CTF_UINT(32));
	add_field(set, name,
		  (struct ctf_type)CTF_SEQUENCE_OF(&address, length));
	set->is_variable = true;
	return 0;
}

static void report_counter(struct percpu_perf *perf, unsigned int cpu,
			   int error)
{
	const char *cause = "it has no such counter";

	if (error == -EBUSY)
		cause = "all its counters are in use";
	else if (error == -ENOMEM)
		cause = "out of memory";
	pr_notice_ratelimited(
		"cannot count %s on CPU %u: %s (error %d)\n",
		container_of(perf, struct perf_counter, perf)->name, cpu, cause,
		error);
}

static int open_counter(const struct context_set *set,
			struct perf_counter *counter)
{
	const struct perf_event_attr *attr = &counter->perf.attr;
	const char *name = counter->name;
	const struct context_step *step;
	unsigned int count = 0;
	int error;

	for (step = set->steps; step->op != OP_END; step++) {
		if (is_counter(step) && !strcmp(step->name, name) &&
		    step->counter->perf.attr.type == attr->type &&
		    step->counter->perf.attr.config == attr->config)
			return -EEXIST;
		count += is_counter(step);
	}
	if (count == MAX_COUNTERS) {
		pr_notice_ratelimited(
			"cannot count %s: a channel has at most %d perf counters\n",
			name, MAX_COUNTERS);
		return -EINVAL;
	}
	if (is_name_taken(set, name))
		return -EINVAL;
	if (!IS_ENABLED(CONFIG_PERF_EVENTS)) {
		pr_notice_ratelimited(
			"cannot count %s: the kernel lacks CONFIG_PERF_EVENTS\n",
			name);
		return -ENOSYS;
	}
	/* Other kinds of event cannot be read from every context. */
	if (attr->type != PERF_TYPE_HARDWARE &&
	    attr->type != PERF_TYPE_SOFTWARE &&
	    attr->type != PERF_TYPE_HW_CACHE && attr->type != PERF_TYPE_RAW) {
		pr_notice_ratelimited(
			"cannot count %s: perf's type %u is no counter\n", name,
			attr->type);
		return -EINVAL;
	}

	error = kt_percpu_perf_open(&counter->perf);
	return error && error != -ENOMEM ? -ENOSYS : error;
}

static int add_counter(struct context_set *set, struct context_step *step,
		       const struct context_config *config)
{
	size_t size = sizeof("_") + strlen(config->name);
	struct perf_counter *counter =
		kzalloc(struct_size(counter, name, size), GFP_KERNEL);
	int error;

	if (!counter)
		return -ENOMEM;
	snprintf(counter->name, size, "%s%s", isdigit(*config->name) ? "_" : "",
		 config->name);
	kt_ctf_make_identifier(counter->name);
	counter->perf.attr.type = config->perf_type;
	counter->perf.attr.size = sizeof(counter->perf.attr);
	counter->perf.attr.config = config->perf_config;
	counter->perf.attr.pinned = true;
	counter->perf.report = report_counter;

	error = open_counter(set, counter);
	if (error) {
		kfree(counter);
		return error;
	}
	*step = (struct context_step){ OP_COUNTER, sizeof(u64), counter->name,
				       .counter = counter };
	add_field(set, counter->name, (struct ctf_type)CTF_UINT(64));
	return 0;
}

unsigned int kt_context_needs(const struct context_config *config)
{
	if (config->is_counter)
		return 0;
	if (HAS_KERNEL_STACKS && !strcmp(config->name, KERNEL_STACK))
		return KTRAIL_NEEDS_KERNEL_NAMES;
	if (!strcmp(config->name, USER_STACK))
		return KTRAIL_NEEDS_MAPPINGS;
	return IS_ENABLED(CONFIG_CGROUPS) &&
			       !strcmp(config->name, "cgroup_id") ?
		       KTRAIL_NEEDS_CGROUPS :
		       0;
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

int kt_context_set_add(struct context_set *set,
		       const struct context_config *config)
{
	struct context_step step = {}, *end;
	const char *name = config->name;
	int error;

	if (!set->steps && make_plan(set))
		return -ENOMEM;

	for (end = set->steps; end->op != OP_END; end++)
		if (!config->is_counter && !is_counter(end) &&
		    !strcmp(end->name, name))
			return -EEXIST;

	if (config->is_counter)
		error = add_counter(set, &step, config);
	else if (!strcmp(name, KERNEL_STACK))
		error = add_stack(set, &step, false);
	else if (!strcmp(name, USER_STACK))
		error = add_stack(set, &step, true);
	else
		error = add_value(set, &step, name);
	if (error)
		return error;

	*end = step;
	set->max_size += step.size;
	set->has_others |= step.op != OP_SKIP;
	return 0;
}

void kt_context_set_destroy(struct context_set *set)
{
	const struct context_step *step;

	if (!set->steps)
		return;
	for (step = set->steps; step->op != OP_END; step++) {
		if (is_counter(step)) {
			kt_percpu_perf_close(&step->counter->perf);
			kfree(step->counter);
		}
	}
	kfree(plan_of(set));
}
