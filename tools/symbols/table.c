// SPDX-License-Identifier: GPL-2.0
#include "tools/symbols/table.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ktrail/notes.h>

#include "tools/text.h"

#define ID_LENGTH_MAX 64

bool is_file_id(const char *id)
{
	size_t length = strspn(id, "0123456789abcdef-");

	return length && length <= ID_LENGTH_MAX && !id[length];
}

static bool has_stamp(int fd, const char *id)
{
	struct stat file;
	char *stamp;
	bool is_same;

	if (fstat(fd, &file))
		return false;
	stamp = text_of(KTRAIL_STAMP_FORMAT, (unsigned long long)file.st_ino,
			(unsigned long long)file.st_size,
			(unsigned long long)file.st_mtime);
	is_same = !strcmp(stamp, id);
	free(stamp);
	return is_same;
}

static bool has_build_id(Dwfl_Module *module, const char *id)
{
	const unsigned char *bytes;
	GElf_Addr unused;
	int size = dwfl_module_build_id(module, &bytes, &unused);
	char pair[3];

	if (size <= 0 || strlen(id) != 2 * (size_t)size)
		return false;
	for (int i = 0; i < size; i++) {
		snprintf(pair, sizeof(pair), "%02x", bytes[i]);
		if (memcmp(pair, id + 2 * i, 2))
			return false;
	}
	return true;
}

/* Gives false if no code is loaded at @address. */
static bool find_offset(Elf *file, GElf_Addr address, uint64_t *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    address - segment.p_vaddr < segment.p_filesz) {
			*offset = address - segment.p_vaddr + segment.p_offset;
			return true;
		}
	}
	return false;
}

/* libdw takes the fullest table there is, which may be that of a separate debug file. */
static void write_symbols(FILE *table, Dwfl_Module *module, Elf *file,
			  GElf_Addr bias)
{
	int count = dwfl_module_getsymtab(module);

	fputs(SYMBOLS_HEADING, table);
	for (int i = 0; i < count; i++) {
		GElf_Addr address;
		uint64_t offset;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(
			module, i, &symbol, &address, NULL, NULL, NULL);
		int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;

		/* A version follows an '@'. */
		if ((type == STT_FUNC || type == STT_GNU_IFUNC) &&
		    symbol.st_size &&
		    find_offset(file, address - bias, &offset))
			fprintf(table, "%" PRIx64 " %" PRIx64 " %.*s\n", offset,
				(uint64_t)symbol.st_size,
				(int)strcspn(name, "@\n"), name);
	}
}

bool write_symbol_table(FILE *table, int fd, const char *id)
{
	/* Unlike the standard search, this one never asks a server. */
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_build_id_find_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	bool is_same = has_stamp(fd, id);
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module =
		session ? dwfl_report_elf(session, id, id, fd, 0, true) : NULL;
	GElf_Addr bias;
	Elf *file = module ? dwfl_module_getelf(module, &bias) : NULL;

	is_same = file && (is_same || has_build_id(module, id));
	if (is_same)
		write_symbols(table, module, file, bias);
	if (!module)
		close(fd);
	dwfl_end(session);
	return is_same;
}
