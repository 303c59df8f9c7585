// SPDX-License-Identifier: GPL-2.0
/*
 * Only /proc/kallsyms lists them, and reading that takes a tenth of a second. So
 * each reading also notes which names repeat, and most probes then need none.
 */
#include "probes/kprobes/kprobes.h"

#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "probes/common/common.h"
#include "src/base/compat/modules.h"

/* Names are noted by their hashes. A collision costs a reading, and no more. */
#define SEEN_BITS 21
#define REPEATED_BITS 16

/* Covers @repeated, and the value of @nr_arrivals for which that was filled. */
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
};

static u32 hash_of(const char *name, unsigned int bits)
{
	return hash_32(jhash(name, strlen(name), 0), bits);
}

static bool is_in_module(const struct search *search, const char *module)
{
	return !search->module ||
	       (*module &&
		!strncmp(module, search->module, search->module_length) &&
		!module[search->module_length]);
}

static void take_symbol(const struct text_symbol *symbol, void *data)
{
	struct search *search = data;

	if (__test_and_set_bit(hash_of(symbol->name, SEEN_BITS), search->seen))
		__set_bit(hash_of(symbol->name, REPEATED_BITS), repeated);

	if (strcmp(symbol->name, search->name) ||
	    !is_in_module(search, symbol->module))
		return;
	if (search->count < NAMESAKES_MAX)
		search->addresses[search->count] = symbol->address;
	search->count++;
}

int kt_find_namesakes(const char *symbol, unsigned long *addresses)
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

	result = kt_for_each_text_symbol(take_symbol, search) ?: search->count;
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

int kt_namesakes_init(void)
{
	return register_module_notifier(&module_notifier);
}

void kt_namesakes_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
