// SPDX-License-Identifier: GPL-2.0
#include "tools/record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/text.h"

/* As in shells. */
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_OF_SIGNAL(signal) (128 + (signal))

static bool is_program(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return false;
	errno = EACCES;
	return S_ISREG(file.st_mode) && !access(path, X_OK);
}

/* Not left to execvp(), whose failed tries would be in the trace. */
static char *find_program(const char *name)
{
	const char *folders = getenv("PATH") ?: _PATH_DEFPATH;

	if (strchr(name, '/')) {
		int cause;

		if (is_program(name))
			return allocated(strdup(name));
		cause = errno;
		complain("cannot run %s: %m", name);
		exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
	}

	do {
		int length = strcspn(folders, ":");
		char *path = text_of("%.*s/%s", length ?: 1,
				     length ? folders : ".", name);

		if (is_program(path))
			return path;
		free(path);
		folders += length;
	} while (*folders++);
	complain("%s: command not found%s", name,
		 strchr(name, ' ') ?
			 ". For a line of shell, write sh -c '...'" :
			 "");
	exit(STATUS_NOT_FOUND);
}

_Noreturn static void run_when_released(int gate, const char *program,
					char **command, const sigset_t *mask)
{
	int cause;
	char go;

	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (read(gate, &go, 1) != 1)
		_exit(STATUS_FAILED);
	/* This gives a script without a first line to the shell. */
	execvp(program, command);
	cause = errno;
	complain("cannot run %s: %m", program);
	_exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

void child_fork(struct child *child, char **command, const sigset_t *mask)
{
	char *program = find_program(command[0]);
	int ends[2];

	/* If it were ignored, the kernel would keep no status. */
	signal(SIGCHLD, SIG_DFL);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ||
	    (child->pid = fork()) < 0) {
		complain("cannot start a process: %m");
		exit(STATUS_FAILED);
	}
	close(ends[!child->pid]);
	if (!child->pid)
		run_when_released(ends[0], program, command, mask);
	child->gate = ends[1];
	free(program);
}

/* A child that is dead already shows that by its status. */
void child_release(struct child *child)
{
	send(child->gate, "", 1, MSG_NOSIGNAL);
	close(child->gate);
}

static void note_end(struct child *child, int status)
{
	child->has_ended = true;
	child->status = WIFEXITED(status) ? WEXITSTATUS(status) :
					    STATUS_OF_SIGNAL(WTERMSIG(status));
}

bool child_reap(struct child *child)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == child->pid)
			note_end(child, status);
	}
	return !pid;
}

void child_wait(struct child *child)
{
	int status;
	pid_t pid;

	while (!child->has_ended && (pid = wait(&status)) > 0) {
		if (pid == child->pid)
			note_end(child, status);
	}
}
