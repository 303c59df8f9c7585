/* SPDX-License-Identifier: GPL-2.0 */
/* src/base/arch.h explains each name. */
#ifndef KTRAIL_SRC_BASE_ARCH_POWERPC_H
#define KTRAIL_SRC_BASE_ARCH_POWERPC_H

/* The frame's header, and the room in which a callee may save the eight registers. */
#ifdef __LITTLE_ENDIAN__
#define ARCH_WORDS_BEFORE_ARGUMENTS (4 + 8)
#endif
#define ARCH_ARGUMENTS_WITHIN_REACH 8
#define arch_argument(regs, n) ((regs)->gpr[3 + (n)])

/* The kernel's own reads it as a system call's. */
#define arch_function_result(regs) ((regs)->gpr[3])
#define arch_entry_return_address(regs) ((regs)->link)
#define arch_entry_frame(regs) ((regs)->gpr[1])

#endif
