// SPDX-License-Identifier: GPL-2.0
/* Making a call's events from its row and the kernel's metadata, at load. */
#include <linux/gfp.h>
#include <linux/key.h>
#include <linux/quota.h>
#include <linux/slab.h>
#include <trace/syscall.h>

#include <ktrail/route.h>

#include "probes/syscalls/syscall.h"
#include "probes/syscalls/table.h"

/* Thousands of small things are freed together, so they share pages. */
struct pool_page {
	struct pool_page *next;
	size_t used;
	u8 bytes[PAGE_SIZE - 2 * sizeof(long)];
};

static struct pool_page *pool;

static void *pool_alloc(size_t size)
{
	size = ALIGN(size, sizeof(long));
	if (!pool || pool->used + size > sizeof(pool->bytes)) {
		struct pool_page *page = kzalloc(sizeof(*page), GFP_KERNEL);

		if (!page)
			return NULL;
		page->next = pool;
		pool = page;
	}
	pool->used += size;
	return pool->bytes + pool->used - size;
}

static void *pool_copy(const void *from, size_t size)
{
	void *copy = pool_alloc(size);

	return copy ? memcpy(copy, from, size) : NULL;
}

void kt_syscall_free_all(void)
{
	while (pool) {
		struct pool_page *page = pool;

		pool = page->next;
		kfree(page);
	}
}

struct integer_type {
	const char *name;
	u8 size;
	bool is_signed;
	u8 base;
};

#define C_TYPE(type)                                    \
	{                                               \
#type, sizeof(type), (type)-1 < (type)1 \
	}

/* For pointers, and for whatever is not known to be anything else. */
static const struct integer_type hex_type = { "hex", sizeof(long), false, 16 };

static const struct integer_type integer_types[] = {
	C_TYPE(int),	 C_TYPE(unsigned int),	{ "unsigned", sizeof(int) },
	C_TYPE(long),	 C_TYPE(unsigned long), C_TYPE(u16),
	C_TYPE(s32),	 C_TYPE(u32),		C_TYPE(s64),
	C_TYPE(u64),	 C_TYPE(__s32),		C_TYPE(__u32),
	C_TYPE(__s64),	 C_TYPE(__u64),		C_TYPE(clockid_t),
	C_TYPE(gid_t),	 C_TYPE(key_serial_t),	C_TYPE(key_t),
	C_TYPE(loff_t),	 C_TYPE(mqd_t),		C_TYPE(off_t),
	C_TYPE(pid_t),	 C_TYPE(qid_t),		{ "rwf_t", sizeof(int), true },
	C_TYPE(size_t),	 C_TYPE(timer_t),	C_TYPE(uid_t),
	C_TYPE(umode_t),
};

static const struct integer_type *find_integer_type(const char *name)
{
	size_t i;

	name += str_has_prefix(name, "const ");
	if (str_has_prefix(name, "enum ") && !strchr(name, '*'))
		name = "int";
	for (i = 0; i < ARRAY_SIZE(integer_types); i++)
		if (!strcmp(integer_types[i].name, name))
			return &integer_types[i];
	return &hex_type;
}

static bool is_const_char_pointer(const char *type)
{
	const char *star = strchr(type, '*');

	return str_has_prefix(type, "const char ") && star &&
	       star == strrchr(type, '*');
}

/* The entry or the exit of the call that is being described. */
struct side {
	struct syscall_event *event;
	struct draft draft;
};

/* Loading is single-threaded. */
static struct side on_entry, on_exit;

static void add_step(struct side *side, const struct syscall_decoder *decoder,
		     u8 value, u8 size)
{
	const struct syscall_step step = { decoder, value, size };

	kt_draft_add_step(&side->draft, &step, sizeof(step));
	side->event->size += size;
	side->event->decoders += !!decoder;
}

/* @type names a decoder or a C type. */
static void add_value(struct side *side, const char *name, const char *type,
		      u8 value)
{
	const struct syscall_decoder *decoder = kt_syscall_find_decoder(type);
	const struct integer_type *integer;
	unsigned int i, size;

	if (decoder) {
		for (i = 0; i < decoder->field_count; i++)
			kt_draft_add_field(&side->draft,
					   decoder->fields[i].name ?: name,
					   &decoder->fields[i].type);
		add_step(side, decoder, value, 0);
		return;
	}

	integer = find_integer_type(type);
	size = integer->size;
	if (syscall_abi_is_32_bit(side->event->event.names.is_compat) &&
	    value < SYSCALL_ARGS)
		size = min_t(unsigned int, size, sizeof(u32));
	kt_draft_add_field(
		&side->draft, name,
		&(struct ctf_type)CTF_UINT(size * BITS_PER_BYTE,
					   .is_signed = integer->is_signed,
					   .base = integer->base));
	add_step(side, NULL, value, size);
}

/* One field of a row: an optional mark, a name, and an optional type. */
static void add_row_field(char *text, const char *kernel_type, u8 arg,
			  bool echo)
{
	char mark = strchr("<>=", *text) ? *text++ : echo ? '=' : '<';
	const char *name = strsep(&text, ":");

	if (mark != '>')
		add_value(&on_entry, name, text ?: kernel_type, arg);
	if (mark != '<')
		add_value(&on_exit, name, text ?: kernel_type, arg);
}

/* Returns how many arguments the row covers. */
static int add_row(const struct syscall_row *row,
		   const struct syscall_metadata *meta)
{
	/* The fields' names stay in this copy. */
	char *words = pool_copy(row->args, strlen(row->args) + 1);
	int arg;

	if (!words)
		on_entry.draft.error = -ENOMEM;
	for (arg = 0; words && *words; arg++) {
		bool is_typed = meta && arg < meta->nb_args;
		char *word = strsep(&words, " ");

		while (word && strcmp(word, "-"))
			add_row_field(strsep(&word, "+"),
				      is_typed ? meta->types[arg] : "hex", arg,
				      row->flags & ECHO);
	}
	return arg;
}

/* The arguments from @arg on, as the kernel declares them. */
static void add_metadata(const struct syscall_metadata *meta, int arg)
{
	for (; arg < meta->nb_args; arg++) {
		const char *type = meta->types[arg];

		add_value(&on_entry, meta->args[arg],
			  is_const_char_pointer(type) ? "text" : type, arg);
	}
}

static void add_raw_arguments(struct side *side)
{
	static const struct ctf_type word = CTF_HEX(BITS_PER_LONG);
	static const struct ctf_type words = CTF_ARRAY_OF(&word, SYSCALL_ARGS);
	int arg;

	kt_draft_add_field(&side->draft, "args", &words);
	for (arg = 0; arg < SYSCALL_ARGS; arg++)
		add_step(side, NULL, arg, sizeof(long));
}

static void start_event(struct side *side, struct syscall_event *event,
			enum pattern_kind kind, enum syscall_abi abi,
			bool loses_number)
{
	*side = (struct side){ event, EMPTY_DRAFT };
	event->event.names.side = kind;
	event->event.names.is_compat = abi != SYSCALL_NATIVE;
	event->event.route = KTRAIL_ROUTE_SYSCALL;
	event->loses_number = loses_number;
}

static struct syscall *start_call(enum syscall_abi abi, bool loses_number)
{
	struct syscall *call = pool_alloc(sizeof(*call));

	if (!call)
		return NULL;
	start_event(&on_entry, &call->entry, PATTERN_ENTRY, abi, loses_number);
	start_event(&on_exit, &call->exit, PATTERN_EXIT, abi, loses_number);
	return call;
}

/* Gathering all the values costs more than writing the few that most calls have. */
static void read_registers_if_possible(struct side *side)
{
	struct syscall_step *first = side->draft.steps, *step;
	struct syscall_step *end = first + side->draft.nr_steps;

	if (side->event->event.names.is_compat || side->event->decoders)
		return;
	for (step = first; step < end; step++)
		if (syscall_register_of(step->value) < 0)
			return;
	for (step = first; step < end; step++)
		step->value = syscall_register_of(step->value);
	side->event->reads_registers = true;
}

static bool name_event(struct syscall_event *event, const char *site,
		       const char *name)
{
	struct event_names *names = &event->event.names;
	char full[KTRAIL_NAME_SIZE];
	int length = scnprintf(full, sizeof(full), "%ssyscall_%s_%s",
			       names->is_compat ? "compat_" : "", site, name);

	names->name = pool_copy(full, length + 1);
	names->alias = names->name + length - strlen(name);
	return names->name;
}

/* Moves the draft to the pool, even if that fails. */
static bool finish_event(struct side *side, const char *site, const char *name)
{
	struct syscall_event *event = side->event;
	struct ctf_type *payload = &event->event.payload;
	const struct draft *draft = &side->draft;

	read_registers_if_possible(side);
	*payload = draft->payload;
	payload->fields = pool_copy(payload->fields,
				    payload->count * sizeof(*payload->fields));
	event->steps = pool_copy(draft->steps,
				 draft->nr_steps * sizeof(*event->steps));
	event->steps_end = event->steps + draft->nr_steps;
	kfree(draft->payload.fields);
	kfree(draft->steps);
	return !draft->error && payload->fields && event->steps &&
	       name_event(event, site, name);
}

/* If the entry reads constant memory. The event shares its fields and steps. */
static bool add_late_event(struct syscall_event *entry, const char *name)
{
	const struct syscall_step *step = entry->steps;

	while (step < entry->steps_end &&
	       !(step->decoder && step->decoder->reads_constant))
		step++;
	if (step == entry->steps_end)
		return true;

	/* The copy is made before the assignment, so it has no late event itself. */
	entry->late = pool_copy(entry, sizeof(*entry));
	if (!entry->late)
		return false;
	entry->late->event.is_second_reading = true;
	return name_event(entry->late, "late", name);
}

static bool add_synonyms(struct syscall *call, const char *name)
{
	struct event_names *names = &call->entry.event.names;
	char words[SYNONYMS_SIZE];
	size_t length = kt_syscall_synonyms(
		words, name, syscall_abi_is_32_bit(names->is_compat));

	if (!length)
		return true;
	names->synonyms = pool_copy(words, length + 1);
	call->exit.event.names.synonyms = names->synonyms;
	return names->synonyms;
}

static struct syscall *finish_call(struct syscall *call, const char *name)
{
	bool has_entry = finish_event(&on_entry, "entry", name);
	bool has_exit = finish_event(&on_exit, "exit", name);

	if (has_entry && has_exit && add_synonyms(call, name) &&
	    add_late_event(&call->entry, name))
		return call;
	return NULL;
}

static const struct syscall_metadata *
find_metadata(const struct syscall_metadata **natives, const char *name)
{
	unsigned int nr;

	for (nr = 0; nr < NR_syscalls; nr++)
		if (natives[nr] &&
		    !strcmp(kt_syscall_name_of(natives[nr]->name), name))
			return natives[nr];
	return NULL;
}

/*
 * futex_time32, clock_gettime32 and ppoll_time64 take the arguments of futex,
 * clock_gettime and ppoll: only the times that these point to differ.
 */
static void strip_time_width(char *name)
{
	char *suffix = strstr(name, "_time32") ?: strstr(name, "_time64");

	if (suffix)
		*suffix = '\0';
	else if (strlen(name) > 2 && !strcmp(name + strlen(name) - 2, "32"))
		name[strlen(name) - 2] = '\0';
}

struct syscall *kt_syscall_describe(const char *name, enum syscall_abi abi,
				    const struct syscall_metadata **natives)
{
	bool is_32_bit = syscall_abi_is_32_bit(abi);
	const struct syscall_row *row = kt_syscall_find_row(name, is_32_bit);
	const struct syscall_metadata *meta;
	char stem[KTRAIL_NAME_SIZE];
	struct syscall *call;
	int covered = 0;

	strscpy(stem, name, sizeof(stem));
	if (is_32_bit)
		strip_time_width(stem);
	row = row ?: kt_syscall_find_row(stem, is_32_bit);
	meta = find_metadata(natives, abi == SYSCALL_NATIVE ? name : stem);

	call = start_call(abi, row && row->flags & NEW_REGS);
	if (!call)
		return NULL;
	call->entry.is_exec = call->exit.is_exec =
		str_has_prefix(name, "execve");
	add_value(&on_exit, "ret", row && row->flags & HEX_RET ? "hex" : "long",
		  SYSCALL_RET);
	if (row)
		covered = add_row(row, meta);
	if (meta)
		add_metadata(meta, covered);
	else if (!row)
		add_raw_arguments(&on_entry);
	return finish_call(call, name);
}

struct syscall *kt_syscall_describe_unknown(enum syscall_abi abi)
{
	/* The number -1, which sigreturn leaves behind, is an unknown one. */
	struct syscall *call = start_call(abi, true);

	if (!call)
		return NULL;
	call->entry.event.names.is_nameless = true;
	call->exit.event.names.is_nameless = true;
	add_value(&on_entry, "id", "int", SYSCALL_NUMBER);
	add_raw_arguments(&on_entry);
	add_value(&on_exit, "id", "int", SYSCALL_NUMBER);
	add_value(&on_exit, "ret", "long", SYSCALL_RET);
	add_raw_arguments(&on_exit);
	return finish_call(call, "unknown");
}
