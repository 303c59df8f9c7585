// SPDX-License-Identifier: GPL-2.0
#include "lib/format/tracefs.h"

#define FIELD_START "\tfield:"

/* It has a slash in none of its lines. */
#define USER_EVENTS 'u'

bool kt_tracefs_read_event(char *line, struct tracefs_event *event)
{
	char *colon, *slash;

	line[strcspn(line, " \t")] = '\0';
	colon = strchr(line, ':');
	if (!colon || colon == line)
		return false;

	slash = strchr(colon, '/');
	event->kind = *line;
	event->group = slash ? colon + 1 : "user_events";
	event->name = (slash ?: colon) + 1;
	if (slash)
		*slash = '\0';
	return (slash || event->kind == USER_EVENTS) && *event->group &&
	       *event->name;
}

static void reverse(char *start, char *end)
{
	while (start + 1 < end) {
		char first = *start;

		*start++ = *--end;
		*end = first;
	}
}

/* "TYPE NAME[N]" becomes "TYPE[N]", a NUL and "NAME". */
static bool split_declaration(char *text, struct tracefs_field *field)
{
	char *blank = strrchr(text, ' '), *bounds, *end;

	if (!blank || blank == text)
		return false;
	bounds = blank + strcspn(blank, "[");
	end = bounds + strlen(bounds);
	*blank = '\0';
	reverse(blank, bounds);
	reverse(bounds, end);
	reverse(blank, end);
	field->type = text;
	field->name = blank + (end - bounds) + 1;
	return *field->name;
}

bool kt_tracefs_read_field(char *line, struct tracefs_field *field)
{
	char *numbers = strchr(line, ';');
	unsigned int offset, size, is_signed;

	if (strncmp(line, FIELD_START, strlen(FIELD_START)) || !numbers ||
	    sscanf(numbers, "; offset:%5u; size:%5u; signed:%1u", &offset,
		   &size, &is_signed) != 3 ||
	    offset + size > 0xffff)
		return false;
	*numbers = '\0';
	field->offset = offset;
	field->size = size;
	field->is_signed = is_signed;
	return split_declaration(line + strlen(FIELD_START), field);
}
