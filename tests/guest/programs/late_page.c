// SPDX-License-Identifier: GPL-2.0
/*
 * late_page constant|late|exec|never
 *
 * Opens or runs a path that lies in a page which is not there yet:
 *
 *   constant   one of this program's own, which it has not touched
 *   late       one that another thread supplies, once the call waits for it
 *   exec       the same, for "/bin/true one"
 *   never      one that does not come. It prints "stalled", and waits to be killed
 */
#define _GNU_SOURCE
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "client.h"

#define PAGE 4096
#define PATH "/etc/app/app.conf"

/* Further from all else than the kernel maps around a fault. */
static const char constants[64 * PAGE] = { [32 * PAGE] = '/',
					   'e',
					   't',
					   'c',
					   '/',
					   'a',
					   'p',
					   'p',
					   '/',
					   'a',
					   'p',
					   'p',
					   '.',
					   'c',
					   'o',
					   'n',
					   'f' };

static char *page;
static int faults;

static void *supply(void *text)
{
	static char content[PAGE] __attribute__((aligned(PAGE)));
	struct uffdio_copy copy = { (uintptr_t)page, (uintptr_t)content, PAGE,
				    0, 0 };
	struct uffd_msg message;

	MUST(read(faults, &message, sizeof(message)));
	if (text) {
		strcpy(content, text);
		MUST(ioctl(faults, UFFDIO_COPY, &copy));
	} else {
		dprintf(STDOUT_FILENO, "stalled\n");
	}
	return NULL;
}

static const char *absent(const char *text)
{
	struct uffdio_register watch = { .mode = UFFDIO_REGISTER_MODE_MISSING };
	struct uffdio_api api = { .api = UFFD_API };
	pthread_t thread;

	page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	watch.range = (struct uffdio_range){ (uintptr_t)page, PAGE };
	faults = MUST(syscall(SYS_userfaultfd, 0));
	MUST(ioctl(faults, UFFDIO_API, &api));
	MUST(ioctl(faults, UFFDIO_REGISTER, &watch));
	pthread_create(&thread, NULL, supply, (void *)text);
	return page;
}

int main(int argc, char **argv)
{
	const char *how = argc > 1 ? argv[1] : "";

	if (!strcmp(how, "constant"))
		open(constants + 32 * PAGE, O_RDONLY);
	else if (!strcmp(how, "exec"))
		MUST(execl(absent("/bin/true"), "true", "one", NULL));
	else
		open(absent(strcmp(how, "late") ? NULL : PATH), O_RDONLY);
	return 0;
}
