/* SPDX-License-Identifier: GPL-2.0 */
/* src/base/arch.h explains each name. */
#ifndef KTRAIL_SRC_BASE_ARCH_S390_H
#define KTRAIL_SRC_BASE_ARCH_S390_H

#define ARCH_ARGUMENT_REGISTERS 5
#define ARCH_ARGUMENTS_WITHIN_REACH 5
/* The kernel's own needs functions that it does not export. */
#define arch_argument(regs, n) ((regs)->gprs[2 + (n)])

#define arch_entry_return_address(regs) ((regs)->gprs[14])
#define arch_entry_frame(regs) ((regs)->gprs[15])

#endif
