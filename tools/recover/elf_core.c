// SPDX-License-Identifier: GPL-2.0
/* ELF cores: /proc/vmcore, makedumpfile -E, and QEMU's dump-guest-memory. */
#include <errno.h>
#include <gelf.h>
#include <stdlib.h>

#include "tools/command.h"
#include "tools/recover/segments.h"

/* makedumpfile -E makes at most one for each MiB that it leaves out. */
#define MAX_SEGMENTS (1 << 19)

static const char damaged[] = "is cut or damaged in its ELF headers";

struct listing {
	struct segment *segments;
	size_t count;
	/* How long the file would be if it were whole. */
	uint64_t full_size;
	bool has_addresses;
};

static void add_segment(struct listing *listing, const GElf_Phdr *header,
			uint64_t file_size)
{
	struct segment segment = {
		.address = header->p_paddr,
		.size = header->p_memsz,
		.offset = MIN(header->p_offset, file_size),
		.stored = MIN(header->p_filesz, header->p_memsz),
	};

	/* An address or offset of -1 is how writers say that there is none. */
	if (segment.address >= ADDRESS_LIMIT ||
	    segment.size > ADDRESS_LIMIT - segment.address ||
	    header->p_offset >= ADDRESS_LIMIT)
		return;

	if (segment.stored > file_size - segment.offset) {
		listing->full_size = MAX(listing->full_size,
					 header->p_offset + segment.stored);
		segment.size = segment.stored = file_size - segment.offset;
	}
	listing->has_addresses |= segment.address || !header->p_vaddr;
	listing->segments[listing->count++] = segment;
}

/* Returns what is wrong with the file, or NULL. */
static const char *list_segments(Elf *elf, uint64_t file_size,
				 struct listing *listing)
{
	GElf_Ehdr file_header;
	size_t count;

	if (!elf || !gelf_getehdr(elf, &file_header))
		return damaged;
	if (file_header.e_type != ET_CORE)
		return "is an ELF program or library, not a dump";
	if (elf_getphdrnum(elf, &count) || !count)
		return damaged;
	if (count > MAX_SEGMENTS)
		return "has too many segments. Convert it with makedumpfile -l";

	listing->segments = allocated(calloc(count, sizeof(struct segment)));
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;

		if (!gelf_getphdr(elf, i, &header))
			return damaged;
		if (header.p_type == PT_LOAD)
			add_segment(listing, &header, file_size);
	}

	if (!listing->count)
		return damaged;
	if (!listing->has_addresses)
		return "is the core of a process, not of a machine";
	return NULL;
}

struct memory *elf_core_open(const struct dump_file *file)
{
	struct listing listing = {};
	struct memory *memory;
	const char *fault;
	Elf *elf;

	elf_version(EV_CURRENT);
	errno = 0;
	elf = elf_begin(file->fd, ELF_C_READ, NULL);
	fault = list_segments(elf, file->size, &listing);
	if (fault == damaged && is_system_fault(errno))
		complain_of_read(file);
	else if (fault)
		complain("%s %s", file->name, fault);
	elf_end(elf);
	if (fault) {
		free(listing.segments);
		return NULL;
	}

	memory = segments_open(file, listing.segments, listing.count);
	if (memory && listing.full_size && !file->is_damaged) {
		complain("%s is cut short: it has %" PRIu64 " of its %" PRIu64
			 " bytes",
			 file->name, file->size, listing.full_size);
		memory->is_damaged = true;
	}
	return memory;
}
