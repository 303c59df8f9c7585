// SPDX-License-Identifier: GPL-2.0
/*
 * ring ring|bare SIZE THREADS
 *
 * Each thread stands for a CPU, and writes events of SIZE bytes to a ring of its
 * own. "bare" only reads the clock and copies, through as much memory. Prints
 * the nanoseconds that the threads took, for each event of one of them.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <stdlib.h>

#include "lib/ring/writer.h"
#include "tests/bench/now.h"

#define EVENTS 5000000
#define MAX_THREADS 2

static const struct ring_config config = {
	.slot_size = 1 << 20,
	.nr_slots = 4,
	.page_size = 4096,
	.overwrite = true,
	.uuid = (const u8[CTF_UUID_SIZE]){},
};

static char payload[4096];
static size_t size;

u64 port_clock(void)
{
	return now();
}

static void wake_nobody(struct ring *ring)
{
	(void)ring;
}

static void *write_ring(void *memory)
{
	struct ring *ring = kt_ring_init(memory, &config, wake_nobody, NULL);
	struct ctf_event_header header;

	ctf_event_header_init(&header, CTF_HEADER_COMPACT, 1);
	for (int i = 0; i < EVENTS; i++) {
		void *room = ring_reserve(ring, &header, size);

		if (!room)
			errx(1, "an event was discarded");
		memcpy(room, payload, size);
		ring_commit(ring);
	}
	if (atomic64_read(&ring->whole) < EVENTS * (header.short_size + size))
		errx(1, "events are missing");
	return NULL;
}

static void *write_bare(void *memory)
{
	void *end = memory + config.slot_size * config.nr_slots, *at = memory;

	for (int i = 0; i < EVENTS; i++) {
		u32 time = port_clock();

		if (at + sizeof(time) + size > end)
			at = memory;
		at = mempcpy(at, &time, sizeof(time));
		at = mempcpy(at, payload, size);
		barrier();
	}
	return NULL;
}

/* Left to itself, the scheduler may keep a short run's threads on one CPU. */
static pthread_t start_writer(void *(*write)(void *), void *memory, int nth)
{
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t cpus;

	sched_getaffinity(0, sizeof(cpus), &cpus);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &cpus) && nth--)
			CPU_CLR(cpu, &cpus);
	if (pthread_attr_init(&attributes) ||
	    pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus) ||
	    pthread_create(&thread, &attributes, write, memory))
		errx(1, "cannot start a thread on a CPU of its own");
	return thread;
}

int main(int argc, char **argv)
{
	size_t bytes = kt_ring_memory_size(&config);
	pthread_t threads[MAX_THREADS];
	void *memory[MAX_THREADS];
	long long began;
	int count;

	if (argc != 4)
		errx(2, "usage: ring ring|bare SIZE THREADS");
	size = atoi(argv[2]);
	count = atoi(argv[3]);
	if (size > sizeof(payload) || count > MAX_THREADS)
		errx(2, "too large a size, or too many threads");

	for (int i = 0; i < count; i++) {
		memory[i] = aligned_alloc(config.page_size, bytes);
		if (!memory[i])
			err(1, "aligned_alloc");
		explicit_bzero(memory[i], bytes);
	}
	began = now();
	for (int i = 0; i < count; i++)
		threads[i] = start_writer(strcmp(argv[1], "bare") ? write_ring :
								    write_bare,
					  memory[i], i);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%f\n", (double)(now() - began) / EVENTS);
	return 0;
}
