// SPDX-License-Identifier: GPL-2.0
#include "src/catalogue.h"

#include <linux/mm.h>
#include <linux/slab.h>

#include "lib/ctf/check.h"
#include "src/request.h"
#include "src/rules/routing.h"

DEFINE_MUTEX(ktrail_lock);
LIST_HEAD(ktrail_catalogue);

static bool is_recordable(const struct ktrail_event *event)
{
	struct ctf_fault fault;

	if (strlen(event->name) >= KTRAIL_NAME_SIZE)
		pr_warn("event %s is left out: its name is too long\n",
			event->name);
	else if (!ctf_is_valid(&event->payload, &fault))
		pr_warn("event %s is left out: field %s: %s\n", event->name,
			fault.field, fault.reason);
	else if (ctf_strictest_align(&event->payload) > BITS_PER_BYTE)
		pr_warn("event %s is left out: it is aligned on more than a byte\n",
			event->name);
	else
		return true;
	return false;
}

void catalogue_give_serial(struct ktrail_event *event)
{
	static atomic_long_t last_serial;

	if (!event->serial)
		event->serial = atomic_long_inc_return(&last_serial);
}

static bool is_taken(const char *name)
{
	const struct ktrail_event *event;

	list_for_each_entry(event, &ktrail_catalogue, node) {
		if (event->kind == KTRAIL_TRACEPOINT &&
		    (!strcmp(name, event->name) ||
		     (event->alias && !strcmp(name, event->alias))))
			return true;
	}
	return false;
}

static int add_event(struct ktrail_event *event, bool is_unique)
{
	int error = 0;

	if (!is_recordable(event))
		return -EINVAL;

	mutex_lock(&ktrail_lock);
	if (is_unique && is_taken(event->name)) {
		error = -EEXIST;
	} else {
		catalogue_give_serial(event);
		list_add_tail(&event->node, &ktrail_catalogue);
		route_event_added(event);
	}
	mutex_unlock(&ktrail_lock);
	return error;
}

int ktrail_event_add_unique(struct ktrail_event *event)
{
	return add_event(event, true);
}

int ktrail_event_add(struct ktrail_event *event)
{
	return add_event(event, false);
}
EXPORT_SYMBOL_GPL(ktrail_event_add);

void ktrail_event_withdraw(struct ktrail_event *event)
{
	mutex_lock(&ktrail_lock);
	route_event_withdrawn(event);
	list_del(&event->node);
	mutex_unlock(&ktrail_lock);
}
EXPORT_SYMBOL_GPL(ktrail_event_withdraw);

/* Made at once, since modules come and go while it is read. */
struct listing {
	size_t size;
	char text[];
};

static int tracepoint_line(char *to, size_t room,
			   const struct ktrail_event *event, const void *unused)
{
	if (event->kind != KTRAIL_TRACEPOINT)
		return 0;
	return snprintf(to, room, "event { name = %s; };\n", event->name);
}

static int syscall_line(char *to, size_t room, const struct ktrail_event *event,
			const void *unused)
{
	if (event->kind != KTRAIL_SYSCALL_ENTRY ||
	    event->match == KTRAIL_MATCH_ONLY_STAR)
		return 0;
	return snprintf(to, room,
			"syscall { index = %u; name = %s; bitness = %u; };\n",
			event->syscall_index, event->alias,
			event->syscall_bits);
}

static struct listing *make_listing(line_writer *write_line,
				    const void *context)
{
	const struct ktrail_event *event;
	struct listing *listing;
	size_t room = 1;

	list_for_each_entry(event, &ktrail_catalogue, node)
		room += write_line(NULL, 0, event, context);

	listing = kvzalloc(struct_size(listing, text, room), GFP_KERNEL);
	if (!listing)
		return NULL;

	list_for_each_entry(event, &ktrail_catalogue, node)
		listing->size += write_line(listing->text + listing->size,
					    room - listing->size, event,
					    context);
	return listing;
}

static ssize_t listing_read(struct file *file, char __user *to, size_t size,
			    loff_t *position)
{
	const struct listing *listing = file->private_data;

	return simple_read_from_buffer(to, size, position, listing->text,
				       listing->size);
}

static int listing_release(struct inode *inode, struct file *file)
{
	kvfree(file->private_data);
	return 0;
}

static const struct file_operations listing_fops = {
	.owner = THIS_MODULE,
	.read = listing_read,
	.release = listing_release,
};

int catalogue_list(line_writer *write_line, const void *context)
{
	struct listing *listing;
	int fd;

	mutex_lock(&ktrail_lock);
	listing = make_listing(write_line, context);
	mutex_unlock(&ktrail_lock);
	if (!listing)
		return -ENOMEM;

	fd = request_new_fd("[ktrail list]", &listing_fops, listing);
	if (fd < 0)
		kvfree(listing);
	return fd;
}

int catalogue_list_tracepoints(void)
{
	return catalogue_list(tracepoint_line, NULL);
}

int catalogue_list_syscalls(void)
{
	return catalogue_list(syscall_line, NULL);
}
