// SPDX-License-Identifier: GPL-2.0
#include "tools/read/containers.h"

#include <glib.h>
#include <string.h>

/* How runtimes name their cgroups. Of a long id, they too show twelve digits. */
#define LONG_ID "([0-9a-f]{12})[0-9a-f]{52}"

static const struct {
	const char *pattern;
	const char *runtime;
} runtimes[] = {
	{ "/docker[-/]" LONG_ID, "docker" },
	{ "/libpod-" LONG_ID, "podman" },
	{ "/cri-containerd[-:]" LONG_ID, "containerd" },
	{ "/crio-" LONG_ID, "crio" },
	{ "/kubepods.*/" LONG_ID, "kubernetes" },
	{ "/lxc\\.payload\\.([^/]+)", "lxc" },
	{ "/machine\\.slice/(?:machine-|systemd-nspawn@)([^/]+)\\.(?:scope|service)",
	  "machine" },
};

char *container_name(const char *path)
{
	static GRegex *compiled[G_N_ELEMENTS(runtimes)];
	const char *last = strrchr(path, '/');

	for (size_t i = 0; i < G_N_ELEMENTS(runtimes); i++) {
		g_autoptr(GMatchInfo) match = NULL;
		g_autofree char *name = NULL;

		compiled[i] = compiled[i] ?:
					    g_regex_new(runtimes[i].pattern,
							G_REGEX_RAW, 0, NULL);
		if (g_regex_match(compiled[i], path, 0, &match)) {
			name = g_match_info_fetch(match, 1);
			return g_strconcat(runtimes[i].runtime, ":", name,
					   NULL);
		}
	}
	return last && last[1] ? g_strdup(last + 1) : NULL;
}
