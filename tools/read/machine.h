/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The traced machine, as its events show it: threads, their calls and their waits. The
 * commands that read a trace are observers of this. Its size follows the living threads.
 */
#ifndef KTRAIL_READ_MACHINE_H
#define KTRAIL_READ_MACHINE_H

#include "tools/read/call_kinds.h"
#include "tools/read/decode.h"
#include "tools/read/names.h"

/* As the kernel's TASK_COMM_LEN. */
#define NAME_SIZE 16

/* How a thread spends its time. */
enum cause {
	CAUSE_RUNNING,
	CAUSE_CPU,
	CAUSE_DISK,
	CAUSE_PIPE,
	CAUSE_SLEEP,
	CAUSE_CHILD,
	CAUSE_LOCK,
	CAUSE_OTHER,
	NR_CAUSES,
};

/**
 * struct process - lasts as long as one of its threads
 * @pid: NO_ID for that of a thread that is not known
 * @parent_pid: at its birth or in the state dump; else 0
 * @name: its first thread's
 * @nr_threads: that live
 * @is_new: it was born in the trace
 * @files: its descriptors, see files.c. May be NULL
 * @dumped: the paths of a recorder's last dump, by descriptor, as far as no call has changed them
 * @folder: where it is, as a GRefString; or NULL
 * @cgroup: the id of its last event's, or 0
 * @data: the observer's
 */
struct process {
	int pid;
	int parent_pid;
	char name[NAME_SIZE];
	unsigned int nr_threads;
	bool is_new;
	struct files *files;
	GHashTable *dumped;
	char *folder;
	uint64_t cgroup;
	void *data;
};

/* No call has more descriptors among its arguments. */
#define CALL_FILES_MAX 3

/**
 * struct call - a system call
 * @kind: NULL if there is none
 * @begin: for one without an @entry, the same as @end
 * @end: when it returned; if it has no @exit, when it was last seen
 * @entry: its arguments, or NULL if it began unseen. Descriptors have their paths as labels
 * @exit: its results, or NULL if it was not seen to return
 * @result: with an @exit
 * @error: the errno, or 0
 * @is_unsure: events were lost meanwhile, so @exit may be that of a later call
 * @files: what the descriptors were at the entry, in their order. Any may be NULL
 * @nr_losses: the machine's, at the entry
 */
struct call {
	const struct call_kind *kind;
	int64_t begin;
	int64_t end;
	const struct value *entry;
	const struct value *exit;
	int64_t result;
	int error;
	bool is_unsure;
	struct file *files[CALL_FILES_MAX];
	uint64_t nr_losses;
};

/**
 * struct span - a stretch of a thread's time
 * @cause: how it was spent
 * @begin: its start
 * @end: and its end
 * @cpu: CAUSE_CPU: the one that it got
 * @priority: CAUSE_CPU: the thread's, as in events
 * @call: a wait's, or NULL
 * @path: what it waited on, or NULL
 * @waker: the name of the thread that ended the wait, or ""
 * @waker_pid: its process, or 0 if no thread of the trace explains the wait
 * @is_wait: the thread was blocked
 * @is_after_wake: CAUSE_CPU: it was woken, not preempted
 * @is_cut: it began before the trace, or outlasted it
 * @is_idle: a kernel thread had nothing to do
 * @is_unsure: events were lost meanwhile
 */
struct span {
	enum cause cause;
	int64_t begin;
	int64_t end;
	unsigned int cpu;
	int priority;
	const struct call_kind *call;
	const char *path;
	char waker[NAME_SIZE];
	int waker_pid;
	bool is_wait;
	bool is_after_wake;
	bool is_cut;
	bool is_idle;
	bool is_unsure;
};

/* What waits.c keeps of a thread. */
struct activity {
	enum {
		UNSEEN,
		RUNNING,
		RUNNABLE,
		BLOCKED,
		UNKNOWN
	} state;
	int64_t since;
	uint64_t nr_losses;
	/* The kernel's state, while it is blocked or has a wait. */
	int64_t sleep_state;
	bool is_after_wake;
	bool is_woken_early;
	bool has_begun_io;
	bool is_cut;
	/* A wait that has ended, and whose cause only its call's result will tell. */
	bool has_wait;
	struct span wait;
};

/**
 * struct thread - lasts until it has left its CPU for the last time
 * @tid: NO_ID if it is only known as what runs on some CPU; 0 for idle
 * @serial: never reused
 * @name: as last seen, or ""
 * @process: never NULL
 * @call: the one that it is in
 * @arguments: room for that call's
 * @call_stack: that call's, if the observer wants stacks; of struct frame. May be NULL
 * @blocked_stack: likewise, where it last blocked. A wait's span comes before the next
 * @functions: of struct function_call, those under way. May be NULL
 * @activity: see waits.c
 * @is_recorded: it is no stranger that only happens to wake or precede a followed thread
 * @is_unstarted: it is still ktrail, on the way to the command
 * @is_exiting: it will not return to user space
 * @data: the observer's
 */
struct thread {
	int tid;
	uint64_t serial;
	char name[NAME_SIZE];
	struct process *process;
	struct call call;
	struct value_buffer arguments;
	GArray *call_stack;
	GArray *blocked_stack;
	GArray *functions;
	struct activity activity;
	bool is_recorded;
	bool is_unstarted;
	bool is_exiting;
	void *data;
};

/* A request of the block layer, from its insertion or issue on. @flags are an event's rwbs. */
struct request {
	uint32_t device;
	uint64_t sector;
	uint64_t bytes;
	uint32_t flags;
	int error;
	int64_t begin;
	int64_t end;
	int pid;
	char name[NAME_SIZE];
	bool is_issued;
	bool is_unsure;
	uint64_t nr_losses;
};

struct machine;

/**
 * struct observer - any function may be NULL
 * @wants_stacks: it uses stack_of(), or those of threads
 * @wants_labels: fields that hold an address of code are to have its name
 * @begin: the trace is described
 * @event: any but a system call's, before it takes effect. @thread is the one that runs
 * @call: one has returned, or will not be seen to
 * @span: each thread's cover its life. A wait's may come after the spans that follow it
 * @woken: by another thread, if the wait's span then has a @waker_pid
 * @born: @parent has made @child
 * @ended: it has exited, or the trace ends. A process's last thread ends it too
 * @request: one has completed
 * @loss: at its beginning
 */
struct observer {
	bool wants_stacks;
	bool wants_labels;
	void (*begin)(struct machine *machine);
	void (*event)(struct machine *machine, struct thread *thread,
		      const struct event *event);
	void (*call)(struct machine *machine, struct thread *thread,
		     const struct call *call);
	void (*span)(struct machine *machine, struct thread *thread,
		     const struct span *span);
	void (*woken)(struct machine *machine, struct thread *thread,
		      struct thread *waker);
	void (*born)(struct machine *machine, struct thread *child,
		     struct thread *parent);
	void (*ended)(struct machine *machine, struct thread *thread);
	void (*request)(struct machine *machine, const struct request *request);
	void (*loss)(struct machine *machine, const struct loss *loss);
};

#define NOTIFY(machine, what, ...)                                   \
	((machine)->observer->what ?                                 \
		 (machine)->observer->what(machine, ##__VA_ARGS__) : \
		 (void)0)

/**
 * struct cpu - one of the machine's
 * @current: the id of the thread on it, by the last switch; or NO_ID
 * @last_seen: the id of the thread of its last event, which a context may have told
 * @unknown: stands for that thread until a switch names it, or NULL
 * @idle_functions: as a thread's @functions
 * @is_losing: its events are missing, since the last loss
 * @losing_until: at the latest
 */
struct cpu {
	int current;
	int last_seen;
	struct thread *unknown;
	GArray *idle_functions;
	bool is_losing;
	int64_t losing_until;
};

/**
 * struct machine - made by machine_init()
 * @observer: is told of all
 * @description: the trace's
 * @has_started: it has had an event or a loss
 * @start: the time of the first
 * @now: that of the latest
 * @nr_events: so far
 * @nr_losses: how often a loss has begun or ended
 * @nr_losing: the CPUs whose events are missing now
 * @lost_events: in all
 * @has_uncounted_loss: of whole packets, or before a flight recorder's start
 * @lacks_switches: a tracker has hidden some, so they do not tell who runs
 * @knows_files: the trace has all the calls that change descriptors
 * @is_finished: the threads that end now have outlasted the trace
 * @next_serial: for a thread
 * @threads: by id
 * @processes: by id
 * @cpus: of struct cpu
 * @nobody: the thread of events that are apart, or NULL
 * @is_asking: this pass is only to fill @answers
 * @answers: the files that later dumps show unknown descriptors to have been, or NULL
 * @dumped_tables: the processes of the state dump, by the address of their files
 * @requests: under way
 * @device_names: by number
 * @names: of code and cgroups
 * @stack: room for stack_of()
 */
struct machine {
	const struct observer *observer;
	struct description description;
	bool has_started;
	int64_t start;
	int64_t now;
	uint64_t nr_events;
	uint64_t nr_losses;
	unsigned int nr_losing;
	uint64_t lost_events;
	bool has_uncounted_loss;
	bool lacks_switches;
	bool knows_files;
	bool is_finished;
	uint64_t next_serial;
	GHashTable *threads;
	GHashTable *processes;
	GArray *cpus;
	struct thread *nobody;
	bool is_asking;
	GHashTable *answers;
	GHashTable *dumped_tables;
	GHashTable *requests;
	GHashTable *device_names;
	struct names *names;
	GArray *stack;
};

void machine_init(struct machine *machine, const struct observer *observer);

/* Makes @reading feed the machine. */
void machine_attach(struct machine *machine, struct reading *reading);

/* Ends all calls, waits and threads, and frees all but the description, the devices and the counts. */
void machine_finish(struct machine *machine);

/* Those three for the trace in @path. Gives false if it has complained of damage. */
bool machine_read(struct machine *machine, const struct observer *observer,
		  const char *path, bool shows_progress);

/* Of struct frame, and perhaps empty. It lasts until the next. */
const GArray *stack_of(struct machine *machine, const struct thread *thread,
		       const struct event *event);

/* Makes *@kept, which may be NULL, that of the event, if the observer wants stacks. */
void keep_stack(struct machine *machine, const struct thread *thread,
		const struct event *event, GArray **kept);

/* NULL if the trace does not tell. */
static inline const struct cgroup *cgroup_of(const struct machine *machine,
					     const struct process *process)
{
	return names_find_cgroup(machine->names, process->cgroup);
}

/* Nothing tells who runs, so an exit may be another's. Each half is then a call by itself. */
static inline bool is_unpaired(const struct machine *machine,
			       const struct thread *thread)
{
	return thread->tid == NO_ID && machine->description.roles[ROLE_ENTRY] &&
	       (!machine->description.roles[ROLE_SWITCH] ||
		machine->lacks_switches);
}

/* Have events been lost since the machine had @nr_losses? */
static inline bool is_unsure_since(const struct machine *machine,
				   uint64_t nr_losses)
{
	return machine->nr_losing || machine->nr_losses != nr_losses;
}

#endif
