// SPDX-License-Identifier: GPL-2.0
/* The events that modules declare with <ktrail/events.h>. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include <ktrail/route.h>

#include "probes/common/common.h"
#include "probes/modules/modules.h"
#include "src/base/compat/modules.h"
#include "src/base/deferred.h"

KTRAIL_DECLARE_SOURCE(module);

/* Between two messages about one event's hits. */
#define QUIET_TIME (5 * HZ)

/**
 * struct ktrail_registration - an event, from its registration to its last reference
 * @event: what the core sees
 * @description: what @event points into
 * @declared: the author's variable. Valid until it is unregistered
 * @quiet_until: in jiffies. The hit that moves it on may write @mistake
 * @mistake: for @report
 * @report: logs it. A hit cannot, as it may hold a lock that printk() needs
 */
struct ktrail_registration {
	struct ktrail_event event;
	struct description *description;
	struct ktrail_module_event *declared;
	unsigned long quiet_until;
	struct ctf_fault mistake;
	struct deferred_call report;
};

/* Covers each change of the source's events. Taken before the core's lock. */
static DEFINE_MUTEX(registrations_lock);

/* Under that lock. A built-in ktrail can be called before it starts, or after it has failed to. */
static bool is_running;

/* Hits under way where RCU is not watching, which a grace period does not wait for. */
static atomic_t nr_unwatched_hits;

static struct ktrail_registration *to_registration(struct ktrail_event *event)
{
	return container_of(event, struct ktrail_registration, event);
}

static void log_mistake(struct work_struct *work)
{
	struct ktrail_registration *registration =
		container_of(work, struct ktrail_registration, report.work);

	pr_warn("a hit of event %s is discarded: field %s: %s\n",
		registration->event.names.name, registration->mistake.field,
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
	kt_deferred_queue(&registration->report);
}

static void record(struct ktrail_registration *registration,
		   const struct ktrail_value *values)
{
	static const struct ctf_fault no_room = {
		"(payload)", "it is too large for a channel's sub-buffers"
	};
	struct ktrail_event *event = &registration->event;
	void *payload = ktrail_stage(event);
	struct ctf_fault mistake;
	size_t size;

	if (!payload)
		return;
	size = kt_encode(payload, &event->payload, values, &mistake);
	if (unlikely(mistake.reason)) {
		report_mistake(registration, &mistake);
		ktrail_discard(event);
		return;
	}
	if (unlikely(size > ktrail_event_room(event)))
		report_mistake(registration, &no_room);
	ktrail_submit(event, payload, size);
}

static noinline void count_unwatched_hit(struct ktrail_module_event *declared)
{
	struct ktrail_registration *registration;

	/* Pairs with wait_for_hits(): it waits for us, or we find no registration. */
	atomic_inc(&nr_unwatched_hits);
	smp_mb__after_atomic();
	registration = smp_load_acquire(&declared->registration);
	if (registration)
		ktrail_count_missed(&registration->event, 1);
	atomic_dec_return_release(&nr_unwatched_hits);
}

void __ktrail_emit(struct ktrail_module_event *declared,
		   struct ktrail_value values)
{
	struct ktrail_registration *registration;

	/* This keeps the registration from being freed. */
	preempt_disable_notrace();
	if (unlikely(!ktrail_may_enter())) {
		count_unwatched_hit(declared);
	} else {
		/* Pairs with the release in add_registration(). */
		registration = smp_load_acquire(&declared->registration);
		if (registration)
			record(registration, &values);
	}
	preempt_enable_notrace();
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

static void free_registration(struct ktrail_event *event)
{
	kvfree(to_registration(event)->description);
	kfree(to_registration(event));
}

static const struct ktrail_event_ops ops = {
	.attach = attach,
	.detach = detach,
	.free = free_registration,
};

/* Makes new hits return at once, and waits for those under way. */
static void wait_for_hits(struct ktrail_registration *registration)
{
	WRITE_ONCE(registration->declared->registration, NULL);
	/* This is also the barrier that pairs with count_unwatched_hit(). */
	synchronize_rcu();
	atomic_cond_read_acquire(&nr_unwatched_hits, !VAL);
	kt_deferred_sync(&registration->report);
}

/* Takes over @description. */
static int add_registration(struct ktrail_module_event *declared,
			    struct description *description)
{
	struct ktrail_registration *registration =
		kzalloc(sizeof(*registration), GFP_KERNEL);
	int error;

	if (!registration) {
		kvfree(description);
		return -ENOMEM;
	}
	registration->event.names.name = description->name;
	registration->event.payload = description->payload;
	registration->event.ops = &ops;
	registration->event.route = KTRAIL_ROUTE_MODULE;
	registration->event.preempt_levels = 1;
	registration->description = description;
	registration->declared = declared;
	registration->quiet_until = jiffies;
	kt_deferred_init(&registration->report, log_mistake);

	/* Before the key can be on, so that no hit is lost. */
	smp_store_release(&declared->registration, registration);
	error = ktrail_event_add(&kt_module_source, &registration->event);
	if (error) {
		wait_for_hits(registration);
		free_registration(&registration->event);
	}
	return error;
}

static bool has_name(const struct ktrail_event *event, void *name)
{
	const struct event_names *names = &event->names;

	return !names->side && (!strcmp(name, names->name) ||
				(names->alias && !strcmp(name, names->alias)));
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

	if (reason)
		return refuse(event, reason, -EINVAL);
	if (!is_running)
		return refuse(event, "ktrail has not started", -ENODEV);
	if (event->registration)
		return refuse(event, "it is registered already", -EBUSY);

	description = kt_copy_description(event->name, &event->payload, &fault);
	if (description == ERR_PTR(-EINVAL))
		pr_warn("event %s is refused: field %s: %s\n", event->name,
			fault.field, fault.reason);
	if (IS_ERR(description))
		return PTR_ERR(description);

	if (!ktrail_for_each_listed(has_name, (void *)event->name))
		return add_registration(event, description);
	kvfree(description);
	return refuse(event, "its name is taken", -EEXIST);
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
	wait_for_hits(registration);
	ktrail_event_put(&registration->event);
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
	struct ktrail_registration *registration, *next;

	if (state == MODULE_STATE_COMING)
		return NOTIFY_DONE;

	mutex_lock(&registrations_lock);
	list_for_each_entry_safe(registration, next, &kt_module_source.events,
				 event.node) {
		unsigned long address = (unsigned long)registration->declared;

		if (!(state == MODULE_STATE_LIVE ?
			      within_module_init(address, module) :
			      within_module(address, module)))
			continue;
		pr_warn("event %s was left registered by its module\n",
			registration->event.names.name);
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

static void set_running(bool value)
{
	mutex_lock(&registrations_lock);
	is_running = value;
	mutex_unlock(&registrations_lock);
}

static int modules_init(void)
{
	int error = register_module_notifier(&module_notifier);

	set_running(!error);
	return error;
}

/* A module that can register an event keeps ktrail loaded, so none is left. */
static void modules_exit(void)
{
	set_running(false);
	unregister_module_notifier(&module_notifier);
}

struct ktrail_source kt_module_source = {
	.init = modules_init,
	.exit = modules_exit,
	.selects = kt_select_by_name,
	.list = kt_list_added,
};
