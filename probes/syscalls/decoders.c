// SPDX-License-Identifier: GPL-2.0
/*
 * Strings, socket addresses and descriptor sets. Each decoder is a list of
 * fields and the function that writes them. An "overflow" of 1 says that a list
 * is incomplete: it was too long, or could not all be read.
 */
#include "probes/syscalls/decoders.h"

#include <linux/fdtable.h>
#include <linux/file.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/poll.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/un.h>
#include <net/af_unix.h>
#include <net/inet_sock.h>

/* Limits on the time spent with preemption off. */
#define EXEC_ARGS_MAX 1024
#define POLL_SCAN_MAX 16384

/* How many elements of an array are read at a time. */
#define BATCH 16

#define FLAG CTF_UINT(1, .order = CTF_LITTLE_ENDIAN)
#define PADDING(n) CTF_UINT(n, .order = CTF_LITTLE_ENDIAN)

static const struct ctf_type text_type = CTF_TEXT;
static const struct ctf_type int_type = CTF_SINT(32);
static const struct ctf_type byte_type = CTF_UINT(8);
static const struct ctf_type hex_byte_type = CTF_HEX(8);
static const struct ctf_type v6_group_type =
	CTF_HEX(16, .order = CTF_BIG_ENDIAN);

/* What comes before the elements of a list. */
struct list_header {
	u32 length;
	u8 overflow;
} __packed;

#define LIST_FIELDS(name, element)                                     \
	{ name "_length", CTF_UINT(32) }, { "overflow", CTF_UINT(8) }, \
	{                                                              \
		name, CTF_SEQUENCE_OF(element, name "_length")         \
	}

/* What the call has returned, or 0 before it has run. */
static long syscall_result(const struct cursor *cursor)
{
	return cursor->is_exit ? cursor->values[SYSCALL_RET] : 0;
}

/* A failed call has stored nothing, so there is nothing to read. */
static unsigned long if_succeeded(const struct cursor *cursor,
				  unsigned long address)
{
	return syscall_result(cursor) < 0 ? 0 : address;
}

static const struct ctf_field text_fields[] = { { NULL, CTF_TEXT } };

static void write_text(struct cursor *cursor, const unsigned long *arg)
{
	kt_cursor_put_text(cursor, *arg, SIZE_MAX, cursor->share);
}

/* Text that needs no NUL: the next argument is its length. */
static void write_chars(struct cursor *cursor, const unsigned long *arg)
{
	kt_cursor_put_text(cursor, arg[0], max((int)arg[1], 0), cursor->share);
}

static const struct ctf_field int_at_fields[] = { { NULL, CTF_SINT(32) } };

/* The int is a length, so -1 is free to mean that it was unreadable. */
static void write_int_at(struct cursor *cursor, const unsigned long *arg)
{
	int length;

	if (!kt_cursor_read(cursor, &length, *arg, sizeof(length)) && *arg)
		length = -1;
	cursor_put(cursor, &length, sizeof(length));
}

static const struct ctf_field fd_pair_fields[] = {
	{ NULL, CTF_ARRAY_OF(&int_type, 2) },
};

static void write_fd_pair(struct cursor *cursor, const unsigned long *arg)
{
	int fds[2];

	if (!kt_cursor_read(cursor, fds, if_succeeded(cursor, *arg),
			    sizeof(fds)))
		fds[0] = fds[1] = -1;
	cursor_put(cursor, fds, sizeof(fds));
}

static const struct ctf_field argv_fields[] = {
	LIST_FIELDS("args", &text_type),
};

/* Reads the pointer at *@address, and steps over it. */
static bool next_pointer(struct cursor *cursor, unsigned long *address,
			 unsigned long *pointer)
{
	union {
		unsigned long native;
		u32 compat;
	} value;
	size_t size = cursor->is_compat ? sizeof(u32) : sizeof(long);
	bool readable = kt_cursor_read(cursor, &value, *address, size);

	*address += size;
	*pointer = cursor->is_compat ? value.compat : value.native;
	return readable;
}

static void write_argv(struct cursor *cursor, const unsigned long *arg)
{
	const u8 *end = cursor->at + cursor->share;
	struct list_header *list = cursor_claim(cursor, sizeof(*list));
	unsigned long address = *arg, text;

	*list = (struct list_header){};
	while (address) {
		if (!next_pointer(cursor, &address, &text))
			list->overflow = 1;
		if (!text)
			break;
		if (list->length == EXEC_ARGS_MAX ||
		    end - cursor->at < CURSOR_TEXT_MIN) {
			list->overflow = 1;
			break;
		}
		if (!kt_cursor_put_text(cursor, text, SIZE_MAX,
					end - cursor->at))
			list->overflow = 1;
		list->length++;
	}
}

#define SOCKADDR_FIELDS(port)                                                \
	{ "family", CTF_UINT(16) },                                          \
		{ port, CTF_UINT(16, .order = CTF_BIG_ENDIAN) },             \
		{ "_v4addr_length", CTF_UINT(8) },                           \
		{ "v4addr", CTF_SEQUENCE_OF(&byte_type, "_v4addr_length") }, \
		{ "_v6addr_length", CTF_UINT(8) },                           \
		{ "v6addr",                                                  \
		  CTF_SEQUENCE_OF(&v6_group_type, "_v6addr_length") },       \
	{                                                                    \
		"unix_path", CTF_TEXT                                        \
	}

static const struct ctf_field source_fields[] = { SOCKADDR_FIELDS("sport") };
static const struct ctf_field target_fields[] = { SOCKADDR_FIELDS("dport") };

/* An abstract name starts with a NUL and may hold more. They become '@'. */
static void put_unix_path(struct cursor *cursor, const char *path, int length)
{
	int i;

	if (length > 0 && path[0])
		length = strnlen(path, length);
	for (i = 0; i < length; i++)
		*cursor->at++ = path[i] ?: '@';
}

union address {
	sa_family_t family;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_un un;
};

/* Writes SOCKADDR_FIELDS, except for the NUL that ends unix_path. */
static void put_address(struct cursor *cursor, const union address *addr,
			int size)
{
	bool is_v4 = addr->family == AF_INET &&
		     size >= offsetofend(struct sockaddr_in, sin_addr);
	bool is_v6 = addr->family == AF_INET6 &&
		     size >= offsetofend(struct sockaddr_in6, sin6_addr);
	__be16 port = is_v4 ? addr->v4.sin_port :
		      is_v6 ? addr->v6.sin6_port :
			      0;

	cursor_put(cursor, &addr->family, sizeof(addr->family));
	cursor_put(cursor, &port, sizeof(port));
	*cursor->at++ = is_v4 ? sizeof(struct in_addr) : 0;
	if (is_v4)
		cursor_put(cursor, &addr->v4.sin_addr, sizeof(struct in_addr));
	*cursor->at++ = is_v6 ? sizeof(struct in6_addr) / sizeof(__be16) : 0;
	if (is_v6)
		cursor_put(cursor, &addr->v6.sin6_addr,
			   sizeof(struct in6_addr));
	if (addr->family == AF_UNIX)
		put_unix_path(cursor, addr->un.sun_path,
			      size - (int)sizeof(addr->family));
}

/* The next argument is the address's size. */
static void write_sockaddr(struct cursor *cursor, const unsigned long *arg)
{
	union address addr = {};
	int size = clamp_t(int, arg[1], 0, sizeof(addr.un));
	bool is_read = kt_cursor_read(cursor, &addr, arg[0], size);

	put_address(cursor, &addr, size);
	if (!is_read && arg[0])
		cursor_put(cursor, UNREADABLE_MARKER,
			   strlen(UNREADABLE_MARKER));
	*cursor->at++ = '\0';
}

/*
 * No lock is needed: an open stream socket holds a reference to its peer, and
 * the peer to its name.
 */
static int read_unix_peer(struct sock *sk, union address *addr)
{
	struct sock *peer =
		sk->sk_type == SOCK_DGRAM ? NULL : READ_ONCE(unix_sk(sk)->peer);
	/* Pairs with the release by which the kernel binds a name. */
	const struct unix_address *name =
		peer ? smp_load_acquire(&unix_sk(peer)->addr) : NULL;
	int size = name ? min_t(int, name->len, sizeof(addr->un)) : 0;

	if (name)
		memcpy(addr, name->name, size);
	return size;
}

/* Open-codes getpeername(), which may sleep. Returns the address size. */
static int read_peer(struct sock *sk, union address *addr)
{
	addr->family = sk->sk_family;
	if (addr->family == AF_UNIX)
		return read_unix_peer(sk, addr);
	if (addr->family == AF_INET) {
		addr->v4.sin_port = sk->sk_dport;
		addr->v4.sin_addr.s_addr = sk->sk_daddr;
		return sizeof(addr->v4);
	}
#if IS_ENABLED(CONFIG_IPV6)
	if (addr->family == AF_INET6) {
		addr->v6.sin6_port = sk->sk_dport;
		addr->v6.sin6_addr = sk->sk_v6_daddr;
		return sizeof(addr->v6);
	}
#endif
	return 0;
}

/*
 * accept() has overwritten the size of the caller's buffer with that of the
 * whole address, so we cannot tell how much of the buffer is valid. Read the
 * address from the returned socket instead.
 */
static void write_peer(struct cursor *cursor, const unsigned long *arg)
{
	union address addr = {};
	struct socket *socket = NULL;
	int size = 0, error;

	if (IS_ENABLED(CONFIG_NET) && if_succeeded(cursor, *arg))
		socket = sockfd_lookup(syscall_result(cursor), &error);
	if (socket) {
		size = socket->sk ? read_peer(socket->sk, &addr) : 0;
		sockfd_put(socket);
	}
	put_address(cursor, &addr, size);
	*cursor->at++ = '\0';
}

static const struct ctf_field poll_flags[] = {
	{ "POLLIN", FLAG },  { "POLLPRI", FLAG }, { "POLLOUT", FLAG },
	{ "POLLERR", FLAG }, { "POLLHUP", FLAG }, { "padding", PADDING(3) },
};

static const struct ctf_field pollfd_members[] = {
	{ "fd", CTF_SINT(32) },
	{ "raw_events", CTF_HEX(16) },
	{ "events", CTF_STRUCT_OF(poll_flags) },
};

struct pollfd_record {
	s32 fd;
	u16 raw_events;
	u8 events;
} __packed;

static const struct ctf_type pollfd_type = CTF_STRUCT_OF(pollfd_members);
static const struct ctf_field pollfds_fields[] = {
	LIST_FIELDS("fds", &pollfd_type),
};

static void put_pollfd(struct cursor *cursor, int fd, u16 events)
{
	struct pollfd_record record = {
		.fd = fd,
		.raw_events = events,
		.events = events &
			  (POLLIN | POLLPRI | POLLOUT | POLLERR | POLLHUP),
	};

	cursor_put(cursor, &record, sizeof(record));
}

/* On entry, lists every descriptor. On exit, only those that are ready. */
static void write_pollfds(struct cursor *cursor, const unsigned long *arg)
{
	struct list_header *list = cursor_claim(cursor, sizeof(*list));
	u32 nfds = arg[1], scan = min_t(u32, nfds, POLL_SCAN_MAX);
	u32 wanted = cursor->is_exit ? max(syscall_result(cursor), 0L) : nfds;
	u32 limit = min_t(u32, wanted,
			  (cursor->share - sizeof(*list)) /
				  sizeof(struct pollfd_record));
	struct pollfd batch[BATCH];
	u32 i, length = 0;

	for (i = 0; i < scan && length < limit; i++) {
		const struct pollfd *fd = &batch[i % BATCH];

		if (fd == batch &&
		    !kt_cursor_read(cursor, batch, arg[0] + i * sizeof(*fd),
				    min_t(u32, scan - i, BATCH) * sizeof(*fd)))
			break;
		if (cursor->is_exit && !fd->revents)
			continue;
		put_pollfd(cursor, fd->fd,
			   cursor->is_exit ? fd->revents : fd->events);
		length++;
	}
	*list = (struct list_header){ length, length < wanted };
}

#define FD_SET_FIELDS(name)                                               \
	{ "_" name "_length", CTF_UINT(16) },                             \
	{                                                                 \
		name, CTF_SEQUENCE_OF(&hex_byte_type, "_" name "_length") \
	}

static const struct ctf_field fd_sets_fields[] = {
	{ "overflow", CTF_UINT(8) },
	FD_SET_FIELDS("readfds"),
	FD_SET_FIELDS("writefds"),
	FD_SET_FIELDS("exceptfds"),
};

/* An fd_set is an array of longs. Where their first bytes come last, only whole ones will do. */
static size_t fd_set_unit(const struct cursor *cursor)
{
	if (!PORT_BIG_ENDIAN)
		return 1;
	return cursor->is_compat ? sizeof(u32) : sizeof(long);
}

/* So that byte n has the descriptors from 8 * n on, as on other machines. */
static void order_fd_set(u8 *bytes, size_t size, size_t unit)
{
	size_t at, i;

	for (at = 0; unit > 1 && at < size; at += unit) {
		for (i = 0; i < unit / 2; i++)
			swap(bytes[at + i], bytes[at + unit - 1 - i]);
	}
}

/* select() looks no further than the descriptor table, whatever it is told. */
static size_t fd_set_size(int count)
{
	rcu_read_lock();
	count = clamp_t(int, count, 0, files_fdtable(current->files)->max_fds);
	rcu_read_unlock();
	return DIV_ROUND_UP(count, BITS_PER_BYTE);
}

/* arg[0] is the number of descriptors; arg[1] to arg[3] are the sets. */
static void write_fd_sets(struct cursor *cursor, const unsigned long *arg)
{
	size_t room =
		min_t(size_t, (cursor->share - 1) / 3 - sizeof(u16), SZ_4K);
	size_t size = syscall_result(cursor) < 0 ? 0 : fd_set_size(arg[0]);
	u8 *overflow = cursor_claim(cursor, sizeof(*overflow));
	size_t unit = fd_set_unit(cursor);
	int set;

	*overflow = 0;
	for (set = 1; set <= 3; set++) {
		u16 length = arg[set] ? min(size, round_down(room, unit)) : 0;
		u8 *bytes = cursor->at + sizeof(length);

		if (!kt_cursor_read(cursor, bytes, arg[set],
				    round_up(length, unit)))
			length = 0;
		order_fd_set(bytes, length, unit);
		if (arg[set] && length < size)
			*overflow = 1;
		cursor_put(cursor, &length, sizeof(length));
		cursor_claim(cursor, length);
	}
}

static const struct ctf_mapping epoll_ops[] = {
	{ "EPOLL_CTL_ADD", EPOLL_CTL_ADD, EPOLL_CTL_ADD },
	{ "EPOLL_CTL_DEL", EPOLL_CTL_DEL, EPOLL_CTL_DEL },
	{ "EPOLL_CTL_MOD", EPOLL_CTL_MOD, EPOLL_CTL_MOD },
};

static const struct ctf_field epoll_op_fields[] = {
	{ NULL, CTF_ENUM_OF(32, epoll_ops, .is_signed = true) },
};

static void write_epoll_op(struct cursor *cursor, const unsigned long *arg)
{
	s32 op = *arg;

	cursor_put(cursor, &op, sizeof(op));
}

static const struct ctf_field epoll_data[] = {
	{ "u64", CTF_HEX(64) },
	{ "fd", CTF_SINT(32) },
};

static const struct ctf_field epoll_flags[] = {
	{ "EPOLLIN", FLAG },  { "EPOLLPRI", FLAG },	 { "EPOLLOUT", FLAG },
	{ "EPOLLERR", FLAG }, { "padding", PADDING(4) },
};

static const struct ctf_field epoll_members[] = {
	{ "data_union", CTF_STRUCT_OF(epoll_data) },
	{ "raw_events", CTF_HEX(32) },
	{ "events", CTF_STRUCT_OF(epoll_flags) },
};

struct epoll_record {
	u64 data;
	s32 fd;
	u32 raw_events;
	u8 events;
} __packed;

static const struct ctf_type epoll_type = CTF_STRUCT_OF(epoll_members);
static const struct ctf_field epoll_event_fields[] = {
	{ NULL, CTF_STRUCT_OF(epoll_members) },
	{ "unreadable", CTF_UINT(8) },
};
static const struct ctf_field epoll_events_fields[] = {
	LIST_FIELDS("fds", &epoll_type),
};

static void put_epoll_event(struct cursor *cursor,
			    const struct epoll_event *event)
{
	struct epoll_record record = {
		.data = event->data,
		.raw_events = (__force u32)event->events,
		.events = (__force u32)(event->events & (EPOLLIN | EPOLLPRI |
							 EPOLLOUT | EPOLLERR)),
	};

	/* To user space the data is a union, with the descriptor first. */
	memcpy(&record.fd, &record.data, sizeof(record.fd));
	cursor_put(cursor, &record, sizeof(record));
}

static void write_epoll_event(struct cursor *cursor, const unsigned long *arg)
{
	struct epoll_event event;
	bool is_read = kt_cursor_read(cursor, &event, *arg, sizeof(event));

	put_epoll_event(cursor, &event);
	*cursor->at++ = !is_read && *arg;
}

/* Writes as many events as the call returned. arg[1] is maxevents. */
static void write_epoll_events(struct cursor *cursor, const unsigned long *arg)
{
	struct list_header *list = cursor_claim(cursor, sizeof(*list));
	u32 wanted = max(syscall_result(cursor), 0L);
	/* A debugger or a seccomp supervisor can make up any result. */
	u32 limit = min3(wanted, (u32)max((int)arg[1], 0),
			 (u32)((cursor->share - sizeof(*list)) /
			       sizeof(struct epoll_record)));
	struct epoll_event batch[BATCH];
	u32 i;

	for (i = 0; i < limit; i++) {
		const struct epoll_event *event = &batch[i % BATCH];

		if (event == batch &&
		    !kt_cursor_read(cursor, batch, *arg + i * sizeof(*event),
				    min_t(u32, limit - i, BATCH) *
					    sizeof(*event)))
			break;
		put_epoll_event(cursor, event);
	}
	*list = (struct list_header){ i, i < wanted };
}

#define DECODER(name, write, fields, ...)                            \
	{                                                            \
		name, write, fields, ARRAY_SIZE(fields), __VA_ARGS__ \
	}

static const struct syscall_decoder decoders[] = {
	DECODER("text", write_text, text_fields, .reads_constant = true),
	DECODER("chars", write_chars, text_fields, .reads_constant = true),
	DECODER("int_at", write_int_at, int_at_fields),
	DECODER("fd_pair", write_fd_pair, fd_pair_fields),
	DECODER("argv", write_argv, argv_fields, .reads_constant = true),
	DECODER("source", write_sockaddr, source_fields,
		.reads_constant = true),
	DECODER("target", write_sockaddr, target_fields,
		.reads_constant = true),
	DECODER("peer", write_peer, source_fields),
	DECODER("pollfds", write_pollfds, pollfds_fields),
	DECODER("fd_sets", write_fd_sets, fd_sets_fields),
	DECODER("epoll_op", write_epoll_op, epoll_op_fields),
	DECODER("epoll_event", write_epoll_event, epoll_event_fields,
		.reads_constant = true),
	DECODER("epoll_events", write_epoll_events, epoll_events_fields),
};

const struct syscall_decoder *kt_syscall_find_decoder(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(decoders); i++)
		if (!strcmp(decoders[i].name, name))
			return &decoders[i];
	return NULL;
}
