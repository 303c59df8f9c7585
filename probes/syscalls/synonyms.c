// SPDX-License-Identifier: GPL-2.0
/*
 * Events are named after the kernel's functions, which users may know by other
 * names: stat(2) is sys_newstat(), because it replaced an older call.
 */
#include "probes/syscalls/table.h"

#include <linux/kernel.h>
#include <linux/string.h>

struct synonym {
	const char *call;
	const char *other;
};

/* clang-format off */
static const struct synonym common_synonyms[] = {
	{ "exit", "_exit" },
	{ "fadvise64", "posix_fadvise" },
	{ "newfstat", "fstat" },
	{ "newfstatat", "fstatat" },
	{ "newlstat", "lstat" },
	{ "newstat", "stat" },
	{ "newuname", "uname" },
	{ "pread64", "pread" },
	{ "prlimit64", "prlimit" },
	{ "pselect6", "pselect" },
	{ "pwrite64", "pwrite" },
	{ "rt_sigaction", "sigaction" },
	{ "rt_sigpending", "sigpending" },
	{ "rt_sigprocmask", "sigprocmask" },
	{ "rt_sigreturn", "sigreturn" },
	{ "rt_sigsuspend", "sigsuspend" },
	{ "rt_sigtimedwait", "sigtimedwait" },
	{ "sendfile64", "sendfile" },
	{ "sysctl", "_sysctl" },
	{ "umount", "umount2" },
	{}
};

/* Of the 64-bit architectures other than x86-64. */
static const struct synonym wide_synonyms[] = {
	{ "fadvise64_64", "fadvise64" },
	{ "llseek", "_llseek" },
	{ "old_mmap", "mmap" },
	{ "oldumount", "umount" },
	{ "s390_ipc", "ipc" },
	{ "s390_personality", "personality" },
	{}
};

#define WIDE_ID(call) { call, call "32" }
#define WIDE_TIME(call) { call, call "64" }
#define TIME64(call) { call, call "_time64" }

static const struct synonym compat_synonyms[] = {
	{ "fadvise64_64", "arm_fadvise64_64" },
	{ "fstat", "oldfstat" },
	{ "fstat64", "fstat" },
	{ "fstatat64", "fstatat" },
	{ "getrlimit", "ugetrlimit" },
	{ "llseek", "_llseek" },
	{ "lstat", "oldlstat" },
	{ "lstat64", "lstat" },
	{ "oldumount", "umount" },
	{ "olduname", "oldolduname" },
	{ "select", "_newselect" },
	{ "stat", "oldstat" },
	{ "stat64", "stat" },
	{ "uname", "olduname" },

	WIDE_ID("chown"), WIDE_ID("fchown"), WIDE_ID("lchown"),
	WIDE_ID("getuid"), WIDE_ID("getgid"), WIDE_ID("geteuid"),
	WIDE_ID("getegid"), WIDE_ID("getgroups"), WIDE_ID("getresuid"),
	WIDE_ID("getresgid"), WIDE_ID("setuid"), WIDE_ID("setgid"),
	WIDE_ID("setreuid"), WIDE_ID("setregid"), WIDE_ID("setgroups"),
	WIDE_ID("setresuid"), WIDE_ID("setresgid"), WIDE_ID("setfsuid"),
	WIDE_ID("setfsgid"),

	WIDE_TIME("clock_adjtime"), WIDE_TIME("clock_gettime"),
	WIDE_TIME("clock_settime"), WIDE_TIME("timer_gettime"),
	WIDE_TIME("timer_settime"), WIDE_TIME("timerfd_gettime"),
	WIDE_TIME("timerfd_settime"),

	TIME64("clock_getres"), TIME64("clock_nanosleep"), TIME64("futex"),
	TIME64("io_pgetevents"), TIME64("mq_timedreceive"),
	TIME64("mq_timedsend"), TIME64("ppoll"), TIME64("pselect6"),
	TIME64("recvmmsg"), TIME64("rt_sigtimedwait"),
	TIME64("sched_rr_get_interval"), TIME64("semtimedop"),
	TIME64("utimensat"),
	{}
};
/* clang-format on */

static const char *look_up(const struct synonym *row, const char *call)
{
	while (row->call && strcmp(row->call, call))
		row++;
	return row->other;
}

/* Strips the prefixes and suffixes that mark a function as a 32-bit one. */
static const char *strip_compat_affixes(char *name)
{
	static const char *const suffixes[] = { "_time32", "32", "16" };
	size_t i, length = strlen(name);

	for (i = 0; i < ARRAY_SIZE(suffixes); i++) {
		char *suffix = name + length - min(length, strlen(suffixes[i]));

		if (!strcmp(suffix, suffixes[i])) {
			*suffix = '\0';
			break;
		}
	}
	name += str_has_prefix(name, "ia32_");
	return name + str_has_prefix(name, "old_");
}

static size_t append(char *to, size_t length, const char *word)
{
	if (!word)
		return length;
	return length + scnprintf(to + length, SYNONYMS_SIZE - length, "%s%s",
				  length ? " " : "", word);
}

size_t kt_syscall_synonyms(char to[SYNONYMS_SIZE], const char *name,
			   bool is_32_bit)
{
	char copy[SYNONYMS_SIZE];
	const char *stem = name;
	size_t length = 0;

	if (is_32_bit) {
		strscpy(copy, name, sizeof(copy));
		stem = strip_compat_affixes(copy);
		length = append(to, length, strcmp(stem, name) ? stem : NULL);
		length = append(to, length, look_up(compat_synonyms, name));
	} else {
		length = append(to, length, look_up(wide_synonyms, name));
	}
	return append(to, length, look_up(common_synonyms, stem));
}
