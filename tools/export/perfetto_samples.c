// SPDX-License-Identifier: GPL-2.0
#include "tools/export/perfetto_samples.h"

#include "tools/read/formats.h"
#include "tools/read/profile.h"

/* These packets refer to each other, so they have a sequence of their own. */
#define SEQUENCE 2
#define SEQUENCE_BEGINS 1
#define SEQUENCE_GOES_ON 2

#define MODE_KERNEL 1
#define MODE_USER 2

/* Numbers by GBytes, for each kind of thing that has them. */
static GHashTable *owners, *frames, *stacks;
static void (*write_packet)(Pf__Packet *packet);

/* Gives true if it is new, and so has yet to be told. */
static bool find_number(GHashTable **table, const void *key, size_t size,
			uint64_t *number)
{
	GBytes *bytes = g_bytes_new(key, size);

	*table = *table ?: g_hash_table_new(g_bytes_hash, g_bytes_equal);
	*number = GPOINTER_TO_SIZE(g_hash_table_lookup(*table, bytes));
	if (*number) {
		g_bytes_unref(bytes);
		return false;
	}
	*number = g_hash_table_size(*table) + 1;
	g_hash_table_insert(*table, bytes, GSIZE_TO_POINTER(*number));
	return true;
}

static void send(Pf__Packet *packet)
{
	static bool has_begun;

	packet->has_sequence = packet->has_sequence_flags = true;
	packet->sequence = SEQUENCE;
	packet->sequence_flags = has_begun ? SEQUENCE_GOES_ON : SEQUENCE_BEGINS;
	has_begun = true;
	write_packet(packet);
}

static void tell(Pf__Known *known)
{
	Pf__Packet packet = PF__PACKET__INIT;

	packet.known = known;
	send(&packet);
}

static Pf__Known__Text text_numbered(uint64_t number, GString *room,
				     const char *text)
{
	Pf__Known__Text numbered = PF__KNOWN__TEXT__INIT;

	put_text(room, text);
	numbered.id = number;
	numbered.text = room->str;
	return numbered;
}

static uint64_t number_of_owner(const char *owner)
{
	Pf__Known__File file = PF__KNOWN__FILE__INIT, *files = &file;
	g_autoptr(GString) room = NULL;
	Pf__Known known = PF__KNOWN__INIT;
	Pf__Known__Text path, *paths = &path;

	if (!find_number(&owners, owner, strlen(owner), &file.id))
		return file.id;
	room = g_string_new(NULL);
	path = text_numbered(file.id, room, owner);
	file.n_path = known.n_paths = known.n_files = 1;
	file.path = &file.id;
	known.paths = &paths;
	known.files = &files;
	tell(&known);
	return file.id;
}

static uint64_t number_of_frame(const struct frame *source)
{
	Pf__Known__Frame frame = PF__KNOWN__FRAME__INIT, *list = &frame;
	uint64_t key[] = { (uintptr_t)frame_name(source),
			   number_of_owner(source->owner ?: "unknown") };
	g_autoptr(GString) room = NULL;
	Pf__Known known = PF__KNOWN__INIT;
	Pf__Known__Text name, *names = &name;

	if (!find_number(&frames, key, sizeof(key), &frame.id))
		return frame.id;
	room = g_string_new(NULL);
	name = text_numbered(frame.id, room, frame_name(source));
	frame.function = frame.place = frame.id;
	frame.file = key[1];
	known.n_functions = known.n_frames = 1;
	known.functions = &names;
	known.frames = &list;
	tell(&known);
	return frame.id;
}

static uint64_t number_of_stack(const GArray *source)
{
	g_autofree uint64_t *numbers = g_new(uint64_t, source->len);
	Pf__Known__Stack stack = PF__KNOWN__STACK__INIT, *list = &stack;
	Pf__Known known = PF__KNOWN__INIT;

	for (unsigned int i = source->len; i--;)
		numbers[stack.n_frames++] = number_of_frame(
			&g_array_index(source, struct frame, i));
	if (find_number(&stacks, numbers, source->len * sizeof(*numbers),
			&stack.id)) {
		stack.frames = numbers;
		known.n_stacks = 1;
		known.stacks = &list;
		tell(&known);
	}
	return stack.id;
}

void write_sample(struct machine *machine, const struct thread *thread,
		  const struct event *event, void (*write)(Pf__Packet *packet))
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Sample sample = PF__SAMPLE__INIT;

	write_packet = write;
	sample.stack = number_of_stack(stack_of(machine, thread, event));
	sample.cpu = event->cpu;
	sample.pid = MAX(thread->process->pid, 0);
	sample.tid = MAX(thread->tid, 0);
	sample.mode = field_number(event->fields, "is_user", 0) ? MODE_USER :
								  MODE_KERNEL;
	packet.has_time = true;
	packet.time = event->time;
	packet.sample = &sample;
	send(&packet);
}
