/* SPDX-License-Identifier: GPL-2.0 */
/* What the sources share. */
#ifndef KTRAIL_PROBES_COMMON_COMMON_H
#define KTRAIL_PROBES_COMMON_COMMON_H

#include <linux/trace_events.h>

#include "src/base/clear_text.h"
#include "src/core/source.h"

/* Ends a text that did not fit. */
#define CUT_MARKER "<cut>"

/* The answers of a source that adds all its events beforehand, for people to name. */
bool kt_select_by_name(const struct pattern *pattern, const void *state,
		       const struct ktrail_event *event);
bool kt_list_added(const struct ktrail_source *source,
		   ktrail_event_visitor *visit, void *data);

/* An event that one rule has made for itself. @probe is the rule's state. */
struct probe_event {
	struct ktrail_event event;
	void *probe;
	char name[];
};

static inline void *probe_of(const struct ktrail_event *event)
{
	return container_of(event, struct probe_event, event)->probe;
}

/* Adds a copy of @model, named @name and then @suffix. Returns NULL if memory is short. */
struct ktrail_event *kt_probe_event_add(struct ktrail_source *source,
					const struct ktrail_event *model,
					void *probe, const char *name,
					const char *suffix);

/* No hit of it may be running. Takes NULL. */
void kt_probe_event_remove(struct ktrail_event *event);

/* For the @free of its operations, and the @selects of its source. */
void kt_probe_event_free(struct ktrail_event *event);
bool kt_select_own_events(const struct pattern *pattern, const void *probe,
			  const struct ktrail_event *event);

#define LOCKED_DOWN "the kernel is locked down for confidentiality"

#define FTRACE_SWITCH "sys/kernel/ftrace_enabled"
#define FTRACE_IS_OFF \
	"ftrace is turned off; run \"sysctl kernel.ftrace_enabled=1\""

/* How many calls each of @nr_hooks hooks on returns has room for. Others count as missed. */
unsigned int kt_return_hook_calls(unsigned int nr_hooks);

/* As strnlen(), a word at a time. */
static __always_inline size_t text_length(const char *text, size_t limit)
{
	size_t at;
	u64 nuls;

	for (at = 0; at + sizeof(nuls) <= limit; at += sizeof(nuls)) {
		nuls = ktrail_nuls_in(ktrail_text_word(text + at));
		if (nuls)
			return at + __ffs64(nuls) / BITS_PER_BYTE;
	}
	while (at < limit && text[at])
		at++;
	return at;
}

/* Fills an array of TASK_COMM_LEN. Any context. */
static __always_inline void put_comm(char *to, const struct task_struct *task)
{
	__builtin_memcpy(to, task->comm, TASK_COMM_LEN);
	ktrail_clear_after_nul(to, TASK_COMM_LEN);
}

#define CTF_COMM CTF_ARRAY_OF(&kt_ctf_char, TASK_COMM_LEN)

/* On some architectures, user space and the kernel each have all addresses. */
static inline bool is_surely_user_address(unsigned long address)
{
	return IS_ENABLED(CONFIG_ARCH_HAS_NON_OVERLAPPING_ADDRESS_SPACE) &&
	       address < TASK_SIZE;
}

/* Returns the length of what it could read, at most @limit. Adds no NUL. Any context. */
size_t kt_read_text(char *to, unsigned long address, size_t limit);

/*
 * These write a string with its NUL, in at most @room bytes, which are at least 16. A marker
 * ends one that is cut or unreadable. They return the end. Any context.
 */
char *kt_put_text(char *to, const char *text, size_t room);

/* It has at most @length bytes. It is user memory if @is_user, or if the address tells so. */
char *kt_put_pointed_text(char *to, unsigned long address, size_t length,
			  size_t room, bool is_user);

/* @size is 1, 2, 4 or 8. Returns the end. */
static __always_inline void *put_number(void *to, u64 value, size_t size)
{
	if (size == sizeof(u64))
		__builtin_memcpy(to, &value, sizeof(u64));
	else if (size == sizeof(u32))
		__builtin_memcpy(to, &(u32){ value }, sizeof(u32));
	else if (size == sizeof(u16))
		__builtin_memcpy(to, &(u16){ value }, sizeof(u16));
	else
		*(u8 *)to = value;
	return to + size;
}

/* For a @time of ktime_get_mono_fast_ns(), which can step back a little. Any context. */
static __always_inline u64 nanoseconds_since(u64 time)
{
	return max_t(s64, ktime_get_mono_fast_ns() - time, 0);
}

/* A probe on the event path would be hit again by the recording of its own hit. */
static __always_inline bool may_record_probe(void)
{
	return ktrail_may_enter() && !ktrail_is_own_call();
}

/* @address is 0 if the kernel hides it from the caller, and @module "" for the kernel proper. */
struct text_symbol {
	unsigned long address;
	const char *name;
	const char *module;
};

/* Reads /proc/kallsyms, which takes a tenth of a second. */
int kt_for_each_text_symbol(void (*visit)(const struct text_symbol *symbol,
					  void *data),
			    void *data);

/* Cuts the name out of "[MODULE]". It gives "" for anything else, and for NULL. */
const char *kt_module_in_brackets(char *text);

#define NULL_MARKER "<null>"
#define UNREADABLE_MARKER "<unreadable>"

/*
 * Takes the thread with the lowest id from *@id on, for put_task_struct(), and steps past
 * it. Ids only rise, so a walk can sleep, meets each lasting thread once, and ends
 * however fast others fork.
 */
struct task_struct *kt_next_thread_from(int *id);

/* lttng-tools shows little more than an error number, so this logs why. Returns @error. */
int kt_refuse_probe(const char *name, int error, const char *cause);

/**
 * struct draft - an event's fields, and the steps that write them, in the making
 * @payload: its fields are for kfree()
 * @steps: of the source's own type, for kfree()
 * @nr_steps: how many
 * @error: -ENOMEM once an addition has failed, so that only the end need look
 */
struct draft {
	struct ctf_type payload;
	void *steps;
	unsigned int nr_steps;
	int error;
};

#define EMPTY_DRAFT ((struct draft){ .payload.kind = CTF_STRUCT })

/* @name is not copied. Gives false if the field was not added. */
bool kt_draft_add_field(struct draft *draft, const char *name,
			const struct ctf_type *type);

/* Names it as nearly as a new C identifier allows. Returns that name, for kfree(), or NULL. */
const char *kt_draft_add_named(struct draft *draft, const char *prefix,
			       const char *name, const char *suffix,
			       const struct ctf_type *type);
void kt_draft_add_step(struct draft *draft, const void *step, size_t size);

/*
 * Visits the trace events of the kernel proper, until @visit gives an error.
 * They last as long as the kernel. There are none where tracefs is missing, or
 * emptied by lockdown: that is logged, and is no error. Sleeps.
 */
int kt_for_each_builtin_tracepoint(int (*visit)(struct trace_event_call *));

/* The same for the "syscall entry" events; their data is the metadata. */
int kt_for_each_builtin_syscall(int (*visit)(struct trace_event_call *));

#endif
