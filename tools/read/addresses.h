/* SPDX-License-Identifier: GPL-2.0 */
/* The socket addresses that the events of connect, bind and accept have among their fields. */
#ifndef KTRAIL_READ_ADDRESSES_H
#define KTRAIL_READ_ADDRESSES_H

#include <glib.h>

#include "tools/read/value.h"

/* "127.0.0.1:80", "[::1]:80" or a path, for g_free(). NULL if @fields have none. */
char *spell_endpoint(const struct value *fields);

#endif
