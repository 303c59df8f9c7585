// SPDX-License-Identifier: GPL-2.0
/*
 * Logs four messages, each from a call stack of its own. After each, prints the
 * message, the address of the function that logged it, and the return addresses
 * that the compiler knows of, innermost first.
 */
#pragma GCC optimize("no-omit-frame-pointer", "no-optimize-sibling-calls")

#include <stdint.h>
#include <sys/syscall.h>

#include "client.h"

#define DEEP 200
#define PAGE 4096

#ifdef __x86_64__
#define TRAP "xchg %[frame], %%rbp; syscall; xchg %[frame], %%rbp"
#define ARGUMENTS(first, second, third) "D"(first), "S"(second), "d"(third)
#define CLOBBERS "rcx", "r11", "memory"
#else
#define TRAP "xchg %[frame], %%ebp; int $0x80; xchg %[frame], %%ebp"
#define ARGUMENTS(first, second, third) "b"(first), "c"(second), "d"(third)
#define CLOBBERS "memory"
#endif

static int logger;
static void *returns[DEEP + 2];

/* The system call sees @frame as its frame pointer; the true one if NULL. */
static __attribute__((noipa)) void log_text(const char *text, void *frame)
{
	long size = strlen(text), result = SYS_write;

	returns[0] = __builtin_return_address(0);
	frame = frame ?: __builtin_frame_address(0);
	asm volatile(TRAP
		     : "+a"(result), [frame] "+r"(frame)
		     : ARGUMENTS(logger, text, size)
		     : CLOBBERS);
	if (result != size)
		errx(1, "write");
}

static __attribute__((noipa)) void descend(const char *text, int depth)
{
	returns[depth] = __builtin_return_address(0);
	if (depth > 1)
		descend(text, depth - 1);
	else
		log_text(text, NULL);
}

static void print(const char *text, int count)
{
	printf("%s %p", text, log_text);
	for (int i = 0; i < count; i++)
		printf(" %p", returns[i]);
	printf("\n");
}

int main(void)
{
	char room[2 * PAGE];
	void *page = (void *)(((uintptr_t)room + PAGE - 1) & -PAGE);
	void *loop[2] = { loop, main };

	logger = MUST(open("/proc/lttng-logger", O_WRONLY));
	descend("short", 3);
	print("short", 4);
	descend("deep", DEEP);
	print("deep", DEEP + 1);

	log_text("loop", loop);
	returns[0] = main;
	print("loop", 1);

	MUST(mprotect(page, PAGE, PROT_NONE));
	log_text("fault", page);
	MUST(mprotect(page, PAGE, PROT_READ | PROT_WRITE));
	print("fault", 0);
	return 0;
}
