// SPDX-License-Identifier: GPL-2.0
/*
 * Runs filters and captures for test_filter.py, as lttng-tools compiles them.
 * Each line of input is a command, and gets one line of output.
 *
 *	type HEX		sets the description, and forgets the payloads
 *	payload HEX		adds a payload
 *	filter EXPRESSION	gives a 0 or a 1 for each payload, or the fault
 *	compile EXPRESSION	gives the size of the code, and the bytecode
 *	load CODE_SIZE HEX	as "filter", from bytecode
 *	weigh EXPRESSION	gives the bytes of memory that one binding takes
 *	capture ROOM NAME...	gives the size and the values for each payload
 *
 * Libraries: msgpackc :liblttng-ctl.a :libxml2.so.2
 */
#include <lttng/lttng.h>
#include <malloc.h>
#include <unistd.h>

#include "tests/unit/filter_scene.h"

#define MOST 64

/* The compilers are internal to liblttng-ctl, and only its archive has them. */
struct compiled {
	u32 size;
	u32 code_size;
	u8 unused[40];
	u8 data[];
};

struct credentials {
	struct {
		u8 is_set;
		u32 id;
	} user, group;
};

int lttng_event_rule_generate_filter_bytecode(
	struct lttng_event_rule *rule, const struct credentials *credentials);
const struct compiled *
lttng_event_rule_get_filter_bytecode(const struct lttng_event_rule *rule);
int lttng_event_expr_to_bytecode(const struct lttng_event_expr *expression,
				 struct compiled **compiled);

#ifdef __SANITIZE_ADDRESS__
/* gcc has no header for it. */
size_t __sanitizer_get_current_allocated_bytes(void);
#define allocated_bytes() __sanitizer_get_current_allocated_bytes()
#else
#define allocated_bytes() mallinfo2().uordblks
#endif

struct bytes {
	u8 *data;
	size_t size;
};

static const struct filter_scope *scope;
static struct bytes description, payloads[MOST];
static size_t payload_count;

static struct bytes from_hex(const char *hex)
{
	struct bytes bytes = { .size = strlen(hex) / 2 };

	bytes.data = malloc(bytes.size);
	for (size_t i = 0; i < bytes.size; i++)
		bytes.data[i] = strtol(
			(char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	return bytes;
}

static void set_type(const char *hex)
{
	while (payload_count)
		free(payloads[--payload_count].data);
	free(description.data);
	description = from_hex(hex);
	scope = decode_scope(description.data, description.size);
	CHECK(scope);
}

static void run_filter(const u8 *data, u32 size, u32 code_size, bool weighs)
{
	struct filter *filter = NULL;
	struct filter_fault fault;
	struct bytecode *bytecode;
	const char *reason;
	size_t memory;
	int err;

	if (kt_bytecode_load(data, size, code_size, false, &bytecode,
			     &reason)) {
		printf("refused: %s", reason);
		return;
	}
	memory = allocated_bytes();
	err = kt_filter_bind(bytecode, scope, &filter, &fault);
	memory = allocated_bytes() - memory;

	if (err)
		printf("%s: %s: %s", err == -ENOENT ? "unknown" : "never",
		       fault.name ?: "-", fault.reason);
	else if (weighs)
		printf("%zu", memory);
	for (size_t i = 0; !err && !weighs && i < payload_count; i++)
		printf("%d", kt_filter_accepts(filter, payloads[i].data,
					       payloads[i].size, &site));
	kt_filter_free(filter);
	kt_bytecode_free(bytecode);
}

static void compile_filter(const char *command, const char *expression)
{
	struct lttng_event_rule *rule =
		lttng_event_rule_kernel_tracepoint_create();
	const struct credentials own = { { true, geteuid() },
					 { true, getegid() } };
	const struct compiled *compiled;

	CHECK(!lttng_event_rule_kernel_tracepoint_set_filter(rule, expression));
	lttng_event_rule_generate_filter_bytecode(rule, &own);
	compiled = lttng_event_rule_get_filter_bytecode(rule);
	if (!compiled) {
		printf("not compiled");
	} else if (!strcmp(command, "compile")) {
		printf("%u ", compiled->code_size);
		for (u32 i = 0; i < compiled->size; i++)
			printf("%02x", compiled->data[i]);
	} else {
		run_filter(compiled->data, compiled->size, compiled->code_size,
			   !strcmp(command, "weigh"));
	}
	lttng_event_rule_destroy(rule);
}

/* "@pid" stands for the context "pid" without its prefix, as lttng(1) sends it. */
static struct bytecode *compile_capture(char *text)
{
	const char *name = strsep(&text, "["), *reason;
	struct lttng_event_expr *expression;
	struct compiled *compiled;
	struct bytecode *bytecode;

	if (*name == '$' || *name == '@')
		expression = lttng_event_expr_channel_context_field_create(
			name + (*name == '@'));
	else
		expression = lttng_event_expr_event_payload_field_create(name);
	while (text)
		expression = lttng_event_expr_array_field_element_create(
			expression, atoi(strsep(&text, "[")));

	CHECK(!lttng_event_expr_to_bytecode(expression, &compiled));
	CHECK(!kt_bytecode_load(compiled->data, compiled->size,
				compiled->code_size, true, &bytecode, &reason));
	free(compiled);
	lttng_event_expr_destroy(expression);
	return bytecode;
}

static void run_captures(char *words)
{
	size_t room = atoi(strsep(&words, " ")), count = 0;
	struct bytecode *list[MOST];
	struct captures *captures;

	while (words && count < MOST)
		list[count++] = compile_capture(strsep(&words, " "));
	CHECK(!kt_captures_bind(list, count, scope, &captures));
	for (size_t i = 0; i < payload_count; i++) {
		printf("%s", i ? "|" : "");
		check_captures(captures, count, payloads[i].data,
			       payloads[i].size, room, stdout);
	}
	kt_captures_free(captures);
	while (count)
		kt_bytecode_free(list[--count]);
}

static void obey(const char *command, char *rest)
{
	if (!strcmp(command, "type")) {
		set_type(rest);
	} else if (!strcmp(command, "payload")) {
		CHECK(payload_count < MOST);
		payloads[payload_count++] = from_hex(rest);
	} else if (!strcmp(command, "load")) {
		u32 code_size = atoi(strsep(&rest, " "));
		struct bytes bytes = from_hex(rest);

		run_filter(bytes.data, bytes.size, code_size, false);
		free(bytes.data);
	} else if (!strcmp(command, "capture")) {
		run_captures(rest);
	} else {
		compile_filter(command, rest);
	}
}

int main(void)
{
	char *line = NULL;
	size_t room = 0;

	/* Else the compiler asks the session daemon's helper process. */
	setenv("LTTNG_DEBUG_NOCLONE", "1", true);
	while (getline(&line, &room, stdin) > 0) {
		char *rest = line, *command;

		line[strcspn(line, "\n")] = 0;
		command = strsep(&rest, " ");
		obey(command, rest);
		putchar('\n');
		fflush(stdout);
	}
	free(line);
	return 0;
}
