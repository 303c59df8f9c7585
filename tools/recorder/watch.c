// SPDX-License-Identifier: GPL-2.0
/* Waits for the triggers, and saves a snapshot for each. The recorder runs without this. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "tools/client/catalogue.h"
#include "tools/client/session.h"
#include "tools/recorder/recorder.h"
#include "tools/status.h"
#include "tools/text.h"
#include "tools/units.h"

/* A reload or a restart must not let a trigger fire sooner. */
#define FIRED_FILE RUN_FOLDER "/fired-%s"

/*
 * While it rests, its notifiers are off, so that a storm of events wakes nobody. Each has
 * a queue of its own, which another's storm cannot fill during a save.
 */
struct trigger {
	const struct group *group;
	int notifier_group;
	int queue;
	int *notifiers;
	size_t nr_notifiers;
	int64_t rests_until;
	bool is_armed;
};

struct watcher {
	const struct config *config;
	int tracer;
	struct trigger *triggers;
	size_t nr_triggers;
};

static int checked(int result, const char *what)
{
	if (result < 0) {
		complain("cannot %s: %m", what);
		exit(STATUS_FAILED);
	}
	return result;
}

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

static void add_notifier(struct trigger *trigger, unsigned int kind,
			 const char *pattern)
{
	struct ktrail_abi_notifier request = {
		.event = { .instrumentation = kind },
	};
	int fd;

	strncat(request.event.name, pattern, sizeof(request.event.name) - 1);
	fd = checked(ioctl(trigger->notifier_group, KTRAIL_NOTIFIER, &request),
		     "make a trigger");
	if (trigger->group->bytecode)
		checked(ioctl(fd, KTRAIL_FILTER, trigger->group->bytecode),
			"filter a trigger");
	trigger->notifiers = allocated(reallocarray(
		trigger->notifiers, trigger->nr_notifiers + 1, sizeof(int)));
	trigger->notifiers[trigger->nr_notifiers++] = fd;
}

static void add_pattern(struct watcher *watcher, struct trigger *trigger,
			const struct word *pattern)
{
	bool has_calls = false, has_others = false;
	struct catalogue events = {};
	struct item item;

	config_blame(watcher->config, pattern->line);
	if (!catalogue_add_matches(&events, pattern->text, pattern->text))
		exit(STATUS_USAGE);
	for (size_t offset = 0; catalogue_next(&events, &offset, &item);) {
		if (item.head.kind == KTRAIL_ITEM_EVENT)
			*(item.head.route == KTRAIL_ROUTE_SYSCALL ?
				  &has_calls :
				  &has_others) = true;
	}
	if (has_others)
		add_notifier(trigger, KTRAIL_ABI_TRACEPOINT, pattern->text);
	if (has_calls)
		add_notifier(trigger, KTRAIL_ABI_SYSCALL, pattern->text);
	config_blame(watcher->config, 0);
	free(events.bytes);
}

/* Its time of change holds a reading of the monotonic clock. */
static void recall_firing(struct trigger *trigger)
{
	char *path = text_of(FIRED_FILE, trigger->group->trigger);
	struct stat file;

	if (!stat(path, &file))
		trigger->rests_until =
			MIN(file.st_mtime * SECOND + file.st_mtim.tv_nsec,
			    now()) +
			trigger->group->interval;
	free(path);
}

static void note_firing(struct trigger *trigger)
{
	char *path = text_of(FIRED_FILE, trigger->group->trigger);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	struct timespec times[2] = {};

	clock_gettime(CLOCK_MONOTONIC, &times[1]);
	futimens(fd, times);
	close(fd);
	free(path);
	trigger->rests_until = now() + trigger->group->interval;
}

static void set_armed(struct trigger *trigger, bool is_armed)
{
	for (size_t i = 0; i < trigger->nr_notifiers; i++)
		checked(ioctl(trigger->notifiers[i],
			      is_armed ? KTRAIL_ENABLE : KTRAIL_DISABLE),
			"switch a trigger");
	trigger->is_armed = is_armed;
}

/* Returns the milliseconds until the next has rested, as poll() takes them. */
static int arm_the_rested(struct watcher *watcher)
{
	int64_t wait = INT32_MAX;

	for (size_t i = 0; i < watcher->nr_triggers; i++) {
		struct trigger *trigger = &watcher->triggers[i];
		int64_t left = trigger->rests_until - now();

		if (left > 0)
			wait = MIN(wait, left / MILLISECOND + 1);
		else if (!trigger->is_armed)
			set_armed(trigger, true);
	}
	return wait;
}

static void take_notifications(struct watcher *watcher, struct trigger *trigger)
{
	struct ktrail_abi_notification notification;

	while (read(trigger->queue, &notification, sizeof(notification)) > 0) {
		if (!trigger->is_armed)
			continue;
		note_firing(trigger);
		/* First, while the event is still in the buffers. */
		recorder_save(watcher->config, watcher->tracer,
			      trigger->group->trigger);
		set_armed(trigger, false);
	}
}

/* "ktrail status" takes the lock for a moment too. */
static int lock_triggers_file(void)
{
	int fd;

	mkdir(RUN_FOLDER, 0755);
	fd = checked(open(TRIGGERS_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0644),
		     "open " TRIGGERS_FILE);
	for (int tries = 10; flock(fd, LOCK_EX | LOCK_NB); usleep(100000)) {
		if (!tries--) {
			complain("another process watches the triggers");
			exit(STATUS_FAILED);
		}
	}
	checked(ftruncate(fd, 0), "empty " TRIGGERS_FILE);
	return fd;
}

/* The protocol of sd_notify(3). */
static void tell_systemd(const char *state)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("NOTIFY_SOCKET");
	int fd;

	if (!path || strlen(path) >= sizeof(address.sun_path))
		return;
	strcpy(address.sun_path, path);
	if (*path == '@')
		*address.sun_path = '\0';
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	sendto(fd, state, strlen(state), 0, (struct sockaddr *)&address,
	       offsetof(struct sockaddr_un, sun_path) + strlen(path));
	close(fd);
}

static void add_triggers(struct watcher *watcher)
{
	const struct config *config = watcher->config;

	watcher->triggers = allocated(
		calloc(config->nr_groups, sizeof(*watcher->triggers)));
	for (size_t i = 0; i < config->nr_groups; i++) {
		const struct group *group = &config->groups[i];
		struct trigger *trigger =
			&watcher->triggers[watcher->nr_triggers];

		if (!group->trigger)
			continue;
		watcher->nr_triggers++;
		trigger->group = group;
		trigger->notifier_group =
			checked(ioctl(watcher->tracer, KTRAIL_NOTIFIER_GROUP),
				"make a trigger");
		trigger->queue = checked(ioctl(trigger->notifier_group,
					       KTRAIL_NOTIFICATION_FD),
					 "listen to a trigger");
		fcntl(trigger->queue, F_SETFL, O_NONBLOCK);
		recall_firing(trigger);
		for (size_t j = 0; j < group->patterns.count; j++)
			add_pattern(watcher, trigger, &group->patterns.each[j]);
	}
}

/* Signals wait until a save is whole. */
static int open_signals(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGHUP);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return checked(signalfd(-1, &signals, SFD_CLOEXEC), "wait for signals");
}

/* Returns once one of @signals has come. */
static void serve(struct watcher *watcher, int signals)
{
	size_t i, count = watcher->nr_triggers;
	struct pollfd *polled = allocated(calloc(count + 1, sizeof(*polled)));

	for (i = 0; i < count; i++)
		polled[i] = (struct pollfd){ watcher->triggers[i].queue, POLLIN,
					     0 };
	polled[count] = (struct pollfd){ signals, POLLIN, 0 };
	while (!polled[count].revents) {
		poll(polled, count + 1, arm_the_rested(watcher));
		for (i = 0; i < count; i++)
			take_notifications(watcher, &watcher->triggers[i]);
	}
	free(polled);
}

void recorder_watch(const struct config *config)
{
	static struct watcher watcher;
	struct signalfd_siginfo signal = {};
	int list, signals = open_signals();

	watcher = (struct watcher){ .config = config, .tracer = open_tracer() };
	list = lock_triggers_file();
	add_triggers(&watcher);
	arm_the_rested(&watcher);
	for (size_t i = 0; i < watcher.nr_triggers; i++)
		dprintf(list, "%s\n", watcher.triggers[i].group->trigger);
	tell_systemd("READY=1");

	serve(&watcher, signals);
	checked(read(signals, &signal, sizeof(signal)), "read a signal");
	if (signal.ssi_signo != SIGHUP)
		exit(STATUS_OK);
}
