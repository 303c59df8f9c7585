// SPDX-License-Identifier: GPL-2.0
/* The events that modules declare with <ktrail/events.h>. */
#include <ktrail/events.h>
#include <ktrail/later.h>
#include <ktrail/route.h>
#include <ktrail/source.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "probes/modules/copy.h"
#include "probes/modules/encode.h"
#include "probes/sources.h"

/* Between two messages about one event's hits. */
#define QUIET_TIME (5 * HZ)

/**
 * struct ktrail_registration - an event that is registered, or once was
 * @event: what the tracer sees
 * @description: what @event points into
 * @declared: the author's variable, or NULL once it is unregistered
 * @node: in the list of all
 * @quiet_until: in jiffies. The hit that moves it on may write @mistake
 * @mistake: for @report
 * @report: logs it. A hit cannot, as it may hold a lock that printk() needs
 *
 * Sessions and late hits may refer to one after its module has left. So it is
 * kept, and serves again, under the same ids, if the same event returns.
 */
struct ktrail_registration {
	struct ktrail_event event;
	struct description *description;
	struct ktrail_module_event *declared;
	struct list_head node;
	unsigned long quiet_until;
	struct ctf_fault mistake;
	struct ktrail_later report;
};

/* Taken before the tracer's lock. */
static DEFINE_MUTEX(registrations_lock);
static LIST_HEAD(registrations);

static struct ktrail_registration *to_registration(struct ktrail_event *event)
{
	return container_of(event, struct ktrail_registration, event);
}

static void log_mistake(struct work_struct *work)
{
	struct ktrail_registration *registration =
		container_of(work, struct ktrail_registration, report.work);

	pr_warn("a hit of event %s is discarded: field %s: %s\n",
		registration->event.name, registration->mistake.field,
		registration->mistake.reason);
}

static void report_mistake(struct ktrail_registration *registration,
			   const struct ctf_fault *mistake)
{
	unsigned long until = READ_ONCE(registration->quiet_until);
	unsigned long now = jiffies;

	if (time_in_range_open(now, until - QUIET_TIME, until) ||
	    cmpxchg(&registration->quiet_until, until, now + QUIET_TIME) !=
		    until)
		return;
	registration->mistake = *mistake;
	ktrail_later_ask(&registration->report);
}

void __ktrail_emit(struct ktrail_module_event *declared,
		   struct ktrail_value values)
{
	static const struct ctf_fault no_room = {
		"(payload)", "it is too large for a channel's sub-buffers"
	};
	/* Pairs with the release in offer(). */
	struct ktrail_registration *registration =
		smp_load_acquire(&declared->registration);
	struct ctf_fault mistake;
	struct ktrail_event *event;
	void *payload;
	size_t size;

	if (!registration)
		return;
	event = &registration->event;

	if (unlikely(!ktrail_may_enter())) {
		ktrail_count_missed(event, 1);
		return;
	}

	payload = ktrail_stage(event);
	if (!payload)
		return;
	size = ktrail_encode(payload, &event->payload, &values, &mistake);
	if (unlikely(mistake.reason)) {
		report_mistake(registration, &mistake);
		ktrail_discard(event);
		return;
	}
	if (unlikely(size > ktrail_event_room(event)))
		report_mistake(registration, &no_room);
	ktrail_submit(event, payload, size);
}
EXPORT_SYMBOL_GPL(__ktrail_emit);

static int attach(struct ktrail_event *event)
{
	static_branch_enable(&to_registration(event)->declared->key);
	return 0;
}

static void detach(struct ktrail_event *event)
{
	static_branch_disable(&to_registration(event)->declared->key);
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
};

static struct ktrail_registration *
find_unused(const struct description *description)
{
	struct ktrail_registration *registration;

	list_for_each_entry(registration, &registrations, node)
		if (!registration->declared &&
		    ktrail_descriptions_are_equal(registration->description,
						  description))
			return registration;
	return NULL;
}

/* Takes @description over. */
static struct ktrail_registration *create(struct description *description)
{
	struct ktrail_registration *registration =
		kzalloc(sizeof(*registration), GFP_KERNEL);

	if (!registration) {
		kvfree(description);
		return NULL;
	}
	registration->description = description;
	registration->event.name = description->name;
	registration->event.payload = description->payload;
	registration->event.ops = &ops;
	registration->event.kind = KTRAIL_TRACEPOINT;
	registration->event.route = KTRAIL_ROUTE_MODULE;
	ktrail_later_init(&registration->report, log_mistake);
	list_add(&registration->node, &registrations);
	return registration;
}

static int offer(struct ktrail_module_event *declared,
		 struct description *description)
{
	struct ktrail_registration *registration = find_unused(description);
	int error;

	if (registration)
		kvfree(description);
	else
		registration = create(description);
	if (!registration)
		return -ENOMEM;

	registration->declared = declared;
	registration->quiet_until = jiffies;
	/* Before the key can be on, so that no hit is lost. */
	smp_store_release(&declared->registration, registration);

	error = ktrail_event_add_unique(&registration->event);
	if (error) {
		WRITE_ONCE(declared->registration, NULL);
		registration->declared = NULL;
	}
	return error;
}

static const char *name_fault(const char *name)
{
	if (!name || !*name)
		return "it has no name";
	if (strlen(name) >= KTRAIL_NAME_SIZE)
		return "its name is longer than 255 bytes";
	/* It ends a name in the list that lttng-tools reads. */
	if (strchr(name, ';'))
		return "its name has a semicolon";
	return NULL;
}

static int refuse(const struct ktrail_module_event *event, const char *reason,
		  int error)
{
	pr_warn("event %s is refused: %s\n", event->name ?: "", reason);
	return error;
}

static int register_locked(struct ktrail_module_event *event)
{
	const char *reason = name_fault(event->name);
	struct description *description;
	struct ctf_fault fault;
	int error;

	if (reason)
		return refuse(event, reason, -EINVAL);
	if (event->registration)
		return refuse(event, "it is registered already", -EBUSY);

	description =
		ktrail_copy_description(event->name, &event->payload, &fault);
	if (description == ERR_PTR(-EINVAL))
		pr_warn("event %s is refused: field %s: %s\n", event->name,
			fault.field, fault.reason);
	if (IS_ERR(description))
		return PTR_ERR(description);

	error = offer(event, description);
	return error == -EEXIST ? refuse(event, "its name is taken", error) :
				  error;
}

int ktrail_register(struct ktrail_module_event *event)
{
	int error;

	mutex_lock(&registrations_lock);
	error = register_locked(event);
	mutex_unlock(&registrations_lock);
	return error;
}
EXPORT_SYMBOL_GPL(ktrail_register);

static void withdraw(struct ktrail_registration *registration)
{
	ktrail_event_withdraw(&registration->event);
	WRITE_ONCE(registration->declared->registration, NULL);
	registration->declared = NULL;

	/* A hit has preemption off for as long as it reads the author's data. */
	synchronize_rcu();
	ktrail_later_sync(&registration->report);
}

void ktrail_unregister(struct ktrail_module_event *event)
{
	mutex_lock(&registrations_lock);
	if (event->registration)
		withdraw(event->registration);
	mutex_unlock(&registrations_lock);
}
EXPORT_SYMBOL_GPL(ktrail_unregister);

/* Withdraws the events whose keys the kernel is about to free. */
static int module_changed(struct notifier_block *block, unsigned long state,
			  void *module)
{
	struct ktrail_registration *registration;

	if (state == MODULE_STATE_COMING)
		return NOTIFY_DONE;

	mutex_lock(&registrations_lock);
	list_for_each_entry(registration, &registrations, node) {
		unsigned long address = (unsigned long)registration->declared;

		if (!address || !(state == MODULE_STATE_LIVE ?
					  within_module_init(address, module) :
					  within_module(address, module)))
			continue;
		pr_warn("event %s was left registered by its module\n",
			registration->event.name);
		withdraw(registration);
	}
	mutex_unlock(&registrations_lock);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_changed,
	/* Before the kernel forgets the module's static keys. */
	.priority = 2,
};

static int modules_init(void)
{
	return register_module_notifier(&module_notifier);
}

/* A module that can register an event keeps ktrail loaded, so none is left. */
static void modules_exit(void)
{
	struct ktrail_registration *registration, *next;

	unregister_module_notifier(&module_notifier);
	list_for_each_entry_safe(registration, next, &registrations, node) {
		kvfree(registration->description);
		kfree(registration);
	}
}

const struct ktrail_source ktrail_module_source = {
	.init = modules_init,
	.exit = modules_exit,
};
