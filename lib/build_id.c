// SPDX-License-Identifier: GPL-2.0
#include "lib/build_id.h"

#include <linux/elf.h>

#define NOTE_BUILD_ID 3
#define NOTE_OWNER "GNU"

/**
 * struct window - bytes that are copied out before they are believed
 * @bytes: their start
 * @size: how many
 */
struct window {
	const u8 *bytes;
	u64 size;
};

static bool copy_out(void *to, struct window window, u64 offset, u64 size)
{
	if (offset > window.size || size > window.size - offset)
		return false;
	memcpy(to, window.bytes + offset, size);
	return true;
}

void kt_build_id_of_notes(char id[BUILD_ID_TEXT_SIZE], const void *notes,
			  size_t size)
{
	const struct window window = { notes, size };
	u8 bytes[BUILD_ID_TEXT_SIZE / 2];
	char owner[sizeof(NOTE_OWNER)];
	Elf32_Nhdr note;
	u64 at = 0;
	u32 i;

	*id = '\0';
	while (copy_out(&note, window, at, sizeof(note))) {
		u64 name_at = at + sizeof(note);
		u64 id_at = name_at + ALIGN((u64)note.n_namesz, 4);

		at = id_at + ALIGN((u64)note.n_descsz, 4);
		if (note.n_type != NOTE_BUILD_ID ||
		    note.n_namesz != sizeof(owner) ||
		    note.n_descsz > sizeof(bytes) ||
		    !copy_out(owner, window, name_at, sizeof(owner)) ||
		    memcmp(owner, NOTE_OWNER, sizeof(owner)) ||
		    !copy_out(bytes, window, id_at, note.n_descsz))
			continue;
		for (i = 0; i < note.n_descsz; i++)
			snprintf(id + 2 * i, 3, "%02x", bytes[i]);
		return;
	}
}

static bool read_header(Elf64_Ehdr *header, struct window file)
{
	Elf32_Ehdr narrow;

	if (!copy_out(header, file, 0, sizeof(*header)) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG))
		return false;
	if (header->e_ident[EI_CLASS] == ELFCLASS32) {
		memcpy(&narrow, header, sizeof(narrow));
		header->e_phoff = narrow.e_phoff;
		header->e_phnum = narrow.e_phnum;
	}
	return true;
}

static bool read_segment(Elf64_Phdr *segment, struct window file,
			 const Elf64_Ehdr *header, u32 index)
{
	Elf32_Phdr narrow;

	if (header->e_ident[EI_CLASS] != ELFCLASS32)
		return copy_out(segment, file,
				header->e_phoff + index * sizeof(*segment),
				sizeof(*segment));
	if (!copy_out(&narrow, file, header->e_phoff + index * sizeof(narrow),
		      sizeof(narrow)))
		return false;
	segment->p_type = narrow.p_type;
	segment->p_offset = narrow.p_offset;
	segment->p_filesz = narrow.p_filesz;
	return true;
}

void kt_build_id_of_file(char id[BUILD_ID_TEXT_SIZE], const void *start,
			 size_t size)
{
	const struct window file = { start, size };
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	u32 i;

	*id = '\0';
	if (!read_header(&header, file))
		return;
	for (i = 0; !*id && i < header.e_phnum &&
		    read_segment(&segment, file, &header, i);
	     i++) {
		if (segment.p_type == PT_NOTE && segment.p_offset < size)
			kt_build_id_of_notes(id, file.bytes + segment.p_offset,
					     min((u64)segment.p_filesz,
						 file.size - segment.p_offset));
	}
}
