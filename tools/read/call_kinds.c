// SPDX-License-Identifier: GPL-2.0
/* A call needs a row only if its fields, in their order and by their names, do not say all. */
#include "tools/read/call_kinds.h"

#include <glib.h>

#include "tools/command.h"

/* clang-format off */
#define CALL(call, words, ...) { .event_name = call, .arguments = words, __VA_ARGS__ }
#define ON(what) .wait = WAITS_ON_##what
#define DOES(what) .effect = EFFECT_##what

static const struct call_kind rows[] = {
	CALL("accept", "fd upeer_sockaddr:peer upeer_addrlen", ON(SOCKET), DOES(ACCEPT)),
	CALL("accept4", "fd upeer_sockaddr:peer upeer_addrlen flags:socket_flags", ON(SOCKET), DOES(ACCEPT)),
	CALL("access", "filename mode:access"),
	CALL("arch_prctl", "option:hex arg2:pointer"),
	CALL("bind", "fd umyaddr:address addrlen:int", DOES(ADDRESS)),
	CALL("brk", "brk:pointer ret:pointer"),
	CALL("chdir", NULL, DOES(CHANGE_FOLDER)),
	CALL("chroot", NULL, DOES(CHANGE_ROOT)),
	CALL("clock_nanosleep", "which_clock flags:timer rqtp rmtp", ON(TIME)),
	CALL("clone", "flags:clone newsp parent_tid child_tid", ON(CHILD), DOES(FORK)),
	CALL("clone3", NULL, ON(CHILD), DOES(FORK)),
	CALL("close", NULL, DOES(CLOSE)),
	CALL("close_range", "fd:int max_fd flags:close_range", DOES(CLOSE_RANGE)),
	CALL("connect", "fd uservaddr:address addrlen:int", ON(SOCKET), DOES(ADDRESS)),
	CALL("creat", NULL, DOES(OPEN)),
	CALL("dup", NULL, DOES(DUPLICATE)),
	CALL("dup2", NULL, DOES(DUPLICATE)),
	CALL("dup3", "oldfd newfd flags:descriptor_flags", DOES(DUPLICATE)),
	CALL("epoll_create", NULL, DOES(ANONYMOUS)),
	CALL("epoll_create1", "flags:descriptor_flags", DOES(ANONYMOUS)),
	CALL("epoll_ctl", "epfd op_enum fd event:epoll_event"),
	CALL("epoll_pwait", "epfd fds:epoll_events maxevents timeout sigmask sigsetsize", ON(MANY)),
	CALL("epoll_pwait2", "epfd fds:epoll_events maxevents timeout sigmask sigsetsize", ON(MANY)),
	CALL("epoll_wait", "epfd fds:epoll_events maxevents timeout", ON(MANY)),
	CALL("eventfd2", "count flags:descriptor_flags", DOES(ANONYMOUS)),
	CALL("execve", "filename args envp", ON(DISK), DOES(EXEC)),
	CALL("execveat", "fd filename args envp flags:at", ON(DISK), DOES(EXEC)),
	CALL("exit", NULL, DOES(EXIT)),
	CALL("exit_group", NULL, DOES(EXIT)),
	CALL("faccessat", "dfd filename mode:access"),
	CALL("faccessat2", "dfd filename mode:access flags:access_at"),
	CALL("fadvise64", "fd offset len advice:fadvise"),
	CALL("fallocate", "fd mode:hex offset len"),
	CALL("fchdir", NULL, DOES(CHANGE_FOLDER)),
	CALL("fchownat", "dfd filename user group flag:at"),
	CALL("fcntl", "fd cmd:fcntl arg:fcntl_argument", ON(LOCK), DOES(FCNTL)),
	CALL("fcntl64", "fd cmd:fcntl arg:fcntl_argument", ON(LOCK), DOES(FCNTL)),
	CALL("fdatasync", NULL, ON(DISK)),
	CALL("fgetxattr", "fd name value size"),
	CALL("flistxattr", "fd list size"),
	CALL("flock", "fd cmd:flock", ON(LOCK)),
	CALL("fork", NULL, ON(CHILD), DOES(FORK)),
	CALL("fsync", NULL, ON(DISK)),
	CALL("ftruncate64", "fd length"),
	CALL("futex", "uaddr op:futex val utime uaddr2 val3", ON(LOCK)),
	CALL("futex_wait", NULL, ON(LOCK)),
	CALL("futex_waitv", NULL, ON(LOCK)),
	CALL("getcwd", "buf size"),
	CALL("getdents", "fd dirent count"),
	CALL("getdents64", "fd dirent count"),
	CALL("getrandom", "ubuf len flags:getrandom"),
	CALL("getsockopt", "fd level:level optname:socket_option optval optlen"),
	CALL("getxattr", "pathname name value size"),
	CALL("inotify_init1", "flags:descriptor_flags", DOES(ANONYMOUS)),
	CALL("io_getevents", "ctx_id min_nr nr events timeout", ON(DISK)),
	CALL("ioctl", "fd cmd:ioctl arg:pointer", DOES(IOCTL)),
	CALL("lgetxattr", "pathname name value size"),
	CALL("linkat", "olddfd oldname newdfd newname flags:at"),
	CALL("listxattr", "pathname list size"),
	CALL("llistxattr", "pathname list size"),
	CALL("lseek", "fd offset whence:whence"),
	CALL("madvise", "start:pointer len_in behavior:madvise"),
	CALL("memfd_create", "uname flags:hex", DOES(ANONYMOUS)),
	CALL("mknod", "filename mode dev:user_device"),
	CALL("mknodat", "dfd filename mode dev:user_device"),
	CALL("mmap", "addr len prot:protection flags:map fd offset:hex"),
	CALL("mmap2", "addr len prot:protection flags:map fd pgoff:hex"),
	CALL("mount", "dev_name dir_name type flags:mount data"),
	CALL("mprotect", "start:pointer len prot:protection"),
	CALL("mq_timedreceive", NULL, ON(SOCKET)),
	CALL("mq_timedsend", NULL, ON(SOCKET)),
	CALL("mremap", "addr:pointer old_len new_len flags:remap new_addr:pointer ret:pointer"),
	CALL("msgrcv", NULL, ON(SOCKET)),
	CALL("msgsnd", NULL, ON(SOCKET)),
	CALL("msync", "start:pointer len flags:msync", ON(DISK)),
	CALL("munmap", "addr:pointer len"),
	CALL("nanosleep", NULL, ON(TIME)),
	CALL("newfstat", NULL, .name = "fstat"),
	CALL("newfstatat", "dfd filename statbuf flag:at"),
	CALL("newlstat", NULL, .name = "lstat"),
	CALL("newstat", NULL, .name = "stat"),
	CALL("newuname", NULL, .name = "uname"),
	CALL("open", "filename flags:open mode:mode_if_new", ON(STREAM), DOES(OPEN)),
	CALL("openat", "dfd filename flags:open mode:mode_if_new", ON(STREAM), DOES(OPEN)),
	CALL("openat2", NULL, DOES(OPEN)),
	CALL("pause", NULL, ON(TIME)),
	CALL("pidfd_open", NULL, DOES(ANONYMOUS)),
	CALL("pipe", NULL, DOES(PIPE)),
	CALL("pipe2", "fildes flags:descriptor_flags", DOES(PIPE)),
	CALL("pivot_root", NULL, DOES(CHANGE_ROOT)),
	CALL("poll", "fds:polled nfds timeout_msecs", ON(MANY)),
	CALL("ppoll", "fds:polled nfds tsp sigmask sigsetsize", ON(MANY)),
	CALL("prctl", "option:prctl arg2:hex arg3:hex arg4:hex arg5:hex"),
	CALL("pread64", "fd buf count pos"),
	CALL("preadv", "fd vec vlen pos_l pos_h"),
	CALL("preadv2", NULL, ON(STREAM)),
	CALL("pselect6", "n readfds:set writefds:set exceptfds:set tvp sig:pointer", ON(MANY)),
	CALL("pwrite64", "fd buf count pos"),
	CALL("pwritev2", NULL, ON(STREAM)),
	CALL("read", "fd buf count", ON(STREAM)),
	CALL("readlink", "path buf bufsiz"),
	CALL("readlinkat", "dfd pathname buf bufsiz"),
	CALL("readv", NULL, ON(STREAM)),
	CALL("recvfrom", "fd ubuf size flags:message addr addr_len", ON(SOCKET)),
	CALL("recvmmsg", "fd mmsg vlen flags:message timeout", ON(SOCKET)),
	CALL("recvmsg", "fd msg flags:message", ON(SOCKET)),
	CALL("renameat2", "olddfd oldname newdfd newname flags:rename"),
	CALL("restart_syscall", NULL, ON(TIME)),
	CALL("rt_sigaction", "sig act oact sigsetsize"),
	CALL("rt_sigprocmask", "how:mask_change nset oset sigsetsize"),
	CALL("rt_sigsuspend", NULL, ON(CHILD)),
	CALL("rt_sigtimedwait", "uthese uinfo uts sigsetsize", ON(TIME)),
	CALL("sched_setscheduler", "pid policy:policy param"),
	CALL("select", "n readfds:set writefds:set exceptfds:set tvp", ON(MANY)),
	CALL("semop", NULL, ON(LOCK)),
	CALL("semtimedop", NULL, ON(LOCK)),
	CALL("sendfile64", NULL, ON(STREAM), .name = "sendfile"),
	CALL("sendmmsg", "fd mmsg vlen flags:message", ON(SOCKET)),
	CALL("sendmsg", "fd msg flags:message", ON(SOCKET)),
	CALL("sendto", "fd buff len flags:message addr addr_len:int", ON(SOCKET)),
	CALL("setns", "fd flags:clone", DOES(CHANGE_ROOT)),
	CALL("setsockopt", "fd level:level optname:socket_option optval optlen"),
	CALL("shutdown", "fd how:shutdown"),
	CALL("signalfd4", "ufd user_mask sizemask flags:descriptor_flags", DOES(ANONYMOUS)),
	CALL("socket", "family type:socket_type protocol:protocol", DOES(SOCKET)),
	CALL("socketpair", "family type:socket_type protocol:protocol socket", DOES(SOCKET_PAIR)),
	CALL("splice", NULL, ON(STREAM)),
	CALL("statx", "dfd filename flags:at mask:hex buffer"),
	CALL("sync", NULL, ON(DISK)),
	CALL("sync_file_range", NULL, ON(DISK)),
	CALL("syncfs", NULL, ON(DISK)),
	CALL("tee", NULL, ON(STREAM)),
	CALL("timerfd_create", "clockid flags:descriptor_flags", DOES(ANONYMOUS)),
	CALL("umask", "mask:mode ret:mode"),
	CALL("umount", NULL, .name = "umount2"),
	CALL("unlinkat", "dfd pathname flag:at"),
	CALL("unshare", "unshare_flags:clone"),
	CALL("utimensat", "dfd filename utimes flags:at"),
	CALL("vfork", NULL, ON(CHILD), DOES(FORK)),
	CALL("vmsplice", NULL, ON(STREAM)),
	CALL("wait4", "upid stat_addr options:wait ru", ON(CHILD)),
	CALL("waitid", "which:id_type upid infop options:wait ru", ON(CHILD)),
	CALL("waitpid", "pid stat_addr options:wait", ON(CHILD)),
	CALL("write", NULL, ON(STREAM)),
	CALL("writev", NULL, ON(STREAM)),
};
/* clang-format on */

/* A 32-bit call such as futex_time32 has the row of futex. */
static const struct call_kind *find_row(const char *event_name)
{
	size_t length = strlen(event_name);

	if (g_str_has_suffix(event_name, "_time32") ||
	    g_str_has_suffix(event_name, "_time64"))
		length -= strlen("_time32");
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!strncmp(rows[i].event_name, event_name, length) &&
		    !rows[i].event_name[length])
			return &rows[i];
	}
	return NULL;
}

const struct call_kind *call_kind_named(const char *event_name)
{
	static GHashTable *kinds;
	const struct call_kind *row;
	struct call_kind *kind;

	kinds = kinds ?: g_hash_table_new(g_str_hash, g_str_equal);
	kind = g_hash_table_lookup(kinds, event_name);
	if (kind)
		return kind;

	kind = g_new0(struct call_kind, 1);
	row = find_row(event_name);
	if (row)
		*kind = *row;
	kind->event_name = g_strdup(event_name);
	kind->name = kind->name ?: kind->event_name;
	kind->index = g_hash_table_size(kinds);
	g_hash_table_insert(kinds, (char *)kind->event_name, kind);
	return kind;
}
