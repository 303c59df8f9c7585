// SPDX-License-Identifier: GPL-2.0
/*
 * Makes wrong requests about filters, probes, notifiers, counters and maps, and
 * prints "what: errno's name" for each.
 */
#define _GNU_SOURCE
#include <stdint.h>

#include "client.h"
#include "include/uapi/ktrail/abi_counter.h"

#define BAD_POINTER ((void *)16)
#define ADDRESS(object) ((uintptr_t)(object))

static int session, channel, group;

struct bytecode {
	struct ktrail_abi_bytecode envelope;
	__u8 code[10];
};

static void try_filters(void)
{
	struct ktrail_abi_event logger = { .name = "lttng_logger" };
	int rule = MUST(ioctl(channel, KTRAIL_EVENT, &logger));
	/* The literal 1, and the end. */
	struct bytecode one = { { 10, 10, 0 }, { 65, 1, [9] = 1 } }, bad = one;
	__u64 offset = 0;

	show("filter pointer", ioctl(rule, KTRAIL_FILTER, BAD_POINTER));
	bad.envelope.size = -1;
	show("filter of 4 GiB", ioctl(rule, KTRAIL_FILTER, &bad));
	bad.envelope.size = 9;
	show("code past the end", ioctl(rule, KTRAIL_FILTER, &bad));
	show("capture for a channel", ioctl(rule, KTRAIL_CAPTURE, &one));
	show("site of a tracepoint", ioctl(rule, KTRAIL_ADD_CALLSITE, &offset));
	show("first filter", ioctl(rule, KTRAIL_FILTER, &one));
	show("second filter", ioctl(rule, KTRAIL_FILTER, &one));
	show("filter after enabling",
	     ioctl(enable_logger(channel), KTRAIL_FILTER, &one));
}

static void try_probes(void)
{
	struct ktrail_abi_event probe = { "p", KTRAIL_ABI_KRETPROBE, 0, 0, {} };
	__u64 offset = -1;
	int rule;

	show("probe at 0", ioctl(channel, KTRAIL_EVENT, &probe));
	memset(probe.details.kprobe.symbol, 'x', KTRAIL_ABI_NAME_SIZE);
	show("endless symbol", ioctl(channel, KTRAIL_EVENT, &probe));
	strcpy(probe.details.kprobe.symbol, "ksys_sync");
	probe.details.kprobe.offset = 1ULL << 32;
	show("offset 2^32", ioctl(channel, KTRAIL_EVENT, &probe));

	probe.instrumentation = KTRAIL_ABI_UPROBE;
	probe.details.uprobe.fd = -1;
	show("probe in no file", ioctl(channel, KTRAIL_EVENT, &probe));
	probe.details.uprobe.fd = MUST(open("/", O_RDONLY));
	show("probe in a folder", ioctl(channel, KTRAIL_EVENT, &probe));
	probe.details.uprobe.fd = MUST(open("/proc/self/exe", O_RDONLY));
	rule = MUST(ioctl(channel, KTRAIL_EVENT, &probe));
	show("site past the end", ioctl(rule, KTRAIL_ADD_CALLSITE, &offset));
	show("site pointer", ioctl(rule, KTRAIL_ADD_CALLSITE, BAD_POINTER));
}

static void try_notifiers(void)
{
	struct ktrail_abi_fixed_counter counter = { .nr_dimensions = 1 };
	struct ktrail_abi_notifier notifier = { .error_slot = 8 };
	struct ktrail_abi_fixed_read read = { .index.nr_dimensions = 1 };
	int errors;

	MUST(ioctl(group, KTRAIL_NOTIFICATION_FD));
	show("second reader", ioctl(group, KTRAIL_NOTIFICATION_FD));
	show("no slots", ioctl(group, KTRAIL_COUNTER_FIXED, &counter));
	counter.dimensions[0].nr_slots = (1ULL << 32) + 1;
	show("2^32 slots", ioctl(group, KTRAIL_COUNTER_FIXED, &counter));
	counter.dimensions[0].nr_slots = 8;
	errors = MUST(ioctl(group, KTRAIL_COUNTER_FIXED, &counter));
	show("second counter", ioctl(group, KTRAIL_COUNTER_FIXED, &counter));
	show("error slot 8 of 8", ioctl(group, KTRAIL_NOTIFIER, &notifier));
	show("notifier pointer", ioctl(group, KTRAIL_NOTIFIER, BAD_POINTER));

	show("reading CPU 0", ioctl(errors, KTRAIL_READ_FIXED, &read));
	read.cpu = -1;
	show("reading CPU -1", ioctl(errors, KTRAIL_READ_FIXED, &read));
	read.index.slots[0] = 8;
	show("reading slot 8 of 8", ioctl(errors, KTRAIL_READ_FIXED, &read));
	read.zero[31] = 1;
	show("reserved byte", ioctl(errors, KTRAIL_READ_FIXED, &read));
}

static void try_captures(void)
{
	struct ktrail_abi_notifier logger = { .event.name = "lttng_logger" };
	int notifier = MUST(ioctl(group, KTRAIL_NOTIFIER, &logger));
	/* A field, the end, and the field's name. */
	struct bytecode field = { { 10, 4, 0 },
				  { 59, [3] = 1, [6] = 'm', 's', 'g' } };

	for (int i = 1; i < 1024; i++)
		MUST(ioctl(notifier, KTRAIL_CAPTURE, &field));
	show("capture 1024", ioctl(notifier, KTRAIL_CAPTURE, &field));
	show("capture 1025", ioctl(notifier, KTRAIL_CAPTURE, &field));
}

static void try_long_keys(int map)
{
	struct {
		struct ktrail_abi_map_rule rule;
		struct ktrail_abi_key key;
		struct ktrail_abi_token token;
		char text[1025];
	} request = {
		{ sizeof(request.rule), 0, { .name = "lttng_logger" }, 1 },
		{ sizeof(request.key), 0, 1 },
		{ sizeof(request.token), KTRAIL_TOKEN_TEXT, 1024 },
		"",
	};

	memset(request.text, 'k', 1023);
	show("key of 1023 bytes", ioctl(map, KTRAIL_MAP_RULE, &request));
	request.text[1023] = 'k';
	request.token.text_size++;
	show("key of 1024 bytes", ioctl(map, KTRAIL_MAP_RULE, &request));
	request.key.nr_tokens = 65;
	request.token.type = 2;
	show("key of 65 parts", ioctl(map, KTRAIL_MAP_RULE, &request));
}

static void try_keys(int map)
{
	struct {
		struct ktrail_abi_map_rule rule;
		struct ktrail_abi_key key;
		struct ktrail_abi_token token;
		char text[4];
	} good = {
		{ sizeof(good.rule), 0, { .name = "lttng_logger" }, 1 },
		{ sizeof(good.key), 0, 1 },
		{ sizeof(good.token), KTRAIL_TOKEN_TEXT, 4 },
		"key",
	}, bad = good;
	char key[4];
	__u64 slot;
	struct ktrail_abi_key_record record = {
		.size = sizeof(record),
		.key = ADDRESS(key),
		.slots = ADDRESS(&slot),
		.slots_size = sizeof(slot),
	};

	bad.text[3] = 's';
	show("endless key", ioctl(map, KTRAIL_MAP_RULE, &bad));
	bad.token.text_size = -1;
	show("key of 4 GiB", ioctl(map, KTRAIL_MAP_RULE, &bad));
	bad.token.type = 2;
	show("token type 2", ioctl(map, KTRAIL_MAP_RULE, &bad));
	show("key before any", ioctl(map, KTRAIL_KEY_RECORD, &record));

	MUST(ioctl(MUST(ioctl(map, KTRAIL_MAP_RULE, &good)), KTRAIL_ENABLE));
	MUST(ioctl(map, KTRAIL_ENABLE));
	MUST(ioctl(session, KTRAIL_START));
	show("key with no room", ioctl(map, KTRAIL_KEY_RECORD, &record));
	record.slots_size = sizeof(slot);
	MUST(ioctl(map, KTRAIL_KEY_RECORD, &record));
	printf("the key on the second try: %s\n", key);
}

static void try_maps(void)
{
	struct ktrail_abi_dimension dimension = { .nr_slots = 8 };
	struct {
		struct ktrail_abi_counter counter;
		__u32 newer;
	} settings = { .counter = { .size = sizeof(settings.counter) - 1,
				    .nr_dimensions = 1,
				    .dimension_size = sizeof(dimension),
				    .dimensions = ADDRESS(&dimension) },
		       .newer = 1 };

	show("short settings", ioctl(session, KTRAIL_COUNTER, &settings));
	settings.counter.size = sizeof(settings);
	show("unknown settings", ioctl(session, KTRAIL_COUNTER, &settings));
	settings.newer = 0;
	try_long_keys(MUST(ioctl(session, KTRAIL_COUNTER, &settings)));
	try_keys(MUST(ioctl(session, KTRAIL_COUNTER, &settings)));
}

int main(void)
{
	int control = MUST(open(KTRAIL_CONTROL_PATH, O_RDWR));

	session = MUST(ioctl(control, KTRAIL_SESSION));
	group = MUST(ioctl(control, KTRAIL_NOTIFIER_GROUP));
	channel = MUST(open_channel(session, KTRAIL_CHANNEL,
				    mmap_channel(4096, 2, 0)));
	try_filters();
	try_probes();
	try_notifiers();
	try_captures();
	try_maps();
	return 0;
}
