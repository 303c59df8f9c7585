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

__attribute__((noipa)) void marked_function(void)
{
	asm volatile("");
}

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
