/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session with one channel, made by the module's own requests. It ends with this
 * process. A function that fails has complained, and exits unless it returns a bool.
 */
#ifndef KTRAIL_CLIENT_SESSION_H
#define KTRAIL_CLIENT_SESSION_H

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include <ktrail/abi_record.h>
#include <ktrail/dump.h>

struct stream {
	int fd;
	const char *map;
};

/**
 * struct session - its descriptors
 * @fd: its own
 * @channel: readable when a CPU has come online, and so has a new stream
 * @metadata: the stream of its text
 * @streams: one for each CPU
 * @nr_streams: how many
 */
struct session {
	int fd;
	int channel;
	struct stream metadata;
	struct stream *streams;
	size_t nr_streams;
};

/* Opens the control file, after loading the module if need be. */
int open_tracer(void);

/* The buffers are sized to the machine. Each event has its thread's ids and name. */
void session_create(struct session *session, int tracer);

/* For a caller that makes the channel, and reads nothing. */
void session_begin(struct session *session, int tracer, const char *name);

/* Each event is to have its thread's ids and name, its call stacks, or its cgroup's id. */
void session_add_thread_ids(struct session *session);
void session_add_stacks(struct session *session);
void session_add_cgroup_ids(struct session *session);

/* Returns a rule's descriptor. @kind is an enum ktrail_abi_instrumentation. */
int session_add_rule(struct session *session, unsigned int kind,
		     const char *pattern);

/* Takes the streams of the CPUs that have none yet. */
void session_open_streams(struct session *session);

/**
 * struct reader - where a session's bytes go
 * @take_text: more metadata. It comes before the packets that need it
 * @take_packet: @index is its stream's, in @streams
 *
 * Each gives false if it has failed, and has complained.
 */
struct reader {
	bool (*take_text)(struct reader *reader, const char *text, size_t size);
	bool (*take_packet)(struct reader *reader, size_t index,
			    const struct ktrail_dump_packet *packet,
			    size_t size);
};

bool session_read_text(struct session *session, struct reader *reader);

/* Passes on the ready packets of one stream, but at most a ring of them. */
bool session_read_packets(struct session *session, size_t index,
			  struct reader *reader);

#endif
