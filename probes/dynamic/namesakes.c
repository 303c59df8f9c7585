// SPDX-License-Identifier: GPL-2.0
/*
 * Only /proc/kallsyms lists them, and reading that takes a tenth of a second. So
 * each reading also notes which names repeat, and most probes then need none.
 */
#include "probes/dynamic/namesakes.h"

#include <linux/file.h>
#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/kallsyms.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include <ktrail/kernel_fs.h>

/* Names are noted by their hashes. A collision costs a reading, and no more. */
#define SEEN_BITS 21
#define REPEATED_BITS 16

/* Covers the next two. */
static DEFINE_MUTEX(repeated_lock);
static DECLARE_BITMAP(repeated, 1 << REPEATED_BITS);
static int arrivals_read = -1;

static atomic_t nr_arrivals;

struct search {
	const char *module;
	size_t module_length;
	const char *name;
	unsigned long *addresses;
	int count;
	DECLARE_BITMAP(seen, 1 << SEEN_BITS);
	char text[PAGE_SIZE];
};

static u32 hash_of(const char *name, unsigned int bits)
{
	return hash_32(jhash(name, strlen(name), 0), bits);
}

/* @owner is "[MODULE]", or NULL for the kernel proper. */
static bool is_in_module(const struct search *search, const char *owner)
{
	return !search->module ||
	       (owner &&
		!strncmp(owner + 1, search->module, search->module_length) &&
		owner[1 + search->module_length] == ']');
}

/* "ADDRESS TYPE NAME", and perhaps a tab and the owner. */
static void take_line(struct search *search, char *line)
{
	const char *address = strsep(&line, " ");
	const char *type = strsep(&line, " ");
	const char *name = strsep(&line, "\t");

	if (!name || !strchr("tTwW", *type))
		return;
	if (__test_and_set_bit(hash_of(name, SEEN_BITS), search->seen))
		__set_bit(hash_of(name, REPEATED_BITS), repeated);

	if (strcmp(name, search->name) || !is_in_module(search, line))
		return;
	if (search->count < NAMESAKES_MAX)
		search->addresses[search->count] =
			simple_strtoul(address, NULL, 16);
	search->count++;
}

/* The file is a seq_file, but offers only the read() that takes user memory. */
static ssize_t read_symbols(struct kiocb *reading, char *to, size_t size)
{
	struct kvec room = { to, size };
	struct iov_iter iterator;

	iov_iter_kvec(&iterator, READ, &room, 1, size);
	return seq_read_iter(reading, &iterator);
}

static int scan(struct search *search)
{
	struct file *file = ktrail_open_proc("kallsyms");
	struct kiocb reading;
	char *line, *end;
	size_t kept = 0;
	ssize_t size;

	if (IS_ERR(file))
		return PTR_ERR(file) == -ENOENT ? 0 : PTR_ERR(file);

	init_sync_kiocb(&reading, file);
	while ((size = read_symbols(&reading, search->text + kept,
				    sizeof(search->text) - 1 - kept)) > 0) {
		search->text[kept + size] = '\0';
		for (line = search->text; (end = strchr(line, '\n'));
		     line = end + 1) {
			*end = '\0';
			take_line(search, line);
		}
		kept = strlen(line);
		memmove(search->text, line, kept);
		cond_resched();
	}
	fput(file);
	return size ?: search->count;
}

int ktrail_find_namesakes(const char *symbol, unsigned long *addresses)
{
	const char *colon = strchr(symbol, ':');
	const char *name = colon ? colon + 1 : symbol;
	int arrivals = atomic_read(&nr_arrivals) & INT_MAX;
	struct search *search;
	int result = 0;

	mutex_lock(&repeated_lock);
	if (arrivals == arrivals_read &&
	    !test_bit(hash_of(name, REPEATED_BITS), repeated))
		goto unlock;

	result = -ENOMEM;
	search = kvzalloc(sizeof(*search), GFP_KERNEL);
	if (!search)
		goto unlock;
	search->module = colon ? symbol : NULL;
	search->module_length = colon ? colon - symbol : 0;
	search->name = name;
	search->addresses = addresses;

	result = scan(search);
	if (result >= 0)
		arrivals_read = arrivals;
	kvfree(search);
unlock:
	mutex_unlock(&repeated_lock);
	return result;
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	if (state == MODULE_STATE_COMING)
		atomic_inc(&nr_arrivals);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int ktrail_namesakes_init(void)
{
	return register_module_notifier(&module_notifier);
}

void ktrail_namesakes_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
