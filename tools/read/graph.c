// SPDX-License-Identifier: GPL-2.0
#include "tools/read/graph.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/progress.h"

#define MEMORY_MAX_GIB 2

/* A fault then is our own, and no sign of damage. */
static volatile sig_atomic_t is_taking;

struct sink {
	message_taker *take;
	void *data;
	bool has_refused;
};

static bt_graph_simple_sink_component_consume_func_status
consume(bt_message_iterator *iterator, void *data)
{
	struct sink *sink = data;
	bt_message_array_const messages;
	uint64_t count;

	switch (bt_message_iterator_next(iterator, &messages, &count)) {
	case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
		break;
	case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
	default:
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
	}

	is_taking = true;
	for (uint64_t i = 0; i < count; i++) {
		sink->has_refused = sink->has_refused ||
				    !sink->take(sink->data, messages[i]);
		bt_message_put_ref(messages[i]);
	}
	is_taking = false;
	return sink->has_refused ?
		       BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END :
		       BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

static const bt_plugin *load_plugin(const char *name)
{
	const bt_plugin *plugin;

	/* Looking for those would start a Python. */
	setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", true);
	if (bt_plugin_find(name, true, false, true, true, false, &plugin)) {
		complain("libbabeltrace2 lacks its plugin '%s'", name);
		exit(STATUS_FAILED);
	}
	return plugin;
}

static bool add_source(bt_graph *graph, GPtrArray *parts,
		       const bt_component_source **source)
{
	static const bt_plugin *ctf;
	bt_value *parameters = allocated(bt_value_map_create()), *inputs;
	bool has_failed = bt_value_map_insert_empty_array_entry(
		parameters, "inputs", &inputs);

	ctf = ctf ?: load_plugin("ctf");
	for (unsigned int i = 0; i < parts->len && !has_failed; i++)
		has_failed = bt_value_array_append_string_element(
			inputs, parts->pdata[i]);
	has_failed =
		has_failed ||
		bt_graph_add_source_component(
			graph,
			bt_plugin_borrow_source_component_class_by_name_const(
				ctf, "fs"),
			"source", parameters, BT_LOGGING_LEVEL_NONE, source);
	bt_value_put_ref(parameters);
	return !has_failed;
}

static bool build(bt_graph *graph, GPtrArray *parts, struct sink *sink)
{
	static const bt_plugin *utils;
	const bt_component_source *source;
	const bt_component_filter *muxer;
	const bt_component_sink *end;

	utils = utils ?: load_plugin("utils");
	if (!add_source(graph, parts, &source) ||
	    bt_graph_add_filter_component(
		    graph,
		    bt_plugin_borrow_filter_component_class_by_name_const(
			    utils, "muxer"),
		    "muxer", NULL, BT_LOGGING_LEVEL_NONE, &muxer) ||
	    bt_graph_add_simple_sink_component(graph, "sink", NULL, consume,
					       NULL, sink, &end))
		return false;

	/* The muxer adds a port for each that is taken. */
	for (uint64_t i = 0;
	     i < bt_component_source_get_output_port_count(source); i++) {
		if (bt_graph_connect_ports(
			    graph,
			    bt_component_source_borrow_output_port_by_index_const(
				    source, i),
			    bt_component_filter_borrow_input_port_by_index_const(
				    muxer, i),
			    NULL))
			return false;
	}
	return !bt_graph_connect_ports(
		graph,
		bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
		bt_component_sink_borrow_input_port_by_index_const(end, 0),
		NULL);
}

/* The first cause is the deepest. The one that names a file is often a later one. */
static void explain_failure(const char *folder)
{
	const bt_error *error = bt_current_thread_take_error();
	uint64_t count = error ? bt_error_get_cause_count(error) : 0;

	progress_erase();
	complain("the trace in %s is damaged. libbabeltrace2 says:", folder);
	for (uint64_t i = 0; i < count; i++) {
		const bt_error_cause *cause =
			bt_error_borrow_cause_by_index(error, i);
		const char *message = bt_error_cause_get_message(cause);

		if (!i || (bt_error_cause_get_actor_type(cause) !=
				   BT_ERROR_CAUSE_ACTOR_TYPE_UNKNOWN &&
			   strchr(message, '/')))
			complain("  %.300s", message);
	}
	if (error)
		bt_error_release(error);
}

static void on_abort(int signal)
{
	static const char message[] =
		"ktrail: the trace is damaged in a way that makes libbabeltrace2 give up, or takes over " G_STRINGIFY(
			MEMORY_MAX_GIB) " GiB to read\n";

	(void)signal;
	(void)!write(STDERR_FILENO, message, strlen(message));
	_exit(STATUS_FAILED);
}

static struct sigaction usual_fault;

static void on_fault(int signal)
{
	if (!is_taking)
		on_abort(signal);
	sigaction(signal, &usual_fault, NULL);
}

/* It believes a damaged list's length, and would make billions of fields. */
static void limit_memory(struct rlimit limit)
{
	g_autofree char *sizes = NULL;
	unsigned long long pages;

	if (!g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL) ||
	    sscanf(sizes, "%*s %*s %*s %*s %*s %llu", &pages) != 1)
		return;
	limit.rlim_cur =
		MIN(limit.rlim_cur,
		    pages * getpagesize() + ((uint64_t)MEMORY_MAX_GIB << 30));
	setrlimit(RLIMIT_DATA, &limit);
}

bool run_graph(GPtrArray *parts, message_taker *take, void *data, bool is_quiet)
{
	bt_graph *graph =
		allocated(bt_graph_create(bt_get_maximal_mip_version()));
	struct sink sink = { take, data, false };
	struct rlimit limit;
	bool is_read;

	/* It checks some of what a trace says by assertions, or not at all. GLib traps without memory. */
	signal(SIGABRT, on_abort);
	signal(SIGTRAP, on_abort);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = on_fault },
		  &usual_fault);
	getrlimit(RLIMIT_DATA, &limit);
	limit_memory(limit);
	is_read = build(graph, parts, &sink) && !bt_graph_run(graph);
	setrlimit(RLIMIT_DATA, &limit);
	signal(SIGABRT, SIG_DFL);
	signal(SIGTRAP, SIG_DFL);
	sigaction(SIGSEGV, &usual_fault, NULL);

	if (is_quiet)
		bt_current_thread_clear_error();
	else if (!is_read)
		explain_failure(parts->pdata[0]);
	bt_graph_put_ref(graph);
	return is_read && !sink.has_refused;
}
