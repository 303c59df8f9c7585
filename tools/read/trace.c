// SPDX-License-Identifier: GPL-2.0
#include "tools/read/trace.h"

#include <stdlib.h>

#include "tools/commands.h"
#include "tools/progress.h"
#include "tools/read/decode.h"
#include "tools/read/find.h"
#include "tools/read/graph.h"
#include "tools/record/record.h"

/* A CPU's number sizes tables, and comes from the trace. */
#define CPUS_MAX 65536

#define EVENTS_BETWEEN_PROGRESS 65536

/* The places of the contexts are -1 for those that it lacks. */
struct stream_state {
	unsigned int cpu;
	int tid_at;
	int pid_at;
	int comm_at;
	int cgroup_at;
	int kernel_stack_at;
	int user_stack_at;
	bool is_apart;
	bool has_packet;
	bool starts_late;
};

struct class_state {
	const struct event_kind *kind;
	struct shape *shape;
};

/* @streams and @classes hold those states, by libbabeltrace2's objects. */
struct pass {
	struct reading *reading;
	GHashTable *streams;
	GHashTable *classes;
	struct value_buffer buffer;
	GArray *kernel_stack;
	GArray *user_stack;
	uint64_t nr_events;
	bool is_described;
};

static const char *env_text(const bt_trace *trace, const char *name)
{
	const bt_value *value =
		bt_trace_borrow_environment_entry_value_by_name_const(trace,
								      name);

	return value && bt_value_is_string(value) ? bt_value_string_get(value) :
						    "";
}

static int env_number(const bt_trace *trace, const char *name)
{
	const bt_value *value =
		bt_trace_borrow_environment_entry_value_by_name_const(trace,
								      name);

	return value && bt_value_is_signed_integer(value) ?
		       bt_value_integer_signed_get(value) :
		       0;
}

static int find_member(const bt_field_class *fields, const char *name,
		       bt_field_class_type type)
{
	int count = fields ? bt_field_class_structure_get_member_count(fields) :
			     0;

	while (count--) {
		const bt_field_class_structure_member *member =
			bt_field_class_structure_borrow_member_by_index_const(
				fields, count);

		if (!strcmp(bt_field_class_structure_member_get_name(member),
			    name) &&
		    bt_field_class_get_type(
			    bt_field_class_structure_member_borrow_field_class_const(
				    member)) == type)
			break;
	}
	return count;
}

static int find_context(const bt_stream_class *class, const char *name,
			bt_field_class_type type)
{
	return find_member(
		bt_stream_class_borrow_event_common_context_field_class_const(
			class),
		name, type);
}

static int find_stack(const bt_stream_class *class, const char *name)
{
	return find_context(
		class, name,
		BT_FIELD_CLASS_TYPE_DYNAMIC_ARRAY_WITH_LENGTH_FIELD);
}

static const struct event_kind *kind_of(const bt_event_class *class)
{
	return event_kind_named(bt_event_class_get_name(class) ?: "");
}

static bool is_apart(bool has_state_stream, const bt_stream_class *class)
{
	uint64_t id = bt_stream_class_get_id(class);

	return has_state_stream &&
	       (id == KTRAIL_STATE_STREAM_ID || id == KTRAIL_LOG_STREAM_ID);
}

static void add_classes(struct description *description,
			const bt_stream_class *stream)
{
	description->has_stacks |= find_stack(stream, "callstack_kernel") >=
					   0 ||
				   find_stack(stream, "callstack_user") >= 0;
	for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(stream);
	     i++) {
		const struct event_kind *kind = kind_of(
			bt_stream_class_borrow_event_class_by_index_const(
				stream, i));

		description->roles[kind->role] = true;
		g_hash_table_add(description->kinds, (void *)kind);
		if (kind->role < ROLE_DUMP &&
		    !is_apart(description->has_state_stream, stream) &&
		    find_context(stream, "tid",
				 BT_FIELD_CLASS_TYPE_SIGNED_INTEGER) < 0)
			description->has_tids = false;
	}
}

static void describe(struct pass *pass, const bt_trace *trace,
		     const bt_clock_class *clock)
{
	const bt_trace_class *class = bt_trace_borrow_class_const(trace);
	g_autofree char *folder = g_uri_unescape_string(
		env_text(trace, ENV_SUBJECT_FOLDER), NULL);
	struct description description = {
		.release = g_intern_string(env_text(trace, "kernel_release")),
		.machine = g_intern_string(env_text(trace, "machine")),
		.has_state_stream = env_number(trace, KTRAIL_ENV_STATE_STREAM),
		.follows = env_number(trace, ENV_FOLLOWS),
		.is_real_time =
			strstr(env_text(trace, "kernel_version"), "PREEMPT_RT"),
		.is_filtered = env_number(trace, ENV_FILTERED),
		.is_cut_short = env_number(trace, ENV_UNFINISHED),
		.subject = env_number(trace, ENV_SUBJECT),
		.subject_folder = folder && *folder ? g_intern_string(folder) :
						      NULL,
		.command = env_number(trace, ENV_COMMAND),
		.recorder = env_number(trace, ENV_RECORDER),
		.has_tids = true,
		.kinds = g_hash_table_new(NULL, NULL),
	};

	if (bt_clock_class_cycles_to_ns_from_origin(clock, 0,
						    &description.epoch))
		bt_current_thread_clear_error();
	for (uint64_t i = 0; i < bt_trace_class_get_stream_class_count(class);
	     i++)
		add_classes(&description,
			    bt_trace_class_borrow_stream_class_by_index_const(
				    class, i));
	pass->reading->describe(pass->reading->data, &description);
	g_hash_table_unref(description.kinds);
	pass->is_described = true;
}

static bool begin_stream(struct pass *pass, const bt_stream *stream)
{
	const bt_stream_class *class = bt_stream_borrow_class_const(stream);
	const bt_clock_class *clock =
		bt_stream_class_borrow_default_clock_class_const(class);
	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	struct stream_state *state;

	if (strcmp(env_text(trace, "domain"), "kernel") || !clock ||
	    !bt_stream_class_packets_have_beginning_default_clock_snapshot(
		    class) ||
	    !bt_stream_class_packets_have_end_default_clock_snapshot(class) ||
	    bt_stream_get_id(stream) >= CPUS_MAX ||
	    strcmp(env_text(trace, "tracer_name"), "lttng-modules")) {
		if (!pass->reading->is_quiet)
			complain(
				"%s is CTF, but no kernel trace of ktrail or LTTng. babeltrace2 may read it",
				(char *)pass->reading->parts->pdata[0]);
		return false;
	}
	if (!pass->is_described)
		describe(pass, trace, clock);

	state = g_new(struct stream_state, 1);
	*state = (struct stream_state){
		.cpu = bt_stream_get_id(stream),
		.tid_at = find_context(class, "tid",
				       BT_FIELD_CLASS_TYPE_SIGNED_INTEGER),
		.pid_at = find_context(class, "pid",
				       BT_FIELD_CLASS_TYPE_SIGNED_INTEGER),
		.comm_at = find_context(class, "procname",
					BT_FIELD_CLASS_TYPE_STRING),
		.cgroup_at = find_context(class, "cgroup_id",
					  BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER),
		.kernel_stack_at = find_stack(class, "callstack_kernel"),
		.user_stack_at = find_stack(class, "callstack_user"),
		/* A stream is named after its file. */
		.starts_late = !pass->reading->is_continued &&
			       pass->reading->take_loss &&
			       g_file_test(bt_stream_get_name(stream) ?: "",
					   G_FILE_TEST_IS_REGULAR) &&
			       stream_starts_late(bt_stream_get_name(stream)),
	};
	state->is_apart =
		is_apart(env_number(trace, KTRAIL_ENV_STATE_STREAM), class);
	state->starts_late &= !state->is_apart;
	g_hash_table_insert(pass->streams, (void *)stream, state);
	return true;
}

/* A module's clock need not count nanoseconds. Sums of two times must fit. */
static int64_t time_of(const bt_clock_snapshot *snapshot)
{
	uint64_t cycles = bt_clock_snapshot_get_value(snapshot);
	uint64_t rate = bt_clock_class_get_frequency(
		bt_clock_snapshot_borrow_clock_class_const(snapshot));

	if (rate != SECOND)
		cycles = MIN((long double)cycles * SECOND / rate, INT64_MAX);
	return MIN(cycles, INT64_MAX / 2);
}

static const struct class_state *class_state(struct pass *pass,
					     const bt_event_class *class)
{
	struct class_state *state = g_hash_table_lookup(pass->classes, class);

	if (!state) {
		state = g_new(struct class_state, 1);
		state->kind = kind_of(class);
		state->shape = shape_create(
			bt_event_class_borrow_payload_field_class_const(class),
			state->kind->call);
		g_hash_table_insert(pass->classes, (void *)class, state);
	}
	return state;
}

static void free_class_state(void *state)
{
	shape_free(((struct class_state *)state)->shape);
	g_free(state);
}

static const bt_field *context_at(const bt_field *contexts, int place)
{
	return bt_field_structure_borrow_member_field_by_index_const(contexts,
								     place);
}

static int context_id(const bt_field *contexts, int place)
{
	return place < 0 ? NO_ID :
			   bt_field_integer_signed_get_value(
				   context_at(contexts, place));
}

static struct addresses read_stack(GArray *room, const bt_field *list)
{
	uint64_t count = bt_field_array_get_length(list);

	g_array_set_size(room, 0);
	for (uint64_t i = 0; i < count; i++) {
		const bt_field *frame =
			bt_field_array_borrow_element_field_by_index_const(list,
									   i);

		if (bt_field_get_class_type(frame) ==
		    BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)
			g_array_append_vals(
				room,
				&(uint64_t){
					bt_field_integer_unsigned_get_value(
						frame) },
				1);
	}
	return (struct addresses){ (uint64_t *)room->data, room->len };
}

static void read_contexts(struct pass *pass, const struct stream_state *stream,
			  const bt_field *contexts, struct event *event)
{
	event->tid = context_id(contexts, stream->tid_at);
	event->pid = context_id(contexts, stream->pid_at);
	if (stream->comm_at >= 0)
		event->comm =
			decode_text(context_at(contexts, stream->comm_at));
	if (stream->cgroup_at >= 0)
		event->cgroup = bt_field_integer_unsigned_get_value(
			context_at(contexts, stream->cgroup_at));
	if (stream->kernel_stack_at >= 0)
		event->kernel_stack = read_stack(
			pass->kernel_stack,
			context_at(contexts, stream->kernel_stack_at));
	if (stream->user_stack_at >= 0)
		event->user_stack =
			read_stack(pass->user_stack,
				   context_at(contexts, stream->user_stack_at));
}

static void report_late_streams(struct pass *pass, int64_t time)
{
	struct stream_state *stream;
	GHashTableIter each;

	g_hash_table_iter_init(&each, pass->streams);
	while (g_hash_table_iter_next(&each, NULL, (void **)&stream)) {
		struct loss loss = { LOST_START, stream->cpu, 0, time,
				     INT64_MAX };

		if (stream->starts_late && !stream->has_packet)
			pass->reading->take_loss(pass->reading->data, &loss);
	}
}

/* Gives false to end the pass. */
static bool take_event(struct pass *pass, const bt_message *message)
{
	const bt_event *source = bt_message_event_borrow_event_const(message);
	const bt_field *contexts =
		bt_event_borrow_common_context_field_const(source);
	struct reading *reading = pass->reading;
	const struct stream_state *stream;
	const struct class_state *class;
	const bt_clock_snapshot *clock =
		bt_message_event_borrow_default_clock_snapshot_const(message);
	uint64_t cycles = bt_clock_snapshot_get_value(clock);
	struct event event = { .time = time_of(clock), .cycles = cycles };

	reading->has_later |= cycles > reading->until;
	if ((reading->is_continued && cycles <= reading->after) ||
	    cycles > reading->until)
		return true;
	if (reading->stop_at && event.time >= reading->stop_at)
		return false;
	stream = g_hash_table_lookup(pass->streams,
				     bt_event_borrow_stream_const(source));
	if (!stream->is_apart && !pass->nr_events++)
		report_late_streams(pass, event.time);
	if (reading->shows_progress && !stream->is_apart &&
	    pass->nr_events % EVENTS_BETWEEN_PROGRESS == 0)
		progress_count("Reading", pass->nr_events, "events");

	class = class_state(pass, bt_event_borrow_class_const(source));
	if (class->kind->role < reading->least_role)
		return true;
	event.kind = class->kind;
	event.cpu = stream->cpu;
	event.is_apart = stream->is_apart;
	read_contexts(pass, stream, contexts, &event);
	event.fields = decode(&pass->buffer, class->shape,
			      bt_event_borrow_payload_field_const(source));
	reading->take_event(reading->data, &event);
	return true;
}

/* A packet's header counts all losses so far, so a first packet's may be of any time. */
static void take_loss(struct pass *pass, const bt_stream *source,
		      struct loss *loss, const bt_clock_snapshot *begin,
		      const bt_clock_snapshot *end)
{
	const struct stream_state *stream =
		g_hash_table_lookup(pass->streams, source);
	uint64_t cycles = bt_clock_snapshot_get_value(begin);
	struct reading *reading = pass->reading;

	loss->cpu = stream->cpu;
	loss->begin = time_of(begin);
	loss->end = time_of(end);
	/* Of two passes that see it, it is for the one that has the time just after. */
	if (!reading->take_loss || stream->is_apart ||
	    cycles < reading->after || (!loss->count && reading->is_continued))
		return;
	if (cycles < reading->until)
		reading->take_loss(reading->data, loss);
	else
		reading->has_later = true;
}

static void take_lost_events(struct pass *pass, const bt_message *message)
{
	struct loss loss = { .kind = LOST_EVENTS };

	if (!bt_message_discarded_events_get_count(message, &loss.count))
		loss.count = 0;
	take_loss(
		pass, bt_message_discarded_events_borrow_stream_const(message),
		&loss,
		bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(
			message),
		bt_message_discarded_events_borrow_end_default_clock_snapshot_const(
			message));
}

static void take_lost_packets(struct pass *pass, const bt_message *message)
{
	struct loss loss = { .kind = LOST_PACKETS };

	if (!bt_message_discarded_packets_get_count(message, &loss.count))
		loss.count = 0;
	take_loss(
		pass, bt_message_discarded_packets_borrow_stream_const(message),
		&loss,
		bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(
			message),
		bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(
			message));
}

static void begin_packet(struct pass *pass, const bt_packet *packet)
{
	struct stream_state *stream = g_hash_table_lookup(
		pass->streams, bt_packet_borrow_stream_const(packet));

	if (stream->starts_late && !stream->has_packet)
		pass->reading->end_loss(pass->reading->data, stream->cpu);
	stream->has_packet = true;
}

static bool take_message(void *data, const bt_message *message)
{
	struct pass *pass = data;

	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return take_event(pass, message);
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		return begin_stream(
			pass, bt_message_stream_beginning_borrow_stream_const(
				      message));
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		begin_packet(pass,
			     bt_message_packet_beginning_borrow_packet_const(
				     message));
		break;
	case BT_MESSAGE_TYPE_PACKET_END:
		pass->reading->end = time_of(
			bt_message_packet_end_borrow_default_clock_snapshot_const(
				message));
		break;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		take_lost_events(pass, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		take_lost_packets(pass, message);
		break;
	default:
		break;
	}
	return true;
}

bool read_trace(struct reading *reading)
{
	struct pass pass = {
		.reading = reading,
		.streams = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.classes = g_hash_table_new_full(NULL, NULL, NULL,
						 free_class_state),
		.kernel_stack = g_array_new(false, false, sizeof(uint64_t)),
		.user_stack = g_array_new(false, false, sizeof(uint64_t)),
	};
	bool is_read;

	reading->has_later = false;
	is_read = run_graph(reading->parts, take_message, &pass,
			    reading->is_quiet);
	progress_erase();
	g_hash_table_destroy(pass.streams);
	g_hash_table_destroy(pass.classes);
	g_array_unref(pass.kernel_stack);
	g_array_unref(pass.user_stack);
	g_free(pass.buffer.values);
	return is_read;
}

static bool ignore(void *data, const bt_message *message)
{
	(void)data, (void)message;
	return true;
}

bool is_decodable(const char *folder)
{
	g_autoptr(GPtrArray) parts = find_trace(folder);

	return run_graph(parts, ignore, NULL, true);
}
