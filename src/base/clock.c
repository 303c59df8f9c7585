// SPDX-License-Identifier: GPL-2.0
/*
 * All sessions share one clock. It is chosen when the first of them is created,
 * and stays until the streams of the last are closed.
 */
#include "src/base/clock.h"

#include <linux/mutex.h>
#include <linux/rcupdate.h>

#include <ktrail/clock.h>

#include "lib/ctf/check.h"
#include "src/base/host.h"

#define KERNEL_CLOCK_NAME "monotonic"

/* Covers the key and all below. */
static DEFINE_MUTEX(clock_lock);
static unsigned long nr_users;

/* Also read without the lock, with preemption off. */
static const struct ktrail_clock *registered;

/* What users need of a module's clock, even after it is unregistered. */
static struct {
	struct module *owner;
	char name[KTRAIL_CLOCK_NAME_SIZE];
	char description[KTRAIL_CLOCK_DESCRIPTION_SIZE];
	uuid_t uuid;
	u64 frequency;
	s64 offset;
	u64 last_reading;
} kept;

static u64 read_module_clock(void)
{
	const struct ktrail_clock *clock;
	u64 now;

	preempt_disable_notrace();
	/* Pairs with the release in ktrail_clock_unregister(). */
	clock = smp_load_acquire(&registered);
	now = clock ? clock->read() : kept.last_reading;
	preempt_enable_notrace();
	return now;
}

static bool has_module_clock(void)
{
	return static_key_enabled(&kt_port_has_clock);
}

void kt_clock_get(void)
{
	mutex_lock(&clock_lock);
	/* A module that cannot be pinned is about to take its clock away. */
	if (!nr_users++ && registered && try_module_get(kept.owner))
		static_branch_enable(&kt_port_has_clock);
	mutex_unlock(&clock_lock);
}

void kt_clock_put(void)
{
	mutex_lock(&clock_lock);
	if (!--nr_users && has_module_clock()) {
		static_branch_disable(&kt_port_has_clock);
		module_put(kept.owner);
	}
	mutex_unlock(&clock_lock);
}

const char *kt_clock_name(void)
{
	return has_module_clock() ? kept.name : KERNEL_CLOCK_NAME;
}

static s64 measure_offset(void)
{
	u64 seconds, cycles;

	if (registered->offset)
		return registered->offset();

	seconds = div64_u64_rem(read_module_clock(), kept.frequency, &cycles);
	return ktime_get_real_ns() - seconds * NSEC_PER_SEC -
	       div64_u64(cycles * NSEC_PER_SEC, kept.frequency);
}

static const u8 *unless_null(const uuid_t *uuid)
{
	return uuid_is_null(uuid) ? NULL : uuid->b;
}

struct ctf_clock kt_clock_describe(s64 asleep)
{
	struct ctf_clock clock = { .name = kt_clock_name() };

	if (!has_module_clock()) {
		clock.description = "Monotonic Clock";
		clock.uuid = unless_null(&kt_boot_id);
		clock.frequency = NSEC_PER_SEC;
		clock.offset = wall_clock_offset() - asleep;
		return clock;
	}

	mutex_lock(&clock_lock);
	if (registered)
		kept.offset = measure_offset();
	clock.description = *kept.description ? kept.description : NULL;
	clock.uuid = unless_null(&kept.uuid);
	clock.frequency = kept.frequency;
	clock.offset = kept.offset;
	mutex_unlock(&clock_lock);
	return clock;
}

/* This and state_fault() return why the clock is refused, or NULL. */
static const char *value_fault(const struct ktrail_clock *clock)
{
	if (!clock->name || !kt_ctf_is_clock_name(clock->name))
		return "its name is not a C identifier, or is a keyword of CTF";
	if (strlen(clock->name) >= KTRAIL_CLOCK_NAME_SIZE)
		return "its name is longer than 63 bytes";
	if (strlen(clock->description ?: "") >= KTRAIL_CLOCK_DESCRIPTION_SIZE)
		return "its description is longer than 255 bytes";
	if (!clock->frequency || clock->frequency > CTF_MAX_FREQUENCY)
		return "its frequency is not 1 Hz to 10 GHz";
	return clock->read ? NULL : "it has no read function";
}

static const char *state_fault(void)
{
	if (registered)
		return "another clock is registered";
	return nr_users ? "sessions exist; destroy them first" : NULL;
}

static int refuse(const struct ktrail_clock *clock, const char *reason,
		  int error)
{
	pr_err("clock %s is refused: %s\n", clock->name ?: "(unnamed)", reason);
	return error;
}

int ktrail_clock_register(const struct ktrail_clock *clock)
{
	const char *reason = value_fault(clock);

	if (reason)
		return refuse(clock, reason, -EINVAL);

	mutex_lock(&clock_lock);
	reason = state_fault();
	if (!reason) {
		kept.owner = clock->owner;
		strscpy(kept.name, clock->name, sizeof(kept.name));
		strscpy(kept.description, clock->description ?: "",
			sizeof(kept.description));
		kept.uuid = clock->uuid;
		kept.frequency = clock->frequency;
		kt_port_read_clock = read_module_clock;
		registered = clock;
	}
	mutex_unlock(&clock_lock);
	return reason ? refuse(clock, reason, -EBUSY) : 0;
}
EXPORT_SYMBOL_GPL(ktrail_clock_register);

void ktrail_clock_unregister(const struct ktrail_clock *clock)
{
	mutex_lock(&clock_lock);
	if (registered != clock)
		goto unlock;

	if (has_module_clock()) {
		pr_warn("clock %s is gone: time stands still until all sessions are destroyed\n",
			kept.name);
		kept.offset = measure_offset();
		kept.last_reading = read_module_clock();
		/* A module whose init fails is freed, pinned or not. */
		module_put(kept.owner);
		kept.owner = NULL;
	}
	/* The last reading comes first, for read_module_clock(). */
	smp_store_release(&registered, NULL);
	synchronize_rcu();
unlock:
	mutex_unlock(&clock_lock);
}
EXPORT_SYMBOL_GPL(ktrail_clock_unregister);
