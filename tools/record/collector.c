// SPDX-License-Identifier: GPL-2.0
#include "tools/record/collector.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ktrail/abi_record.h>

#include "tools/symbols/table.h"

/* A file's server may never answer. */
#define SECONDS_FOR_A_FILE 60

#define NOBODY 65534

/* How the reader of one file ends. */
enum outcome {
	SAVED,
	NO_PROGRAM,
	NOT_WRITTEN,
};

bool collector_prepare(int session)
{
	if (!ioctl(session, KTRAIL_COLLECT_FILES))
		return true;
	complain("the programs' symbols are not saved with the trace: %m");
	return false;
}

/* Any user may have written the file, or may cut it short meanwhile. */
_Noreturn static void write_table(int program, int table, const char *id)
{
	bool is_program;

	alarm(SECONDS_FOR_A_FILE);
	if (dup2(program, STDIN_FILENO) < 0 || dup2(table, STDOUT_FILENO) < 0)
		_exit(NOT_WRITTEN);
	closefrom(STDERR_FILENO + 1);
	if (!setgroups(0, NULL) && (setgid(NOBODY) || setuid(NOBODY)))
		_exit(NOT_WRITTEN);
	prctl(PR_SET_PDEATHSIG, SIGKILL);

	is_program = write_symbol_table(stdout, STDIN_FILENO, id);
	_exit(fflush(stdout) || ferror(stdout) ? NOT_WRITTEN :
	      is_program		       ? SAVED :
						 NO_PROGRAM);
}

/* Gives false if a table that there should be is missing. */
static bool save(int folder, int program, const char *id)
{
	int table = openat(folder, id, O_WRONLY | O_CREAT | O_EXCL, FILE_MODE);
	int status = -1;
	pid_t reader;

	if (table < 0)
		return errno == EEXIST;
	reader = fork();
	if (!reader)
		write_table(program, table, id);
	if (reader > 0)
		waitpid(reader, &status, 0);
	if (close(table))
		status = -1;
	if (status)
		unlinkat(folder, id, 0);
	return WIFEXITED(status) && WEXITSTATUS(status) != NOT_WRITTEN;
}

static int open_next(int session, char *id)
{
	int program;

	alarm(SECONDS_FOR_A_FILE);
	program = ioctl(session, KTRAIL_NEXT_FILE, id);
	alarm(0);
	return program;
}

_Noreturn static void collect(int session, int folder, int parent)
{
	struct pollfd polled[] = { { session, POLLIN, 0 },
				   { parent, POLLIN, 0 } };
	char id[KTRAIL_ABI_NAME_SIZE];
	bool is_whole = true;
	int program;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGALRM, SIG_DFL);
	while (!polled[1].revents) {
		poll(polled, ARRAY_SIZE(polled), -1);
		while ((program = open_next(session, id)) >= 0 ||
		       errno == EIO) {
			is_whole &= program >= 0 && is_file_id(id) &&
				    save(folder, program, id);
			close(program);
		}
	}
	_exit(!is_whole);
}

static int open_symbols(const struct folder *folder)
{
	return openat(folder->fd, SYMBOLS_FOLDER,
		      O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

void collector_start(struct collector *collector, int session,
		     const struct folder *folder)
{
	int ends[2], symbols;

	fflush(stdout);
	/* Without a signal for its end, it does not pass for one of the command's orphans. */
	if (mkdirat(folder->fd, SYMBOLS_FOLDER, FOLDER_MODE) ||
	    (symbols = open_symbols(folder)) < 0 || pipe2(ends, O_CLOEXEC) ||
	    (collector->pid = syscall(SYS_clone, 0, 0, 0, 0, 0)) < 0) {
		complain("cannot save the programs' symbols: %m");
		collector->pid = 0;
		return;
	}
	close(ends[!collector->pid]);
	if (!collector->pid)
		collect(session, symbols, ends[0]);
	collector->alive = ends[1];
	close(symbols);
}

static void add_sizes(struct folder *folder)
{
	DIR *listing = fdopendir(open_symbols(folder));
	struct dirent *entry;
	struct stat file;

	while (listing && (entry = readdir(listing))) {
		if (!fstatat(dirfd(listing), entry->d_name, &file, 0) &&
		    S_ISREG(file.st_mode))
			folder->size += file.st_size;
	}
	if (listing)
		closedir(listing);
}

void collector_finish(struct collector *collector, struct folder *folder)
{
	int status = 0;

	if (!collector->pid)
		return;
	close(collector->alive);
	waitpid(collector->pid, &status, __WCLONE);
	if (status)
		complain(
			"the symbols of some programs could not be saved, so their frames may get no names");
	add_sizes(folder);
}
