// SPDX-License-Identifier: GPL-2.0
/*
 * A writer thread, interrupted by two levels of signal handlers that write too,
 * against a thread that reads and flushes. Timers send signals that land on any
 * instruction. The writers also raise them, and nap, at the worst moments, so
 * that even one busy core sees deep nesting and a reader in mid-event.
 */
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "tests/unit/ring_fixture.h"

#define SLOT_SIZE 512
#define LEVELS 3
#define EVENTS_PER_LEVEL 25000
#define TIMER_PERIOD_NS 50000
#define MAX_STEP_BACK 40

/* What became of an event, as its writer saw it. */
struct fate {
	u64 packet;
	u64 time_before;
	u64 time_after;
	bool recorded;
	bool delivered;
};

struct writer {
	struct prng prng;
	u32 nr_written;
	struct fate fates[EVENTS_PER_LEVEL];
};

struct reader {
	struct prng prng;
	struct decoder decoder;
	u32 next_number[LEVELS];
	u64 beacon;
	u64 nr_beacons;
	u64 nr_extended;
	/* The numbers of the packets delivered, in rising order. */
	u64 *delivered;
	size_t nr_delivered;
	/* Of each delivered event, to compare once the writers are done. */
	u64 packets[LEVELS][EVENTS_PER_LEVEL];
	u64 times[LEVELS][EVENTS_PER_LEVEL];
};

struct scenario {
	u64 nr_slots;
	bool overwrite;
	enum ctf_header_form form;
};

static struct ring *ring;
static enum ctf_header_form form;
static struct writer writers[LEVELS];
static struct reader reader;
static atomic64_t true_time;
static bool nested_fully;
static bool writers_done;

/* The running writer's level; negative in the reader. */
static __thread volatile int level = -1;

static int level_signal(int of_level)
{
	return of_level == 1 ? SIGUSR1 : SIGUSR2;
}

static struct prng *own_prng(void)
{
	return level < 0 ? &reader.prng : &writers[level].prng;
}

static bool one_in(u64 chances)
{
	return !prng_below(own_prng(), chances);
}

/* Unlike a yield, this stays short on a busy machine. */
static void nap(void)
{
	nanosleep(&(struct timespec){ .tv_nsec = 1 }, NULL);
}

static void invite_trouble(void)
{
	if (level >= 0 && level < LEVELS - 1 && one_in(8))
		raise(level_signal(level + 1));
	if (one_in(64))
		nap();
}

/* Ticks with each reading, leaps past the short stamps, and steps back. */
u64 port_clock(void)
{
	u64 step = one_in(500) ? prng_below(own_prng(), 1ULL << 33) : 1;
	u64 now = __sync_add_and_fetch(&true_time.counter, step);

	invite_trouble();
	return one_in(8) ? now - prng_below(own_prng(), MAX_STEP_BACK) : now;
}

/* In the kernel, waking the reader can itself hit a tracepoint. */
static void on_close(struct ring *closed)
{
	CHECK(closed == ring);
	invite_trouble();
}

/* The packet of a payload that is not committed yet, so is within a lap. */
static u64 packet_of(const u8 *payload)
{
	u64 whole = atomic64_read(&ring->whole) / SLOT_SIZE;
	u64 slot = (payload - (u8 *)ring_data(ring, 0)) / SLOT_SIZE;

	return whole + (slot - whole) % ring_nr_slots(ring);
}

/* The id tells the level. Some are beyond either form's escape. */
static void write_event(void)
{
	struct writer *writer = &writers[level];
	struct record record = { .id = level, .size = sizeof(record) };
	struct fate *fate;
	u8 *payload;

	if (writer->nr_written == EVENTS_PER_LEVEL)
		return;
	record.number = writer->nr_written++;
	record.id += one_in(16) ? LEVELS << 16 : 0;
	record.size += prng_below(&writer->prng, one_in(32) ? SLOT_SIZE : 32);

	fate = &writer->fates[record.number];
	fate->time_before = atomic64_read(&true_time);
	payload = reserve_record(ring, form, &record);
	if (!payload) {
		/* Let the reader make room. */
		if (one_in(8))
			nap();
		return;
	}
	fate->time_after = atomic64_read(&true_time);
	fate->packet = packet_of(payload);
	fate->recorded = true;
	if (READ_ONCE(ring->nesting) == LEVELS)
		WRITE_ONCE(nested_fully, true);

	invite_trouble();
	fill_record(payload, &record);
	ring_commit(ring);
}

static void on_signal(int signal)
{
	int interrupted = level, saved_errno = errno;
	int burst;

	level = signal == level_signal(1) ? 1 : 2;
	for (burst = one_in(64) ? 40 : 1; burst; burst--)
		write_event();
	level = interrupted;
	errno = saved_errno;
}

static void mask_signals(int how)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, level_signal(1));
	sigaddset(&signals, level_signal(2));
	CHECK(!pthread_sigmask(how, &signals, NULL));
}

static timer_t start_interrupts(int of_level)
{
	struct timespec period = { .tv_nsec =
					   TIMER_PERIOD_NS + of_level * 7001 };
	struct itimerspec setting = { period, period };
	struct sigaction action = { .sa_handler = on_signal };
	struct sigevent event = {
		.sigev_notify = SIGEV_SIGNAL,
		.sigev_signo = level_signal(of_level),
	};
	timer_t timer;

	sigemptyset(&action.sa_mask);
	sigaddset(&action.sa_mask, level_signal(1));
	CHECK(!sigaction(event.sigev_signo, &action, NULL));
	CHECK(!timer_create(CLOCK_MONOTONIC, &event, &timer));
	CHECK(!timer_settime(timer, 0, &setting, NULL));
	return timer;
}

/* The only thread that takes the signals. */
static void *run_writers(void *unused)
{
	timer_t first = start_interrupts(1), second = start_interrupts(2);

	level = 0;
	mask_signals(SIG_UNBLOCK);
	while (writers[0].nr_written < EVENTS_PER_LEVEL)
		write_event();
	mask_signals(SIG_BLOCK);
	CHECK(!timer_delete(first) && !timer_delete(second));

	smp_mb();
	WRITE_ONCE(writers_done, true);
	return unused;
}

static void note_delivery(u64 packet)
{
	size_t count = reader.nr_delivered++;

	if (!count || is_power_of_2(count)) {
		reader.delivered = reallocarray(reader.delivered, 2 * count + 1,
						sizeof(packet));
		CHECK(reader.delivered);
	}
	reader.delivered[count] = packet;
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) -
	       (*(const u64 *)a < *(const u64 *)b);
}

static bool was_delivered(u64 packet)
{
	return bsearch(&packet, reader.delivered, reader.nr_delivered,
		       sizeof(packet), compare_numbers);
}

static bool read_packet(void)
{
	struct decoded_event event;
	struct ring_packet packet;

	if (!kt_ring_get_oldest(ring, &packet))
		return false;

	/* Whatever the writers do now must leave it alone. */
	invite_trouble();
	decode_packet(&reader.decoder, ring, &packet);
	CHECK(packet.bytes->timestamp_begin >= reader.beacon);
	CHECK(packet.start || !packet.bytes->events_discarded);

	while (decode_event(&reader.decoder, &event)) {
		u32 of_level = event.record.id % LEVELS;
		u32 number = event.record.number;

		CHECK(number >= reader.next_number[of_level]);
		CHECK(number < EVENTS_PER_LEVEL);
		reader.next_number[of_level] = number + 1;
		reader.packets[of_level][number] = packet.start / SLOT_SIZE;
		reader.times[of_level][number] = event.time;
		reader.nr_extended += event.is_extended;
		writers[of_level].fates[number].delivered = true;
	}
	note_delivery(packet.start / SLOT_SIZE);
	kt_ring_consume(ring, &packet);
	return true;
}

/* As the consumer's live timer does. */
static void try_beacon(void)
{
	u64 now = kt_ring_now(ring);

	kt_ring_flush(ring);
	if (!kt_ring_has_packet(ring)) {
		reader.beacon = now;
		reader.nr_beacons++;
	}
}

/* As "ktrail save" does. Decoding checks each byte and stamp. */
static void peek(void)
{
	struct decoder decoder = reader.decoder;
	struct decoded_event event;
	struct ring_packet packet;
	struct ring_tail tail;

	if (!kt_ring_note_open(ring, &tail))
		return;
	invite_trouble();
	if (!kt_ring_get_tail(ring, &tail, &packet))
		return;
	decode_packet(&decoder, ring, &packet);
	while (decode_event(&decoder, &event))
		;
}

static void run_reader(void)
{
	while (!READ_ONCE(writers_done)) {
		if (one_in(16))
			kt_ring_flush(ring);
		if (one_in(32))
			kt_ring_flush_or_add_empty(ring);
		if (one_in(8))
			peek();
		if (read_packet())
			continue;
		if (one_in(4))
			try_beacon();
		if (one_in(16))
			nap();
	}
}

/* Returns how many of a level's events were discarded. */
static u64 check_fates(int of_level)
{
	const struct writer *writer = &writers[of_level];
	u64 discarded = 0;
	u32 i;

	for (i = 0; i < writer->nr_written; i++) {
		const struct fate *fate = &writer->fates[i];
		u64 time = reader.times[of_level][i];

		if (!fate->recorded) {
			CHECK(!fate->delivered);
			discarded++;
		} else if (fate->delivered) {
			CHECK(reader.packets[of_level][i] == fate->packet);
			CHECK(time + MAX_STEP_BACK > fate->time_before);
			CHECK(time <= fate->time_after);
		} else {
			CHECK(ring->overwrite);
			CHECK(!was_delivered(fate->packet));
		}
	}
	return discarded;
}

static void reset(const struct scenario *scenario, struct prng *seeds)
{
	int i;

	memset(writers, 0, sizeof(writers));
	for (i = 0; i < LEVELS; i++)
		writers[i].prng.state = prng_next(seeds);
	memset(&reader, 0, sizeof(reader));
	reader.prng.state = prng_next(seeds);
	reader.decoder.form = scenario->form;

	form = scenario->form;
	nested_fully = false;
	writers_done = false;
	atomic64_set(&true_time, MAX_STEP_BACK);
	ring = new_ring(SLOT_SIZE, scenario->nr_slots, scenario->overwrite,
			on_close);
}

static void run_scenario(void)
{
	u64 written = 0, discarded = 0;
	pthread_t thread;
	int i;

	CHECK(!pthread_create(&thread, NULL, run_writers, NULL));
	run_reader();
	CHECK(!pthread_join(thread, NULL));

	kt_ring_flush_or_add_empty(ring);
	while (kt_ring_has_packet(ring))
		CHECK(read_packet());

	for (i = 0; i < LEVELS; i++) {
		written += writers[i].nr_written;
		discarded += check_fates(i);
	}
	printf("%llu events, %llu discarded; %zu packets, %llu overwritten; %llu beacons\n",
	       written, discarded, reader.nr_delivered,
	       reader.decoder.missed_packets, reader.nr_beacons);

	CHECK(reader.decoder.discarded == discarded);
	CHECK(ring->overwrite || !reader.decoder.missed_packets);
	CHECK(!ring->nesting);

	/* The run was hard enough to mean something. */
	CHECK(nested_fully && discarded && reader.nr_extended);

	free(reader.delivered);
	free(ring);
}

int main(void)
{
	static const struct scenario scenarios[] = {
		{ 1, false, CTF_HEADER_COMPACT },
		{ 2, false, CTF_HEADER_LARGE },
		{ 8, false, CTF_HEADER_COMPACT },
		{ 2, true, CTF_HEADER_COMPACT },
		{ 8, true, CTF_HEADER_LARGE },
	};
	struct prng seeds = { 1 };
	size_t i;

	mask_signals(SIG_BLOCK);
	for (i = 0; i < ARRAY_SIZE(scenarios); i++) {
		reset(&scenarios[i], &seeds);
		run_scenario();
	}
	return 0;
}
