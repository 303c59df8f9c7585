/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which events go to which targets. An event's list of sinks holds only the
 * running targets that want it, so it costs nothing for any other. A stopped
 * target keeps its bindings, so that it can start again when memory is short.
 *
 * None of these waits for hits.
 */
#ifndef KTRAIL_ROUTING_H
#define KTRAIL_ROUTING_H

#include "src/rules/target.h"

/*
 * With the target's setup lock alone. The first comes before a start. The second
 * follows a stop, and a failure of the first or of the start.
 */
int route_prepare(struct target *target);
void route_release(struct target *target);

/*
 * With both locks. Between these two the target follows its rules and the
 * catalogue. The second also cleans up after a failure of the first. Only a rule
 * that has not been in force since it was enabled can fail a start.
 */
int route_start(struct target *target);
void route_stop(struct target *target);

/* These take both locks. Only enabling can fail, and then changes nothing. */
int route_set_enabled(struct target *target, bool enable);
int route_enable_rule(struct rule *rule, bool enable);

/* With ktrail_lock. */
void route_event_added(struct ktrail_event *event);
void route_event_withdrawn(struct ktrail_event *event);

/* No rule is left. Takes ktrail_lock. Hits may still use the sinks. */
void route_free_sinks(struct target *target);

#endif
