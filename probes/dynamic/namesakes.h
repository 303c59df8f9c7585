/* SPDX-License-Identifier: GPL-2.0 */
/* Static functions may share a name, of which a kprobe would take the first. */
#ifndef KTRAIL_DYNAMIC_NAMESAKES_H
#define KTRAIL_DYNAMIC_NAMESAKES_H

#define NAMESAKES_MAX 64

int ktrail_namesakes_init(void);
void ktrail_namesakes_exit(void);

/*
 * Returns how many functions @symbol names, which is NAME or MODULE:NAME, or an
 * error. It may give 0 for one. The first NAMESAKES_MAX go to @addresses: as 0,
 * if the kernel hides them from the caller. Sleeps.
 */
int ktrail_find_namesakes(const char *symbol, unsigned long *addresses);

#endif
