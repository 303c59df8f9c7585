// SPDX-License-Identifier: GPL-2.0
#include "tools/read/mappings.h"

/* Each list is an array of struct mapping. A later one hides what it overlaps. */

/**
 * struct life - what the first pass has learnt of one process that had an id
 * @earlier: the mappings that were there before anything in the trace made them
 * @made: those that were made in it
 */
struct life {
	GArray *earlier;
	GArray *made;
};

/**
 * struct mappings - of all processes
 * @present: a list for each id
 * @lives: a GQueue of those for each id. Its head is that of the process now, and the first
 *	is of one that was not born in the trace
 * @completed: the programs of mappings that were announced without one, by their @time
 */
struct mappings {
	GHashTable *present;
	GHashTable *lives;
	GHashTable *completed;
};

static GArray *list_create(void)
{
	return g_array_new(false, false, sizeof(struct mapping));
}

static void free_life(void *data)
{
	struct life *life = data;

	g_array_unref(life->earlier);
	g_array_unref(life->made);
	g_free(life);
}

static void free_lives(void *lives)
{
	g_queue_free_full(lives, free_life);
}

struct mappings *mappings_create(void)
{
	struct mappings *mappings = g_new(struct mappings, 1);

	mappings->present = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	mappings->lives = g_hash_table_new_full(NULL, NULL, NULL, free_lives);
	mappings->completed = g_hash_table_new_full(g_int64_hash, g_int64_equal,
						    g_free, NULL);
	return mappings;
}

void mappings_free(struct mappings *mappings)
{
	g_hash_table_destroy(mappings->present);
	g_hash_table_destroy(mappings->lives);
	g_hash_table_destroy(mappings->completed);
	g_free(mappings);
}

static struct mapping mapping_of(const struct event *event)
{
	const struct value *fields = event->fields;
	const char *build_id = field_text(fields, "build_id") ?: "";

	return (struct mapping){
		field_number(fields, "start", 0),
		field_number(fields, "end", 0),
		field_number(fields, "offset", 0),
		program_named(*build_id			  ? build_id :
			      field_text(fields, "stamp") ?:
							    "",
			      field_text(fields, "path") ?: ""),
		event->time,
	};
}

static void *pid_of(const struct event *event)
{
	return GINT_TO_POINTER(field_number(event->fields, "pid", 0));
}

static void add(GArray *list, const struct mapping *mapping)
{
	struct mapping *each = (struct mapping *)list->data;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < list->len; i++) {
		if (each[i].start < mapping->start ||
		    each[i].end > mapping->end)
			each[kept++] = each[i];
	}
	g_array_append_vals(g_array_set_size(list, kept), mapping, 1);
}

static const struct mapping *find_overlap(const GArray *list, uint64_t first,
					  uint64_t last)
{
	for (unsigned int i = list->len; i--;) {
		const struct mapping *each =
			&g_array_index(list, struct mapping, i);

		if (each->start <= last && first < each->end)
			return each;
	}
	return NULL;
}

static struct life *add_life(GQueue *lives)
{
	struct life *life = g_new(struct life, 1);

	*life = (struct life){ list_create(), list_create() };
	g_queue_push_tail(lives, life);
	return life;
}

void mappings_look_ahead(struct mappings *mappings, const struct event *event)
{
	GQueue *lives = g_hash_table_lookup(mappings->lives, pid_of(event));
	const struct mapping *made;
	struct mapping mapping;
	struct life *life;

	if (!lives) {
		lives = g_queue_new();
		g_hash_table_insert(mappings->lives, pid_of(event), lives);
		add_life(lives);
	}
	if (event->kind->role == ROLE_MAPPING_FORK) {
		add_life(lives);
		return;
	}

	life = g_queue_peek_tail(lives);
	mapping = mapping_of(event);
	made = find_overlap(life->made, mapping.start, mapping.end - 1);
	if (field_number(event->fields, "is_new", 0))
		add(life->made, &mapping);
	else if (made && made->start == mapping.start && !*made->program->path)
		g_hash_table_insert(mappings->completed,
				    g_memdup2(&made->time, sizeof(made->time)),
				    mapping.program);
	else if (!made &&
		 !find_overlap(life->earlier, mapping.start, mapping.end - 1))
		add(life->earlier, &mapping);
}

/* @list is taken over. */
static GArray *begin_process(struct mappings *mappings, void *pid, GArray *list)
{
	GQueue *lives = g_hash_table_lookup(mappings->lives, pid);
	const struct life *life = lives ? g_queue_peek_head(lives) : NULL;

	for (unsigned int i = 0; life && i < life->earlier->len; i++)
		add(list, &g_array_index(life->earlier, struct mapping, i));
	g_hash_table_insert(mappings->present, pid, list);
	return list;
}

static GArray *list_of(struct mappings *mappings, void *pid)
{
	return g_hash_table_lookup(mappings->present, pid) ?:
		       begin_process(mappings, pid, list_create());
}

static void take_fork(struct mappings *mappings, const struct event *event)
{
	GQueue *lives = g_hash_table_lookup(mappings->lives, pid_of(event));
	int parent = field_number(event->fields, "parent_pid", 0);
	GArray *inherited =
		g_array_copy(list_of(mappings, GINT_TO_POINTER(parent)));

	if (lives && lives->length)
		free_life(g_queue_pop_head(lives));
	begin_process(mappings, pid_of(event), inherited);
}

void mappings_take(struct mappings *mappings, const struct event *event)
{
	struct mapping mapping;

	if (event->kind->role == ROLE_MAPPING_FORK)
		return take_fork(mappings, event);
	mapping = mapping_of(event);
	if (!*mapping.program->path)
		mapping.program =
			g_hash_table_lookup(mappings->completed, &mapping.time) ?:
				mapping.program;
	add(list_of(mappings, pid_of(event)), &mapping);
}

const struct mapping *mappings_find(struct mappings *mappings, int pid,
				    uint64_t address)
{
	return find_overlap(list_of(mappings, GINT_TO_POINTER(pid)), address,
			    address);
}

void mappings_forget(struct mappings *mappings, int pid)
{
	g_hash_table_remove(mappings->present, GINT_TO_POINTER(pid));
}
