// SPDX-License-Identifier: GPL-2.0
#include "tools/doctor/ask.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

static char *read_and_close(FILE *file, int (*close_file)(FILE *))
{
	char *text = NULL;
	ssize_t size = 0;
	size_t room = 0;

	if (file) {
		size = getdelim(&text, &room, '\0', file);
		close_file(file);
	}
	if (size <= 0)
		return allocated(strdup(""));
	if (text[size - 1] == '\n')
		text[size - 1] = '\0';
	return text;
}

char *ask_file(const char *path)
{
	return read_and_close(fopen(path, "re"), fclose);
}

char *ask_command(const char *command)
{
	const char *script = text_of(
		"PATH=$PATH:/usr/sbin:/sbin; exec 2>/dev/null; %s", command);

	return read_and_close(popen(script, "re"), pclose);
}

char **ask_files(const char *pattern)
{
	static char *none[] = { NULL };
	glob_t found;

	return glob(pattern, 0, NULL, &found) ? none : found.gl_pathv;
}

bool exists(const char *pattern)
{
	return *ask_files(pattern);
}

const char *kernel_release(void)
{
	static struct utsname system;

	uname(&system);
	return system.release;
}
