// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a writer or a flush under x86's trap flag, lets another one interrupt it
 * at each instruction in turn, and prints the ring as a crash at any instruction
 * of either would leave it. test_steps.py recovers those rings.
 *
 * For each state: a struct truth, then the ring's memory.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>

#include "tests/unit/ring_fixture.h"

#define TRAP_FLAG 0x100
#define SLOT_SIZE 256
#define NR_SLOTS 4
#define MEMORY_SIZE 2048
#define RECORD_SIZE 32

/* Record n is stamped n * TICK or later. Two ticks overflow a short stamp. */
#define TICK 100000000ULL

/* A bit for each record's number. */
struct truth {
	u64 filled;
	u64 committed;
};

struct state {
	struct truth truth;
	u8 memory[MEMORY_SIZE];
};

struct scene {
	bool overwrite;
	unsigned int records_before;
	void (*prepare)(void);
	void (*outer)(void);
	void (*intruder)(void);
};

static const struct scene *scene;
static struct ring *ring;
static volatile struct truth truth;
static u32 next_number;
static volatile unsigned int steps_left;
static volatile bool stepping;

u64 port_clock(void)
{
	return READ_ONCE(next_number) * TICK;
}

static void ignore_close(struct ring *closed)
{
	CHECK(closed == ring);
}

/* One instruction each, as an intruder sets bits too. */
static void set_bit(volatile u64 *word, u32 number)
{
	__atomic_or_fetch(word, 1ULL << number, __ATOMIC_SEQ_CST);
}

static void write_around(void (*interrupt)(void))
{
	u32 number = __atomic_fetch_add(&next_number, 1, __ATOMIC_SEQ_CST);
	struct record record = { number, 0, RECORD_SIZE };
	u8 *payload = reserve_record(ring, CTF_HEADER_COMPACT, &record);

	if (!payload)
		return;
	memcpy(payload, &record, sizeof(record));
	if (interrupt)
		interrupt();
	memset(payload + sizeof(record), number, RECORD_SIZE - sizeof(record));
	set_bit(&truth.filled, number);
	ring_commit(ring);
	set_bit(&truth.committed, number);
}

static void write_one(void)
{
	write_around(NULL);
}

/* Crosses into the next packet, and nests once more. */
static void write_three(void)
{
	write_one();
	write_around(write_one);
}

static void flush(void)
{
	kt_ring_flush(ring);
}

static void stop(void)
{
	kt_ring_flush_or_add_empty(ring);
}

static void consume(void)
{
	struct ring_packet packet;

	while (kt_ring_get_oldest(ring, &packet))
		kt_ring_consume(ring, &packet);
}

static void print_state(void)
{
	static struct state last, now;

	now.truth = truth;
	memcpy(now.memory, ring, MEMORY_SIZE);
	if (memcmp(&now, &last, sizeof(now)))
		CHECK(fwrite(&now, sizeof(now), 1, stdout));
	last = now;
}

static void run_in_steps(void (*function)(void))
{
	bool was_stepping = stepping;

	stepping = true;
	__asm__ volatile("int3" ::: "memory");
	function();
	stepping = was_stepping;
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];

	CHECK(signal == info->si_signo);
	print_state();
	if (stepping && steps_left && !--steps_left) {
		stepping = false;
		run_in_steps(scene->intruder);
		stepping = true;
	}
	*flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

/* Returns false if the outer one was done before @step. */
static bool interrupt_at(unsigned int step)
{
	static u8 memory[MEMORY_SIZE] __aligned(TEST_PAGE_SIZE);
	struct ring_config config = {
		.slot_size = SLOT_SIZE,
		.nr_slots = NR_SLOTS,
		.page_size = TEST_PAGE_SIZE,
		.overwrite = scene->overwrite,
		.uuid = (const u8 *)TEST_UUID,
		.stream_id = TEST_STREAM_ID,
	};

	CHECK(kt_ring_memory_size(&config) <= MEMORY_SIZE);
	next_number = 0;
	truth = (struct truth){};
	ring = kt_ring_init(memset(memory, 0, MEMORY_SIZE), &config,
			    ignore_close, NULL);
	while (next_number < scene->records_before)
		write_one();
	if (scene->prepare)
		scene->prepare();

	steps_left = step;
	run_in_steps(scene->outer);
	return !steps_left;
}

int main(void)
{
	/* A packet holds four records with short stamps. */
	static const struct scene scenes[] = {
		{ false, 0, NULL, write_one, write_three },
		{ true, 18, NULL, write_one, write_three },
		{ true, 20, NULL, write_one, write_three },
		{ false, 6, flush, write_one, write_three },
		{ false, 15, NULL, write_one, write_three },
		{ false, 12, consume, write_one, flush },
		{ true, 22, NULL, flush, write_three },
		{ false, 18, NULL, stop, write_one },
	};
	/* The intruder runs inside the handler, and is stepped there. */
	struct sigaction action = {
		.sa_sigaction = on_trap,
		.sa_flags = SA_SIGINFO | SA_NODEFER,
	};
	unsigned int step;

	CHECK(!sigaction(SIGTRAP, &action, NULL));
	for (scene = scenes; scene < scenes + ARRAY_SIZE(scenes); scene++) {
		for (step = 1; interrupt_at(step);)
			step++;
		CHECK(step > 30);
	}
	return 0;
}
