// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into ktrail to make the system fail it. $FAIL_CALL is "malloc",
 * "pread" or "kdump_read", and $FAIL_AT says which such call fails, from 1 on.
 * A line on standard error tells that the call was reached.
 */
#include <dlfcn.h>
#include <errno.h>
#include <libkdumpfile/kdumpfile.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(function) ((typeof(&function))dlsym(RTLD_NEXT, #function))

/* These have no prototypes, but dlsym() may itself allocate. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static bool is_armed;

/* The constructors of the libraries that are linked in have run by now. */
__attribute__((constructor)) static void arm(void)
{
	is_armed = true;
}

static bool fails(const char *call, int error)
{
	static const char line[] = "(injected)\n";
	static long count;

	if (!is_armed || strcmp(getenv("FAIL_CALL"), call) ||
	    ++count != atol(getenv("FAIL_AT")) ||
	    write(STDERR_FILENO, line, strlen(line)) < 0)
		return false;
	errno = error;
	return true;
}

void *malloc(size_t size)
{
	return fails("malloc", ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return fails("malloc", ENOMEM) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return fails("malloc", ENOMEM) ? NULL : __libc_realloc(old, size);
}

ssize_t pread(int fd, void *to, size_t size, off_t offset)
{
	return fails("pread", EIO) ? -1 : NEXT(pread)(fd, to, size, offset);
}

ssize_t pread64(int fd, void *to, size_t size, off64_t offset)
{
	return pread(fd, to, size, offset);
}

/* This is the answer of a library that was built without a compression. */
kdump_status kdump_read(kdump_ctx_t *library, kdump_addrspace_t space,
			kdump_addr_t address, void *to, size_t *size)
{
	if (fails("kdump_read", 0))
		return KDUMP_ERR_NOTIMPL;
	return NEXT(kdump_read)(library, space, address, to, size);
}
