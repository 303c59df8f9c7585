// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's list of trace events is not exported. Their names are in
 * tracefs, and trace_get_event_file() turns a name into the event.
 */
#include "probes/common/common.h"

#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "src/base/compat/compat.h"
#include "src/base/host.h"

#define SYSCALL_SYSTEM "syscalls"
#define SYSCALL_ENTRY_PREFIX "sys_enter_"

struct folder {
	struct list_head node;
	char name[];
};

/* Names are gathered first: an actor runs with the directory locked. */
struct folder_listing {
	struct dir_context context;
	struct list_head folders;
	int error;
};

static filldir_result_t note_folder(struct dir_context *context,
				    const char *name, int length, loff_t offset,
				    u64 inode, unsigned int type)
{
	struct folder_listing *listing =
		container_of(context, struct folder_listing, context);
	struct folder *folder;

	if (type != DT_DIR || name[0] == '.')
		return FILLDIR_GO_ON;

	folder = kzalloc(struct_size(folder, name, length + 1), GFP_KERNEL);
	if (!folder) {
		listing->error = -ENOMEM;
		return FILLDIR_STOP;
	}
	memcpy(folder->name, name, length);
	list_add_tail(&folder->node, &listing->folders);
	return FILLDIR_GO_ON;
}

struct walk {
	struct vfsmount *tracefs;
	const char *system;
	int (*visit)(struct trace_event_call *call);
};

/* A folder that is gone, with its module, counts as empty. */
static int for_each_folder(struct walk *walk, const char *path,
			   int (*visit)(struct walk *walk, const char *name))
{
	struct folder_listing listing = {
		.context.actor = note_folder,
		.folders = LIST_HEAD_INIT(listing.folders),
	};
	struct file *directory = kt_open_in(walk->tracefs, path);
	struct folder *folder, *next;
	int error;

	if (IS_ERR(directory))
		return PTR_ERR(directory) == -ENOMEM ? -ENOMEM : 0;

	error = iterate_dir(directory, &listing.context);
	error = listing.error ?: (error == -ENOMEM ? error : 0);
	fput(directory);

	list_for_each_entry_safe(folder, next, &listing.folders, node) {
		if (!error)
			error = visit(walk, folder->name);
		kfree(folder);
	}
	return error;
}

static int visit_event(struct walk *walk, const char *name)
{
	bool is_syscall = !strcmp(walk->system, SYSCALL_SYSTEM);
	struct trace_event_call *call;
	struct trace_event_file *file;
	bool is_builtin;

	if (is_syscall && !str_has_prefix(name, SYSCALL_ENTRY_PREFIX))
		return 0;

	file = trace_get_event_file(NULL, walk->system, name);
	if (IS_ERR(file))
		return 0;

	/* Users can give a dynamic event any system's name. */
	call = file->event_call;
	is_builtin = is_syscall ? call->flags & TRACE_EVENT_FL_CAP_ANY :
				  call->flags & TRACE_EVENT_FL_TRACEPOINT &&
					  !trace_event_module(call);
	trace_put_event_file(file);

	return is_builtin ? walk->visit(call) : 0;
}

static int visit_system(struct walk *walk, const char *system)
{
	char *path = kasprintf(GFP_KERNEL, "events/%s", system);
	int error;

	if (!path)
		return -ENOMEM;

	walk->system = system;
	error = for_each_folder(walk, path, visit_event);
	kfree(path);
	return error;
}

static int visit_tracepoint_system(struct walk *walk, const char *system)
{
	return strcmp(system, SYSCALL_SYSTEM) ? visit_system(walk, system) : 0;
}

static int walk_tracefs(int (*visit)(struct trace_event_call *), bool syscalls)
{
	struct walk walk = { .tracefs = kt_mount("tracefs"), .visit = visit };
	int error = PTR_ERR_OR_ZERO(walk.tracefs);

	if (!error) {
		if (syscalls)
			error = visit_system(&walk, SYSCALL_SYSTEM);
		else
			error = for_each_folder(&walk, "events",
						visit_tracepoint_system);
		mntput(walk.tracefs);
	} else if (error != -ENOMEM) {
		error = 0;
	}

	if (!error && !walk.system)
		pr_warn_once(
			"tracefs is missing, or empty under lockdown: only compiled events are offered\n");
	return error;
}

int kt_for_each_builtin_tracepoint(int (*visit)(struct trace_event_call *))
{
	return walk_tracefs(visit, false);
}

int kt_for_each_builtin_syscall(int (*visit)(struct trace_event_call *))
{
	return walk_tracefs(visit, true);
}
