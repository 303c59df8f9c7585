/* SPDX-License-Identifier: GPL-2.0 */
/* Call stacks: a u32 count, then that many addresses, innermost first. */
#ifndef KTRAIL_CONTEXTS_STACKS_H
#define KTRAIL_CONTEXTS_STACKS_H

#include "src/contexts/context.h"

#define HAS_KERNEL_STACKS IS_ENABLED(CONFIG_STACKTRACE)
#define HAS_USER_STACKS IS_ENABLED(CONFIG_X86)

/* A stack that is this deep ends with one more entry, of all ones. */
#define STACK_MAX_FRAMES 128

/* The most that lie between the unwinder and the traced site. */
#define STACK_TRACER_FRAMES 24

/* The room that each needs. A kernel stack is unwound in place, aligned. */
#define USER_STACK_SIZE (sizeof(u32) + (STACK_MAX_FRAMES + 1) * sizeof(long))
#define KERNEL_STACK_SIZE (USER_STACK_SIZE + STACK_TRACER_FRAMES * sizeof(long))

/* Any context, with preemption off. Both return the end of what they wrote. */
void *stack_write_kernel(void *to, const struct hit_site *site);
void *stack_write_user(void *to);

#endif
