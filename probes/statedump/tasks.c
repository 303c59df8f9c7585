// SPDX-License-Identifier: GPL-2.0
/* Every thread, and the files that it has open. */
#include "probes/statedump/statedump.h"

#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "src/base/clear_text.h"

/* The numbers that viewers know. */
enum thread_status {
	STATUS_RUNNABLE = 2,
	STATUS_EXITING = 3,
	STATUS_ZOMBIE = 4,
	STATUS_WAITING = 5,
	STATUS_DEAD = 7,
};

#define MODE_UNKNOWN 5
#define SUBMODE_NONE 0

struct task_walk {
	struct ktrail_session *session;
	bool lists_files;
	/* For each process with threads, the file table that was dumped last. */
	struct xarray dumped_tables;
	char path[PATH_MAX];
};

static enum thread_status status_of(struct task_struct *task)
{
	char state = task_state_to_char(task);

	if (state == 'X')
		return STATUS_DEAD;
	if (state == 'Z')
		return STATUS_ZOMBIE;
	if (READ_ONCE(task->flags) & PF_EXITING)
		return STATUS_EXITING;
	/* Whether it has a CPU this instant is for sched_switch to tell. */
	return state == 'R' ? STATUS_RUNNABLE : STATUS_WAITING;
}

static void dump_state(struct task_walk *walk, struct task_struct *task,
		       const struct files_struct *table)
{
	char name[TASK_COMM_LEN];

	get_task_comm(name, task);
	ktrail_clear_after_nul(name, sizeof(name));
	dump_record(walk->session, DUMP_PROCESS_STATE, { task_pid_nr(task) },
		    { task_tgid_nr(task) }, { task_ppid_nr(task) },
		    { .text = name }, { !!(task->flags & PF_KTHREAD) },
		    { MODE_UNKNOWN }, { SUBMODE_NONE }, { status_of(task) },
		    { task_cpu(task) }, { (unsigned long)table });
}

struct open_file {
	struct files_struct *table;
	struct file *file;
	unsigned int fd;
	bool closes_on_exec;
};

/* Under the table's lock. */
static int take_file(const void *data, struct file *file, unsigned int fd)
{
	struct open_file *found = (struct open_file *)data;

	found->file = get_file(file);
	found->fd = fd;
	found->closes_on_exec =
		test_bit(fd, files_fdtable(found->table)->close_on_exec);
	return 1;
}

/* One at a time, so that a huge table is never locked for long. */
static bool find_file(struct task_struct *task, struct open_file *found)
{
	bool is_found;

	task_lock(task);
	is_found = task->files == found->table &&
		   iterate_fd(found->table, found->fd, take_file, found);
	task_unlock(task);
	return is_found;
}

static void dump_file(struct task_walk *walk, const struct open_file *found)
{
	struct file *file = found->file;
	char *name = file_path(file, walk->path, sizeof(walk->path));

	/* Too deep for a path: the last part is better than nothing. */
	if (IS_ERR(name)) {
		snprintf(walk->path, sizeof(walk->path), "%pD", file);
		name = walk->path;
	}

	dump_record(walk->session, DUMP_FILE_DESCRIPTOR,
		    { (unsigned long)found->table }, { found->fd },
		    { file->f_flags | (found->closes_on_exec ? O_CLOEXEC : 0) },
		    { (__force u32)file->f_mode }, { .text = name });
}

static int dump_files(struct task_walk *walk, struct task_struct *task,
		      struct files_struct *table)
{
	struct open_file found = { .table = table };

	if (!table || !walk->lists_files)
		return 0;

	/* Threads nearly always share a table. */
	if (get_nr_threads(task) > 1) {
		void *previous = xa_store(&walk->dumped_tables,
					  task_tgid_nr(task), table,
					  GFP_KERNEL);

		if (xa_is_err(previous) || previous == table)
			return xa_err(previous);
	}

	for (; find_file(task, &found); found.fd++) {
		dump_file(walk, &found);
		fput(found.file);
		cond_resched();
	}

	/* If this thread left half-way, another must go through the table. */
	if (READ_ONCE(task->files) != table)
		xa_erase(&walk->dumped_tables, task_tgid_nr(task));
	return 0;
}

static int dump_task(struct task_walk *walk, struct task_struct *task)
{
	/* Only an address, unless find_file() sees it again under the lock. */
	struct files_struct *table = READ_ONCE(task->files);

	dump_state(walk, task, table);
	kt_dump_namespaces(walk->session, task);
	return dump_files(walk, task, table);
}

static bool is_any_wanted(void)
{
	enum dump_event event;

	for (event = DUMP_PROCESS_STATE; event <= DUMP_FILE_DESCRIPTOR; event++)
		if (kt_dump_is_wanted(event))
			return true;
	return false;
}

/* The right to trace is not the right to read every /proc/PID/fd. */
static bool may_list_files(void)
{
	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE) ||
	    ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN))
		return true;
	pr_notice_ratelimited(
		"the state dump leaves out open files: the session daemon has neither CAP_SYS_PTRACE nor CAP_SYS_ADMIN\n");
	return false;
}

int kt_dump_tasks(struct ktrail_session *session)
{
	struct task_struct *task;
	struct task_walk *walk;
	int error = 0;
	int id = 1;

	if (!is_any_wanted())
		return 0;

	walk = kmalloc(sizeof(*walk), GFP_KERNEL);
	if (!walk)
		return -ENOMEM;
	walk->session = session;
	walk->lists_files = kt_dump_is_wanted(DUMP_FILE_DESCRIPTOR) &&
			    may_list_files();
	xa_init(&walk->dumped_tables);

	while (!error && (task = kt_next_thread_from(&id))) {
		if (ktrail_session_may_know(session, task))
			error = dump_task(walk, task);
		put_task_struct(task);
		cond_resched();
	}

	xa_destroy(&walk->dumped_tables);
	kfree(walk);
	return error;
}
