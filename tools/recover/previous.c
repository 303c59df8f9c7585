// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/previous.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/client/session.h"
#include "tools/client/status.h"
#include "tools/commands.h"
#include "tools/recover/box.h"
#include "tools/text.h"

static int open_previous(int tracer, const struct ktrail_abi_status *status)
{
	int fd = ioctl_patiently(tracer, KTRAIL_PREVIOUS);

	if (fd >= 0)
		return fd;
	if (errno != ENOENT)
		complain("cannot open the earlier boot's trace: %m");
	else if (*status->refusal)
		complain(
			"there is no earlier trace, since the memory of reserve= is refused: %s",
			status->refusal);
	else if (!status->reserved_size)
		complain(
			"there is no earlier trace, since the module has no reserve=");
	else
		complain(
			"there is no earlier trace: it has been saved, or the memory has not kept it");
	return -1;
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

enum trial {
	/* As for lack of memory or disk space, which proves nothing. */
	TRIAL_FAILED,
	/* These are exit statuses that nothing else gives. */
	DECODABLE = 64,
	UNDECODABLE,
};

/* Its complaints would only repeat those of the real run. */
_Noreturn static void write_and_read(uint8_t *half, size_t size,
				     bool drops_unchecked, const char *folder)
{
	FILE *nowhere = freopen("/dev/null", "w", stderr);
	struct output *output = nowhere ? output_create(folder) : NULL;

	if (!output ||
	    box_recover(half, size, drops_unchecked, output, nowhere) >
		    BOX_PARTIAL ||
	    !output_commit(output))
		_exit(TRIAL_FAILED);
	_exit(is_decodable(folder) ? DECODABLE : UNDECODABLE);
}

static enum trial try_reading(uint8_t *half, size_t size, bool drops_unchecked)
{
	char *folder = text_of("%s/ktrail-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	int status = 0;
	pid_t child;

	if (mkdtemp(folder)) {
		fflush(NULL);
		child = fork();
		if (!child)
			write_and_read(half, size, drops_unchecked, folder);
		if (child > 0)
			waitpid(child, &status, 0);
		nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	}
	free(folder);
	/* Some damage crashes libbabeltrace2. */
	if (WIFSIGNALED(status))
		return WTERMSIG(status) == SIGKILL ? TRIAL_FAILED : UNDECODABLE;
	return WEXITSTATUS(status);
}

/* Damage to the newest events, which have no checksum, would make readers refuse the trace. */
static bool has_undecodable_end(uint8_t *half, size_t size)
{
	return try_reading(half, size, false) == UNDECODABLE &&
	       try_reading(half, size, true) == DECODABLE;
}

/* Sets *@is_done if there is no more to be had from the half. */
static enum status write_out(uint8_t *half, size_t size, const char *folder,
			     bool *is_done)
{
	bool drops_unchecked = has_undecodable_end(half, size);
	struct output *output = output_create(folder);
	enum status status = STATUS_FAILED;
	enum box_outcome outcome;
	size_t length;
	char *text;
	FILE *summary;

	if (!output)
		return status;
	summary = allocated(open_memstream(&text, &length));
	outcome = box_recover(half, size, drops_unchecked, output, summary);
	fclose(summary);

	if (outcome > BOX_PARTIAL) {
		complain(
			outcome == BOX_RUINED ?
				"there is no earlier trace: what was there is damaged beyond use" :
				"the earlier trace needs a newer ktrail command");
		output_abandon(output);
	} else if (output_commit(output)) {
		fputs(allocated(text), stdout);
		status = outcome == BOX_WHOLE ? STATUS_OK : STATUS_PARTIAL;
	}
	*is_done = status != STATUS_FAILED || outcome == BOX_RUINED;
	free(text);
	return status;
}

enum status recover_previous(const char *folder, bool is_kept)
{
	enum status result = STATUS_FAILED;
	struct ktrail_abi_status status;
	int tracer = open_tracer(), fd;
	size_t room, size = 0;
	bool is_done = false;
	uint8_t *half;
	ssize_t got;

	read_status(tracer, &status);
	fd = open_previous(tracer, &status);
	close(tracer);
	if (fd < 0)
		return result;

	room = status.reserved_size / 2;
	half = allocated(malloc(room));
	while ((got = pread(fd, half + size, room - size, size)) > 0)
		size += got;
	if (got < 0)
		complain("cannot read the reserved memory: %m");
	else
		result = write_out(half, size, folder, &is_done);
	if (is_done && !is_kept)
		ioctl(fd, KTRAIL_PREVIOUS_END);
	close(fd);
	free(half);
	return result;
}
