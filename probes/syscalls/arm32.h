/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KTRAIL_PROBES_SYSCALLS_ARM32_H
#define KTRAIL_PROBES_SYSCALLS_ARM32_H

#define ARM32_NR_EXECVE 11

/* The function of a 32-bit call on arm64, or NULL. */
const char *kt_syscall_arm32_symbol(unsigned int nr);

#endif
