// SPDX-License-Identifier: GPL-2.0
#include "tools/read/find.h"

#include <babeltrace2/babeltrace.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ktrail/abi.h>
#include <ktrail/dump.h>

#include "tools/command.h"
#include "tools/text.h"

/* lttng's relay nests a chunk most deeply: HOST/SESSION/archives/CHUNK/kernel/metadata. */
#define DEPTH_MAX 8

#define TRACES_NAMED_MAX 10
#define PACKET_MAGIC 0xc1fc1fc1
#define METADATA_MAGIC 0x75d11d57
#define CTF_2_SEPARATOR '\x1e'

/**
 * struct search - of one folder
 * @parts: the folders that have metadata and packets
 * @uuids: of their traces, as GBytes, each with the first of its folders
 * @has_empty: some folder has metadata but no packets
 * @has_user_trace: of lttng-ust
 */
struct search {
	GPtrArray *parts;
	GHashTable *uuids;
	bool has_empty;
	bool has_user_trace;
};

#define refuse(...) (complain(__VA_ARGS__), exit(STATUS_FAILED))

_Noreturn static void refuse_unreadable(const char *path, int cause)
{
	refuse("cannot read %s: %s%s", path, strerror(cause),
	       cause == EACCES ?
		       ". A kernel trace is private to who recorded it; try sudo" :
		       "");
}

/* Returns how many bytes it got. A pipe in a file's place must not hold us up. */
static size_t read_start(const char *path, void *to, size_t size)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t got = fd < 0 ? -1 : read(fd, to, size);

	if (got < 0)
		refuse_unreadable(path, errno);
	close(fd);
	return got;
}

static bool is_magic(uint32_t word, uint32_t magic)
{
	return word == magic || word == GUINT32_SWAP_LE_BE(magic);
}

gboolean stream_starts_late(const char *path)
{
	struct ktrail_dump_packet packet = {};

	read_start(path, &packet, sizeof(packet));
	return packet.packet_seq_num != 0;
}

static void check_metadata(const char *path)
{
	union {
		struct ktrail_abi_metadata_packet packet;
		char text[sizeof(struct ktrail_abi_metadata_packet) + 1];
	} start = {};

	if (!read_start(path, &start, sizeof(start)))
		refuse("%s is empty, so the trace cannot be decoded. Was its session stopped?",
		       path);
	if ((is_magic(start.packet.magic, METADATA_MAGIC) ?
		     start.packet.major == 2 :
		     start.text[0] == CTF_2_SEPARATOR) &&
	    !bt_get_maximal_mip_version())
		refuse("%s is CTF 2, which needs libbabeltrace2 2.1, and this is %u.%u. Upgrade it, or record with 'lttng create --trace-format=ctf-1.8'",
		       path, bt_version_get_major(), bt_version_get_minor());
}

/* The trace's UUID, from a stream in @folder; or NULL if they are all empty. */
static GBytes *check_streams(const char *folder)
{
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	GBytes *uuid = NULL;
	const char *name;

	while (listing && (name = g_dir_read_name(listing))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		struct ktrail_dump_packet packet = {};

		if (*name == '.' || !strcmp(name, "metadata") ||
		    !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
		    !read_start(path, &packet, sizeof(packet)))
			continue;
		if (!is_magic(packet.magic, PACKET_MAGIC))
			refuse("%s is not a CTF stream: it is damaged, or does not belong in the trace's folder",
			       path);
		uuid = uuid ?: g_bytes_new(packet.uuid, sizeof(packet.uuid));
	}
	return uuid;
}

static void add_part(struct search *search, const char *metadata)
{
	char *folder = g_path_get_dirname(metadata);
	GBytes *uuid = check_streams(folder);

	if (!uuid) {
		search->has_empty = true;
		g_free(folder);
		return;
	}
	check_metadata(metadata);
	g_ptr_array_add(search->parts, folder);
	if (g_hash_table_contains(search->uuids, uuid))
		g_bytes_unref(uuid);
	else
		g_hash_table_insert(search->uuids, uuid, folder);
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void walk(struct search *search, const char *path)
{
	char *roots[] = { (char *)path, NULL };
	FTS *tree = allocated(fts_open(roots, FTS_LOGICAL, compare_names));
	FTSENT *entry;

	while ((entry = fts_read(tree))) {
		bool is_user_trace = entry->fts_level &&
				     !strcmp(entry->fts_name, "ust");

		if (entry->fts_info == FTS_DNR &&
		    strcmp(entry->fts_name, "lost+found"))
			refuse_unreadable(entry->fts_path, entry->fts_errno);
		if (entry->fts_info == FTS_F &&
		    !strcmp(entry->fts_name, "metadata"))
			add_part(search, entry->fts_path);
		if (entry->fts_info == FTS_D &&
		    (is_user_trace || entry->fts_level == DEPTH_MAX)) {
			search->has_user_trace |= is_user_trace;
			fts_set(tree, entry, FTS_SKIP);
		}
	}
	fts_close(tree);
}

_Noreturn static void refuse_file(const char *path)
{
	static const struct {
		const char *start;
		const char *advice;
	} others[] = {
		{ "PERFILE", "It is perf's, which 'perf script' reads" },
		{ "\x17\x08\x44tracing",
		  "It is ftrace's, which 'trace-cmd report' reads" },
		{ "\x7f"
		  "ELF",
		  "If it is a crash dump, 'ktrail recover' gets the trace out" },
		{ "KDUMP",
		  "It is a crash dump, from which 'ktrail recover' gets the trace" },
		{ "\x1f\x8b", "It is compressed: unpack it first" },
		{ "PK\x03\x04", "It is an archive: unpack it first" },
		{ "", "Name the folder that has the file 'metadata'" },
	};
	char start[16] = "";
	size_t i = 0;

	read_start(path, start, sizeof(start) - 1);
	while (!g_str_has_prefix(start, others[i].start))
		i++;
	refuse("%s is a file, and a trace is a folder. %s", path,
	       others[i].advice);
}

_Noreturn static void refuse_choice(const char *path, GHashTable *uuids)
{
	GList *folders = g_list_sort(g_hash_table_get_values(uuids),
				     (GCompareFunc)strcmp);

	complain("%s holds %u traces. Name one:", path,
		 g_hash_table_size(uuids));
	for (int i = 0; folders && i < TRACES_NAMED_MAX;
	     i++, folders = folders->next) {
		fputs("    ", stderr);
		print_text(stderr, folders->data);
		fputc('\n', stderr);
	}
	exit(STATUS_FAILED);
}

GPtrArray *find_trace(const char *path)
{
	struct search search = {
		.parts = g_ptr_array_new_with_free_func(g_free),
		.uuids = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
					       (GDestroyNotify)g_bytes_unref,
					       NULL),
	};
	struct stat file;

	if (stat(path, &file))
		refuse_unreadable(path, errno);
	if (!S_ISDIR(file.st_mode))
		refuse_file(path);
	walk(&search, path);

	if (g_hash_table_size(search.uuids) > 1)
		refuse_choice(path, search.uuids);
	if (!search.parts->len)
		refuse(search.has_empty ?
			       "%s has metadata but no packets: nothing was recorded, or its streams are missing" :
		       search.has_user_trace ?
			       "%s has only a user-space trace, which babeltrace2 reads" :
			       "%s holds no trace: there is no file named 'metadata' in or below it",
		       path);
	if (search.has_user_trace)
		complain("the user-space trace in %s is left out", path);
	g_hash_table_destroy(search.uuids);
	return search.parts;
}
