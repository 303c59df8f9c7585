/* SPDX-License-Identifier: GPL-2.0 */
/* A pattern for samples: "sample:COUNTER[@HZ]". */
#ifndef KTRAIL_LIB_SAMPLE_PATTERN_H
#define KTRAIL_LIB_SAMPLE_PATTERN_H

#include "lib/pattern.h"

#define SAMPLE_EVENT "cpu_sample"

/* It does not beat in step with work that recurs at round times. */
#define SAMPLE_HZ_USUAL 99
#define SAMPLE_HZ_MAX 10000

/* By perf's names. The first is a timer, and the rest are perf's hardware counters, in order. */
#define NR_SAMPLE_COUNTERS 7
extern const struct ctf_mapping kt_sample_counters[NR_SAMPLE_COUNTERS];

struct sample_pattern {
	unsigned int counter;
	unsigned int hz;
};

/* Gives false if it is none. If it is meant for one but wrong, *@fault says how; else NULL. */
bool kt_sample_pattern_parse(struct sample_pattern *samples,
			     const struct pattern *pattern, const char **fault);

#endif
