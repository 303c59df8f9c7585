// SPDX-License-Identifier: GPL-2.0
#include "tools/read/files.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/close_range.h>
#include <sys/ioctl.h>

#include "tools/read/addresses.h"

/* The descriptors of one process, or of several that share them. */
struct files {
	GHashTable *by_number;
};

struct descriptor {
	struct file *file;
	bool closes_on_exec;
};

bool can_follow_files(const struct description *description)
{
	static const char *const needed[] = {
		"syscall_entry_close", "syscall_entry_openat",
		"syscall_exit_openat", "syscall_exit_dup3",
		"syscall_exit_socket", "syscall_exit_execve",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
		if (!has_event(description, needed[i]))
			return false;
	}
	return !description->is_filtered;
}

static enum file_kind kind_of(const char *path)
{
	if (g_str_has_prefix(path, "pipe"))
		return FILE_PIPE;
	if (g_str_has_prefix(path, "socket"))
		return FILE_SOCKET;
	if (g_str_has_prefix(path, "/dev/") || g_str_has_prefix(path, "/proc/"))
		return FILE_OTHER;
	return FILE_STORED;
}

static struct file *make_file(enum file_kind kind, const char *path)
{
	struct file *file = g_rc_box_alloc(sizeof(*file) + strlen(path) + 1);

	file->question = 0;
	file->kind = kind;
	strcpy(file->path, path);
	return file;
}

static void free_descriptor(void *data)
{
	g_rc_box_release(((struct descriptor *)data)->file);
	g_free(data);
}

static void clear_files(void *files)
{
	g_hash_table_destroy(((struct files *)files)->by_number);
}

static struct descriptor *find(const struct process *process, int fd)
{
	return process->files ? g_hash_table_lookup(process->files->by_number,
						    GINT_TO_POINTER(fd)) :
				NULL;
}

static GHashTable *table_of(struct process *process)
{
	if (!process->files) {
		process->files = g_rc_box_new(struct files);
		process->files->by_number = g_hash_table_new_full(
			NULL, NULL, NULL, free_descriptor);
	}
	return process->files->by_number;
}

/* Takes over @file. With NULL, the descriptor is closed or not known. */
static void set(struct process *process, int fd, struct file *file,
		bool closes_on_exec)
{
	struct descriptor descriptor = { file, closes_on_exec };

	if (process->dumped)
		g_hash_table_remove(process->dumped, GINT_TO_POINTER(fd));
	if (file)
		g_hash_table_insert(table_of(process), GINT_TO_POINTER(fd),
				    g_memdup2(&descriptor, sizeof(descriptor)));
	else
		g_hash_table_remove(table_of(process), GINT_TO_POINTER(fd));
}

static struct file *share(struct file *file)
{
	return file ? g_rc_box_acquire(file) : NULL;
}

static void copy_descriptors(struct process *to, const struct files *from,
			     bool is_for_exec)
{
	struct descriptor *descriptor;
	GHashTableIter each;
	void *fd;

	g_hash_table_iter_init(&each, from->by_number);
	while (g_hash_table_iter_next(&each, &fd, (void **)&descriptor)) {
		if (!is_for_exec || !descriptor->closes_on_exec)
			set(to, GPOINTER_TO_INT(fd), share(descriptor->file),
			    descriptor->closes_on_exec);
	}
}

static void set_folder(struct process *process, const char *folder)
{
	char *old = process->folder;

	process->folder = folder && *folder == '/' ? g_ref_string_new(folder) :
						     NULL;
	if (old)
		g_ref_string_release(old);
}

void forget_files(struct process *process)
{
	if (process->files)
		g_rc_box_release_full(g_steal_pointer(&process->files),
				      clear_files);
	set_folder(process, NULL);
}

void inherit_files(struct process *child, const struct process *parent,
		   bool are_shared)
{
	forget_files(child);
	set_folder(child, parent->folder);
	if (parent->files && are_shared)
		child->files = g_rc_box_acquire(parent->files);
	else if (parent->files)
		copy_descriptors(child, parent->files, false);
}

GHashTable *answers_create(void)
{
	return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free,
				     g_rc_box_release);
}

/* For a descriptor that is not known. Both passes count the same events. */
static void ask(struct machine *machine, struct process *process, int fd,
		size_t place)
{
	uint64_t question = machine->nr_events * CALL_FILES_MAX + place;
	struct file *file =
		share(g_hash_table_lookup(machine->answers, &question));

	if (machine->is_asking) {
		file = make_file(FILE_OTHER, "");
		file->question = question;
	}
	if (file)
		set(process, fd, file, true);
}

static struct file *file_in_use(struct machine *machine,
				struct process *process, int fd, size_t place)
{
	const struct descriptor *descriptor;

	if (fd >= 0 && machine->answers && !machine->nr_losing &&
	    !find(process, fd))
		ask(machine, process, fd, place);
	descriptor = machine->nr_losing ? NULL : find(process, fd);
	if (descriptor)
		return descriptor->file;
	return process->dumped ? g_hash_table_lookup(process->dumped,
						     GINT_TO_POINTER(fd)) :
				 NULL;
}

void hold_files(struct machine *machine, struct process *process,
		struct call *call, struct value *entry)
{
	size_t count = 0;

	if (!machine->knows_files && !process->dumped)
		return;
	for_each_member(member, entry) {
		struct file *file;

		if (!member->is_descriptor || count == CALL_FILES_MAX)
			continue;
		file = file_in_use(machine, process, member->number, count);
		if (file) {
			call->files[count] = share(file);
			entry[member - entry].label = file->path;
		}
		count++;
	}

	/* Now, since another thread can have the number again before this one returns. */
	if (call->kind->effect == EFFECT_CLOSE)
		set(process, field_number(entry, "fd", -1), NULL, false);
}

void release_files(struct call *call)
{
	for (size_t i = 0; i < CALL_FILES_MAX; i++) {
		if (call->files[i])
			g_rc_box_release(call->files[i]);
	}
}

char *resolve_path(const struct process *process, const struct call *call,
		   const struct value *name)
{
	const char *base = process->folder, *path = value_text(name);

	/* A path is relative to the descriptor just before it, if there is one. */
	for_each_member(member, call->entry) {
		if (member->is_descriptor && member + member->span == name &&
		    (int)member->number != AT_FDCWD)
			base = member->label;
	}
	if (*path == '/' || *path == '<' || !base || *base != '/' ||
	    strlen(base) + name->number >= PATH_MAX)
		return g_strdup(path);
	return g_canonicalize_filename(path, base);
}

/* That of the call's first text. NULL if it is unknown, or relative to a folder that is. */
static char *path_of(const struct process *process, const struct call *call)
{
	for_each_member(member, call->entry) {
		if (member->kind == VALUE_TEXT)
			return g_str_has_suffix(value_text(member),
						"<unreadable>") ?
				       NULL :
				       resolve_path(process, call, member);
	}
	return NULL;
}

static bool has_flag(const struct call *call, const char *field, int flag)
{
	return field_number(call->entry, field, 0) & flag;
}

static void apply_open(struct process *process, const struct call *call)
{
	g_autofree char *path = path_of(process, call);
	/* openat2() has its flags behind a pointer. If in doubt, the path goes at an exec. */
	bool closes = has_flag(call, "flags", O_CLOEXEC) ||
		      find_field(call->entry, "how");

	set(process, call->result,
	    path ? make_file(*path == '/' ? kind_of(path) : FILE_STORED, path) :
		   NULL,
	    closes);
}

static void apply_close_range(struct process *process, const struct call *call)
{
	unsigned int first = field_number(call->entry, "fd", 0);
	unsigned int last = field_number(call->entry, "max_fd", 0);
	struct descriptor *descriptor;
	GHashTableIter each;
	void *fd;

	g_hash_table_iter_init(&each, table_of(process));
	while (g_hash_table_iter_next(&each, &fd, (void **)&descriptor)) {
		if (GPOINTER_TO_UINT(fd) < first || GPOINTER_TO_UINT(fd) > last)
			continue;
		if (has_flag(call, "flags", CLOSE_RANGE_CLOEXEC))
			descriptor->closes_on_exec = true;
		else
			g_hash_table_iter_remove(&each);
	}
}

static void set_closes_on_exec(struct process *process, const struct call *call,
			       bool closes)
{
	struct descriptor *descriptor =
		find(process, field_number(call->entry, "fd", -1));

	if (descriptor)
		descriptor->closes_on_exec = closes;
}

static void apply_fcntl(struct process *process, const struct call *call)
{
	int command = field_number(call->entry, "cmd", -1);

	if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
		set(process, call->result, share(call->files[0]),
		    command != F_DUPFD);
	else if (command == F_SETFD)
		set_closes_on_exec(process, call,
				   has_flag(call, "arg", FD_CLOEXEC));
}

static void apply_ioctl(struct process *process, const struct call *call)
{
	int command = field_number(call->entry, "cmd", -1);

	if (command == FIOCLEX || command == FIONCLEX)
		set_closes_on_exec(process, call, command == FIOCLEX);
}

static void set_pair(struct process *process, const struct value *pair,
		     enum file_kind kind, bool closes_on_exec)
{
	if (!pair)
		return;
	for_each_member(fd, pair)
		set(process, fd->number,
		    make_file(kind, kind == FILE_PIPE ? "pipe" : "socket"),
		    closes_on_exec);
}

/* Named after the address in @fields, if they have one. */
static struct file *make_socket(const struct value *fields)
{
	g_autofree char *address = spell_endpoint(fields);
	g_autofree char *name = g_strjoin(":", "socket", address, NULL);

	return make_file(FILE_SOCKET, name);
}

static void apply_address(struct process *process, const struct call *call)
{
	int fd = field_number(call->entry, "fd", -1);
	const struct descriptor *old = find(process, fd);

	set(process, fd, make_socket(call->entry), !old || old->closes_on_exec);
}

/* Each spells its flags differently, so it is taken to close at an exec. */
static void apply_anonymous(struct process *process, const struct call *call)
{
	g_autofree char *name =
		g_strndup(call->kind->name, strcspn(call->kind->name, "_24"));

	set(process, call->result,
	    make_file(strcmp(name, "timerfd") ? FILE_OTHER : FILE_TIMER, name),
	    true);
}

static void apply_exec(struct process *process)
{
	struct files *old = g_steal_pointer(&process->files);

	if (old) {
		copy_descriptors(process, old, true);
		g_rc_box_release_full(old, clear_files);
	}
}

static void apply_change_folder(struct process *process,
				const struct call *call)
{
	g_autofree char *path = call->files[0] ?
					g_strdup(call->files[0]->path) :
					path_of(process, call);

	set_folder(process, path);
}

void apply_result(struct machine *machine, struct process *process,
		  const struct call *call)
{
	if (call->kind->effect == EFFECT_NONE)
		return;
	if (call->kind->effect == EFFECT_EXEC ||
	    call->kind->effect == EFFECT_CLOSE_RANGE)
		g_clear_pointer(&process->dumped, g_hash_table_unref);
	else if (call->kind->effect == EFFECT_OPEN ||
		 call->kind->effect == EFFECT_DUPLICATE)
		set(process, call->result, NULL, false);
	if (!machine->knows_files || machine->nr_losing || call->is_unsure)
		return forget_files(process);
	if (call->kind->effect == EFFECT_EXEC)
		return apply_exec(process);
	/* What it has changed is not known, as under a filter. */
	if (!call->entry)
		return call->kind->effect == EFFECT_ACCEPT ||
				       call->kind->effect == EFFECT_FORK ?
			       (void)0 :
			       forget_files(process);

	switch (call->kind->effect) {
	case EFFECT_OPEN:
		return apply_open(process, call);
	case EFFECT_CLOSE_RANGE:
		return apply_close_range(process, call);
	case EFFECT_DUPLICATE:
		if (call->result != field_number(call->entry, "oldfd", -1))
			set(process, call->result, share(call->files[0]),
			    has_flag(call, "flags", O_CLOEXEC));
		return;
	case EFFECT_FCNTL:
		return apply_fcntl(process, call);
	case EFFECT_IOCTL:
		return apply_ioctl(process, call);
	case EFFECT_PIPE:
		return set_pair(process, field_list(call->exit, "fildes"),
				FILE_PIPE, has_flag(call, "flags", O_CLOEXEC));
	case EFFECT_SOCKET:
		return set(process, call->result, make_socket(NULL),
			   has_flag(call, "type", O_CLOEXEC));
	case EFFECT_SOCKET_PAIR:
		return set_pair(process, field_list(call->exit, "socket"),
				FILE_SOCKET, has_flag(call, "type", O_CLOEXEC));
	case EFFECT_ADDRESS:
		return apply_address(process, call);
	case EFFECT_ACCEPT:
		return set(process, call->result, make_socket(call->exit),
			   has_flag(call, "flags", O_CLOEXEC));
	case EFFECT_ANONYMOUS:
		return apply_anonymous(process, call);
	case EFFECT_CHANGE_FOLDER:
		return apply_change_folder(process, call);
	case EFFECT_CHANGE_ROOT:
		return set_folder(process, NULL);
	default:
		return;
	}
}

void note_dumped_table(struct machine *machine, struct process *process,
		       uint64_t address, bool is_first_thread)
{
	/* Its other threads come after its descriptors. */
	if (is_first_thread)
		g_clear_pointer(&process->dumped, g_hash_table_unref);
	g_hash_table_insert(machine->dumped_tables,
			    g_memdup2(&address, sizeof(address)),
			    GINT_TO_POINTER(process->pid));
}

static enum file_kind kind_of_dumped(const char *path)
{
	if (strstr(path, "[timerfd]"))
		return FILE_TIMER;
	return g_str_has_prefix(path, "anon_inode:") ? FILE_OTHER :
						       kind_of(path);
}

static void keep_for_after_losses(struct process *process, int fd,
				  const char *path)
{
	g_autofree char *marked = g_strconcat(path, " (unsure)", NULL);

	process->dumped = process->dumped ?:
				  g_hash_table_new_full(NULL, NULL, NULL,
							g_rc_box_release);
	g_hash_table_insert(process->dumped, GINT_TO_POINTER(fd),
			    make_file(kind_of_dumped(path), marked));
}

void take_dumped_descriptor(struct machine *machine, const struct event *event)
{
	uint64_t address = field_number(event->fields, "file_table_address", 0);
	const char *path = field_text(event->fields, "filename");
	int fd = field_number(event->fields, "fd", -1);
	struct process *process = g_hash_table_lookup(
		machine->processes,
		g_hash_table_lookup(machine->dumped_tables, &address));
	const struct descriptor *known;
	struct file *file;

	if (!process || !process->pid || !path)
		return;
	/* A recorder's dump may be older than the oldest calls, or lack those that matter. */
	if (!machine->nr_losing &&
	    (!event->is_apart ||
	     (machine->has_started && machine->knows_files))) {
		known = find(process, fd);
		file = make_file(kind_of_dumped(path), path);
		if (known && known->file->question)
			g_hash_table_insert(machine->answers,
					    g_memdup2(&known->file->question,
						      sizeof(uint64_t)),
					    share(file));
		set(process, fd, file,
		    field_number(event->fields, "flags", 0) & O_CLOEXEC);
	}
	if (event->is_apart)
		keep_for_after_losses(process, fd, path);
}
