/* SPDX-License-Identifier: GPL-2.0 */
/* libbabeltrace2's source of CTF files and its muxer, joined to one function of ours. */
#ifndef KTRAIL_READ_GRAPH_H
#define KTRAIL_READ_GRAPH_H

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

/* Gives false to stop, after a complaint. */
typedef bool message_taker(void *data, const bt_message *message);

/* @parts are the folders of one trace. Gives false after a complaint. */
bool run_graph(GPtrArray *parts, message_taker *take, void *data,
	       bool is_quiet);

#endif
