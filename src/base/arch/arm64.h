/* SPDX-License-Identifier: GPL-2.0 */
/* src/base/arch.h explains each name. It includes nothing, since the list may define __NR_*. */
#ifndef KTRAIL_SRC_BASE_ARCH_ARM64_H
#define KTRAIL_SRC_BASE_ARCH_ARM64_H

#define ARCH_ARGUMENTS_WITHIN_REACH 8

#define arch_entry_return_address(regs) procedure_link_pointer(regs)
#define arch_entry_frame(regs) frame_pointer(regs)

#define ARCH_COMPAT_CALL_LIST "src/base/compat/arm32_calls.h"
#define ARCH_PAIRS_ARE_ALIGNED
#define arch_call_result(regs) syscall_get_return_value(current, regs)

/* 11 is the 32-bit execve. The 32-bit execveat has a number that no 64-bit call has. */
#define arch_may_be_an_exec(is_compat, nr)                            \
	((is_compat) ? (nr) == __NR_execve || (nr) == __NR_execveat : \
		       (nr) == 11)

/* The frames of 32-bit programs have no one layout, so their stacks end at once. */
#define arch_user_frame(regs) (compat_user_mode(regs) ? 0 : frame_pointer(regs))
#define arch_user_word(regs) \
	(compat_user_mode(regs) ? sizeof(u32) : sizeof(u64))
#define arch_plain_address(address) ((address) & (TASK_SIZE_64 - 1))

#endif
