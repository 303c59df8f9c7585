// SPDX-License-Identifier: GPL-2.0
/*
 * Switches and wake-ups go as ftrace's typed events, from which Perfetto makes CPU tracks,
 * thread states and wakers. Calls and functions are slices on their threads, and samples are
 * its own kind. The rest are generic events.
 */
#include "tools/export/perfetto.h"

#include <sched.h>

#include "tools/export/perfetto_samples.h"
#include "tools/read/formats.h"
#include "tools/read/spell.h"
#include "tools/read/threads.h"
#include "tools/read/waits.h"

/* Perfetto takes the kernel's priorities, and events have them less this. */
#define PRIORITY_BASE 100

/* Other tracks have a process's id in the upper half. */
#define TRACK_OF_LOSSES 1
#define TRACK_OF_UNKNOWN_THREADS 2

static FILE *output;
static GByteArray *packed;
static GString *scratch;

/* The texts of the packet that is being made. */
static GStringChunk *texts;

/* The thread that Perfetto believes each CPU to run, plus 1. */
static GHashTable *running;

static void write_packet(Pf__Packet *packet)
{
	Pf__Trace trace = PF__TRACE__INIT;

	if (!packet->has_sequence)
		packet->has_sequence = packet->sequence = 1;
	trace.n_packets = 1;
	trace.packets = &packet;
	g_byte_array_set_size(packed, pf__trace__get_packed_size(&trace));
	fwrite_unlocked(packed->data, 1, pf__trace__pack(&trace, packed->data),
			output);
}

/* What has been put into @scratch. */
static char *take_scratch(void)
{
	char *text =
		g_string_chunk_insert_len(texts, scratch->str, scratch->len);

	g_string_truncate(scratch, 0);
	return text;
}

/* Protobuf's strings must be UTF-8. */
static char *escaped(const char *text)
{
	put_text(scratch, text ?: "");
	return take_scratch();
}

static char *spelt(const struct value *value)
{
	if (value->kind == VALUE_TEXT)
		return escaped(value_text(value));
	put_value(scratch, value);
	return take_scratch();
}

static void write_track(uint64_t id, const char *name,
			Pf__Track__Thread *thread)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Track track = PF__TRACK__INIT;

	track.id = id;
	track.name = (char *)name;
	track.thread = thread;
	packet.track = &track;
	write_packet(&packet);
}

static void begin(struct machine *machine)
{
	Pf__System__Names names = PF__SYSTEM__NAMES__INIT;
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__System system = PF__SYSTEM__INIT;

	/* Without the release, it would read thread states as those of Linux 4.4. */
	names.system = "Linux";
	names.release = escaped(machine->description.release);
	names.machine = escaped(machine->description.machine);
	system.names = &names;
	system.producer = EXPORT_SIGNATURE;
	packet.system = &system;
	write_packet(&packet);
	write_track(TRACK_OF_LOSSES, "Lost events", NULL);
	write_track(TRACK_OF_UNKNOWN_THREADS, "Unknown threads", NULL);
}

static void write_bundle(unsigned int cpu, Pf__Event *event)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Bundle bundle = PF__BUNDLE__INIT;

	bundle.cpu = cpu;
	bundle.has_follows_loss = bundle.follows_loss = !event;
	bundle.n_events = !!event;
	bundle.events = &event;
	packet.bundle = &bundle;
	write_packet(&packet);
}

static Pf__Event event_of(const struct event *source, int tid)
{
	Pf__Event event = PF__EVENT__INIT;

	event.time = source->time;
	event.tid = MAX(tid, 0);
	return event;
}

static void write_switch(const struct event *source, Pf__Switch *cpu_switch)
{
	Pf__Event event = event_of(source, cpu_switch->previous_tid);

	event.cpu_switch = cpu_switch;
	write_bundle(source->cpu, &event);
	g_hash_table_insert(running, GUINT_TO_POINTER(source->cpu),
			    GUINT_TO_POINTER(cpu_switch->next_tid + 1U));
}

/* A trace that follows some threads does not tell how long others ran. They show as idle. */
static void hide_stranger(struct machine *machine, int32_t *tid, char **name)
{
	const struct thread *thread = find_thread(machine, *tid);

	if (machine->description.follows && !(thread && thread->is_recorded)) {
		*tid = 0;
		*name = "swapper";
	}
}

static void take_switch(struct machine *machine, const struct event *source)
{
	unsigned int believed = GPOINTER_TO_UINT(
		g_hash_table_lookup(running, GUINT_TO_POINTER(source->cpu)));
	const struct value *fields = source->fields;
	Pf__Switch real = PF__SWITCH__INIT, missed;

	real.previous_name = escaped(field_text(fields, "prev_comm"));
	real.previous_tid = field_number(fields, "prev_tid", 0);
	real.previous_priority =
		field_number(fields, "prev_prio", 0) + PRIORITY_BASE;
	real.previous_state = field_number(fields, "prev_state", 0);
	real.next_name = escaped(field_text(fields, "next_comm"));
	real.next_tid = field_number(fields, "next_tid", 0);
	real.next_priority =
		field_number(fields, "next_prio", 0) + PRIORITY_BASE;
	hide_stranger(machine, &real.previous_tid, &real.previous_name);
	hide_stranger(machine, &real.next_tid, &real.next_name);

	/* After a loss. Perfetto takes a switch from another thread for an error. */
	if (believed && believed - 1 != (unsigned int)real.previous_tid) {
		const struct thread *thread =
			find_thread(machine, believed - 1);

		missed = real;
		missed.previous_tid = believed - 1;
		missed.previous_name = escaped(thread ? thread->name : "");
		missed.previous_state = STATE_INTERRUPTIBLE;
		missed.next_tid = real.previous_tid;
		missed.next_name = real.previous_name;
		missed.next_priority = real.previous_priority;
		write_switch(source, &missed);
	}
	write_switch(source, &real);
}

static void write_waking(const struct thread *thread,
			 const struct event *source)
{
	Pf__Event event = event_of(source, thread->tid);
	Pf__Waking waking = PF__WAKING__INIT;

	waking.name = escaped(field_text(source->fields, "comm"));
	waking.tid = field_number(source->fields, "tid", 0);
	waking.priority =
		field_number(source->fields, "prio", 0) + PRIORITY_BASE;
	waking.cpu = field_number(source->fields, "target_cpu", 0);
	event.waking = &waking;
	write_bundle(source->cpu, &event);
}

static void write_new_task(const struct event *source)
{
	const struct value *fields = source->fields;
	Pf__Event event =
		event_of(source, field_number(fields, "parent_tid", 0));
	Pf__NewTask task = PF__NEW_TASK__INIT;

	task.tid = field_number(fields, "child_tid", 0);
	task.name = escaped(field_text(fields, "child_comm"));
	task.clone_flags = field_number(fields, "child_pid", task.tid) ==
					   task.tid ?
				   0 :
				   CLONE_THREAD;
	event.new_task = &task;
	write_bundle(source->cpu, &event);
}

static void write_generic(const struct thread *thread,
			  const struct event *source)
{
	g_autofree Pf__Generic__Field *fields =
		g_new(Pf__Generic__Field, source->fields->span);
	g_autofree Pf__Generic__Field **pointers =
		g_new(Pf__Generic__Field *, source->fields->span);
	Pf__Event event = event_of(source, thread->tid);
	Pf__Generic generic = PF__GENERIC__INIT;

	generic.name = escaped(source->kind->name);
	generic.fields = pointers;
	for_each_member(member, source->fields) {
		Pf__Generic__Field *field = pointers[generic.n_fields] =
			&fields[generic.n_fields];

		pf__generic__field__init(field);
		field->name = escaped(member->name);
		field->has_number = member->kind <= VALUE_UNSIGNED &&
				    !member->label;
		field->number = member->number;
		field->text = field->has_number ? NULL : spelt(member);
		generic.n_fields++;
	}
	event.generic = &generic;
	write_bundle(source->cpu, &event);
}

static void write_mark(Pf__Mark *mark, int64_t time)
{
	Pf__Packet packet = PF__PACKET__INIT;

	packet.has_time = true;
	packet.time = time;
	packet.mark = mark;
	write_packet(&packet);
}

static uint64_t track_of(struct thread *thread)
{
	uint64_t id = (uint64_t)thread->process->pid << 32 |
		      (uint32_t)thread->tid;
	Pf__Track__Thread owner = PF__TRACK__THREAD__INIT;

	if (thread->tid <= 0)
		return TRACK_OF_UNKNOWN_THREADS;
	/* An exec can change its id. */
	if (GPOINTER_TO_INT(thread->data) != thread->tid) {
		owner.pid = thread->process->pid;
		owner.tid = thread->tid;
		write_track(id, NULL, &owner);
		thread->data = GINT_TO_POINTER(thread->tid);
	}
	return id;
}

/* Slices of threads that are not known could overlap, so those get a moment. */
static void write_slice(struct thread *thread, Pf__Mark *mark, int64_t begin,
			int64_t end)
{
	Pf__Mark last = PF__MARK__INIT;

	mark->kind = thread->tid > 0 ? PF__MARK__KIND__BEGIN :
				       PF__MARK__KIND__MOMENT;
	mark->track = last.track = track_of(thread);
	write_mark(mark, begin);
	last.kind = PF__MARK__KIND__END;
	if (thread->tid > 0)
		write_mark(&last, end);
}

/* @call and @outcome are as "ktrail show" has them. @result may be NULL. */
static void write_call(struct thread *thread, Pf__Mark *mark, char *call,
		       char *outcome, const struct value *result, int64_t begin,
		       int64_t end)
{
	Pf__Mark__Note notes[] = { PF__MARK__NOTE__INIT, PF__MARK__NOTE__INIT,
				   PF__MARK__NOTE__INIT };
	Pf__Mark__Note *pointers[] = { &notes[0], &notes[1], &notes[2] };

	notes[0].name = "call";
	notes[0].text = call;
	notes[1].name = "result";
	notes[1].text = outcome;
	notes[2].name = "ret";
	notes[2].has_number = true;
	notes[2].number = result ? result->number : 0;
	mark->notes = pointers;
	mark->n_notes = G_N_ELEMENTS(pointers) - !result;
	write_slice(thread, mark, begin, end);
}

static void take_call(struct machine *machine, struct thread *thread,
		      const struct call *call)
{
	Pf__Mark mark = PF__MARK__INIT;
	char *text;

	g_string_chunk_clear(texts);
	mark.category = "syscall";
	mark.name = escaped(call->kind->name);
	spell_call(scratch, machine, call);
	text = take_scratch();
	spell_result(scratch, machine, call);
	write_call(thread, &mark, text, take_scratch(),
		   find_field(call->exit, "ret"), call->begin, call->end);
}

static void take_function(struct machine *machine, struct thread *thread,
			  const struct event *event)
{
	Pf__Mark mark = PF__MARK__INIT;
	char *text;

	mark.category = "function";
	mark.name = escaped(event->kind->function);
	spell_function(scratch, machine, event);
	text = take_scratch();
	spell_function_end(scratch, machine, event);
	write_call(thread, &mark, text, take_scratch() + 1,
		   find_field(event->fields, "ret"), event->function->begin,
		   event->time);
}

static void take_event(struct machine *machine, struct thread *thread,
		       const struct event *event)
{
	enum role role = event->kind->role;
	const struct thread *woken;

	g_string_chunk_clear(texts);
	if (role == ROLE_SWITCH)
		return take_switch(machine, event);
	if (role == ROLE_SAMPLE)
		return write_sample(machine, thread, event, write_packet);
	if (role == ROLE_FUNCTION_EXIT)
		return take_function(machine, thread, event);
	if (role == ROLE_FUNCTION_ENTRY && event->function->has_exit)
		return;

	if (role == ROLE_WAKING ||
	    (role == ROLE_WAKEUP && !machine->description.roles[ROLE_WAKING])) {
		/* A stranger would be shown as waiting for a CPU for ever. */
		woken = find_thread(machine,
				    field_number(event->fields, "tid", 0));
		if (!machine->description.follows ||
		    (woken && woken->is_recorded))
			return write_waking(thread, event);
	}
	if (role == ROLE_FORK)
		write_new_task(event);
	write_generic(thread, event);
}

static void take_end(struct machine *machine, struct thread *thread)
{
	Pf__Tree__Process process = PF__TREE__PROCESS__INIT,
			  *processes = &process;
	Pf__Tree__Thread member = PF__TREE__THREAD__INIT, *members = &member;
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Tree tree = PF__TREE__INIT;

	if (thread->tid <= 0 || !*thread->name)
		return;
	g_string_chunk_clear(texts);
	process.pid = member.pid = thread->process->pid;
	/* With another parent than at its birth, it would pass for a new process. */
	process.parent = thread->process->parent_pid;
	process.name = escaped(thread->process->name);
	member.tid = thread->tid;
	member.name = escaped(thread->name);
	tree.n_processes = tree.n_threads = 1;
	tree.processes = &processes;
	tree.threads = &members;
	packet.has_time = true;
	packet.time = machine->now;
	packet.tree = &tree;
	write_packet(&packet);
}

static void take_loss(struct machine *machine, const struct loss *loss)
{
	Pf__Mark mark = PF__MARK__INIT;

	write_bundle(loss->cpu, NULL);
	spell_loss(scratch, loss);
	mark.kind = PF__MARK__KIND__MOMENT;
	mark.track = TRACK_OF_LOSSES;
	mark.name = take_scratch();
	write_mark(&mark, MAX(loss->begin, machine->start));
}

const struct observer *perfetto_writer(FILE *file)
{
	static const struct observer writer = {
		.wants_stacks = true,
		.wants_labels = true,
		.begin = begin,
		.event = take_event,
		.call = take_call,
		.ended = take_end,
		.loss = take_loss,
	};

	output = file;
	packed = g_byte_array_new();
	scratch = g_string_new(NULL);
	texts = g_string_chunk_new(BUFSIZ);
	running = g_hash_table_new(NULL, NULL);
	return &writer;
}
