/* SPDX-License-Identifier: GPL-2.0 */
/* Tells why a rule records nothing, since lttng-tools calls every rule created. */
#ifndef KTRAIL_SILENCE_H
#define KTRAIL_SILENCE_H

struct rule;

/* Refuses, and logs why, if the rule names one event and that cannot fire. */
int rule_check(struct rule *rule);

/* The rule has met all of its matches, under ktrail_lock. Logs what is amiss. */
void rule_report_silence(struct rule *rule);

#endif
