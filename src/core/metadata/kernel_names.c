// SPDX-License-Identifier: GPL-2.0
#include "src/core/metadata/kernel_names.h"

#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include <ktrail/notes.h>

#include "src/base/compat/modules.h"
#include "src/base/symbols.h"

/* A module's symbols take several notes, each of which can be read by itself. */
#define NOTE_SIZE SZ_16K

/* For the two numbers before a name, and their separators. */
#define ENTRY_ROOM 40

/* Covers both of these. Taken before a metadata's lock. */
static DEFINE_MUTEX(followers_lock);
static LIST_HEAD(followers);
static unsigned long nr_changes = 1;

/**
 * struct note - one in the making
 * @metadata: where it goes
 * @time: from when on it holds, on the trace's clock
 * @owner: a module's name
 * @end: of the symbol that was added last
 * @length: of @text; 0 if it is not begun
 * @text: so far
 */
struct note {
	struct metadata *metadata;
	u64 time;
	const char *owner;
	unsigned long end;
	size_t length;
	char text[NOTE_SIZE];
};

static __printf(2, 3) void add(struct note *note, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	note->length += vscnprintf(note->text + note->length,
				   NOTE_SIZE - note->length, format, arguments);
	va_end(arguments);
}

/* A note lies in a comment or in a JSON string, and has no escapes. */
static void add_name(struct note *note, const char *name)
{
	for (; *name && note->length < NOTE_SIZE - 1; name++)
		note->text[note->length++] =
			(isascii(*name) && isalnum(*name)) ||
					strchr("_.$", *name) ?
				*name :
				'?';
	note->text[note->length] = '\0';
}

static void begin(struct note *note, const char *kind)
{
	add(note, "%s %llu ", kind, note->time);
	add_name(note, note->owner);
	note->end = 0;
}

static int send(struct note *note)
{
	bool is_begun = note->length;

	note->length = 0;
	return is_begun ? kt_metadata_add_note(note->metadata, note->text) : 0;
}

static int add_symbol(const char *name, unsigned long address,
		      unsigned long size, void *data)
{
	struct note *note = data;
	int error = 0;

	if (note->length + ENTRY_ROOM + strlen(name) >= NOTE_SIZE)
		error = send(note);
	if (!note->length)
		begin(note, KTRAIL_NOTE_SYMBOLS);
	add(note, address < note->end ? ";-%lx %lx " : ";%lx %lx ",
	    max(address, note->end) - min(address, note->end), size);
	add_name(note, name);
	note->end = address + size;
	return error;
}

static int send_build_id(struct note *note, const struct module *module)
{
	char id[BUILD_ID_TEXT_SIZE];

	kt_read_build_id(id, module);
	if (*id) {
		begin(note, KTRAIL_NOTE_BUILD_ID);
		add(note, " %s", id);
	}
	return send(note);
}

static int send_symbols(struct note *note, const struct module *module)
{
	return kt_for_each_symbol(module, add_symbol, note) ?: send(note);
}

static int send_gone(struct note *note)
{
	begin(note, KTRAIL_NOTE_GONE);
	return send(note);
}

static int describe(struct module *module, void *data)
{
	struct note *note = data;

	note->owner = module ? module->name : KTRAIL_NOTE_KERNEL;
	return send_build_id(note, module) ?: send_symbols(note, module);
}

static struct note *create_note(struct metadata *metadata, const char *owner)
{
	struct note *note = kvzalloc(sizeof(*note), GFP_KERNEL);

	if (note) {
		note->metadata = metadata;
		note->time = port_clock();
		note->owner = owner;
	}
	return note;
}

static int describe_all(struct kernel_names *names)
{
	struct note *note = create_note(names->metadata, "");
	int error;

	if (!note)
		return -ENOMEM;
	/* Which modules have left meanwhile is not known, so all begin anew. */
	error = names->has_kernel ? send_gone(note) : describe(NULL, note);
	names->has_kernel |= !error;
	error = error ?: kt_for_each_module(describe, note);
	kvfree(note);
	return error;
}

static void report(int error)
{
	pr_notice_ratelimited(
		"a trace will lack some of the kernel's symbols (error %d)\n",
		error);
}

void kt_kernel_names_start(struct kernel_names *names,
			   struct metadata *metadata)
{
	bool is_current;
	int error;

	if (names->is_following)
		return;
	names->metadata = metadata;
	names->is_following = true;

	/* First, so that no module falls between the two. */
	mutex_lock(&followers_lock);
	list_add(&names->node, &followers);
	is_current = names->changes_seen == nr_changes;
	names->changes_seen = nr_changes;
	mutex_unlock(&followers_lock);

	error = is_current ? 0 : describe_all(names);
	if (error) {
		report(error);
		WRITE_ONCE(names->changes_seen, 0);
	}
}

void kt_kernel_names_stop(struct kernel_names *names)
{
	if (!names->is_following)
		return;
	names->is_following = false;
	mutex_lock(&followers_lock);
	list_del(&names->node);
	mutex_unlock(&followers_lock);
}

static int describe_change(struct metadata *metadata,
			   const struct module *module, unsigned long state)
{
	struct note *note = create_note(metadata, module->name);
	int error;

	if (!note)
		return -ENOMEM;
	if (state == MODULE_STATE_COMING)
		error = send_symbols(note, module);
	else if (state == MODULE_STATE_LIVE)
		error = send_build_id(note, module);
	else
		error = send_gone(note);
	kvfree(note);
	return error;
}

static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct kernel_names *names;

	mutex_lock(&followers_lock);
	list_for_each_entry(names, &followers, node) {
		int error = describe_change(names->metadata, module, state);

		if (error)
			report(error);
		else if (READ_ONCE(names->changes_seen) == nr_changes)
			names->changes_seen++;
	}
	nr_changes++;
	mutex_unlock(&followers_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
};

int kt_kernel_names_init(void)
{
	return register_module_notifier(&module_notifier);
}

void kt_kernel_names_exit(void)
{
	unregister_module_notifier(&module_notifier);
}
