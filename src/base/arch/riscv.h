/* SPDX-License-Identifier: GPL-2.0 */
/* src/base/arch.h explains each name. */
#ifndef KTRAIL_SRC_BASE_ARCH_RISCV_H
#define KTRAIL_SRC_BASE_ARCH_RISCV_H

#ifdef CONFIG_64BIT
#define ARCH_ARGUMENTS_WITHIN_REACH 8
#endif

#define arch_entry_return_address(regs) ((regs)->ra)
#ifdef CONFIG_FRAME_POINTER
#define arch_entry_frame(regs) ((regs)->s0)
#endif
#define ARCH_RETURNS_LACK_FLAGS

#endif
