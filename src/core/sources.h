/* SPDX-License-Identifier: GPL-2.0 */
/* The core's side of the sources: their list, and the questions that rules ask them. */
#ifndef KTRAIL_CORE_SOURCES_H
#define KTRAIL_CORE_SOURCES_H

#include <linux/mutex.h>

#include "src/core/source.h"

#define MAX_SOURCES 20

/*
 * Covers the sources' events, sessions, targets, rules and sinks. The event path
 * and streams never take it. docs/architecture.md gives the order of locks.
 *
 * Module notifiers take it, so whatever it waits for holds up every module of
 * the machine. Nothing that another user or a device can delay is therefore
 * awaited under it: no user memory or file, no event_mutex, no perf event, no
 * uprobe, and no grace period for probes that may sleep.
 */
extern struct mutex kt_lock;

/* Starts them in order. The array must last. On failure, none is left running. */
int kt_sources_start(struct ktrail_source *const *array, unsigned int count);
void kt_sources_stop(void);

/* These call each source's function of the same name. Listing needs kt_lock. */
bool kt_sources_list(ktrail_event_visitor *visit, void *data);
int kt_sources_dump(struct ktrail_session *session);

void kt_watches_exit(void);

/* Writes the listed name that the user may have meant, or "". */
void kt_find_nearest(const struct pattern *pattern,
		     char name[KTRAIL_NAME_SIZE]);
void kt_find_nearest_locked(const struct pattern *pattern,
			    char name[KTRAIL_NAME_SIZE]);

/* Checks a new event, and gives it its first reference and its serial number. */
int kt_event_init(struct ktrail_event *event,
		  const struct ktrail_source *source);

/**
 * struct selection - one rule's question to all sources
 * @pattern: what the user typed
 * @states: what each source's open() returned
 * @prepared: a bit for each source that has prepared
 * @needs: bits of enum ktrail_need
 * @remark: what the sources have to tell the user, for kfree(); or NULL
 */
struct selection {
	struct pattern pattern;
	void *states[MAX_SOURCES];
	unsigned long prepared;
	unsigned int needs;
	char *remark;
};

/*
 * These run without kt_lock, one at a time. The caller has set the pattern, and
 * zeroed the rest. A failed prepare needs a release too.
 */
int kt_selection_open(struct selection *selection,
		      const struct ktrail_place *place);
int kt_selection_add_site(struct selection *selection, u64 offset);
int kt_selection_prepare(struct selection *selection);
void kt_selection_release(struct selection *selection);
void kt_selection_close(struct selection *selection);

/* As kt_selection_open(), with only the sources that list nothing. It logs no remark. */
int kt_selection_open_unlisted(struct selection *selection);

/* Visits the events that it has of those. Takes kt_lock. */
void kt_selection_visit_unlisted(const struct selection *selection,
				 ktrail_event_visitor *visit, void *data);

/* These need kt_lock. The next after NULL is the first, and after the last NULL. */
bool kt_selection_has(const struct selection *selection,
		      const struct ktrail_event *event);
struct ktrail_event *kt_selection_next(const struct selection *selection,
				       struct ktrail_event *event);

#define for_each_selected(event, selection) \
	for (event = NULL; (event = kt_selection_next(selection, event));)

#endif
