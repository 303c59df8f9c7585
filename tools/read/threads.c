// SPDX-License-Identifier: GPL-2.0
#include "tools/read/threads.h"

#include <sched.h>

#include "tools/read/calls.h"
#include "tools/read/files.h"
#include "tools/read/functions.h"
#include "tools/read/waits.h"

/* In the state dump. */
#define STATUS_ZOMBIE 4
#define STATUS_DEAD 7

struct thread *find_thread(struct machine *machine, int tid)
{
	return g_hash_table_lookup(machine->threads, GINT_TO_POINTER(tid));
}

static void join_process(struct machine *machine, struct thread *thread,
			 int pid)
{
	struct process *process =
		g_hash_table_lookup(machine->processes, GINT_TO_POINTER(pid));

	if (!process) {
		process = g_new0(struct process, 1);
		process->pid = pid;
		if (pid == machine->description.subject &&
		    machine->description.subject_folder && !machine->nr_losses)
			process->folder = g_ref_string_new(
				machine->description.subject_folder);
		if (pid != NO_ID)
			g_hash_table_insert(machine->processes,
					    GINT_TO_POINTER(pid), process);
	}
	process->nr_threads++;
	thread->process = process;
}

static void leave_process(struct machine *machine, struct process *process)
{
	if (--process->nr_threads)
		return;
	g_hash_table_remove(machine->processes, GINT_TO_POINTER(process->pid));
	/* Of an older one, the trace may not have shown every thread. */
	if (process->is_new)
		names_forget_process(machine->names, process->pid);
	forget_files(process);
	g_clear_pointer(&process->dumped, g_hash_table_unref);
	g_free(process);
}

static struct thread *create_thread(struct machine *machine, int tid, int pid)
{
	struct thread *thread = g_new0(struct thread, 1);

	thread->tid = tid;
	thread->serial = ++machine->next_serial;
	thread->is_recorded = tid > 0 && (!machine->description.follows ||
					  pid == machine->description.subject);
	join_process(machine, thread, pid);
	if (tid != NO_ID)
		g_hash_table_insert(machine->threads, GINT_TO_POINTER(tid),
				    thread);
	return thread;
}

static void set_name(struct thread *thread, const char *name)
{
	struct process *process = thread->process;

	if (!name || !strcmp(thread->name, name))
		return;
	g_strlcpy(thread->name, name, NAME_SIZE);
	if (thread->tid == process->pid || !*process->name)
		g_strlcpy(process->name, name, NAME_SIZE);
}

struct thread *get_thread(struct machine *machine, int tid, int pid,
			  const char *name)
{
	struct thread *thread = find_thread(machine, tid = MAX(tid, 0));

	if (!thread) {
		thread = create_thread(machine, tid, pid > 0 ? pid : tid);
		/* Only if its exec is sure to be seen. */
		thread->is_unstarted = tid &&
				       tid == machine->description.command &&
				       !machine->nr_losses &&
				       !machine->description.is_filtered &&
				       has_event(&machine->description,
						 "syscall_entry_execve");
	} else if (pid > 0 && pid != thread->process->pid &&
		   !thread->process->data) {
		/* A switch has shown it first, and does not name processes. */
		leave_process(machine, thread->process);
		join_process(machine, thread, pid);
		*thread->name = '\0';
	}
	set_name(thread, name);
	return thread;
}

struct cpu *get_cpu(struct machine *machine, unsigned int number)
{
	while (machine->cpus->len <= number)
		g_array_append_vals(machine->cpus,
				    &(struct cpu){ .current = NO_ID,
						   .last_seen = NO_ID },
				    1);
	return &g_array_index(machine->cpus, struct cpu, number);
}

struct thread *running_thread(struct machine *machine,
			      const struct event *event)
{
	struct cpu *cpu = get_cpu(machine, event->cpu);

	if (event->is_apart)
		return machine->nobody =
			       machine->nobody ?:
				       create_thread(machine, NO_ID, NO_ID);
	if (event->kind->role == ROLE_SAMPLE)
		return get_thread(machine,
				  field_number(event->fields, "tid", 0),
				  field_number(event->fields, "pid", NO_ID),
				  field_text(event->fields, "comm"));
	if (event->tid != NO_ID)
		return get_thread(machine, event->tid, event->pid, event->comm);
	if (event->kind->role == ROLE_SWITCH)
		return get_thread(machine,
				  field_number(event->fields, "prev_tid", 0),
				  event->pid,
				  field_text(event->fields, "prev_comm"));
	if (cpu->current != NO_ID && !machine->lacks_switches)
		return get_thread(machine, cpu->current, event->pid,
				  event->comm);

	if (!cpu->unknown)
		cpu->unknown = create_thread(machine, NO_ID, NO_ID);
	set_name(cpu->unknown, event->comm);
	return cpu->unknown;
}

void forget_running(struct machine *machine, struct cpu *cpu,
		    struct thread *named)
{
	if (cpu->unknown) {
		if (named && cpu->unknown->call.kind)
			move_call(machine, named, cpu->unknown);
		end_thread(machine, cpu->unknown);
	}
	cpu->unknown = NULL;
	cpu->current = NO_ID;
}

static bool shares_files(const struct call *call)
{
	return call->kind && call->kind->effect == EFFECT_FORK &&
	       field_number(call->entry, "flags", 0) & CLONE_FILES;
}

void take_fork(struct machine *machine, const struct event *event)
{
	const struct value *fields = event->fields;
	int tid = field_number(fields, "child_tid", 0);
	struct thread *parent, *child;

	if (tid <= 0)
		return;
	/* The trace has not shown the end of the thread that had this id. */
	if ((child = find_thread(machine, tid)))
		end_thread(machine, child);
	parent = get_thread(machine, field_number(fields, "parent_tid", 0),
			    field_number(fields, "parent_pid", NO_ID),
			    field_text(fields, "parent_comm"));
	child = get_thread(machine, tid,
			   field_number(fields, "child_pid", NO_ID),
			   field_text(fields, "child_comm"));
	if (child == parent)
		return;
	child->is_recorded = true;
	child->is_unstarted = false;

	if (child->process->nr_threads == 1) {
		child->process->is_new = true;
		child->process->parent_pid = parent->process->pid;
		inherit_files(child->process, parent->process,
			      shares_files(&parent->call));
	}
	note_birth(machine, child, parent);
	NOTIFY(machine, born, child, parent);
}

/* A thread that is not its process's first takes that one's id. */
void take_exec(struct machine *machine, const struct event *event)
{
	int tid = field_number(event->fields, "tid", 0);
	struct thread *thread = find_thread(
		machine, field_number(event->fields, "old_tid", tid));
	struct thread *first = find_thread(machine, tid);
	const char *path = field_text(event->fields, "filename");

	if (!thread || tid <= 0)
		return;
	if (first != thread) {
		if (first)
			end_thread(machine, first);
		g_hash_table_remove(machine->threads,
				    GINT_TO_POINTER(thread->tid));
		g_hash_table_insert(machine->threads, GINT_TO_POINTER(tid),
				    thread);
		thread->tid = tid;
		get_cpu(machine, event->cpu)->current = tid;
	}
	if (path && !event->comm)
		set_name(thread,
			 strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
}

void take_dumped_thread(struct machine *machine, const struct event *event)
{
	int status = field_number(event->fields, "status", 0);
	struct thread *thread;

	if (status == STATUS_ZOMBIE || status == STATUS_DEAD)
		return;
	thread = get_thread(machine, field_number(event->fields, "tid", 0),
			    field_number(event->fields, "pid", NO_ID),
			    field_text(event->fields, "name"));
	if (!thread->process->is_new)
		thread->process->parent_pid =
			field_number(event->fields, "ppid", 0);
	note_dumped_table(machine, thread->process,
			  field_number(event->fields, "file_table_address", 0),
			  thread->tid == thread->process->pid);
	/* Such a dump may be of any time before, so it only gives names. */
	if (event->is_apart)
		return;
	thread->is_recorded = thread->tid > 0;
	note_dumped_status(machine, thread, status);
}

void end_thread(struct machine *machine, struct thread *thread)
{
	end_activity(machine, thread);
	abandon_call(machine, thread);
	NOTIFY(machine, ended, thread);
	if (thread->tid != NO_ID)
		g_hash_table_remove(machine->threads,
				    GINT_TO_POINTER(thread->tid));
	leave_process(machine, thread->process);
	forget_functions(&thread->functions);
	g_clear_pointer(&thread->call_stack, g_array_unref);
	g_clear_pointer(&thread->blocked_stack, g_array_unref);
	g_free(thread->arguments.values);
	g_free(thread);
}
