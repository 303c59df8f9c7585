/* SPDX-License-Identifier: GPL-2.0 */
/* src/base/arch.h explains each name. */
#ifndef KTRAIL_SRC_BASE_ARCH_ARM_H
#define KTRAIL_SRC_BASE_ARCH_ARM_H

#define ARCH_ARGUMENT_REGISTERS 4
#define ARCH_ARGUMENTS_WITHIN_REACH 4
#define arch_argument(regs, n) ((regs)->uregs[n])

#define arch_entry_return_address(regs) ((regs)->ARM_lr)
#ifdef CONFIG_FRAME_POINTER
#define arch_entry_frame(regs) ((regs)->ARM_fp)
#endif
#define ARCH_KPROBE_PREEMPT_LEVELS 0
#define ARCH_RETURNS_LACK_FLAGS

#define ARCH_CALL_LIST <calls-eabi.S>
#define ARCH_PAIRS_ARE_ALIGNED

#endif
