// SPDX-License-Identifier: GPL-2.0
#include "tools/read/addresses.h"

#include <arpa/inet.h>

/* Puts the @count numbers of the list @name, each of @size bytes, in network order. */
static bool gather(const struct value *fields, const char *name, size_t count,
		   size_t size, uint8_t *to)
{
	const struct value *list = field_list(fields, name);

	if (!list || list->number != count)
		return false;
	for_each_member(part, list) {
		if (size == sizeof(uint16_t))
			*to++ = part->number >> 8;
		*to++ = part->number;
	}
	return true;
}

char *spell_endpoint(const struct value *fields)
{
	int port =
		field_number(fields, "dport", field_number(fields, "sport", 0));
	const char *path = field_text(fields, "unix_path");
	uint8_t bytes[sizeof(struct in6_addr)];
	char text[INET6_ADDRSTRLEN];

	if (gather(fields, "v4addr", 4, sizeof(uint8_t), bytes))
		return g_strdup_printf(
			"%s:%d", inet_ntop(AF_INET, bytes, text, sizeof(text)),
			port);
	if (gather(fields, "v6addr", 8, sizeof(uint16_t), bytes))
		return g_strdup_printf(
			"[%s]:%d",
			inet_ntop(AF_INET6, bytes, text, sizeof(text)), port);
	return path && *path ? g_strdup(path) : NULL;
}
