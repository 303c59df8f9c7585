/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the kernel fail a call's first allocation or copy, then its second, and
 * so on. The kernel's own settings choose which allocations count.
 *
 *	FOR_EACH_FAILURE("name", limit, modes) {
 *		prepare();
 *		fd = TRY(ioctl(...));
 *		check_and_undo();
 *	}
 *
 * prints "name points injected refused logged errno...". A call that has more
 * than @limit points is failed at a seeded sample of them.
 */
#ifndef KTRAIL_TESTS_FAILURES_H
#define KTRAIL_TESTS_FAILURES_H

#include "scene.h"

#define NEVER 10000000
#define MAX_ERRNO 256

/* Like allocations repeat in the middle of a long call, not at its two ends. */
#define END_POINTS 150

enum mode {
	ONLY_THAT_ONE,
	/* So that the way back finds no memory either. */
	AND_ALL_LATER,
};

/**
 * struct trial - the loop's state
 * @name: for the report
 * @limit: of rounds in each mode
 * @last_mode: an enum mode
 * @mode: likewise
 * @round: in this mode. Round 0 fails nothing, and counts the points
 * @nr_points: at which the call can be failed
 * @was_hit: the last call came as far as its failure
 * @was_logged: it then succeeded, but ktrail has logged what it had to go without
 * @nr_injected: calls that were hit
 * @nr_refused: those that gave an error
 * @nr_logged: those that were logged instead
 * @errors: which ones were seen
 */
static struct trial {
	const char *name;
	int limit;
	int last_mode;
	int mode;
	int round;
	int nr_points;
	bool was_hit;
	bool was_logged;
	int nr_injected;
	int nr_refused;
	int nr_logged;
	bool errors[MAX_ERRNO];
} trial;

static int fail_nth, make_it_fail, kernel_log;

static void failures_init(void)
{
	fail_nth = MUST(open("/proc/thread-self/fail-nth", O_RDWR));
	make_it_fail = MUST(open("/proc/thread-self/make-it-fail", O_WRONLY));
	kernel_log = MUST(open("/dev/kmsg", O_RDONLY | O_NONBLOCK));
	/* A page fault would allocate too. */
	MUST(mlockall(MCL_CURRENT));
}

static int point_to_fail(void)
{
	int end = trial.nr_points < END_POINTS ? trial.nr_points : END_POINTS;

	if (!trial.round)
		return NEVER;
	if (trial.nr_points <= trial.limit)
		return trial.round;
	if (trial.round % 3 == 0)
		return 1 + rand() % trial.nr_points;
	return trial.round % 3 == 1 ? 1 + rand() % end :
				      trial.nr_points - rand() % end;
}

/* A lasting failure is the kernel's at 100%, once the count has run out. */
static void arm(void)
{
	char text[16];
	int size = sprintf(text, "%d", point_to_fail());

	MUST(lseek(kernel_log, 0, SEEK_END));
	if (trial.mode == AND_ALL_LATER)
		MUST(write(make_it_fail, "1", 1));
	MUST(write(fail_nth, text, size));
}

/* Returns how many points were yet to come. These calls can be hit themselves. */
static int disarm(void)
{
	char text[16] = "";

	if (pread(fail_nth, text, sizeof(text) - 1, 0) < 0)
		strcpy(text, "1");
	while (write(fail_nth, "0", 1) < 0)
		;
	MUST(write(make_it_fail, "0", 1));
	return atoi(text);
}

/* Level 4 is a warning. */
static bool ktrail_has_warned(void)
{
	char line[8192];
	int size;

	while ((size = read(kernel_log, line, sizeof(line) - 1)) > 0) {
		line[size] = '\0';
		if (line[0] == '4' && strstr(line, ";ktrail: "))
			return true;
	}
	return false;
}

static bool was_refused(long result)
{
	int error = errno, left = disarm();

	trial.was_hit = !left;
	trial.was_logged = trial.was_hit && result >= 0 && ktrail_has_warned();
	trial.nr_injected += trial.was_hit;
	trial.nr_logged += trial.was_logged;
	if (!trial.round)
		trial.nr_points = NEVER - left;
	if (result >= 0)
		return false;

	if (!trial.was_hit)
		errx(1, "%s failed unaided: %s", trial.name, strerror(error));
	trial.nr_refused++;
	trial.errors[error % MAX_ERRNO] = true;
	return true;
}

/* Gives what @call returns: if it is refused, on the second try. */
#define TRY(call)                                                       \
	({                                                              \
		long result = (arm(), (long)(call));                    \
                                                                        \
		if (was_refused(result) && (result = (long)(call)) < 0) \
			err(1, "%s, tried again", trial.name);          \
		result;                                                 \
	})

static bool has_next_round(void)
{
	bool is_sampled = trial.nr_points > trial.limit;

	if (!trial.round++ ||
	    (is_sampled ? trial.round <= trial.limit : trial.was_hit))
		return true;
	trial.round = 1;
	if (trial.mode++ < trial.last_mode)
		return true;

	printf("%s %d %d %d %d", trial.name, trial.nr_points, trial.nr_injected,
	       trial.nr_refused, trial.nr_logged);
	for (int error = 0; error < MAX_ERRNO; error++) {
		if (trial.errors[error])
			printf(" %s", strerrorname_np(error));
	}
	printf("\n");
	fflush(stdout);
	return false;
}

static bool begin_trial(const char *name, int limit, enum mode last_mode)
{
	trial = (struct trial){ .name = name,
				.limit = limit,
				.last_mode = last_mode };
	return true;
}

#define FOR_EACH_FAILURE(name, limit, last_mode)                          \
	for (bool goes_on = begin_trial(name, limit, last_mode); goes_on; \
	     goes_on = has_next_round())

#endif
