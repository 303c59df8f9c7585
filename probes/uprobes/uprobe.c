// SPDX-License-Identifier: GPL-2.0
/*
 * Probes in a program or a library, for every process that maps its file. The
 * session daemon has turned symbols and SDT markers into offsets in that file.
 * Breakpoints are in place only while the probe is prepared. Setting one reads
 * the file and locks each process that maps it, so none of this runs under the
 * core's lock.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "probes/common/common.h"
#include "src/base/compat/uprobes.h"

KTRAIL_DECLARE_SOURCE(uprobe);

#define MAX_SITES 4096
#define MAX_INSTRUCTION_SIZE 16

/**
 * struct user_probe - a file, and places in it
 * @event: of all sites
 * @file: keeps the file system mounted
 * @inode: the one whose pages are mapped, which an overlay's own is not
 * @sites: of struct probe_site
 * @nr_sites: how many
 * @name: the event's
 */
struct user_probe {
	struct ktrail_event *event;
	struct file *file;
	struct inode *inode;
	struct list_head sites;
	unsigned int nr_sites;
	const char *name;
};

/* @trial is apart, since the kernel may still be using it when @hook is set. */
struct probe_site {
	struct uprobe_hook hook;
	struct uprobe_hook trial;
	struct mm_struct *trial_mm;
	struct user_probe *probe;
	struct list_head node;
	bool is_hooked;
};

static const struct ctf_field fields[] = {
	{ "ip", CTF_HEX(BITS_PER_LONG) },
};

/* In the task's own context. */
static int on_hit(UPROBE_HANDLER_ARGUMENTS(consumer, regs))
{
	struct probe_site *site =
		container_of(consumer, struct probe_site, hook.consumer);
	unsigned long ip = instruction_pointer(regs);

	if (ktrail_stage(site->probe->event))
		ktrail_submit(site->probe->event, &ip, sizeof(ip));
	return 0;
}

static int add_hook(struct user_probe *probe, struct uprobe_hook *hook)
{
	char instruction[MAX_INSTRUCTION_SIZE];
	loff_t position = hook->offset;
	const char *cause;
	int error;

	/* The kernel reads it under a lock that holds up every fork, so cache it first. */
	error = kernel_read(probe->file, instruction, sizeof(instruction),
			    &position);
	if (error < 0)
		return kt_refuse_probe(probe->name, error,
				       "its file cannot be read");

	error = uprobe_hook_add(hook, probe->inode);
	if (!error)
		return 0;
	if (error == -ENOSYS)
		cause = "the kernel lacks CONFIG_UPROBES";
	else if (error == -ENOTSUPP || error == -ENOEXEC)
		cause = "the kernel cannot step the instruction there; probe another";
	else
		cause = "the kernel cannot put a probe at that offset of the file";
	return kt_refuse_probe(probe->name,
			       error == -ENOTSUPP ? -EOPNOTSUPP : error, cause);
}

/* Waits for running hits, after which the sites can be hooked again or freed. */
static void release(void *state)
{
	struct user_probe *probe = state;
	struct probe_site *site;

	list_for_each_entry(site, &probe->sites, node) {
		if (site->is_hooked)
			uprobe_hook_remove(&site->hook, probe->inode);
		site->is_hooked = false;
	}
	uprobe_hooks_wait();
}

static int prepare(void *state)
{
	struct user_probe *probe = state;
	struct probe_site *site;
	int error;

	list_for_each_entry(site, &probe->sites, node) {
		error = add_hook(probe, &site->hook);
		if (error) {
			release(probe);
			return error;
		}
		site->is_hooked = true;
	}
	return 0;
}

static const char *obstacle(struct ktrail_event *event)
{
	struct user_probe *probe = probe_of(event);

	return READ_ONCE(probe->nr_sites) ?
		       NULL :
		       "lttng-tools has given it no place in the file";
}

static const struct ktrail_event_ops ops = {
	.obstacle = obstacle,
	.free = kt_probe_event_free,
};

static int ignore_hit(UPROBE_HANDLER_ARGUMENTS(consumer, regs))
{
	return 0;
}

static bool is_trial_mm(UPROBE_FILTER_ARGUMENTS(consumer, mm))
{
	return mm == container_of(consumer, struct probe_site, trial.consumer)
			     ->trial_mm;
}

/*
 * The kernel looks at the instruction only when a process maps it, and then
 * tells nobody that it gives up. So the caller maps it, for a moment, while an
 * error can still reach the user.
 */
static int try_site(struct probe_site *site)
{
	struct user_probe *probe = site->probe;
	unsigned long address = vm_mmap(probe->file, 0, PAGE_SIZE, PROT_READ,
					MAP_PRIVATE,
					site->hook.offset & PAGE_MASK);
	int error;

	if (IS_ERR_VALUE(address))
		return kt_refuse_probe(probe->name, address,
				       "its file cannot be mapped");

	site->trial_mm = current->mm;
	site->trial.offset = site->hook.offset;
	site->trial.consumer.handler = ignore_hit;
	site->trial.consumer.filter = is_trial_mm;
	error = add_hook(probe, &site->trial);
	if (!error)
		uprobe_hook_remove(&site->trial, probe->inode);
	vm_munmap(address, PAGE_SIZE);
	return error;
}

/* As perf: a breakpoint inside an instruction changes what any program does. */
static int check_privilege(const char *name)
{
	if (capable(CAP_SYS_ADMIN))
		return 0;
	return kt_refuse_probe(name, -EPERM,
			       "a user-space probe needs CAP_SYS_ADMIN");
}

static int add_site(void *state, u64 offset)
{
	struct user_probe *probe = state;
	struct probe_site *site;
	int error = check_privilege(probe->name);

	if (error)
		return error;
	if (offset >= i_size_read(probe->inode))
		return kt_refuse_probe(
			probe->name, -EINVAL,
			"its offset is past the end of the file");
	list_for_each_entry(site, &probe->sites, node) {
		if (site->hook.offset == offset)
			return 0;
	}
	if (probe->nr_sites == MAX_SITES)
		return kt_refuse_probe(
			probe->name, -E2BIG,
			"it has more than " __stringify(MAX_SITES) " sites");

	site = kzalloc(sizeof(*site), GFP_KERNEL);
	if (!site)
		return -ENOMEM;
	site->probe = probe;
	site->hook.offset = offset;
	site->hook.consumer.handler = on_hit;

	error = try_site(site);
	if (error) {
		kfree(site);
		return error;
	}
	list_add_tail(&site->node, &probe->sites);
	WRITE_ONCE(probe->nr_sites, probe->nr_sites + 1);
	return 0;
}

static void close_probe(void *state)
{
	struct user_probe *probe = state;
	struct probe_site *site, *next;

	/* For the trials. */
	uprobe_hooks_wait();
	list_for_each_entry_safe(site, next, &probe->sites, node)
		kfree(site);
	kt_probe_event_remove(probe->event);
	iput(probe->inode);
	fput(probe->file);
	kfree(probe);
}

static int check_place(const char *name, struct file *file)
{
	int error = check_privilege(name);

	if (error)
		return error;
	/* The rule by which the kernel closes its own uprobe_events. */
	error = security_locked_down(LOCKDOWN_TRACEFS);
	if (error)
		return kt_refuse_probe(name, error, LOCKED_DOWN);
	if (!file)
		return kt_refuse_probe(name, -EBADF, "its file is not open");
	if (!S_ISREG(d_real_inode(file->f_path.dentry)->i_mode))
		return kt_refuse_probe(name, -EINVAL,
				       "it is not in a regular file");
	return 0;
}

static void *open_probe(const struct pattern *pattern,
			const struct ktrail_place *place)
{
	static const struct ktrail_event model = {
		.payload = CTF_STRUCT_OF(fields), .ops = &ops
	};
	struct user_probe *probe;
	int error;

	if (!place || place->kind != KTRAIL_PLACE_FILE)
		return NULL;
	error = check_place(pattern->text, place->file);
	if (error)
		return ERR_PTR(error);

	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (probe)
		probe->event = kt_probe_event_add(&kt_uprobe_source, &model,
						  probe, pattern->text, "");
	if (!probe || !probe->event) {
		kfree(probe);
		return ERR_PTR(-ENOMEM);
	}
	probe->name = probe->event->names.name;
	probe->file = get_file(place->file);
	probe->inode = d_real_inode(place->file->f_path.dentry);
	ihold(probe->inode);
	INIT_LIST_HEAD(&probe->sites);
	return probe;
}

struct ktrail_source kt_uprobe_source = {
	.open = open_probe,
	.selects = kt_select_own_events,
	.add_site = add_site,
	.prepare = prepare,
	.release = release,
	.close = close_probe,
};
