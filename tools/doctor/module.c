// SPDX-License-Identifier: GPL-2.0
/* Whether the session daemon will get ktrail when it asks for its modules. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <ktrail/version.h>

#include "tools/client/catalogue.h"
#include "tools/doctor/ask.h"
#include "tools/doctor/checks.h"

#define MODULES "/lib/modules/"
#define DKMS_SOURCE "/usr/src/ktrail-" KTRAIL_VERSION
#define MAKE_INSTALL "make && sudo make install  # in ktrail's source"

/* The files of "make install" and of DKMS, for the kernels that match. */
static char **module_files(const char *release)
{
	static const char *const folders[] = { "updates/dkms", "updates",
					       "extra" };
	char **files = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(folders) && !(files && *files); i++)
		files = ask_files(text_of(MODULES "%s/%s/ktrail.ko*", release,
					  folders[i]));
	return files;
}

static const char *how_to_build(void)
{
	const char *release = kernel_release();
	const char *build = MAKE_INSTALL;

	if (exists(DKMS_SOURCE))
		build = text_of("sudo dkms install --force ktrail/%s -k %s",
				KTRAIL_VERSION, release);
	if (exists(text_of(MODULES "%s/build/Makefile", release)))
		return build;
	return text_of("sudo apt install linux-headers-%s && %s", release,
		       build);
}

static struct finding explain_absence(void)
{
	const char *release = kernel_release();
	const char *unindexed = *module_files(release);
	const char *other = *module_files("*");
	const char *cause =
		text_of("ktrail is not built for Linux %s", release);

	if (unindexed)
		return FINDING(FAULT,
			       text_of("modprobe does not know of %s",
				       unindexed),
			       "sudo depmod");
	if (other) {
		other += strlen(MODULES);
		cause = text_of("%s, but for %.*s", cause,
				(int)strcspn(other, "/"), other);
	}
	return FINDING(FAULT, cause, how_to_build());
}

struct finding check_module(void)
{
	const char *file = ask_command("modinfo -F filename ktrail");
	char *built_for = ask_command("modinfo -F vermagic ktrail");
	const char *builtin =
		text_of(MODULES "%s/modules.builtin", kernel_release());

	if (is_built_in() && !exists(builtin))
		return FINDING(
			WARNING,
			text_of("ktrail is built into the kernel, but the session daemon cannot start without %s",
				builtin),
			text_of("sudo install -D -m 644 -t " MODULES
				"%s modules.builtin* && sudo depmod  # in the kernel's build",
				kernel_release()));
	if (is_built_in())
		return ALL_WELL("ktrail is built into the kernel");
	if (!*file)
		return explain_absence();

	/* depmod then writes an empty index, which only modprobe puts up with. */
	if (!exists(builtin))
		return FINDING(
			FAULT,
			text_of("%s is missing, so the session daemon cannot load any module",
				builtin),
			text_of("sudo touch %s && sudo depmod", builtin));

	if (is_module_loaded()) {
		if (strcmp(ask_file("/sys/module/ktrail/srcversion"),
			   ask_command("modinfo -F srcversion ktrail")))
			return FINDING(WARNING,
				       text_of("the loaded module is not %s",
					       file),
				       RELOAD);
		return ALL_WELL(text_of("%s is loaded", file));
	}

	*strchrnul(built_for, ' ') = '\0';
	if (strcmp(built_for, kernel_release()))
		return FINDING(FAULT,
			       text_of("%s is built for Linux %s, not %s", file,
				       built_for, kernel_release()),
			       how_to_build());
	return ALL_WELL(text_of("%s is installed", file));
}

struct finding check_modprobe_file(void)
{
	/* The daemon asks for the ring buffer's modules first. */
	const char *rule = ask_command(
		"modprobe --showconfig | grep -m1 '^install lttng\\(_ring_buffer_\\|[*]\\)'");

	if (is_built_in() ? *rule : !!strstr(rule, "ktrail"))
		return ALL_WELL("the session daemon will be given ktrail");
	if (is_built_in())
		return FINDING(
			FAULT,
			"no modprobe.d file tells the session daemon that it needs no modules",
			"sudo install -D -m 644 packaging/modprobe-built-in.conf /etc/modprobe.d/ktrail.conf  # in ktrail's source");
	return FINDING(
		FAULT,
		"no modprobe.d file gives ktrail to the session daemon, which asks for lttng-modules",
		exists(DKMS_SOURCE) ?
			"sudo install -D -m 644 " DKMS_SOURCE
			"/src/modprobe.conf /etc/modprobe.d/ktrail.conf" :
			MAKE_INSTALL);
}

/* The kernel lists the newest first, which is an order they can go in. */
static const char *how_to_unload_lttng_modules(void)
{
	const char *command = STOP_DAEMON "; sudo rmmod";
	char *modules = ask_file("/proc/modules");

	for (char *line = strtok(modules, "\n"); line;
	     line = strtok(NULL, "\n")) {
		if (!strncmp(line, "lttng_", strlen("lttng_")))
			command = text_of("%s %.*s", command,
					  (int)strcspn(line, " "), line);
	}
	return command;
}

struct finding check_lttng_modules(void)
{
	/* The name is also an alias of ktrail, whose file must not count. */
	const char *file = ask_command(
		"modprobe --config /dev/null --show-depends lttng-tracer | grep -o '/.*/lttng.tracer[.]ko[^ ]*'");

	if (exists("/sys/module/lttng_tracer"))
		return FINDING(
			FAULT,
			"lttng-modules is loaded, and ktrail cannot load beside it",
			how_to_unload_lttng_modules());
	if (!*file)
		return ALL_WELL("lttng-modules is not installed");
	return FINDING(
		WARNING,
		text_of("lttng-modules is installed (%s), and keeps ktrail out if anything loads it",
			file),
		exists("/usr/src/lttng-modules-*") ?
			"sudo apt remove lttng-modules-dkms" :
			text_of("sudo find " MODULES
				"%s/ -name 'lttng-*.ko*' -delete && sudo depmod",
				kernel_release()));
}

struct finding check_events(size_t *counts)
{
	struct catalogue all = {};
	int error = catalogue_fetch(&all, "");
	const char *summary = "";
	struct item item;
	size_t offset = 0;

	if (error == ENOENT)
		return FINDING(UNKNOWN,
			       "they can be counted once the module is loaded",
			       "sudo modprobe ktrail");
	if (error == EACCES)
		return FINDING(UNKNOWN, "only root can count them",
			       "sudo ktrail doctor");
	if (error)
		return FINDING(UNKNOWN,
			       text_of("the loaded module does not tell: %s",
				       strerror(error)),
			       RELOAD);

	while (catalogue_next(&all, &offset, &item))
		counts[item.head.route] += item.head.kind == KTRAIL_ITEM_EVENT;
	free(all.bytes);

	for (int route = 0; route < KTRAIL_ROUTES; route++)
		summary = text_of("%s%s%zu %s", summary, route ? ", " : "",
				  counts[route], route_names[route]);
	if (!counts[KTRAIL_ROUTE_COMPILED])
		return FINDING(
			WARNING,
			text_of("%s. None is compiled, since ktrail was built for another build of this kernel",
				summary),
			how_to_build());
	if (!counts[KTRAIL_ROUTE_RUN_TIME])
		return FINDING(
			WARNING,
			text_of("%s. The kernel's log says why the run-time route is empty",
				summary),
			"sudo dmesg | grep ktrail");
	if (!strcmp(ask_file("/sys/module/ktrail/parameters/read_back"), "N"))
		return FINDING(
			WARNING,
			text_of("%s. The run-time route uses its fallback, which is slower and leaves some misses uncounted. "
				"The other way needs CONFIG_BPF_EVENTS, no CONFIG_CFI, and no read_back=0",
				summary),
			"sudo dmesg | grep ktrail; modprobe -c | grep read_back");
	return ALL_WELL(summary);
}
