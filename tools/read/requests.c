// SPDX-License-Identifier: GPL-2.0
#include "tools/read/requests.h"

#define SECTOR_SIZE 512

/* The kernel's own form of a device number. */
#define MINOR_BITS 20

/* A request that is merged into another never completes. Disks queue far fewer than this. */
#define REQUESTS_MAX 262144

static guint hash_request(const void *key)
{
	const struct request *request = key;

	return (request->sector >> 3 ^ request->sector >> 32) * 31 +
	       request->device;
}

static gboolean is_same_request(const void *left, const void *right)
{
	const struct request *a = left, *b = right;

	return a->device == b->device && a->sector == b->sector &&
	       !a->bytes == !b->bytes;
}

GHashTable *requests_create(void)
{
	return g_hash_table_new_full(hash_request, is_same_request, g_free,
				     NULL);
}

/* A flush has no sectors, and its events disagree on the first. */
static struct request request_of(const struct event *event)
{
	uint64_t bytes = (uint32_t)field_number(event->fields, "nr_sector", 0) *
			 (uint64_t)SECTOR_SIZE;

	return (struct request){
		.device = field_number(event->fields, "dev", 0),
		.sector = bytes ? field_number(event->fields, "sector", 0) : 0,
		.bytes = bytes,
		.flags = field_number(event->fields, "rwbs", 0),
		.begin = event->time,
	};
}

void take_request_start(struct machine *machine, struct thread *thread,
			const struct event *event)
{
	struct request request = request_of(event);
	struct request *earlier =
		g_hash_table_lookup(machine->requests, &request);

	thread->activity.has_begun_io = true;
	request.is_issued = event->kind->role == ROLE_REQUEST_ISSUE;
	/* It goes on from the queue to the device, or a full device has sent it back. */
	if (earlier && (earlier->is_issued || request.is_issued) &&
	    !is_unsure_since(machine, earlier->nr_losses)) {
		earlier->is_issued = true;
		return;
	}

	if (g_hash_table_size(machine->requests) == REQUESTS_MAX)
		g_hash_table_remove_all(machine->requests);
	request.pid = thread->process->pid;
	strcpy(request.name,
	       *thread->process->name ? thread->process->name : thread->name);
	request.nr_losses = machine->nr_losses;
	g_hash_table_add(machine->requests,
			 g_memdup2(&request, sizeof(request)));
}

bool ends_known_request(const struct machine *machine,
			const struct event *event)
{
	struct request end = request_of(event);

	return g_hash_table_contains(machine->requests, &end);
}

void take_request_end(struct machine *machine, const struct event *event)
{
	struct request end = request_of(event);
	struct request *request = g_hash_table_lookup(machine->requests, &end);

	if (!request)
		return;
	/* Others may have been merged into it. */
	request->bytes = end.bytes;
	request->end = event->time;
	request->error = -(uint32_t)field_number(event->fields, "error", 0);
	request->is_unsure = is_unsure_since(machine, request->nr_losses);
	NOTIFY(machine, request, request);
	g_hash_table_remove(machine->requests, request);
}

void take_dumped_device(struct machine *machine, const struct event *event)
{
	g_hash_table_insert(
		machine->device_names,
		GUINT_TO_POINTER(field_number(event->fields, "dev", 0)),
		(char *)g_intern_string(field_text(event->fields, "diskname")));
}

const char *device_name(const struct machine *machine, uint32_t device)
{
	const char *name = g_hash_table_lookup(machine->device_names,
					       GUINT_TO_POINTER(device));
	char numbers[32];

	if (name)
		return name;
	g_snprintf(numbers, sizeof(numbers), "%u:%u", device >> MINOR_BITS,
		   device & ((1 << MINOR_BITS) - 1));
	return g_intern_string(numbers);
}
