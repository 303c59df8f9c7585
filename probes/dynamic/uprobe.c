// SPDX-License-Identifier: GPL-2.0
/*
 * Probes in a program or a library, for every process that maps its file. The
 * session daemon has turned symbols and SDT markers into offsets in that file.
 * Breakpoints are in place only while the event is attached.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/security.h>
#include <linux/slab.h>

#include <ktrail/dynamic.h>

#include "probes/dynamic/refusal.h"
#include "src/compat/uprobes.h"

#define MAX_SITES 4096

/**
 * struct user_probe - covered by the tracer's lock
 * @probe: what the tracer sees
 * @event: of all sites
 * @path: keeps the file system mounted
 * @inode: the one whose pages are mapped, which an overlay's own is not
 * @sites: of struct site
 * @nr_sites: how many
 * @name: the event's
 */
struct user_probe {
	struct ktrail_probe probe;
	struct ktrail_event event;
	struct path path;
	struct inode *inode;
	struct list_head sites;
	unsigned int nr_sites;
	char name[KTRAIL_ABI_NAME_SIZE];
};

struct site {
	struct uprobe_hook hook;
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

static int hook_site(struct site *site)
{
	int error = uprobe_hook_add(&site->hook, site->probe->inode);

	site->is_hooked = !error;
	if (!error)
		return 0;
	return refuse_probe(
		site->probe->name, error,
		error == -ENOSYS ?
			"the kernel lacks CONFIG_UPROBES" :
			"the kernel cannot put a probe at that offset of the file");
}

/* Waits for running hits, after which the sites can be hooked again or freed. */
static void unhook_sites(struct user_probe *probe)
{
	struct site *site;

	list_for_each_entry(site, &probe->sites, node) {
		if (site->is_hooked)
			uprobe_hook_remove(&site->hook, probe->inode);
		site->is_hooked = false;
	}
	uprobe_hooks_wait();
}

static int attach(struct ktrail_event *event)
{
	struct user_probe *probe =
		container_of(event, struct user_probe, event);
	struct site *site;
	int error;

	if (!probe->nr_sites)
		return refuse_probe(
			probe->name, -ENOENT,
			"lttng-tools has given it no place in the file");

	list_for_each_entry(site, &probe->sites, node) {
		error = hook_site(site);
		if (error) {
			unhook_sites(probe);
			return error;
		}
	}
	return 0;
}

static void detach(struct ktrail_event *event)
{
	unhook_sites(container_of(event, struct user_probe, event));
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
};

static int add_site(struct ktrail_probe *common, u64 offset)
{
	struct user_probe *probe =
		container_of(common, struct user_probe, probe);
	struct site *site;
	int error;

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

	/* Try the file now, while an error can still reach the user. */
	error = probe->nr_sites ? 0 : hook_site(site);
	if (error) {
		kfree(site);
		return error;
	}
	list_add_tail(&site->node, &probe->sites);
	if (!probe->nr_sites++)
		unhook_sites(probe);
	return 0;
}

static void destroy(struct ktrail_probe *common)
{
	struct user_probe *probe =
		container_of(common, struct user_probe, probe);
	struct site *site, *next;

	list_for_each_entry_safe(site, next, &probe->sites, node)
		kfree(site);
	iput(probe->inode);
	path_put(&probe->path);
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
	probe->path = file->f_path;
	path_get(&probe->path);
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
	int error;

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
