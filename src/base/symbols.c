// SPDX-License-Identifier: GPL-2.0
#include "src/base/symbols.h"

#include <linux/file.h>
#include <linux/kallsyms.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "src/base/compat/modules.h"
#include "src/base/host.h"

struct symbol {
	char name[KSYM_SYMBOL_LEN];
	unsigned long offset;
	unsigned long size;
};

/* It prints "NAME+0xOFFSET/0xSIZE", and after that only the name of a module. */
static bool look_up_in_kernel(struct symbol *symbol, unsigned long address)
{
	char *plus, more;

	sprint_symbol(symbol->name, address);
	plus = strchr(symbol->name, '+');
	if (!plus)
		return false;
	*plus = '\0';
	return sscanf(plus + 1, "%lx/%lx%c", &symbol->offset, &symbol->size,
		      &more) == 2 &&
	       symbol->size > symbol->offset;
}

/* The padding before a function, where nothing runs. */
static bool is_padding(const char *name)
{
	return str_has_prefix(name, "__pfx_");
}

static bool ends_text(const char *name)
{
	return !strcmp(name, "_etext") || !strcmp(name, "__start_rodata");
}

/* Nothing exported says where the text lies, but each symbol leads to the next. */
static int walk_kernel(symbol_visitor *visit, void *data)
{
	struct symbol *symbol = kmalloc(sizeof(*symbol), GFP_KERNEL);
	unsigned long address = (unsigned long)sprint_symbol, step;
	int result = 0;

	if (!symbol)
		return -ENOMEM;
	for (step = SZ_128M; step; step /= 2) {
		if (look_up_in_kernel(symbol, address - step))
			address -= step;
	}
	while (!result && look_up_in_kernel(symbol, address) &&
	       !ends_text(symbol->name)) {
		address -= symbol->offset;
		if (!is_padding(symbol->name))
			result = visit(symbol->name, address, symbol->size,
				       data);
		address += symbol->size;
		cond_resched();
	}
	kfree(symbol);
	return result;
}

/* Not by sprint_symbol(), which reads a module's whole table for each address. */
static int walk_module(const struct module *module, symbol_visitor *visit,
		       void *data)
{
	int result = 0;
#if defined(CONFIG_KALLSYMS) && defined(CONFIG_MODULES)
	const struct mod_kallsyms *table = &module->core_kallsyms;
	unsigned int i;

	for (i = 0; i < table->num_symtab && !result; i++) {
		const Elf_Sym *symbol = &table->symtab[i];
		const char *name = table->strtab + symbol->st_name;

		if (ELF_ST_TYPE(symbol->st_info) == STT_FUNC &&
		    symbol->st_size && !is_padding(name))
			result = visit(name, kallsyms_symbol_value(symbol),
				       symbol->st_size, data);
	}
#endif
	return result;
}

int kt_for_each_symbol(const struct module *module, symbol_visitor *visit,
		       void *data)
{
	return module ? walk_module(module, visit, data) :
			walk_kernel(visit, data);
}

/* Takes the next folder of /sys/module, and drops @previous, which may be NULL. */
static struct kobject *next_folder(struct kset *all, struct kobject *previous)
{
	struct kobject *folder, *found = NULL;

	spin_lock(&all->list_lock);
	folder = list_prepare_entry(previous, &all->list, entry);
	list_for_each_entry_continue(folder, &all->list, entry) {
		found = kobject_get_unless_zero(folder);
		if (found)
			break;
	}
	spin_unlock(&all->list_lock);
	kobject_put(previous);
	return found;
}

/* A reference to the module itself would make its removal fail. */
int kt_for_each_module(int (*visit)(struct module *module, void *data),
		       void *data)
{
	struct kset *all = modules_in_sysfs();
	struct kobject *folder = NULL;
	int result = 0;

	while (all && !result && (folder = next_folder(all, folder))) {
		struct module *module =
			container_of(folder, struct module_kobject, kobj)->mod;

		if (module)
			result = visit(module, data);
		cond_resched();
	}
	kobject_put(folder);
	return result;
}

void kt_read_build_id(char id[BUILD_ID_TEXT_SIZE], const struct module *module)
{
	char path[sizeof("module//notes/.note.gnu.build-id") + MODULE_NAME_LEN] =
		"kernel/notes";
	size_t size;
	void *notes;

	if (module)
		snprintf(path, sizeof(path),
			 "module/%s/notes/.note.gnu.build-id", module->name);
	notes = kt_read_sysfs_file(path, &size);
	*id = '\0';
	if (!IS_ERR(notes)) {
		kt_build_id_of_notes(id, notes, size);
		kvfree(notes);
	}
}
