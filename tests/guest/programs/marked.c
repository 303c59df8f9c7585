// SPDX-License-Identifier: GPL-2.0
/*
 * marked COUNT
 *
 * Calls a function and passes two sites of one SDT marker, COUNT times each.
 * Prints the function's address.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/sdt.h>

/* The kernel cannot probe Thumb code. */
#ifdef __thumb__
#pragma GCC target("arm")
#endif

__attribute__((noipa)) void marked_function(void)
{
	asm volatile("");
}

#ifdef __x86_64__
/* The kernel cannot step an instruction that has this prefix. */
__attribute__((naked)) void marked_with_lock(void)
{
	asm("lock addl $0, (%rsp); ret");
}
#endif

int main(int argc, char **argv)
{
	for (int i = argc > 1 ? atoi(argv[1]) : 0; i; i--) {
		DTRACE_PROBE(marked, step);
		marked_function();
		DTRACE_PROBE(marked, step);
	}
	printf("%p\n", marked_function);
	return 0;
}
