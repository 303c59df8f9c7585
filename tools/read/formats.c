// SPDX-License-Identifier: GPL-2.0
#include "tools/read/formats.h"

#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "tools/read/addresses.h"
#include "tools/read/requests.h"
#include "tools/text.h"

/* The kernel's. The C library keeps a few for itself, and so has another SIGRTMIN. */
#define FIRST_REAL_TIME_SIGNAL 32
#define LAST_SIGNAL 64

/* O_TMPFILE, without the O_DIRECTORY that differs between machines. */
#define OPEN_TEMPORARY 020000000

void put_short(GString *to, const char *format, ...)
{
	va_list arguments;
	char text[128];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	g_string_append(to, text);
}

static void put_escaped(GString *to, const char *text, bool is_quoted)
{
	size_t start = to->len, length = strlen(text);

	g_string_set_size(to, start + ESCAPED_SIZE(length));
	g_string_truncate(to, start + escape_text(to->str + start, text, length,
						  is_quoted));
}

void put_text(GString *to, const char *text)
{
	put_escaped(to, text, false);
}

void put_error(GString *to, int error)
{
	if (error_name(error))
		g_string_append(to, error_name(error));
	else
		put_short(to, "E%d", error);
}

static void put_quoted(GString *to, const char *text)
{
	if (!strcmp(text, "<null>")) {
		g_string_append(to, "NULL");
		return;
	}
	g_string_append_c(to, '"');
	put_escaped(to, text, true);
	g_string_append_c(to, '"');
}

static void put_members(GString *to, const struct value *parent)
{
	g_string_append_c(to, parent->kind == VALUE_LIST ? '[' : '{');
	for_each_member(member, parent) {
		if (member != parent + 1)
			g_string_append(to, ", ");
		if (member->name) {
			put_text(to, member->name);
			g_string_append_c(to, '=');
		}
		put_value(to, member);
	}
	g_string_append_c(to, parent->kind == VALUE_LIST ? ']' : '}');
}

void put_value(GString *to, const struct value *value)
{
	if (value->label && !value->is_descriptor)
		return put_text(to, value->label);

	switch (value->kind) {
	case VALUE_SIGNED:
		return put_short(to, "%" PRId64, (int64_t)value->number);
	case VALUE_UNSIGNED:
		return put_short(to, "%" PRIu64, value->number);
	case VALUE_HEX:
		return put_short(to, "%#" PRIx64, value->number);
	case VALUE_OCTAL:
		return put_short(to, "%#" PRIo64, value->number);
	case VALUE_REAL:
		return put_short(to, "%g", value->real);
	case VALUE_TEXT:
		return put_quoted(to, value_text(value));
	case VALUE_LIST:
	case VALUE_STRUCT:
		return put_members(to, value);
	default:
		g_string_append_c(to, '?');
	}
}

static const char *name_of(const struct constant *list, uint32_t value)
{
	while (list->name && list->value != value)
		list++;
	return list->name;
}

static void put_part(GString *to, size_t start, const char *name)
{
	if (to->len > start)
		g_string_append_c(to, '|');
	g_string_append(to, name);
}

static void put_constants(GString *to, const struct constants *constants,
			  uint32_t number)
{
	const char *name =
		constants->choices ?
			name_of(constants->choices, number & constants->mask) :
		number ? NULL :
			 name_of(constants->flags, 0);
	size_t start = to->len;

	if (name) {
		put_part(to, start, name);
		number &= ~constants->mask;
	}
	for (const struct constant *flag = constants->flags; flag && flag->name;
	     flag++) {
		if (flag->value && (number & flag->value) == flag->value) {
			put_part(to, start, flag->name);
			number &= ~flag->value;
		}
	}
	if (number || to->len == start) {
		put_part(to, start, "");
		put_short(to,
			  constants->flags || number > UINT8_MAX ? "%#x" : "%u",
			  number);
	}
}

static void put_as(GString *to, const struct argument *argument,
		   const char *format, uint32_t number)
{
	put_constants(to,
		      find_constants(format,
				     argument->machine->description.machine),
		      number);
}

/* Another argument of the same call. */
static int64_t other(const struct argument *argument, const char *name)
{
	return field_number(argument->call->entry, name, 0);
}

static void put_hex(GString *to, const struct argument *argument)
{
	put_short(to, "%#" PRIx64, argument->value->number);
}

static void put_int(GString *to, const struct argument *argument)
{
	put_short(to, "%d", (int)argument->value->number);
}

static void put_pointer(GString *to, const struct argument *argument)
{
	if (argument->value->number)
		put_hex(to, argument);
	else
		g_string_append(to, "NULL");
}

static void put_descriptor(GString *to, const struct argument *argument)
{
	const struct value *fd = argument->value;

	if ((int)fd->number == AT_FDCWD)
		g_string_append(to, "AT_FDCWD");
	else
		put_int(to, argument);
	if (fd->label) {
		g_string_append_c(to, '<');
		put_text(to, fd->label);
		g_string_append_c(to, '>');
	}
}

static void put_plain(GString *to, const struct argument *argument)
{
	if (argument->value->is_descriptor)
		put_descriptor(to, argument);
	else if (argument->call && argument->value->kind == VALUE_HEX)
		put_pointer(to, argument);
	else
		put_value(to, argument->value);
}

static void put_signal_number(GString *to, unsigned int signal)
{
	if (signal && signal < FIRST_REAL_TIME_SIGNAL)
		put_short(to, "SIG%s",
			  signal == SIGIO ? "IO" : sigabbrev_np(signal));
	else if (signal == FIRST_REAL_TIME_SIGNAL)
		g_string_append(to, "SIGRTMIN");
	else if (signal && signal <= LAST_SIGNAL)
		put_short(to, "SIGRT_%u", signal - FIRST_REAL_TIME_SIGNAL);
	else
		put_short(to, "%d", signal);
}

static void put_signal(GString *to, const struct argument *argument)
{
	put_signal_number(to, argument->value->number);
}

/* Its low byte is the signal that the child's end sends. */
static void put_clone(GString *to, const struct argument *argument)
{
	uint32_t flags = argument->value->number;
	uint32_t signal = argument->call->kind->effect == EFFECT_FORK ?
				  flags & CSIGNAL :
				  0;

	if (flags != signal || !signal)
		put_as(to, argument, "clone_bits", flags - signal);
	if (signal) {
		g_string_append(to, flags != signal ? "|" : "");
		put_signal_number(to, signal);
	}
}

static void put_mode(GString *to, const struct argument *argument)
{
	uint32_t mode = argument->value->number;

	if (mode & S_IFMT) {
		put_as(to, argument, "file_type", mode & S_IFMT);
		g_string_append_c(to, '|');
	}
	put_short(to, "%#03o", mode & ALLPERMS);
}

static void put_mode_if_new(GString *to, const struct argument *argument)
{
	if (other(argument, "flags") & (O_CREAT | OPEN_TEMPORARY))
		put_mode(to, argument);
}

static void put_fcntl_argument(GString *to, const struct argument *argument)
{
	uint64_t number = argument->value->number;

	switch (other(argument, "cmd")) {
	case F_GETFD:
	case F_GETFL:
	case F_GETOWN:
	case F_GETPIPE_SZ:
		return;
	case F_SETFD:
		return put_as(to, argument, "descriptor_bits", number);
	case F_SETFL:
		return put_as(to, argument, "open", number);
	default:
		put_short(to, number > INT32_MAX ? "%#" PRIx64 : "%" PRIu64,
			  number);
	}
}

static void put_protocol(GString *to, const struct argument *argument)
{
	if (other(argument, "family") == AF_INET ||
	    other(argument, "family") == AF_INET6)
		put_as(to, argument, "of_ip", argument->value->number);
	else
		put_int(to, argument);
}

static void put_socket_option(GString *to, const struct argument *argument)
{
	int level = other(argument, "level");

	if (level == SOL_SOCKET || level == SOL_TCP)
		put_as(to, argument, level == SOL_TCP ? "of_tcp" : "of_socket",
		       argument->value->number);
	else
		put_int(to, argument);
}

static void put_address_in(GString *to, const struct argument *argument,
			   const struct value *fields)
{
	g_autofree char *endpoint = spell_endpoint(fields);
	int family = field_number(fields, "family", AF_UNSPEC);

	if (family == AF_UNSPEC)
		return put_pointer(to, argument);
	g_string_append_c(to, '{');
	put_as(to, argument, "family", family);
	if (endpoint) {
		g_string_append(to, ", ");
		(family == AF_UNIX ? put_quoted : put_text)(to, endpoint);
	}
	g_string_append_c(to, '}');
}

static void put_address(GString *to, const struct argument *argument)
{
	put_address_in(to, argument, argument->call->entry);
}

static void put_peer(GString *to, const struct argument *argument)
{
	put_address_in(to, argument, argument->call->exit);
}

static void put_epoll_event(GString *to, const struct argument *argument)
{
	g_string_append(to, "{events=");
	put_as(to, argument, "epoll_bits",
	       field_number(argument->value, "raw_events", 0));
	put_short(to, ", data=%#" PRIx64 "}",
		  field_number(find_field(argument->value, "data_union"), "u64",
			       0));
}

static void put_poll_entry(GString *to, const struct argument *argument)
{
	put_short(to, "{fd=%d, events=",
		  (int)field_number(argument->value, "fd", -1));
	put_as(to, argument, "poll_bits",
	       field_number(argument->value, "raw_events", 0));
	g_string_append_c(to, '}');
}

static void put_each(GString *to, const struct argument *list,
		     void (*put)(GString *to, const struct argument *argument))
{
	struct argument item = *list;

	g_string_append_c(to, '[');
	for_each_member(member, list->value) {
		g_string_append(to, member == list->value + 1 ? "" : ", ");
		item.value = member;
		put(to, &item);
	}
	g_string_append_c(to, ']');
}

static void put_epoll_events(GString *to, const struct argument *argument)
{
	put_each(to, argument, put_epoll_event);
}

static void put_polled(GString *to, const struct argument *argument)
{
	put_each(to, argument, put_poll_entry);
}

/* Byte n has the descriptors from 8 * n on. */
static void put_set(GString *to, const struct argument *argument)
{
	size_t start = g_string_append_c(to, '[')->len;
	unsigned int fd = 0;

	for_each_member(byte, argument->value) {
		for (int bit = 0; bit < CHAR_BIT; bit++, fd++) {
			if (byte->number >> bit & 1)
				put_short(to, to->len > start ? " %u" : "%u",
					  fd);
		}
	}
	g_string_append_c(to, ']');
}

static void put_ioctl(GString *to, const struct argument *argument)
{
	put_as(to, argument, "ioctl_name", argument->value->number);
}

static void put_user_device(GString *to, const struct argument *argument)
{
	put_short(to, "makedev(%u, %u)", major(argument->value->number),
		  minor(argument->value->number));
}

static void put_device(GString *to, const struct argument *argument)
{
	put_text(to, device_name(argument->machine, argument->value->number));
}

static void put_negative_error(GString *to, const struct argument *argument)
{
	int number = argument->value->number;

	if (number < 0 && number != INT_MIN)
		put_error(to, -number);
	else
		put_int(to, argument);
}

static const struct {
	const char *name;
	void (*put)(GString *to, const struct argument *argument);
	enum value_kind kind;
} functions[] = {
#define FUNCTION(name, ...)                        \
	{                                          \
#name, put_##name, __VA_ARGS__ + 0 \
	}
	FUNCTION(address),
	FUNCTION(clone),
	FUNCTION(device),
	FUNCTION(epoll_event, VALUE_STRUCT),
	FUNCTION(epoll_events, VALUE_LIST),
	FUNCTION(fcntl_argument),
	FUNCTION(hex),
	FUNCTION(int),
	FUNCTION(ioctl),
	FUNCTION(mode),
	FUNCTION(mode_if_new),
	FUNCTION(negative_error),
	FUNCTION(peer),
	FUNCTION(pointer),
	FUNCTION(polled, VALUE_LIST),
	FUNCTION(protocol),
	FUNCTION(set, VALUE_LIST),
	FUNCTION(signal),
	FUNCTION(socket_option),
	FUNCTION(user_device),
};

struct format format_named(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		if (!strcmp(functions[i].name, name))
			return (struct format){ functions[i].put, NULL,
						functions[i].kind };
	}
	return (struct format){
		NULL, find_constants(name, machine->description.machine), 0
	};
}

struct by_name {
	const char *prefix;
	const char *field;
	const char *format;
};

const char *format_of_argument(const char *field)
{
	static const char *const formats[][2] = {
		{ "clockid", "clock" }, { "family", "family" },
		{ "mode", "mode" },	{ "resource", "resource" },
		{ "sig", "signal" },	{ "which_clock", "clock" },
		{ "user", "int" },	{ "group", "int" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		if (!strcmp(formats[i][0], field))
			return formats[i][1];
	}
	return "plain";
}

const char *format_of_field(const char *event, const char *field)
{
	static const struct by_name formats[] = {
		{ "block_", "dev", "device" },
		{ "block_", "old_dev", "device" },
		{ "block_", "error", "negative_error" },
		{ "block_", "rwbs", "request" },
		{ "ext4_", "dev", "device" },
		{ "jbd2_", "dev", "device" },
		{ "xfs_", "dev", "device" },
		{ "mm_filemap_", "s_dev", "device" },
		{ "sched_switch", "prev_state", "state" },
		{ "signal_", "sig", "signal" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		if (!strcmp(formats[i].field, field) &&
		    g_str_has_prefix(event, formats[i].prefix))
			return formats[i].format;
	}
	return "plain";
}

void put_argument(GString *to, const struct format *format,
		  const struct argument *argument)
{
	const struct value *value = argument->value;
	bool fits = format->kind ? value->kind == format->kind :
				   value_is_integer(value);

	if (fits && format->put)
		format->put(to, argument);
	else if (fits && format->constants)
		put_constants(to, format->constants, value->number);
	else
		put_plain(to, argument);
}
