// SPDX-License-Identifier: GPL-2.0
/*
 * Interrupts the fast path at each instruction in turn, with another writer or
 * a flush. Some windows are two instructions wide, which a timer seldom hits.
 * This needs x86's trap flag; elsewhere only the model covers those windows.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>

#include "tests/unit/ring_fixture.h"

#define SLOT_SIZE 256
#define SMALL sizeof(struct record)
/* Shares a packet with no other record. */
#define BIG 155
#define EARLIER 2500
#define OUTER_TIME 3000
#define LATER (1ULL << 40)

static u64 clock_now;

u64 port_clock(void)
{
	return clock_now;
}

#if defined(__x86_64__) || defined(__i386__)

#define TRAP_FLAG 0x100

struct intruder {
	/* Of its record. Without one, it flushes. */
	size_t size;
	u64 time;
};

static struct ring *ring;
static const struct intruder *intruder;
static volatile unsigned int steps_left;
static volatile bool stepping;

/* The head after the intruder's commit, which the outer writer must publish. */
static volatile u64 must_be_whole;

static void ignore_close(struct ring *closed)
{
	CHECK(closed == ring);
}

static void write_record(u32 number, size_t size)
{
	struct record record = { number, 0, size };
	u8 *payload = reserve_record(ring, CTF_HEADER_COMPACT, &record);

	CHECK(payload);
	fill_record(payload, &record);
	ring_commit(ring);
}

/* Not instrumented: the test's time grows with the square of its length. */
__attribute__((no_sanitize("address", "undefined"), noinline)) static void
write_in_steps(const struct ctf_event_header *header)
{
	struct record *payload;

	stepping = true;
	__asm__ volatile("int3" ::: "memory");
	payload = ring_reserve(ring, header, SMALL);
	CHECK(payload);
	*payload = (struct record){ 1, 0, SMALL };
	ring_commit(ring);
	stepping = false;
}

static void intrude(void)
{
	clock_now = intruder->time;
	if (intruder->size) {
		write_record(2, intruder->size);
		must_be_whole = atomic64_read(&ring->head);
	} else {
		kt_ring_flush(ring);
	}
	clock_now = OUTER_TIME;
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];

	CHECK(signal == info->si_signo);
	*flags &= ~TRAP_FLAG;
	if (!stepping)
		return;
	if (--steps_left)
		*flags |= TRAP_FLAG;
	else
		intrude();
}

/* Returns a bit for each record's number. */
static unsigned int drain(void)
{
	struct decoder decoder = { .form = CTF_HEADER_COMPACT };
	struct decoded_event event;
	struct ring_packet packet;
	unsigned int seen = 0;

	kt_ring_flush(ring);
	while (kt_ring_get_oldest(ring, &packet)) {
		decode_packet(&decoder, ring, &packet);
		while (decode_event(&decoder, &event)) {
			CHECK(!(seen & 1 << event.record.number));
			seen |= 1 << event.record.number;
			CHECK(event.record.number != 1 ||
			      event.time >= OUTER_TIME);
			CHECK(event.record.number != 2 ||
			      event.time >= intruder->time);
		}
		kt_ring_consume(ring, &packet);
	}
	return seen;
}

/* Returns false if the writer was done before @step. */
static bool interrupt_at(unsigned int step)
{
	struct ctf_event_header header;
	bool interrupted;

	ctf_event_header_init(&header, CTF_HEADER_COMPACT, 0);
	clock_now = EARLIER - 1;
	ring = new_ring(SLOT_SIZE, 4, false, ignore_close);
	write_record(0, SMALL);

	clock_now = OUTER_TIME;
	must_be_whole = 0;
	steps_left = step;
	write_in_steps(&header);
	interrupted = !steps_left;

	CHECK(atomic64_read(&ring->whole) >= must_be_whole);
	CHECK(drain() == (interrupted && intruder->size ? 7 : 3));
	free(ring);
	return interrupted;
}

int main(void)
{
	static const struct intruder intruders[] = {
		{ SMALL, EARLIER },
		{ BIG, LATER },
		{ 0, LATER },
	};
	struct sigaction action = {
		.sa_sigaction = on_trap,
		.sa_flags = SA_SIGINFO,
	};
	unsigned int step;
	size_t i;

	CHECK(!sigaction(SIGTRAP, &action, NULL));
	for (i = 0; i < ARRAY_SIZE(intruders); i++) {
		intruder = &intruders[i];
		for (step = 1; interrupt_at(step);)
			step++;
		CHECK(step > 30);
	}
	return 0;
}

#else

int main(void)
{
	puts("no trap flag on this machine");
	return 0;
}

#endif
