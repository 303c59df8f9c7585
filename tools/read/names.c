// SPDX-License-Identifier: GPL-2.0
#include "tools/read/names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <ktrail/notes.h>

#include "tools/command.h"
#include "tools/read/containers.h"
#include "tools/read/mappings.h"
#include "tools/read/notes.h"
#include "tools/units.h"

/* "ktrail record" has described all that was there within this time. */
#define STATE_DUMP_TIME (5 * SECOND)

/* In the C++ library. Rust's older names have the same form. */
char *__cxa_demangle(const char *name, char *to, size_t *size, int *status);

/**
 * struct names - all that is known so far
 * @kernel: of struct kernel_code; NULL before the metadata is read
 * @metadata_size: of the file that those are from
 * @has_mappings: the metadata declares them
 * @has_cgroups: likewise
 * @has_state_stream: likewise
 * @mappings: of processes
 * @cgroups: by id
 * @lacks_pids: some user stack was of no known process
 */
struct names {
	GArray *kernel;
	off_t metadata_size;
	bool has_mappings;
	bool has_cgroups;
	bool has_state_stream;
	struct mappings *mappings;
	GHashTable *cgroups;
	bool lacks_pids;
};

static void free_cgroup(void *data)
{
	struct cgroup *cgroup = data;

	g_free(cgroup->path);
	g_free(cgroup->container);
	g_free(cgroup);
}

struct names *names_create(void)
{
	struct names *names = g_new0(struct names, 1);

	names->kernel = notes_parse("");
	names->mappings = mappings_create();
	names->cgroups = g_hash_table_new_full(g_int64_hash, g_int64_equal,
					       g_free, free_cgroup);
	return names;
}

void names_free(struct names *names)
{
	g_array_unref(names->kernel);
	mappings_free(names->mappings);
	g_hash_table_destroy(names->cgroups);
	g_free(names);
}

/* Each chunk or snapshot has all that those before it have. */
void names_read_metadata(struct names *names, const GPtrArray *parts)
{
	g_autofree char *largest = NULL, *bytes = NULL;
	g_autoptr(GString) text = NULL;
	struct stat file;
	size_t size;

	for (unsigned int i = 0; i < parts->len; i++) {
		char *path =
			g_build_filename(parts->pdata[i], "metadata", NULL);

		if (!stat(path, &file) && file.st_size > names->metadata_size) {
			names->metadata_size = file.st_size;
			g_free(largest);
			largest = g_steal_pointer(&path);
		}
		g_free(path);
	}
	if (!largest || !g_file_get_contents(largest, &bytes, &size, NULL))
		return;
	text = metadata_text(bytes, size);
	g_array_unref(names->kernel);
	names->kernel = notes_parse(text->str);
	names->has_mappings = strstr(text->str, "\"ktrail_mapping\"");
	names->has_cgroups = strstr(text->str, "\"ktrail_cgroup\"");
	names->has_state_stream =
		strstr(text->str, "\t" KTRAIL_ENV_STATE_STREAM " = ");
}

bool names_have_state_stream(const struct names *names)
{
	return names->has_state_stream;
}

static void take_cgroup(struct names *names, const struct event *event)
{
	uint64_t id = field_number(event->fields, "id", 0);
	const char *path = field_text(event->fields, "path");
	struct cgroup *cgroup;

	if (!path || g_hash_table_contains(names->cgroups, &id))
		return;
	cgroup = g_new(struct cgroup, 1);
	*cgroup = (struct cgroup){ g_strdup(path), container_name(path) };
	g_hash_table_insert(names->cgroups, g_memdup2(&id, sizeof(id)), cgroup);
}

/**
 * struct first_pass - over the events that describe the machine
 * @names: what it is for
 * @reading: itself
 * @is_dumped_first: the trace is of "ktrail record", which overwrites nothing; and each
 *	new mapping has its file, as it has not on PREEMPT_RT
 * @start: the time of the first such event, or 0
 */
struct first_pass {
	struct names *names;
	struct reading reading;
	bool is_dumped_first;
	int64_t start;
};

static void begin_pass(void *data, const struct description *description)
{
	((struct first_pass *)data)->is_dumped_first =
		description->recorder && !description->is_real_time;
}

static void look_at(void *data, const struct event *event)
{
	struct first_pass *pass = data;

	if (pass->is_dumped_first && !pass->start) {
		pass->start = event->time;
		pass->reading.stop_at = event->time + STATE_DUMP_TIME;
	}
	if (event->kind->role == ROLE_CGROUP)
		take_cgroup(pass->names, event);
	else
		mappings_look_ahead(pass->names->mappings, event);
}

void names_look_ahead(struct names *names, GPtrArray *parts, bool with_code)
{
	struct first_pass pass = {
		.names = names,
		.reading = { .parts = parts,
			     .until = UINT64_MAX,
			     .least_role = ROLE_MAPPING,
			     .is_quiet = true,
			     .data = &pass,
			     .describe = begin_pass,
			     .take_event = look_at },
	};

	for (unsigned int i = 0; i < parts->len; i++)
		programs_add_folder(parts->pdata[i]);
	names_read_metadata(names, parts);
	if (names->has_cgroups || (with_code && names->has_mappings))
		read_trace(&pass.reading);
}

void names_take(struct names *names, const struct event *event)
{
	if (event->kind->role == ROLE_CGROUP)
		take_cgroup(names, event);
	else
		mappings_take(names->mappings, event);
}

void names_forget_process(struct names *names, int pid)
{
	mappings_forget(names->mappings, pid);
}

static const char *demangled(const char *name)
{
	static GHashTable *known;
	char *plain;

	if (!g_str_has_prefix(name, "_Z"))
		return name;
	known = known ?: g_hash_table_new(NULL, NULL);
	plain = g_hash_table_lookup(known, name);
	if (!plain) {
		plain = __cxa_demangle(name, NULL, NULL, &(int){ 0 }) ?:
				(char *)name;
		g_hash_table_insert(known, (void *)name, plain);
	}
	return plain;
}

/* A return address may lie just past its function, so it is looked up @back bytes before. */
static struct frame kernel_frame(const struct names *names,
				 const struct event *event, uint64_t address,
				 unsigned int back)
{
	struct frame frame = { .address = address, .is_kernel = true };
	const struct symbol *symbol = notes_find(names->kernel, address - back,
						 event->cycles, &frame.owner);

	if (symbol) {
		frame.function = symbol->name;
		frame.offset = address - symbol->start;
	}
	return frame;
}

static struct frame user_frame(struct names *names, int pid, uint64_t address,
			       unsigned int back)
{
	const struct mapping *mapping =
		mappings_find(names->mappings, pid, address - back);
	struct frame frame = { .address = address };
	const struct symbol *symbol;
	const GArray *symbols;

	names->lacks_pids |= pid == NO_ID;
	if (!mapping || !*mapping->program->path)
		return frame;
	frame.owner = mapping->program->base_name;
	frame.offset = address - mapping->start + mapping->offset;
	symbols = program_symbols(mapping->program);
	symbol = symbols ? symbols_find(symbols, frame.offset - back) : NULL;
	if (symbol) {
		frame.function = demangled(symbol->name);
		frame.offset -= symbol->start;
	}
	return frame;
}

static bool is_user_sample(const struct event *event)
{
	return event->kind->role == ROLE_SAMPLE &&
	       field_number(event->fields, "is_user", 0);
}

/* A smaller number that is not shown in hex may lie among 32-bit addresses by chance. */
static bool may_be_address(const struct value *field)
{
	return !field->label &&
	       (field->kind == VALUE_HEX ||
		(field->kind == VALUE_UNSIGNED && field->number > UINT32_MAX));
}

void names_label(struct names *names, const struct event *event, int pid)
{
	if (!names->kernel->len)
		return;
	for_each_member(member, event->fields) {
		g_autofree char *label = NULL;
		struct frame frame;

		if (!may_be_address(member))
			continue;
		frame = is_user_sample(event) && !strcmp(member->name, "ip") ?
				user_frame(names, pid, member->number, 0) :
				kernel_frame(names, event, member->number, 0);
		if (!frame.function)
			continue;
		label = frame.offset ?
				g_strdup_printf("%s+%#" PRIx64, frame.function,
						frame.offset) :
				g_strdup(frame.function);
		event->fields[member - event->fields].label =
			g_intern_string(label);
	}
}

/* All ones end a stack that was cut. */
static size_t depth_of(const struct addresses *stack)
{
	uint64_t last = stack->count ? stack->each[stack->count - 1] : 0;

	return stack->count - (last == UINT64_MAX || last == UINT32_MAX);
}

void names_unwind(struct names *names, const struct event *event, int pid,
		  GArray *frames)
{
	uint64_t ip = field_number(event->fields, "ip", 0);
	struct addresses kernel = event->kernel_stack, user = event->user_stack;
	struct addresses *sampled = is_user_sample(event) ? &user : &kernel;
	struct frame frame;

	if (event->kind->role == ROLE_SAMPLE && !sampled->count)
		*sampled = (struct addresses){ &ip, 1 };
	g_array_set_size(frames, 0);
	for (size_t i = 0; i < depth_of(&kernel); i++) {
		frame = kernel_frame(names, event, kernel.each[i], i > 0);
		g_array_append_val(frames, frame);
	}
	for (size_t i = 0; i < depth_of(&user); i++) {
		frame = user_frame(names, pid, user.each[i], i > 0);
		g_array_append_val(frames, frame);
	}
}

const struct cgroup *names_find_cgroup(const struct names *names, uint64_t id)
{
	return id ? g_hash_table_lookup(names->cgroups, &id) : NULL;
}

void names_warn(const struct names *names)
{
	warn_about_programs();
	if (names->lacks_pids && names->has_mappings)
		complain(
			"the trace does not tell whose some stacks are, so they have no names. It needs 'lttng add-context -k -t pid'");
}
