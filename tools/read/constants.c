// SPDX-License-Identifier: GPL-2.0
/* The values are this build's. Those that differ on Arm or PowerPC are written out. */
#include "tools/read/constants.h"

#include <fcntl.h>
#include <glib.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lib/rwbs.h"

/* clang-format off */
#define N(constant) { constant, #constant }
#define LIST(...) ((const struct constant[]){ __VA_ARGS__, {} })
#define ONE_OF(format, ...) { format, LIST(__VA_ARGS__), UINT32_MAX, NULL }
#define ANY_OF(format, ...) { format, NULL, 0, LIST(__VA_ARGS__) }

#define OPEN(format, direct, large, directory, no_follow) \
	{ format, LIST(N(O_RDONLY), N(O_WRONLY), N(O_RDWR)), O_ACCMODE, \
	  LIST(N(O_CREAT), N(O_EXCL), N(O_NOCTTY), N(O_TRUNC), N(O_APPEND), N(O_NONBLOCK), \
	       N(O_SYNC), N(O_DSYNC), { direct, "O_DIRECT" }, { large, "O_LARGEFILE" }, \
	       { no_follow, "O_NOFOLLOW" }, N(O_NOATIME), N(O_CLOEXEC), N(O_PATH), \
	       { 020000000 | directory, "O_TMPFILE" }, { directory, "O_DIRECTORY" }, N(FASYNC)) }

#define MAP(no_reserve, locked) \
	{ "map", LIST(N(MAP_SHARED), N(MAP_PRIVATE), N(MAP_SHARED_VALIDATE), \
		      { 8, "MAP_DROPPABLE" }), MAP_TYPE, \
	  LIST(N(MAP_FIXED), N(MAP_ANONYMOUS), { no_reserve, "MAP_NORESERVE" }, N(MAP_POPULATE), \
	       N(MAP_NONBLOCK), N(MAP_GROWSDOWN), N(MAP_DENYWRITE), N(MAP_EXECUTABLE), \
	       { locked, "MAP_LOCKED" }, N(MAP_STACK), N(MAP_HUGETLB), N(MAP_SYNC), \
	       N(MAP_FIXED_NOREPLACE)) }

#define OF_SOCKET(credentials, timeouts) \
	ONE_OF("of_socket", N(SO_REUSEADDR), N(SO_TYPE), N(SO_ERROR), N(SO_BROADCAST), N(SO_SNDBUF), \
	       N(SO_RCVBUF), N(SO_KEEPALIVE), N(SO_LINGER), N(SO_REUSEPORT), N(SO_BINDTODEVICE), \
	       { credentials, "SO_PASSCRED" }, { credentials + 1, "SO_PEERCRED" }, \
	       { timeouts, "SO_RCVTIMEO" }, { timeouts + 1, "SO_SNDTIMEO" })

/* By how the name of the machine begins. */
static const struct {
	const char *machine;
	struct constants constants;
} exceptions[] = {
	{ "aarch64", OPEN("open", 0200000, 0400000, 040000, 0100000) },
	{ "arm", OPEN("open", 0200000, 0400000, 040000, 0100000) },
	{ "ppc", OPEN("open", 0400000, 0200000, 040000, 0100000) },
	{ "ppc", MAP(0x40, 0x80) },
	{ "ppc", OF_SOCKET(20, 18) },
	{ "ppc", ONE_OF("ioctl_name", { 0x402c7413, "TCGETS" }, { 0x802c7414, "TCSETS" },
			{ 0x802c7415, "TCSETSW" }, { 0x802c7416, "TCSETSF" },
			{ 0x40047477, "TIOCGPGRP" }, { 0x80047476, "TIOCSPGRP" },
			{ 0x40087468, "TIOCGWINSZ" }, { 0x80087467, "TIOCSWINSZ" },
			{ 0x4004667f, "FIONREAD" }, { 0x8004667e, "FIONBIO" }) },
};

static const struct constants all[] = {
	OPEN("open", 040000, 0100000, 0200000, 0400000),
	ANY_OF("access", N(F_OK), N(R_OK), N(W_OK), N(X_OK)),
	ANY_OF("access_at", N(AT_SYMLINK_NOFOLLOW), N(AT_EACCESS), N(AT_EMPTY_PATH)),
	ANY_OF("at", N(AT_SYMLINK_NOFOLLOW), N(AT_REMOVEDIR), N(AT_SYMLINK_FOLLOW),
	       N(AT_NO_AUTOMOUNT), N(AT_EMPTY_PATH), N(AT_STATX_FORCE_SYNC), N(AT_STATX_DONT_SYNC)),
	ONE_OF("clock", N(CLOCK_REALTIME), N(CLOCK_MONOTONIC), N(CLOCK_PROCESS_CPUTIME_ID),
	       N(CLOCK_THREAD_CPUTIME_ID), N(CLOCK_MONOTONIC_RAW), N(CLOCK_REALTIME_COARSE),
	       N(CLOCK_MONOTONIC_COARSE), N(CLOCK_BOOTTIME), N(CLOCK_TAI)),
	ANY_OF("clone_bits", N(CLONE_VM), N(CLONE_FS), N(CLONE_FILES), N(CLONE_SIGHAND),
	       N(CLONE_PIDFD), N(CLONE_PTRACE), N(CLONE_VFORK), N(CLONE_PARENT), N(CLONE_THREAD),
	       N(CLONE_NEWNS), N(CLONE_SYSVSEM), N(CLONE_SETTLS), N(CLONE_PARENT_SETTID),
	       N(CLONE_CHILD_CLEARTID), N(CLONE_UNTRACED), N(CLONE_CHILD_SETTID),
	       N(CLONE_NEWCGROUP), N(CLONE_NEWUTS), N(CLONE_NEWIPC), N(CLONE_NEWUSER),
	       N(CLONE_NEWPID), N(CLONE_NEWNET), N(CLONE_IO), N(CLONE_NEWTIME)),
	ANY_OF("close_range", N(CLOSE_RANGE_UNSHARE), N(CLOSE_RANGE_CLOEXEC)),
	ANY_OF("descriptor_bits", N(FD_CLOEXEC)),
	ANY_OF("descriptor_flags", N(O_NONBLOCK), N(O_CLOEXEC)),
	ANY_OF("epoll_bits", N(EPOLLIN), N(EPOLLPRI), N(EPOLLOUT), N(EPOLLERR), N(EPOLLHUP),
	       N(EPOLLRDHUP), N(EPOLLEXCLUSIVE), N(EPOLLWAKEUP), N(EPOLLONESHOT), N(EPOLLET)),
	ONE_OF("fadvise", N(POSIX_FADV_NORMAL), N(POSIX_FADV_RANDOM), N(POSIX_FADV_SEQUENTIAL),
	       N(POSIX_FADV_WILLNEED), N(POSIX_FADV_DONTNEED), N(POSIX_FADV_NOREUSE)),
	ONE_OF("family", N(AF_UNSPEC), N(AF_UNIX), N(AF_INET), N(AF_INET6), N(AF_NETLINK),
	       N(AF_PACKET), N(AF_CAN), N(AF_BLUETOOTH), N(AF_ALG), N(AF_VSOCK), N(AF_XDP)),
	ONE_OF("fcntl", N(F_DUPFD), N(F_GETFD), N(F_SETFD), N(F_GETFL), N(F_SETFL), { 5, "F_GETLK" },
	       { 6, "F_SETLK" }, { 7, "F_SETLKW" }, N(F_SETOWN), N(F_GETOWN), N(F_OFD_GETLK),
	       N(F_OFD_SETLK), N(F_OFD_SETLKW), N(F_SETLEASE), N(F_GETLEASE), N(F_DUPFD_CLOEXEC),
	       N(F_SETPIPE_SZ), N(F_GETPIPE_SZ), N(F_ADD_SEALS), N(F_GET_SEALS)),
	{ "file_type", LIST(N(S_IFREG), N(S_IFDIR), N(S_IFCHR), N(S_IFBLK), N(S_IFIFO), N(S_IFLNK),
			    N(S_IFSOCK)), S_IFMT, NULL },
	ANY_OF("flock", N(LOCK_SH), N(LOCK_EX), N(LOCK_NB), N(LOCK_UN)),
	{ "futex", LIST(N(FUTEX_WAIT), N(FUTEX_WAKE), N(FUTEX_REQUEUE), N(FUTEX_CMP_REQUEUE),
			N(FUTEX_WAKE_OP), N(FUTEX_LOCK_PI), N(FUTEX_UNLOCK_PI), N(FUTEX_TRYLOCK_PI),
			N(FUTEX_WAIT_BITSET), N(FUTEX_WAKE_BITSET), N(FUTEX_WAIT_PRIVATE),
			N(FUTEX_WAKE_PRIVATE), N(FUTEX_REQUEUE_PRIVATE), N(FUTEX_CMP_REQUEUE_PRIVATE),
			N(FUTEX_WAKE_OP_PRIVATE), N(FUTEX_LOCK_PI_PRIVATE), N(FUTEX_UNLOCK_PI_PRIVATE),
			N(FUTEX_TRYLOCK_PI_PRIVATE), N(FUTEX_WAIT_BITSET_PRIVATE),
			N(FUTEX_WAKE_BITSET_PRIVATE)), 0xff, LIST(N(FUTEX_CLOCK_REALTIME)) },
	ANY_OF("getrandom", N(GRND_NONBLOCK), N(GRND_RANDOM), N(GRND_INSECURE)),
	ONE_OF("id_type", N(P_ALL), N(P_PID), N(P_PGID), { 3, "P_PIDFD" }),
	ONE_OF("ioctl_name", N(TCGETS), N(TCSETS), N(TCSETSW), N(TCSETSF), N(TIOCSCTTY), N(TIOCGPGRP),
	       N(TIOCSPGRP), N(TIOCGWINSZ), N(TIOCSWINSZ), N(FIONREAD), N(FIONBIO), N(FIONCLEX),
	       N(FIOCLEX), N(FIOASYNC), N(SIOCGIFCONF), N(SIOCGIFFLAGS), N(SIOCGIFINDEX)),
	ONE_OF("level", N(SOL_IP), N(SOL_SOCKET), N(SOL_TCP), N(SOL_IPV6)),
	ONE_OF("madvise", N(MADV_NORMAL), N(MADV_RANDOM), N(MADV_SEQUENTIAL), N(MADV_WILLNEED),
	       N(MADV_DONTNEED), N(MADV_FREE), N(MADV_REMOVE), N(MADV_DONTFORK), N(MADV_DOFORK),
	       N(MADV_HUGEPAGE), N(MADV_NOHUGEPAGE), N(MADV_DONTDUMP), N(MADV_WIPEONFORK)),
	MAP(0x4000, 0x2000),
	ONE_OF("mask_change", N(SIG_BLOCK), N(SIG_UNBLOCK), N(SIG_SETMASK)),
	ANY_OF("message", N(MSG_OOB), N(MSG_PEEK), N(MSG_DONTROUTE), N(MSG_CTRUNC), N(MSG_TRUNC),
	       N(MSG_DONTWAIT), N(MSG_EOR), N(MSG_WAITALL), N(MSG_ERRQUEUE), N(MSG_NOSIGNAL),
	       N(MSG_MORE), N(MSG_WAITFORONE), N(MSG_FASTOPEN), N(MSG_CMSG_CLOEXEC)),
	ANY_OF("mount", N(MS_RDONLY), N(MS_NOSUID), N(MS_NODEV), N(MS_NOEXEC), N(MS_SYNCHRONOUS),
	       N(MS_REMOUNT), N(MS_NOATIME), N(MS_NODIRATIME), N(MS_BIND), N(MS_MOVE), N(MS_REC),
	       N(MS_SILENT), N(MS_UNBINDABLE), N(MS_PRIVATE), N(MS_SLAVE), N(MS_SHARED), N(MS_RELATIME)),
	ANY_OF("msync", N(MS_ASYNC), N(MS_INVALIDATE), N(MS_SYNC)),
	OF_SOCKET(16, 20),
	ONE_OF("of_tcp", N(TCP_NODELAY), N(TCP_MAXSEG), N(TCP_CORK), N(TCP_KEEPIDLE), N(TCP_KEEPINTVL),
	       N(TCP_KEEPCNT), N(TCP_DEFER_ACCEPT), N(TCP_INFO), N(TCP_QUICKACK), N(TCP_CONGESTION)),
	ONE_OF("of_ip", N(IPPROTO_IP), N(IPPROTO_ICMP), N(IPPROTO_TCP), N(IPPROTO_UDP),
	       N(IPPROTO_ICMPV6), N(IPPROTO_SCTP), N(IPPROTO_RAW)),
	{ "policy", LIST(N(SCHED_OTHER), N(SCHED_FIFO), N(SCHED_RR), N(SCHED_BATCH), N(SCHED_IDLE),
			 N(SCHED_DEADLINE)), 0xff, LIST(N(SCHED_RESET_ON_FORK)) },
	ANY_OF("poll_bits", N(POLLIN), N(POLLPRI), N(POLLOUT), N(POLLERR), N(POLLHUP), N(POLLNVAL),
	       N(POLLRDNORM), N(POLLRDBAND), N(POLLWRNORM), N(POLLRDHUP)),
	ONE_OF("prctl", N(PR_SET_PDEATHSIG), N(PR_GET_DUMPABLE), N(PR_SET_DUMPABLE), N(PR_SET_KEEPCAPS),
	       N(PR_SET_NAME), N(PR_GET_NAME), N(PR_SET_SECCOMP), N(PR_CAPBSET_READ),
	       N(PR_CAPBSET_DROP), N(PR_SET_TIMERSLACK), N(PR_SET_CHILD_SUBREAPER),
	       N(PR_SET_NO_NEW_PRIVS), N(PR_CAP_AMBIENT)),
	ANY_OF("protection", N(PROT_NONE), N(PROT_READ), N(PROT_WRITE), N(PROT_EXEC), N(PROT_GROWSDOWN)),
	ANY_OF("remap", N(MREMAP_MAYMOVE), N(MREMAP_FIXED)),
	ANY_OF("rename", N(RENAME_NOREPLACE), N(RENAME_EXCHANGE), N(RENAME_WHITEOUT)),
	ANY_OF("request", { RWBS_READ, "read" }, { RWBS_WRITE, "write" }, { RWBS_DISCARD, "discard" },
	       { RWBS_FLUSH, "flush" }, { RWBS_READ_AHEAD, "ahead" }, { RWBS_SYNC, "sync" },
	       { RWBS_META, "meta" }, { RWBS_SECURE, "secure" }, { RWBS_FUA, "fua" },
	       { RWBS_PREFLUSH, "preflush" }),
	ONE_OF("resource", N(RLIMIT_CPU), N(RLIMIT_FSIZE), N(RLIMIT_DATA), N(RLIMIT_STACK),
	       N(RLIMIT_CORE), N(RLIMIT_RSS), N(RLIMIT_NPROC), N(RLIMIT_NOFILE), N(RLIMIT_MEMLOCK),
	       N(RLIMIT_AS), N(RLIMIT_LOCKS), N(RLIMIT_SIGPENDING), N(RLIMIT_MSGQUEUE), N(RLIMIT_NICE),
	       N(RLIMIT_RTPRIO), N(RLIMIT_RTTIME)),
	ONE_OF("shutdown", N(SHUT_RD), N(SHUT_WR), N(SHUT_RDWR)),
	ANY_OF("socket_flags", N(SOCK_CLOEXEC), N(SOCK_NONBLOCK)),
	{ "socket_type", LIST(N(SOCK_STREAM), N(SOCK_DGRAM), N(SOCK_RAW), N(SOCK_SEQPACKET)), 0xf,
	  LIST(N(SOCK_CLOEXEC), N(SOCK_NONBLOCK)) },
	ONE_OF("state", { 0, "R" }, { 1, "S" }, { 2, "D" }, { 4, "T" }, { 8, "t" }, { 16, "X" },
	       { 32, "Z" }, { 64, "P" }, { 128, "I" }, { 256, "R+" }),
	ANY_OF("timer", N(TIMER_ABSTIME)),
	ANY_OF("wait", N(WNOHANG), N(WEXITED), N(WSTOPPED), N(WCONTINUED), N(WNOWAIT), N(__WCLONE),
	       N(__WALL), N(__WNOTHREAD)),
	ONE_OF("whence", N(SEEK_SET), N(SEEK_CUR), N(SEEK_END), N(SEEK_DATA), N(SEEK_HOLE)),
};
/* clang-format on */

const struct constants *find_constants(const char *format, const char *machine)
{
	for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++) {
		if (g_str_has_prefix(machine, exceptions[i].machine) &&
		    !strcmp(exceptions[i].constants.format, format))
			return &exceptions[i].constants;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
		if (!strcmp(all[i].format, format))
			return &all[i];
	}
	return NULL;
}

const char *error_name(int error)
{
	static const char *const kernels_own[] = {
		"ERESTARTSYS",		 "ERESTARTNOINTR",
		"ERESTARTNOHAND",	 "ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK", [524 - 512] = "ENOTSUPP",
	};
	unsigned int index = error - 512U;

	return index < G_N_ELEMENTS(kernels_own) ? kernels_own[index] :
						   strerrorname_np(error);
}
