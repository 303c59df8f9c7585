// SPDX-License-Identifier: GPL-2.0
/* The message queue: alone against a plain count, then with racing writers. */
#include <pthread.h>

#include "lib/queue.h"
#include "tests/unit/unit.h"

#define QUEUE_SIZE 1024
#define MESSAGE_MAX 200
#define NR_WRITERS 3
#define MESSAGES_EACH 5000

/* Its size and bytes follow from the writer and the number. */
struct message {
	u32 writer;
	u32 number;
	u8 filling[MESSAGE_MAX];
};

static u64 memory[QUEUE_SIZE / sizeof(u64)];
static struct queue queue;

static size_t make(struct message *message, u32 writer, u32 number)
{
	struct prng prng = { (u64)writer << 32 | number };
	size_t size = prng_below(&prng, MESSAGE_MAX + 1);

	message->writer = writer;
	message->number = number;
	for (size_t i = 0; i < size; i++)
		message->filling[i] = prng_next(&prng);
	return offsetof(struct message, filling) + size;
}

/* Returns the size. Each writer's messages must come in order. */
static size_t pop_and_check(u32 *next)
{
	struct message message, expected;
	size_t size = kt_queue_peek(&queue);

	CHECK(size && size <= sizeof(message));
	kt_queue_pop(&queue, &message);
	CHECK(message.writer < NR_WRITERS);
	CHECK(size == make(&expected, message.writer, next[message.writer]++));
	CHECK(!memcmp(&message, &expected, size));
	return size;
}

static void test_takes_all_that_fits(void)
{
	u32 pushed = 0, popped[NR_WRITERS] = {};
	struct prng prng = { 1 };
	struct message message;
	size_t used = 0;

	for (int step = 0; step < 100000; step++) {
		if (prng_below(&prng, 2)) {
			size_t size = make(&message, 0, pushed);
			bool fits = used + 8 + ALIGN(size, 8) <= QUEUE_SIZE;

			CHECK(kt_queue_push(&queue, &message, size) == fits);
			pushed += fits;
			used += fits ? 8 + ALIGN(size, 8) : 0;
		} else if (used) {
			size_t size = pop_and_check(popped);

			used -= 8 + ALIGN(size, 8);
		} else {
			CHECK(!kt_queue_peek(&queue));
		}
	}
	while (kt_queue_peek(&queue))
		pop_and_check(popped);
	CHECK(popped[0] == pushed);
}

static void *write_all(void *writer)
{
	struct message message;

	for (u32 number = 0; number < MESSAGES_EACH; number++) {
		size_t size = make(&message, (uintptr_t)writer, number);

		while (!kt_queue_push(&queue, &message, size))
			sched_yield();
	}
	return NULL;
}

static void test_racing_writers(void)
{
	pthread_t threads[NR_WRITERS];
	u32 next[NR_WRITERS] = {};

	for (uintptr_t i = 0; i < NR_WRITERS; i++)
		CHECK(!pthread_create(&threads[i], NULL, write_all, (void *)i));
	for (int i = 0; i < NR_WRITERS * MESSAGES_EACH; i++) {
		while (!kt_queue_peek(&queue))
			sched_yield();
		pop_and_check(next);
	}
	for (int i = 0; i < NR_WRITERS; i++)
		pthread_join(threads[i], NULL);
	CHECK(!kt_queue_peek(&queue));
}

int main(void)
{
	kt_queue_init(&queue, memory, sizeof(memory));
	test_takes_all_that_fits();
	test_racing_writers();
	return 0;
}
