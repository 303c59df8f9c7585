// SPDX-License-Identifier: GPL-2.0
#include "src/base/reserved.h"

#include <linux/io.h>
#include <linux/libnvdimm.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_reserved_mem.h>

#include "src/base/arch.h"
#include "src/base/compat/compat.h"
#include "src/base/host.h"

#ifdef MODULE

#define LINE_SIZE 32

static void keep_line(char *line, void *to)
{
	strscpy(to, line, LINE_SIZE);
}

/* Gives "" past the last entry. */
static const char *read_map_entry(struct vfsmount *sysfs, unsigned int index,
				  const char *part, char line[LINE_SIZE])
{
	char path[sizeof("firmware/memmap/4294967295/start")];

	snprintf(path, sizeof(path), "firmware/memmap/%u/%s", index, part);
	*line = '\0';
	kt_read_lines(sysfs, path, keep_line, line);
	return line;
}

static bool is_ram_to_the_firmware(struct reserved_place place)
{
	struct vfsmount *sysfs = kt_mount("sysfs");
	u64 start, last, covered = 0;
	char line[LINE_SIZE];
	unsigned int i;

	if (IS_ERR(sysfs))
		return false;
	for (i = 0; *read_map_entry(sysfs, i, "type", line); i++) {
		if (strcmp(line, "System RAM") ||
		    kstrtou64(read_map_entry(sysfs, i, "start", line), 0,
			      &start) ||
		    kstrtou64(read_map_entry(sysfs, i, "end", line), 0, &last))
			continue;
		start = max_t(u64, start, place.address);
		last = min_t(u64, last, place.address + place.size - 1);
		covered += start <= last ? last - start + 1 : 0;
	}
	mntput(sysfs);
	return covered == place.size;
}

#else

static bool is_ram_to_the_firmware(struct reserved_place place)
{
	u64 at = 0;

	while (at < place.size &&
	       arch_firmware_calls_it_ram(place.address + at))
		at += PAGE_SIZE;
	return at >= place.size;
}

#endif

static bool meets(struct reserved_place place, unsigned long flags,
		  unsigned long description)
{
	return region_intersects(place.address, place.size, flags,
				 description) != REGION_DISJOINT;
}

static const char *check_range(struct reserved_place place)
{
	if (place.address + place.size <= place.address)
		return "it ends past the last address";
	if (meets(place, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE))
		return "the kernel uses that memory. Set it aside with memmap=SIZE$ADDRESS, whose $ a boot loader may need escaped";
	if (meets(place, IORESOURCE_MEM, IORES_DESC_PERSISTENT_MEMORY_LEGACY))
		return "that memory is a disk. Set it aside with a $ in memmap=, not with a !";
	/* The kernel's own map calls both what memmap= sets aside and the firmware's areas reserved. */
	if (!is_ram_to_the_firmware(place))
		return "the firmware does not give all of it as RAM, so it may be a device's. /sys/firmware/memmap has the ranges";
	return NULL;
}

static bool has_device(const struct device_node *region)
{
	struct device_node *user, *used;
	bool is_used = false;
	int i;

	for_each_node_with_property(user, "memory-region")
	{
		for (i = 0; (used = of_parse_phandle(user, "memory-region", i));
		     i++) {
			is_used |= used == region;
			of_node_put(used);
		}
	}
	return is_used;
}

#define NO_SUCH_NAME \
	"it is no SIZE@ADDRESS, and neither reserve_mem= nor the device tree has set memory of that name aside"

static const char *read_node(struct reserved_place *place,
			     struct device_node *node)
{
	const struct reserved_mem *found = of_reserved_mem_lookup(node);

	if (!found || !found->size)
		return "the kernel could not set that node's memory aside";
	if (of_property_read_bool(node, "reusable") ||
	    of_find_property(node, "compatible", NULL) || has_device(node))
		return "that memory is a device's or a driver's: its node is compatible, reusable or referred to";
	place->address = found->base;
	place->size = found->size;
	return NULL;
}

static const char *find_in_tree(struct reserved_place *place)
{
	struct device_node *all = of_find_node_by_path("/reserved-memory");
	const char *refusal = NO_SUCH_NAME;
	struct device_node *node;

	for_each_available_child_of_node(all, node)
	{
		if (of_node_name_eq(node, place->name) ||
		    !strcmp(of_node_full_name(node), place->name)) {
			refusal = read_node(place, node);
			of_node_put(node);
			break;
		}
	}
	of_node_put(all);
	return refusal;
}

/* ftrace and ramoops claim nothing, so only the command line tells of their memory. */
struct user_search {
	const struct reserved_place *place;
	u64 ramoops_address;
	u64 ramoops_size;
	bool is_taken;
};

static bool overlaps(const struct reserved_place *place, u64 address, u64 size)
{
	return address < place->address + place->size &&
	       place->address < address + size;
}

/* @text is a name, or else ADDRESS:SIZE. */
static bool means_place(const char *text, const struct reserved_place *place)
{
	size_t length = strcspn(text, ",\"");
	char *end;
	u64 address = memparse(text, &end);

	if (*end == ':')
		return overlaps(place, address, memparse(end + 1, NULL));
	return place->name && strlen(place->name) == length &&
	       !strncmp(text, place->name, length);
}

static void look_for_users(char *line, void *data)
{
	struct user_search *search = data;
	char *value, *name;

	while ((value = strsep(&line, " "))) {
		name = strsep(&value, "=");
		if (!value)
			continue;
		strreplace(name, '-', '_');
		value += *value == '"';
		if (!strcmp(name, "ramoops.mem_address"))
			search->ramoops_address = memparse(value, NULL);
		else if (!strcmp(name, "ramoops.mem_size"))
			search->ramoops_size = memparse(value, NULL);
		else if (!strcmp(name, "ramoops.mem_name"))
			search->is_taken |= means_place(value, search->place);
		else if (!strcmp(name, "trace_instance") && strchr(value, '@'))
			search->is_taken |= means_place(strchr(value, '@') + 1,
							search->place);
	}
}

static const char *check_users(const struct reserved_place *place)
{
	struct user_search search = { place };

	if (kt_read_proc_lines("cmdline", look_for_users, &search))
		return "the kernel's command line cannot be read";
	if (search.is_taken ||
	    overlaps(place, search.ramoops_address, search.ramoops_size))
		return "ftrace or ramoops uses that memory";
	return NULL;
}

static const char *find_name(struct reserved_place *place)
{
	if (reserve_mem_find_by_name(place->name, &place->address,
				     &place->size))
		return NULL;
	return find_in_tree(place);
}

const char *kt_reserved_map(struct reserved_memory *memory,
			    struct reserved_place place)
{
	const char *refusal = place.name ? find_name(&place) :
					   check_range(place);

	refusal = refusal ?: check_users(&place);
	if (refusal)
		return refusal;
	if (!PAGE_ALIGNED(place.address | place.size))
		return "its address and its size must be multiples of a page";

	*memory = (struct reserved_memory){ .address = place.address,
					    .size = place.size };
	if (!place.name) {
		memory->claim = request_mem_region(place.address, place.size,
						   KBUILD_MODNAME);
		if (!memory->claim)
			return "a driver uses that memory. /proc/iomem names it";
	}
	/* Cached, since a ring's atomic operations may fault or crawl otherwise. */
	memory->base = memremap(place.address, place.size, MEMREMAP_WB);
	if (!memory->base) {
		kt_reserved_unmap(memory);
		return "it cannot be mapped";
	}
	if (!WRITES_CACHES_BACK)
		pr_warn("this kernel cannot write caches back (CONFIG_ARCH_HAS_PMEM_API), so a reset may lose the latest events\n");
	return NULL;
}

void kt_reserved_unmap(struct reserved_memory *memory)
{
	if (memory->base)
		memunmap(memory->base);
	if (memory->claim)
		release_mem_region(memory->address, memory->size);
	*memory = (struct reserved_memory){};
}

void kt_reserved_write_back(void *start, size_t size)
{
	arch_write_back(start, size);
}
