// SPDX-License-Identifier: GPL-2.0
#include "src/listing.h"

#include <linux/mm.h>
#include <linux/slab.h>

#include "src/catalogue.h"
#include "src/memory.h"
#include "src/request.h"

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
	if (event->kind != KTRAIL_SYSCALL_ENTRY || event->is_second_reading ||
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

	if (memory_is_short())
		return NULL;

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

int listing_open(line_writer *write_line, const void *context)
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

int listing_open_tracepoints(void)
{
	return listing_open(tracepoint_line, NULL);
}

int listing_open_syscalls(void)
{
	return listing_open(syscall_line, NULL);
}
