// SPDX-License-Identifier: GPL-2.0
/*
 * Probes in a program or a library, for every process that maps its file. The
 * session daemon has turned symbols and SDT markers into offsets in that file.
 * Breakpoints are in place only while the probe is prepared. Setting one reads
 * the file and locks each process that maps it, so none of this runs under the
 * tracer's lock.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/security.h>
#include <linux/slab.h>

#include <ktrail/dynamic.h>

#include "probes/dynamic/refusal.h"
#include "src/compat/uprobes.h"

#define MAX_SITES 4096
#define MAX_INSTRUCTION_SIZE 16

/**
 * struct user_probe - a file, and places in it
 * @probe: what the tracer sees
 * @event: of all sites
 * @file: keeps the file system mounted
 * @inode: the one whose pages are mapped, which an overlay's own is not
 * @sites: of struct site
 * @nr_sites: how many
 * @name: the event's
 */
struct user_probe {
	struct ktrail_probe probe;
	struct ktrail_event event;
	struct file *file;
	struct inode *inode;
	struct list_head sites;
	unsigned int nr_sites;
	char name[KTRAIL_ABI_NAME_SIZE];
};

/* The kernel may still be looking at @trial when @hook is set. */
struct site {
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
	struct site *site = container_of(consumer, struct site, hook.consumer);
	unsigned long ip = instruction_pointer(regs);

	ktrail_record(&site->probe->event, NULL, &ip, sizeof(ip));
	return 0;
}

static int add_hook(struct user_probe *probe, struct uprobe_hook *hook)
{
	char instruction[MAX_INSTRUCTION_SIZE];
	loff_t position = hook->offset;
	const char *cause;
	int error;

	/* The kernel's own read holds up every fork, so let that find it cached. */
	error = kernel_read(probe->file, instruction, sizeof(instruction),
			    &position);
	if (error < 0)
		return refuse_probe(probe->name, error,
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
	return refuse_probe(probe->name,
			    error == -ENOTSUPP ? -EOPNOTSUPP : error, cause);
}

/* Waits for running hits, after which the sites can be hooked again or freed. */
static void release(struct ktrail_probe *common)
{
	struct user_probe *probe =
		container_of(common, struct user_probe, probe);
	struct site *site;

	list_for_each_entry(site, &probe->sites, node) {
		if (site->is_hooked)
			uprobe_hook_remove(&site->hook, probe->inode);
		site->is_hooked = false;
	}
	uprobe_hooks_wait();
}

static int prepare(struct ktrail_probe *common)
{
	struct user_probe *probe =
		container_of(common, struct user_probe, probe);
	struct site *site;
	int error;

	list_for_each_entry(site, &probe->sites, node) {
		error = add_hook(probe, &site->hook);
		if (error) {
			release(common);
			return error;
		}
		site->is_hooked = true;
	}
	return 0;
}

static const char *obstacle(struct ktrail_event *event)
{
	struct user_probe *probe =
		container_of(event, struct user_probe, event);

	return READ_ONCE(probe->nr_sites) ?
		       NULL :
		       "lttng-tools has given it no place in the file";
}

static const struct ktrail_event_ops ops = {
	.obstacle = obstacle,
};

static int ignore_hit(UPROBE_HANDLER_ARGUMENTS(consumer, regs))
{
	return 0;
}

static bool is_trial_mm(UPROBE_FILTER_ARGUMENTS(consumer, mm))
{
	return mm ==
	       container_of(consumer, struct site, trial.consumer)->trial_mm;
}

/*
 * The kernel looks at the instruction only when a process maps it, and then
 * tells nobody that it gives up. So the caller maps it, for a moment, while an
 * error can still reach the user.
 */
static int try_site(struct site *site)
{
	struct user_probe *probe = site->probe;
	unsigned long address = vm_mmap(probe->file, 0, PAGE_SIZE, PROT_READ,
					MAP_PRIVATE,
					site->hook.offset & PAGE_MASK);
	int error;

	if (IS_ERR_VALUE(address))
		return refuse_probe(probe->name, address,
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
	return refuse_probe(name, -EPERM,
			    "a user-space probe needs CAP_SYS_ADMIN");
}

static int add_site(struct ktrail_probe *common, u64 offset)
{
	struct user_probe *probe =
		container_of(common, struct user_probe, probe);
	struct site *site;
	int error = check_privilege(probe->name);

	if (error)
		return error;
	if (offset >= i_size_read(probe->inode))
		return refuse_probe(probe->name, -EINVAL,
				    "its offset is past the end of the file");
	list_for_each_entry(site, &probe->sites, node) {
		if (site->hook.offset == offset)
			return 0;
	}
	if (probe->nr_sites == MAX_SITES)
		return refuse_probe(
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

static void destroy(struct ktrail_probe *common)
{
	struct user_probe *probe =
		container_of(common, struct user_probe, probe);
	struct site *site, *next;

	/* For the trials. */
	uprobe_hooks_wait();
	list_for_each_entry_safe(site, next, &probe->sites, node)
		kfree(site);
	iput(probe->inode);
	fput(probe->file);
	kfree(probe);
}

static struct ktrail_probe *create_in(struct file *file, const char *name)
{
	struct inode *inode = d_real_inode(file->f_path.dentry);
	struct user_probe *probe;

	if (!S_ISREG(inode->i_mode))
		return ERR_PTR(refuse_probe(name, -EINVAL,
					    "it is not in a regular file"));

	probe = kzalloc(sizeof(*probe), GFP_KERNEL);
	if (!probe)
		return ERR_PTR(-ENOMEM);

	ihold(inode);
	probe->inode = inode;
	probe->file = get_file(file);
	INIT_LIST_HEAD(&probe->sites);
	strscpy(probe->name, name, sizeof(probe->name));
	probe->event = (struct ktrail_event){
		.name = probe->name,
		.payload = CTF_STRUCT_OF(fields),
		.ops = &ops,
	};
	probe->probe = (struct ktrail_probe){
		.events = &probe->event,
		.nr_events = 1,
		.add_site = add_site,
		.prepare = prepare,
		.release = release,
		.destroy = destroy,
	};
	return &probe->probe;
}

struct ktrail_probe *
ktrail_uprobe_create(const struct ktrail_abi_event *description)
{
	const char *name = description->name;
	struct ktrail_probe *probe;
	struct file *file;
	int error = check_privilege(name);

	if (error)
		return ERR_PTR(error);

	/* The rule by which the kernel closes its own uprobe_events. */
	error = security_locked_down(LOCKDOWN_TRACEFS);
	if (error)
		return ERR_PTR(refuse_probe(name, error, LOCKED_DOWN));

	file = fget(description->details.uprobe.fd);
	if (!file)
		return ERR_PTR(
			refuse_probe(name, -EBADF, "its file is not open"));
	probe = create_in(file, name);
	fput(file);
	return probe;
}
