// SPDX-License-Identifier: GPL-2.0
/* Builds a new recorder beside the one that runs, which it touches only once all is well. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/client/status.h"
#include "tools/record/rules.h"
#include "tools/recorder/recorder.h"
#include "tools/recorder/shelf.h"
#include "tools/recover/previous.h"
#include "tools/save.h"
#include "tools/units.h"

/* An ordinary channel is only for trying the rules. */
#define TRIAL_PACKET_SIZE (64 << 10)

/* With the kernel's symbols. */
#define METADATA_ROOM (4 << 20)

#define DISK_LIMIT_USUAL (512 << 20)
#define TRACES_IN_USUAL_LIMIT 4

static void add_context(struct session *session, const char *typed)
{
	static const char *const names[] = { KTRAIL_CONTEXT_NAMES };
	struct suggestion best = {};
	char *name = allocated(strdup(typed));

	for (char *at = name; (at = strchr(at, '-'));)
		*at = '_';
	for (size_t kind = 0; kind < ARRAY_SIZE(names); kind++) {
		struct ktrail_abi_context context = { .kind = kind };

		if (names[kind] && !strcasecmp(name, names[kind])) {
			if (ioctl(session->channel, KTRAIL_CONTEXT, &context) &&
			    errno != EEXIST)
				usage_error(
					"the context %s cannot be recorded here: %m",
					typed);
			return free(name);
		}
		if (names[kind])
			suggest(&best, name, names[kind]);
	}
	if (!strcasecmp(name, "cgroup_id") || !strcasecmp(name, "cgroup")) {
		session_add_cgroup_ids(session);
		return free(name);
	}
	if (best.name)
		usage_error("there is no context %s. Did you mean %s?", typed,
			    best.name);
	usage_error("there is no context %s", typed);
}

static void add_group(struct session *session, const struct config *config,
		      const struct group *group)
{
	for (size_t i = 0; i < group->patterns.count; i++) {
		const struct record_options options = {
			.patterns = &group->patterns.each[i].text,
			.nr_patterns = 1,
			.filter = group->filter.text,
			.bytecode = group->bytecode,
		};

		config_blame(config, group->patterns.each[i].line);
		add_rules(session, &options);
	}
}

static void configure(struct session *session, const struct config *config)
{
	session_add_thread_ids(session);
	for (size_t i = 0; i < config->contexts.count; i++) {
		config_blame(config, config->contexts.each[i].line);
		add_context(session, config->contexts.each[i].text);
	}
	for (size_t i = 0; i < config->nr_groups; i++)
		add_group(session, config, &config->groups[i]);
	config_blame(config, 0);
}

enum status recorder_check(const struct config *config)
{
	struct ktrail_abi_channel settings = { .subbuf_size = TRIAL_PACKET_SIZE,
					       .nr_subbufs = 2 };
	struct session session;

	session_begin(&session, open_tracer(), "check");
	session.channel = ioctl(session.fd, KTRAIL_CHANNEL, &settings);
	if (session.channel < 0) {
		complain("cannot make the buffers: %m");
		return STATUS_FAILED;
	}
	configure(&session, config);
	return STATUS_OK;
}

/* In a process of its own, with which the trial's session ends. */
static void check_or_exit(const struct config *config)
{
	pid_t child = fork();
	int status;

	if (!child)
		exit(recorder_check(config));
	if (child < 0 || waitpid(child, &status, 0) < 0) {
		complain("cannot try the file: %m");
		exit(STATUS_FAILED);
	}
	if (status)
		exit(WEXITSTATUS(status) ?: STATUS_FAILED);
}

/* Descriptors can be followed only if no filter may hide a call. */
static bool may_hide_calls(const struct config *config)
{
	bool has_filter = false;

	for (size_t i = 0; i < config->nr_groups; i++) {
		const struct group *group = &config->groups[i];

		has_filter |= !!group->bytecode;
		for (size_t j = 0;
		     !group->bytecode && j < group->patterns.count; j++) {
			const char *pattern = group->patterns.each[j].text;

			if (!strcasecmp(pattern, "syscalls") ||
			    !strcasecmp(pattern, "syscalls:*"))
				return false;
		}
	}
	return has_filter;
}

/* Returns the size of each CPU's buffer, or 0 after a complaint. */
static uint64_t make_channel(struct session *session,
			     const struct config *config)
{
	struct ktrail_abi_recorder request = {
		.size = config->size,
		.is_filtered = may_hide_calls(config),
	};

	config_blame(config, config->size_line);
	session->channel =
		ioctl(session->fd, KTRAIL_RECORDER_CHANNEL, &request);
	if (session->channel < 0 && errno == ENOSPC)
		complain(
			"the reserved memory has no room for another recorder until the earlier boot's trace is saved");
	else if (session->channel < 0)
		complain(
			"cannot make the buffers: %m. dmesg may have the cause");
	else if (request.size < config->size)
		complain(
			"the size is lowered to %s, which is what fits the reserved memory",
			spell_size(request.size).text);
	return session->channel < 0 ? 0 : request.size;
}

/* What all buffers will take, with that of the state dumps. */
static uint64_t size_of_buffers(const struct config *config, uint64_t half)
{
	uint64_t size = 1;

	if (half && !config->size)
		return half;
	while (size < (config->size ?: KTRAIL_RECORDER_USUAL_SIZE))
		size *= 2;
	size *= sysconf(_SC_NPROCESSORS_CONF);
	size += MAX(MAX(size / 8, half / 16), 512 << 10);
	return half ? MIN(size, half) : size;
}

/* It has room for the trace of a reset, and beside that for the old recorder's or the new one's. */
void recorder_settle_disk_limit(struct config *config)
{
	struct ktrail_abi_status status;
	int tracer = open_tracer();
	uint64_t half, own, needed;

	read_status(tracer, &status);
	close(tracer);
	half = status.reserved_size / 2;
	own = size_of_buffers(config, half);
	needed = half + MAX(own, status.total_size) + METADATA_ROOM;

	config_blame(config, config->disk_limit_line);
	if (config->disk_limit && config->disk_limit < needed)
		usage_error("%s may take %s, which is over the disk limit",
			    half ? "a reset's trace and one more" :
			    own < status.total_size ?
				   "the running recorder's trace" :
				   "one trace",
			    spell_size(needed).text);
	config_blame(config, 0);
	if (!config->disk_limit)
		config->disk_limit =
			MAX(MAX(DISK_LIMIT_USUAL, needed),
			    TRACES_IN_USUAL_LIMIT * (own + METADATA_ROOM));
}

static bool write_snapshot(const char *folder)
{
	return save_recorder(folder, true);
}

bool recorder_save(const struct config *config, int tracer, const char *reason)
{
	struct ktrail_abi_status status;

	read_status(tracer, &status);
	if (status.is_running)
		return shelf_add(config, reason, false,
				 status.total_size + METADATA_ROOM,
				 write_snapshot);
	complain("nothing is saved for '%s', since no recorder runs", reason);
	return false;
}

static bool write_previous(const char *folder)
{
	return recover_previous(folder, false) != STATUS_FAILED;
}

enum status recorder_start(const struct config *config)
{
	struct ktrail_abi_status status;
	int tracer = open_tracer();
	struct session session;
	uint64_t size;

	/* The new recorder needs that half, but a file with a mistake must delete no trace. */
	read_status(tracer, &status);
	if (status.has_previous) {
		check_or_exit(config);
		shelf_add(config, ending_of(status.previous_ending)->name,
			  status.previous_ending != KTRAIL_BOX_SHUTDOWN,
			  status.reserved_size / 2, write_previous);
	}
	if (*status.refusal)
		complain(
			"the trace will not survive a reset, since reserve= is refused: %s",
			status.refusal);

	session_begin(&session, tracer, "recorder");
	size = make_channel(&session, config);
	if (!size)
		return STATUS_FAILED;
	configure(&session, config);
	if (ioctl(session.fd, KTRAIL_START)) {
		complain(
			"cannot start recording: %m. dmesg may have the cause");
		return STATUS_FAILED;
	}

	/* Both run meanwhile, so the old one's trace ends after the new one's has begun. */
	if (status.is_running &&
	    !recorder_save(config, tracer,
			   strcmp(status.name, "boot") ? "replaced" : "boot")) {
		complain(
			"the running recorder stays, since its trace would be lost. 'ktrail recorder stop' drops it");
		return STATUS_FAILED;
	}
	if (ioctl_patiently(session.channel, KTRAIL_BECOME_RECORDER)) {
		complain("cannot take over from the running recorder: %m");
		return STATUS_FAILED;
	}
	printf("The recorder runs, with %s on each CPU.\n",
	       spell_size(size).text);
	return STATUS_OK;
}
