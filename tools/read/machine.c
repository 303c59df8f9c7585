// SPDX-License-Identifier: GPL-2.0
/* Gives each event and each loss to the part of the machine that it changes. */
#include "tools/read/machine.h"

#include "tools/read/calls.h"
#include "tools/read/files.h"
#include "tools/read/find.h"
#include "tools/read/functions.h"
#include "tools/read/requests.h"
#include "tools/read/threads.h"
#include "tools/read/waits.h"

/* A context may tell the process of a thread that is not known. */
static int pid_in(const struct thread *thread, const struct event *event)
{
	return event->pid != NO_ID ? event->pid : thread->process->pid;
}

void machine_init(struct machine *machine, const struct observer *observer)
{
	*machine = (struct machine){
		.observer = observer,
		.threads = g_hash_table_new(NULL, NULL),
		.processes = g_hash_table_new(NULL, NULL),
		.cpus = g_array_new(false, false, sizeof(struct cpu)),
		.dumped_tables = g_hash_table_new_full(
			g_int64_hash, g_int64_equal, g_free, NULL),
		.requests = requests_create(),
		.device_names = g_hash_table_new(NULL, NULL),
		.names = names_create(),
		.stack = g_array_new(false, false, sizeof(struct frame)),
	};
}

const GArray *stack_of(struct machine *machine, const struct thread *thread,
		       const struct event *event)
{
	names_unwind(machine->names, event, pid_in(thread, event),
		     machine->stack);
	return machine->stack;
}

void keep_stack(struct machine *machine, const struct thread *thread,
		const struct event *event, GArray **kept)
{
	if (!machine->description.has_stacks ||
	    !machine->observer->wants_stacks)
		return;
	*kept = *kept ?: g_array_new(false, false, sizeof(struct frame));
	names_unwind(machine->names, event, pid_in(thread, event), *kept);
}

static void describe(void *data, const struct description *description)
{
	struct machine *machine = data;
	GHashTable *earlier = machine->description.kinds;

	machine->description = *description;
	g_hash_table_ref(description->kinds);
	machine->knows_files = can_follow_files(description);
	if (earlier)
		g_hash_table_unref(earlier);
	else
		NOTIFY(machine, begin);
}

static void advance(struct machine *machine, int64_t time)
{
	if (!machine->has_started)
		machine->start = time;
	machine->has_started = true;
	machine->now = MAX(machine->now, time);
}

/* Any thread may have run where events are missing, and have changed its descriptors. */
static void count_loss(struct machine *machine)
{
	struct process *process;
	GHashTableIter each;

	machine->nr_losses++;
	g_hash_table_iter_init(&each, machine->processes);
	while (g_hash_table_iter_next(&each, NULL, (void **)&process))
		forget_files(process);
}

static void take_loss(void *data, const struct loss *loss)
{
	struct machine *machine = data;
	struct cpu *cpu = get_cpu(machine, loss->cpu);
	struct thread *thread = find_thread(machine, cpu->last_seen);
	struct thread *command =
		find_thread(machine, machine->description.command);

	advance(machine, loss->begin);
	/* Its exec may be among what is lost. */
	if (command)
		command->is_unstarted = false;
	if (thread) {
		note_lost(machine, thread);
		abandon_call(machine, thread);
		forget_functions(&thread->functions);
	}
	forget_functions(&cpu->idle_functions);
	forget_running(machine, cpu, NULL);

	machine->nr_losing += !cpu->is_losing;
	cpu->losing_until = loss->end;
	cpu->is_losing = true;
	count_loss(machine);
	if (loss->kind == LOST_EVENTS && loss->count)
		machine->lost_events += loss->count;
	else
		machine->has_uncounted_loss = true;
	NOTIFY(machine, loss, loss);
}

static void end_loss(void *data, unsigned int number)
{
	struct machine *machine = data;
	struct cpu *cpu = get_cpu(machine, number);

	if (cpu->is_losing) {
		cpu->is_losing = false;
		machine->nr_losing--;
		count_loss(machine);
	}
}

static void end_losses(struct machine *machine, const struct event *event)
{
	for (unsigned int i = 0; machine->nr_losing && i < machine->cpus->len;
	     i++) {
		if (i == event->cpu ||
		    event->time > get_cpu(machine, i)->losing_until)
			end_loss(machine, i);
	}
}

static void take_switch(struct machine *machine, struct thread *previous,
			const struct event *event)
{
	int64_t state = field_number(event->fields, "prev_state", 0);
	struct cpu *cpu = get_cpu(machine, event->cpu);
	struct thread *next;

	/* A thread that execs takes the id of its process's first, which leaves with the other. */
	if (cpu->current != NO_ID && cpu->current != previous->tid &&
	    !machine->description.follows && !(state & STATE_GONE) &&
	    previous->tid !=
		    get_thread(machine, cpu->current, NO_ID, NULL)->process->pid)
		machine->lacks_switches = true;
	forget_running(machine, cpu, previous);
	if (state & STATE_GONE && previous->tid) {
		end_thread(machine, previous);
	} else {
		note_switch_out(machine, previous, state);
		if (previous->activity.state == BLOCKED)
			keep_stack(machine, previous, event,
				   &previous->blocked_stack);
	}

	next = get_thread(machine, field_number(event->fields, "next_tid", 0),
			  NO_ID, field_text(event->fields, "next_comm"));
	note_switch_in(machine, next, event->cpu,
		       field_number(event->fields, "next_prio", 0));
	cpu->current = cpu->last_seen = next->tid;
}

/* sched_wakeup may happen on the woken thread's CPU, long after sched_waking. */
static void take_wake(struct machine *machine, struct thread *running,
		      const struct event *event)
{
	enum role role = event->kind->role;

	if (role == ROLE_WAKEUP && machine->description.roles[ROLE_WAKING])
		return;
	note_waking(machine,
		    get_thread(machine, field_number(event->fields, "tid", 0),
			       NO_ID, field_text(event->fields, "comm")),
		    role == ROLE_WAKING ? running : NULL);
}

static void apply(struct machine *machine, struct thread *thread,
		  const struct event *event)
{
	switch (event->kind->role) {
	case ROLE_SWITCH:
		return take_switch(machine, thread, event);
	case ROLE_WAKING:
	case ROLE_WAKEUP:
	case ROLE_WAKEUP_NEW:
		return take_wake(machine, thread, event);
	case ROLE_FORK:
		return take_fork(machine, event);
	case ROLE_EXEC:
		return take_exec(machine, event);
	case ROLE_THREAD_EXIT:
		thread->is_exiting = true;
		/* Else its last switch ends it, after it has woken its parent. */
		if (!machine->description.roles[ROLE_SWITCH] && thread->tid > 0)
			end_thread(machine, thread);
		return;
	case ROLE_REQUEST_INSERT:
	case ROLE_REQUEST_ISSUE:
		return take_request_start(machine, thread, event);
	case ROLE_REQUEST_COMPLETE:
		return take_request_end(machine, event);
	case ROLE_DUMP_THREAD:
		return take_dumped_thread(machine, event);
	case ROLE_DUMP_DESCRIPTOR:
		return take_dumped_descriptor(machine, event);
	case ROLE_DUMP_DEVICE:
		return take_dumped_device(machine, event);
	case ROLE_MAPPING:
	case ROLE_MAPPING_FORK:
	case ROLE_CGROUP:
		return names_take(machine->names, event);
	default:
		return;
	}
}

/* Without a state dump, only what a thread does tells it from a stranger. */
static bool shows_followed(const struct machine *machine,
			   const struct thread *thread,
			   const struct event *event)
{
	enum role role = event->kind->role;

	return role == ROLE_ENTRY || role == ROLE_EXIT || role == ROLE_FORK ||
	       role == ROLE_EXEC || role == ROLE_THREAD_EXIT ||
	       thread->process->pid == machine->description.subject;
}

/* The trace begins with the first event of a CPU. */
static void take_apart(struct machine *machine, const struct event *event)
{
	struct thread *nobody = running_thread(machine, event);

	if (machine->has_started || event->kind->role < ROLE_DUMP)
		advance(machine, event->time);
	if (machine->has_started)
		NOTIFY(machine, event, nobody, event);
	apply(machine, nobody, event);
}

static void take_event(void *data, const struct event *event)
{
	struct machine *machine = data;
	struct thread *thread;

	machine->nr_events++;
	if (event->is_apart)
		return take_apart(machine, event);
	advance(machine, event->time);
	end_losses(machine, event);

	thread = running_thread(machine, event);
	get_cpu(machine, event->cpu)->last_seen = thread->tid;
	thread->is_recorded |= thread->tid > 0 &&
			       shows_followed(machine, thread, event);
	/* Half-way through an exec, a thread may have the id of one that has ended. */
	if (event->kind->role != ROLE_EXEC)
		note_running(machine, thread);

	if (event->cgroup)
		thread->process->cgroup = event->cgroup;

	if (event->kind->call)
		return take_call_event(machine, thread, event);
	if (machine->observer->wants_labels)
		names_label(machine->names, event, pid_in(thread, event));
	if (event->kind->function)
		return take_function_event(machine, thread, event);
	NOTIFY(machine, event, thread, event);
	apply(machine, thread, event);
}

void machine_attach(struct machine *machine, struct reading *reading)
{
	reading->data = machine;
	reading->describe = describe;
	reading->take_event = take_event;
	reading->take_loss = take_loss;
	reading->end_loss = end_loss;
}

static int compare_serials(const void *a, const void *b)
{
	return ((const struct thread *)a)->serial >
			       ((const struct thread *)b)->serial ?
		       1 :
		       -1;
}

void machine_finish(struct machine *machine)
{
	GList *threads;

	machine->is_finished = true;
	for (unsigned int i = 0; i < machine->cpus->len; i++) {
		forget_running(machine, get_cpu(machine, i), NULL);
		forget_functions(&get_cpu(machine, i)->idle_functions);
	}
	threads = g_list_sort(g_hash_table_get_values(machine->threads),
			      compare_serials);
	for (GList *each = threads; each; each = each->next)
		end_thread(machine, each->data);
	g_list_free(threads);
	if (machine->nobody)
		end_thread(machine, machine->nobody);
	g_clear_pointer(&machine->answers, g_hash_table_unref);

	g_hash_table_destroy(machine->threads);
	g_hash_table_destroy(machine->processes);
	g_hash_table_destroy(machine->dumped_tables);
	g_hash_table_destroy(machine->requests);
	g_array_free(machine->cpus, true);
	g_array_free(machine->stack, true);
	names_warn(machine->names);
	names_free(machine->names);
}

/* The machine comes first, so that the reading's data leads to both. */
struct first_pass {
	struct machine machine;
	struct reading reading;
};

static void describe_first_pass(void *data,
				const struct description *description)
{
	struct first_pass *pass = data;

	describe(&pass->machine, description);
	if (!pass->machine.knows_files)
		pass->reading.stop_at = 1;
}

/* Returns a machine's @answers, or NULL if the trace lacks the calls for them. */
static GHashTable *learn_descriptors(GPtrArray *parts)
{
	static const struct observer nobody;
	struct first_pass pass = {
		.reading = { .parts = parts,
			     .until = UINT64_MAX,
			     .is_quiet = true },
	};
	GHashTable *answers;

	machine_init(&pass.machine, &nobody);
	machine_attach(&pass.machine, &pass.reading);
	pass.reading.describe = describe_first_pass;
	pass.machine.answers = answers_create();
	pass.machine.is_asking = true;
	read_trace(&pass.reading);

	answers = pass.reading.stop_at ? NULL :
					 g_hash_table_ref(pass.machine.answers);
	machine_finish(&pass.machine);
	g_clear_pointer(&pass.machine.description.kinds, g_hash_table_unref);
	g_hash_table_destroy(pass.machine.device_names);
	return answers;
}

bool machine_read(struct machine *machine, const struct observer *observer,
		  const char *path, bool shows_progress)
{
	struct reading reading = {
		.parts = find_trace(path),
		.until = UINT64_MAX,
		.shows_progress = shows_progress,
	};
	bool is_read;

	machine_init(machine, observer);
	machine_attach(machine, &reading);
	names_look_ahead(machine->names, reading.parts, observer->wants_stacks);
	if (names_have_state_stream(machine->names))
		machine->answers = learn_descriptors(reading.parts);
	is_read = read_trace(&reading);
	/* A wait may last to the end, with no event. lttng's packets can outlast their session. */
	if (is_read && machine->description.recorder &&
	    !machine->description.is_cut_short)
		advance(machine, reading.end);
	machine_finish(machine);
	g_ptr_array_unref(reading.parts);
	return is_read;
}
