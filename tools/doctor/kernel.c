// SPDX-License-Identifier: GPL-2.0
/* What the running kernel offers, and what it allows. */
#include <string.h>
#include <unistd.h>

#include <ktrail/version.h>

#include "tools/client/catalogue.h"
#include "tools/doctor/ask.h"
#include "tools/doctor/checks.h"

#define LOCKDOWN_FILE "/sys/kernel/security/lockdown"
#define DKMS_CERTIFICATE "/var/lib/dkms/mok.pub"

/**
 * struct kernel_option - an option that ktrail wants
 * @name: without "CONFIG_"
 * @chosen_by: what to turn on, where @name itself has no prompt
 * @serves: what is lacking without it. NULL for everything
 * @serves_built_in: the same, where that differs for a ktrail that is built in
 */
static const struct kernel_option {
	const char *name;
	const char *chosen_by;
	const char *serves;
	const char *serves_built_in;
} kernel_options[] = {
	{ "MODULES", NULL, NULL, "the events of modules" },
	{ "PROC_FS", NULL, NULL, NULL },
	{ "EVENT_TRACING", "FTRACE -e ENABLE_DEFAULT_TRACERS", NULL, NULL },
	{ "SMP", NULL, "proving which boot in a dump was the last", NULL },
	{ "PERF_EVENTS", NULL, "run-time events, samples and perf counters",
	  NULL },
	{ "BPF_EVENTS", "BPF_SYSCALL -e KPROBE_EVENTS",
	  "counting every missed run-time event", NULL },
	{ "FTRACE_SYSCALLS", NULL, "the arguments of system calls", NULL },
	{ "KPROBES", NULL, "kernel probes", NULL },
	{ "UPROBES", "UPROBE_EVENTS", "user space probes", NULL },
	{ "DYNAMIC_FTRACE", "FUNCTION_TRACER -e DYNAMIC_FTRACE", "functions",
	  NULL },
	{ "DEBUG_INFO_BTF", "DEBUG_INFO_DWARF5 -e DEBUG_INFO_BTF",
	  "the arguments of functions", NULL },
};

static const char *read_configuration(void)
{
	static const char *const places[] = {
		"/boot/config-%s",
		"/lib/modules/%s/config",
		"/lib/modules/%s/build/.config",
	};
	const char *text = ask_command("gzip -dc /proc/config.gz");

	for (size_t i = 0; !*text && i < ARRAY_SIZE(places); i++)
		text = ask_file(text_of(places[i], kernel_release()));
	return text;
}

struct finding check_kernel_options(void)
{
	const char *configuration = read_configuration();
	struct finding finding = FINDING(OK, "", "scripts/config");

	if (!*configuration)
		return FINDING(
			UNKNOWN,
			"the kernel's configuration is not in /proc, /boot or its headers",
			"sudo modprobe configs");

	for (size_t i = 0; i < ARRAY_SIZE(kernel_options); i++) {
		const struct kernel_option *option = &kernel_options[i];
		const char *serves =
			(is_built_in() ? option->serves_built_in : NULL) ?:
				option->serves;

		if (strstr(configuration,
			   text_of("\nCONFIG_%s=y", option->name)))
			continue;
		if (finding.verdict != VERDICT_FAULT)
			finding.verdict = serves ? VERDICT_WARNING :
						   VERDICT_FAULT;
		finding.cause =
			text_of("%s%s CONFIG_%s (for %s)", finding.cause,
				*finding.cause ? "," : "the kernel lacks",
				option->name, serves ?: "any tracing");
		finding.remedy = text_of("%s -e %s", finding.remedy,
					 option->chosen_by ?: option->name);
	}
	if (finding.verdict == VERDICT_OK)
		return ALL_WELL("the kernel has all that ktrail uses");

	finding.remedy = text_of(
		"%s && make olddefconfig all  # in the kernel's source; then boot it",
		finding.remedy);
	return finding;
}

/* "none", "integrity" or "confidentiality"; "" if the kernel does not say. */
static const char *lockdown_mode(void)
{
	char *chosen = strchr(ask_file(LOCKDOWN_FILE), '[');

	return chosen ? strtok(chosen, "[]") ?: "" : "";
}

struct finding check_lockdown(void)
{
	const char *mode = lockdown_mode();

	if (!strcmp(mode, "confidentiality"))
		return FINDING(
			FAULT,
			"confidentiality lockdown forbids dynamic probes, and hides most events and the argument types of system calls",
			"sudo sed -i s/lockdown=confidentiality/lockdown=integrity/ /etc/default/grub && sudo update-grub && sudo reboot");
	if (!strcmp(mode, "integrity"))
		return ALL_WELL(
			"integrity lockdown lets a signed module trace");
	if (!*mode && exists("/sys/kernel/security") &&
	    !exists("/sys/kernel/security/lsm"))
		return FINDING(
			UNKNOWN, "securityfs is not mounted",
			"sudo mount -t securityfs securityfs /sys/kernel/security");
	return ALL_WELL("the kernel is not locked down");
}

/* Why the kernel takes signed modules only, or NULL if it takes any. */
static const char *signing_rule(void)
{
	const char *mode = lockdown_mode();

	if (*mode && strcmp(mode, "none"))
		return "lockdown, which Secure Boot turns on,";
	if (!strcmp(ask_file("/sys/module/module/parameters/sig_enforce"), "Y"))
		return "module.sig_enforce";
	return NULL;
}

/* Keys are described as "NAME: SERIAL". Only root sees those of the kernel. */
static bool is_trusted(const char *signer)
{
	return strstr(ask_file("/proc/keys"), text_of(" %s: ", signer));
}

/* The signature belongs inside a compressed module, where sign-file cannot put it. */
static const char *how_to_sign(const char *file)
{
	const char *suffix = strrchr(file, '.');

	if (suffix && strcmp(suffix, ".ko"))
		return text_of(
			"sudo dkms build --force ktrail/%s && sudo dkms install --force ktrail/%s  # with its key enrolled",
			KTRAIL_VERSION, KTRAIL_VERSION);
	return text_of(
		"sudo /lib/modules/%s/build/scripts/sign-file sha256 MOK.priv MOK.der %s  # with a key that is enrolled",
		kernel_release(), file);
}

struct finding check_signature(void)
{
	const char *file = ask_command("modinfo -F filename ktrail");
	const char *signer = ask_command("modinfo -F signer ktrail");
	const char *rule = signing_rule();
	struct finding finding;

	if (is_built_in())
		return ALL_WELL("what is built in needs no signature");
	if (!rule)
		return ALL_WELL("the kernel loads unsigned modules");
	if (!*file)
		return FINDING(UNKNOWN,
			       text_of("%s will need a signed module", rule),
			       NULL);

	if (!*signer)
		finding = FINDING(
			FAULT,
			text_of("the module is unsigned, and %s refuses that",
				rule),
			how_to_sign(file));
	else if (is_trusted(signer))
		return ALL_WELL(text_of("the module is signed by %s", signer));
	else if (geteuid())
		return FINDING(
			UNKNOWN,
			text_of("only root can see whether the kernel trusts %s",
				signer),
			"sudo ktrail doctor");
	else
		finding = FINDING(
			FAULT,
			text_of("the module is signed by %s, whose key is not enrolled, and %s refuses that",
				signer, rule),
			text_of("sudo mokutil --import %s && sudo reboot",
				strstr(signer, "DKMS") ? DKMS_CERTIFICATE :
							 "MOK.der"));

	/* It serves until it is next loaded. */
	if (is_module_loaded())
		finding.verdict = VERDICT_WARNING;
	return finding;
}
