// SPDX-License-Identifier: GPL-2.0
#include "tools/report/times.h"

#include "tools/report/report.h"

/* An octave has 64 bins, so the middle of one is within 0.8% of all that it holds. */
#define BIN_BITS 6
#define NR_BINS (1 << BIN_BITS)

/* A histogram has one row for this octave and all below: up to a microsecond. */
#define FIRST_ROW 9

/* The lowest octave has 0 too. */
static int octave_of(uint64_t duration)
{
	return 63 - __builtin_clzll(duration | 1);
}

static int shift_of(int octave)
{
	return MAX(octave - BIN_BITS, 0);
}

void times_add(struct times *times, int64_t duration)
{
	int octave = octave_of(duration = MAX(duration, 0));

	if (!times->octaves[octave])
		times->octaves[octave] = g_new0(uint64_t, NR_BINS);
	times->octaves[octave][(duration >> shift_of(octave)) % NR_BINS]++;
	times->least = times->count++ ? MIN(times->least, duration) : duration;
	times->most = MAX(times->most, duration);
	times->total += duration;
}

/* The least duration that this share of all do not exceed. */
static json_t *percentile(const struct times *times, unsigned int percent)
{
	uint64_t rank = (times->count * percent + 99) / 100, seen = 0;

	if (!times->count)
		return json_null();
	for (int octave = 0; rank < times->count; octave++) {
		for (int64_t bin = 0; times->octaves[octave] && bin < NR_BINS;
		     bin++) {
			int shift = shift_of(octave);
			int64_t start =
				(octave < BIN_BITS ? bin : NR_BINS + bin)
				<< shift;

			seen += times->octaves[octave][bin];
			if (seen >= rank)
				return json_integer(
					CLAMP(start + (1LL << shift) / 2,
					      times->least, times->most));
		}
	}
	return json_integer(times->most);
}

json_t *times_to_json(const struct times *times, json_t *row)
{
	json_object_update_new(row,
			       json_pack("{sI sI so so so so}", "count",
					 (json_int_t)times->count, "total_ns",
					 (json_int_t)times->total, "p50_ns",
					 percentile(times, 50), "p90_ns",
					 percentile(times, 90), "p99_ns",
					 percentile(times, 99), "max_ns",
					 percentile(times, 100)));
	return row;
}

json_t *times_to_histogram(const struct times *times)
{
	json_t *rows = json_array();
	json_int_t count = 0;

	for (int octave = octave_of(times->least); times->count; octave++) {
		for (int bin = 0; times->octaves[octave] && bin < NR_BINS;
		     bin++)
			count += times->octaves[octave][bin];
		if (octave < FIRST_ROW)
			continue;
		json_array_append_new(
			rows, json_pack("{sI sI sI}", "from_ns",
					octave > FIRST_ROW ? 1LL << octave : 0,
					"to_ns", (json_int_t)(2ULL << octave),
					"count", count));
		if (octave >= octave_of(times->most))
			break;
		count = 0;
	}
	return rows;
}

static int64_t duration_at(const json_t *worst, size_t place)
{
	return json_integer_value(
		json_object_get(json_array_get(worst, place), "duration_ns"));
}

bool is_among_worst(const json_t *worst, int64_t duration)
{
	size_t count = json_array_size(worst);

	return count < report_options.limit ||
	       duration > duration_at(worst, count - 1);
}

void add_to_worst(json_t *worst, int64_t duration, json_t *row)
{
	size_t place = json_array_size(worst);

	while (place && duration > duration_at(worst, place - 1))
		place--;
	json_object_set_new(row, "duration_ns", json_integer(duration));
	json_array_insert_new(worst, place, row);
	json_array_remove(worst, report_options.limit);
}
