// SPDX-License-Identifier: GPL-2.0
/* Uses <ktrail/events.h>, well and badly. Its parameters are its commands. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/workqueue.h>

#include "author.h"

static bool wide, forgetful;
module_param(wide, bool, 0);
MODULE_PARM_DESC(wide, "Gives author_count another description");
module_param(forgetful, bool, 0);
MODULE_PARM_DESC(forgetful, "Leaves author_count registered");

static struct ctf_field count_fields[] = { { "count", CTF_UINT(8) } };
static struct ktrail_module_event count_event =
	KTRAIL_EVENT_INIT("author_count", count_fields);

/* Counts how often its argument was evaluated. */
static int emit_count(void)
{
	static unsigned int count;

	ktrail_emit(&count_event, ktrail_int(++count));
	return 0;
}

static const struct ctf_type byte = CTF_UINT(8);
static const struct ctf_field slow_fields[] = {
	{ "bytes", CTF_ARRAY_OF(&byte, 1) },
};
static struct ktrail_module_event slow_event =
	KTRAIL_EVENT_INIT("author_slow", slow_fields);
static bool has_begun, has_ended;

static void give_slowly(struct ktrail_element *element, const void *data,
			size_t index)
{
	WRITE_ONCE(has_begun, true);
	mdelay(300);
	ktrail_put(element, ktrail_int(1));
	WRITE_ONCE(has_ended, true);
}

static void emit_slowly(struct work_struct *work)
{
	ktrail_emit(&slow_event, ktrail_each(give_slowly, NULL, 1));
}

/* Call it on CPU 0. Fails unless unregistering waits for a hit on CPU 1. */
static int unregister_during_hit(void)
{
	static DECLARE_WORK(work, emit_slowly);
	int error = ktrail_register(&slow_event);

	if (error)
		return error;
	schedule_work_on(1, &work);
	while (!READ_ONCE(has_begun) && work_busy(&work))
		cond_resched();
	ktrail_unregister(&slow_event);
	error = READ_ONCE(has_ended) ? 0 : -EIO;
	flush_work(&work);
	return error;
}

static int run(const char *text, const struct kernel_param *parameter)
{
	int (*command)(void) = parameter->arg;

	return command();
}

module_param_call(count, run, NULL, emit_count, 0200);
module_param_call(kinds, run, NULL, emit_kinds, 0200);
module_param_call(mistakes, run, NULL, make_mistakes, 0200);
module_param_call(refusals, run, NULL, try_refusals, 0200);
module_param_call(slow, run, NULL, unregister_during_hit, 0200);

static int __init author_init(void)
{
	if (wide)
		count_fields[0].type.bits = 32;
	return ktrail_register(&count_event);
}

static void __exit author_exit(void)
{
	if (!forgetful)
		ktrail_unregister(&count_event);
}

module_init(author_init);
module_exit(author_exit);

MODULE_DESCRIPTION("A module with events of its own, for the tests of ktrail");
MODULE_LICENSE("GPL");
