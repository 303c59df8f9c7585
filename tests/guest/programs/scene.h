/* SPDX-License-Identifier: GPL-2.0 */
/* Valid arguments for requests, and the parts of a session that are made of them. */
#ifndef KTRAIL_TESTS_SCENE_H
#define KTRAIL_TESTS_SCENE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "client.h"
#include "include/uapi/ktrail/abi_counter.h"
#include "include/uapi/ktrail/abi_describe.h"
#include "include/uapi/ktrail/boot.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define ADDRESS(object) ((uintptr_t)(object))

/* The tests' guests have this many. */
#define NR_CPUS 2

#define LOGGER_PATH "/proc/lttng-logger"

enum {
	OP_RETURN = 1,
	OP_EQUAL = 12,
	OP_AT_LEAST = 16,
	OP_NUMBER = 65,
	OP_GLOB = 76,
	OP_CONTEXT_ROOT = 79,
	OP_PAYLOAD_ROOT = 81,
	OP_MEMBER = 82,
	OP_READ = 86,
};

struct program {
	struct ktrail_abi_bytecode envelope;
	__u8 bytes[80];
};

static inline void append(struct program *program, const void *bytes,
			  size_t size)
{
	memcpy(program->bytes + program->envelope.size, bytes, size);
	program->envelope.size += size;
}

/* Refers to the field @name, or to a context if that starts with "$ctx.". */
static inline struct program program_on(const char *name, const void *rest,
					size_t size)
{
	const char *context = strchr(name, '.');
	__u8 start[] = { context ? OP_CONTEXT_ROOT : OP_PAYLOAD_ROOT, OP_MEMBER,
			 2, 0 };
	struct program program = {};

	append(&program, start, sizeof(start));
	append(&program, rest, size);
	program.envelope.code_size = program.envelope.size;

	/* The table of names: the offset of the OP_MEMBER, and its name. */
	name = context ? context + 1 : name;
	append(&program, &(__u16){ 1 }, sizeof(__u16));
	append(&program, name, strlen(name) + 1);
	return program;
}

static inline struct program capture_of(const char *name)
{
	return program_on(name, (__u8[]){ OP_RETURN }, 1);
}

static inline struct program filter_comparing(const char *name, __u8 opcode,
					      __u8 number)
{
	__u8 rest[] = { OP_READ, OP_NUMBER, number, [10] = opcode, OP_RETURN };

	return program_on(name, rest, sizeof(rest));
}

/* name == "n*" */
static inline struct program filter_matching(const char *name)
{
	__u8 rest[] = { OP_READ, OP_GLOB, 'n', '*', 0, OP_EQUAL, OP_RETURN };

	return program_on(name, rest, sizeof(rest));
}

static inline struct ktrail_abi_event event_named(__u32 instrumentation,
						  const char *name)
{
	struct ktrail_abi_event event = { .instrumentation = instrumentation };

	snprintf(event.name, sizeof(event.name), "%s", name);
	return event;
}

static inline struct ktrail_abi_event tracepoint(const char *pattern)
{
	return event_named(KTRAIL_ABI_TRACEPOINT, pattern);
}

/* On the function behind umask(). */
static inline struct ktrail_abi_event kernel_probe(__u32 instrumentation)
{
	struct ktrail_abi_event event = event_named(instrumentation, "kernel");

	strcpy(event.details.kprobe.symbol, "__x64_sys_umask");
	return event;
}

static __attribute__((noipa, unused)) void probed_function(void)
{
}

/* @program is an open /proc/self/exe. */
static inline struct ktrail_abi_event user_probe(int program)
{
	struct ktrail_abi_event event = event_named(KTRAIL_ABI_UPROBE, "user");

	event.details.uprobe.fd = program;
	return event;
}

static inline __u64 probed_offset(void)
{
	extern const char __executable_start;

	return ADDRESS(probed_function) - ADDRESS(&__executable_start);
}

/* Counts under the key "key:" and the event's name. */
struct map_rule {
	struct ktrail_abi_map_rule rule;
	struct ktrail_abi_key key;
	struct ktrail_abi_token text_token;
	char text[5];
	__u32 name_token[2];
} __attribute__((packed));

static inline struct map_rule map_rule_for(struct ktrail_abi_event event)
{
	return (struct map_rule){
		{ sizeof(struct ktrail_abi_map_rule), 0, event, 1 },
		{ sizeof(struct ktrail_abi_key), 0, 2 },
		{ sizeof(struct ktrail_abi_token), KTRAIL_TOKEN_TEXT, 5 },
		"key:",
		{ 2 * sizeof(__u32), KTRAIL_TOKEN_EVENT_NAME },
	};
}

static inline struct ktrail_abi_counter
counter_with(const struct ktrail_abi_dimension *dimension)
{
	return (struct ktrail_abi_counter){
		.size = sizeof(struct ktrail_abi_counter),
		.nr_dimensions = 1,
		.dimension_size = sizeof(*dimension),
		.dimensions = ADDRESS(dimension),
	};
}

static inline struct ktrail_abi_fixed_counter fixed_counter(__u64 nr_slots)
{
	return (struct ktrail_abi_fixed_counter){
		.nr_dimensions = 1,
		.dimensions[0].nr_slots = nr_slots,
	};
}

/* If it is a perf counter, it counts page faults. */
static inline struct ktrail_abi_context context_of(__u32 kind)
{
	return (struct ktrail_abi_context){
		.kind = kind,
		.perf = { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
			  "faults" },
	};
}

/* These return a descriptor, or -1 with errno set. */

static inline int open_map(int session, __u64 nr_slots)
{
	struct ktrail_abi_dimension dimension = { .nr_slots = nr_slots };
	struct ktrail_abi_counter counter = counter_with(&dimension);

	return ioctl(session, KTRAIL_COUNTER, &counter);
}

static inline int open_rule(int channel, struct ktrail_abi_event event)
{
	return ioctl(channel, KTRAIL_EVENT, &event);
}

static inline int open_map_rule(int map, struct ktrail_abi_event event)
{
	struct map_rule rule = map_rule_for(event);

	return ioctl(map, KTRAIL_MAP_RULE, &rule);
}

static inline int open_notifier(int group, struct ktrail_abi_event event)
{
	struct ktrail_abi_notifier notifier = { .event = event };

	return ioctl(group, KTRAIL_NOTIFIER, &notifier);
}

/* Each of these returns its @rule, or exits. */

static inline int with_program(int rule, unsigned int request,
			       struct program program)
{
	MUST(ioctl(MUST(rule), request, &program));
	return rule;
}

static inline int enabled(int rule)
{
	MUST(ioctl(MUST(rule), KTRAIL_ENABLE));
	return rule;
}

static inline char *map_stream(int stream)
{
	char *map = mmap(NULL, ask(stream, KTRAIL_GET_MMAP_LEN), PROT_READ,
			 MAP_PRIVATE, stream, 0);

	if (map == MAP_FAILED)
		err(1, "mmap");
	return map;
}

static inline void write_all(int file, const void *bytes, size_t size)
{
	if (write(file, bytes, size) != (ssize_t)size)
		err(1, "write");
}

/* Consumes the closed packets, and writes them without their first @skip bytes. */
static inline void save_packets(int stream, int file, size_t skip)
{
	char *map = map_stream(stream);

	while (!ioctl(stream, KTRAIL_GET_NEXT)) {
		write_all(file,
			  map + ask(stream, KTRAIL_GET_MMAP_READ_OFFSET) + skip,
			  ask(stream, KTRAIL_GET_SUBBUF_SIZE) - skip);
		MUST(ioctl(stream, KTRAIL_PUT_NEXT));
	}
	munmap(map, ask(stream, KTRAIL_GET_MMAP_LEN));
}

static inline int open_metadata_stream(int session)
{
	int channel = MUST(
		open_channel(session, KTRAIL_METADATA, mmap_channel(0, 0, 0)));
	int stream = MUST(ioctl(channel, KTRAIL_STREAM));

	close(channel);
	return stream;
}

static inline int create_in(const char *folder, const char *name, int number)
{
	char path[256];

	snprintf(path, sizeof(path), number < 0 ? "%s/%s" : "%s/%s_%d", folder,
		 name, number);
	return MUST(creat(path, 0644));
}

/* Makes a trace of a stopped session's @channel, which has no open stream. */
static inline void save_trace(const char *folder, int session, int channel)
{
	int streams[NR_CPUS], metadata = open_metadata_stream(session), file;

	MUST(mkdir(folder, 0755));
	file = create_in(folder, "metadata", -1);
	save_packets(metadata, file, sizeof(struct ktrail_abi_metadata_packet));
	close(file);
	close(metadata);

	for (int cpu = 0; cpu < NR_CPUS; cpu++) {
		streams[cpu] = MUST(ioctl(channel, KTRAIL_STREAM));
		file = create_in(folder, "stream", cpu);
		save_packets(streams[cpu], file, 0);
		close(file);
	}
	for (int cpu = 0; cpu < NR_CPUS; cpu++)
		close(streams[cpu]);
}

#endif
