/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which events go to which targets. An event's list of sinks holds only the
 * running targets that want it, so it costs nothing for any other.
 *
 * These need ktrail_lock unless they say otherwise. None waits for hits.
 */
#ifndef KTRAIL_ROUTING_H
#define KTRAIL_ROUTING_H

#include "src/rules/target.h"

/*
 * Between these two the target follows its rules and the catalogue. The second
 * also cleans up after a failure of the first.
 */
int route_start(struct target *target);
void route_nothing(struct target *target);

/* Only enabling can fail, and then changes nothing. The first takes the lock. */
int route_set_enabled(struct target *target, bool enable);
int route_enable_rule(struct rule *rule, bool enable);

void route_event_added(struct ktrail_event *event);
void route_event_withdrawn(struct ktrail_event *event);

/* After route_nothing(), with no lock. Hits may still use the sinks. */
void route_free_sinks(struct target *target);

#endif
