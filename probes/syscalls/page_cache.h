/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_PROBES_SYSCALLS_PAGE_CACHE_H
#define KTRAIL_PROBES_SYSCALLS_PAGE_CACHE_H

#include <linux/types.h>

/*
 * Reads what the current task would find at @address if it took a page fault
 * there, provided that is in the page cache. The bytes lie within one page.
 * It never waits, and is for a system call's probe, where no lock is held.
 */
bool syscall_read_page_cache(void *to, unsigned long address, size_t size);

#endif
