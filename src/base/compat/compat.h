/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between kernels, under one name for all of them. */
#ifndef KTRAIL_BASE_COMPAT_COMPAT_H
#define KTRAIL_BASE_COMPAT_COMPAT_H

#include <linux/crc32.h>
#include <linux/crc32poly.h>
#include <linux/fs.h>
#include <linux/irq_work.h>
#include <linux/irqnr.h>
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/tracepoint.h>

#include "generated/features.h"
#include "src/base/compat/modules.h"

#ifndef KTRAIL_HAVE_COPY_SPLICE_READ
#define copy_splice_read generic_file_splice_read
#endif

#ifndef KTRAIL_HAVE_FILE_OPEN_ROOT_MNT
#define file_open_root_mnt(mount, path, flags, mode) \
	file_open_root((mount)->mnt_root, mount, path, flags, mode)
#endif

/* What a directory actor returns. */
#ifdef KTRAIL_HAVE_FILLDIR_BOOL
#define filldir_result_t bool
#define FILLDIR_GO_ON true
#define FILLDIR_STOP false
#else
#define filldir_result_t int
#define FILLDIR_GO_ON 0
#define FILLDIR_STOP (-ECANCELED)
#endif

#ifndef KTRAIL_HAVE_VM_FLAGS_MOD
#define vm_flags_mod(vma, set, clear) \
	((vma)->vm_flags = ((vma)->vm_flags | (set)) & ~(clear))
#endif

#ifndef KTRAIL_HAVE_IRQ_GET_NR_IRQS
#define irq_get_nr_irqs() ((unsigned int)nr_irqs)
#endif

/* Without the macro, all irq_work runs in an interrupt. */
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(handler) ((struct irq_work){ .func = (handler) })
#endif

/* Of an event that has a tracepoint. NULL for the kernel proper. */
#ifdef KTRAIL_HAVE_TRACE_EVENT_CALL_MODULE
#define trace_event_module(call) ((call)->module)
#else
#define trace_event_module(call) ((call)->mod)
#endif

/* Does a probe on sys_enter or sys_exit run with preemption on? */
#ifdef KTRAIL_HAVE_FAULTABLE_TRACEPOINTS
#define SYSCALL_PROBES_ARE_PREEMPTIBLE true
#else
#define SYSCALL_PROBES_ARE_PREEMPTIBLE false
#endif

#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

/* How often a tracepoint turns preemption off around its probes. */
static inline unsigned int
tracepoint_preempt_levels(struct tracepoint *tracepoint)
{
#if defined(KTRAIL_HAVE_PREEMPTIBLE_TRACEPOINTS)
	return 0;
#elif defined(KTRAIL_HAVE_FAULTABLE_TRACEPOINTS)
	return !tracepoint_is_faultable(tracepoint);
#else
	return 1;
#endif
}

/* Which of perf's buffers the running code would get. */
#ifndef KTRAIL_HAVE_INTERRUPT_CONTEXT_LEVEL
#define interrupt_context_level() \
	(in_nmi() ? 3 : in_irq() ? 2 : !!(preempt_count() & SOFTIRQ_OFFSET))
#endif

/* Does an indirect call check the prototype of its target? */
#define CALLS_ARE_TYPE_CHECKED \
	(IS_ENABLED(CONFIG_CFI) || IS_ENABLED(CONFIG_CFI_CLANG))

#define MIGHT_FAULT_IS_CHECKED               \
	(IS_ENABLED(CONFIG_PROVE_LOCKING) || \
	 IS_ENABLED(CONFIG_DEBUG_ATOMIC_SLEEP))

/*
 * Enters (1) or leaves (-1) an RCU reader with interrupts masked. Unlike the outermost
 * rcu_read_unlock(), leaving does no deferred work: that stays for the next tick or switch.
 */
static __always_inline void rcu_nest_silently(int change)
{
#ifdef CONFIG_PREEMPT_RCU
	current->rcu_read_lock_nesting += change;
#endif
}

/*
 * Waits for the running probes of all tracepoints but those of system calls,
 * where another tracer's may sleep in a page fault for as long as a user likes.
 */
static inline void wait_for_atomic_probes(void)
{
#if defined(KTRAIL_HAVE_PREEMPTIBLE_TRACEPOINTS)
	synchronize_srcu(&tracepoint_srcu);
#elif defined(KTRAIL_HAVE_FAULTABLE_TRACEPOINTS)
	synchronize_rcu();
#else
	tracepoint_synchronize_unregister();
#endif
}

/* The second argument of task_newtask. Control-flow integrity checks a probe's type. */
#ifdef KTRAIL_HAVE_NEW_TASK_FLAGS_U64
typedef u64 new_task_flags_t;
#else
typedef unsigned long new_task_flags_t;
#endif

/* What follows the two tasks among the arguments of sched_switch. */
#ifdef KTRAIL_HAVE_SCHED_SWITCH_STATE
#define SCHED_SWITCH_REST , unsigned int unused_state
#else
#define SCHED_SWITCH_REST
#endif

#ifndef KTRAIL_HAVE_FILE_USER_PATH
#define file_user_path(file) (&(file)->f_path)
#endif

#ifndef KTRAIL_HAVE_INODE_GET_MTIME_SEC
#define inode_get_mtime_sec(inode) ((inode)->i_mtime.tv_sec)
#endif

/* Does trace_get_event_file() keep an event of tracefs's users from being deleted? */
#ifdef KTRAIL_HAVE_DYNAMIC_EVENT_REFS
#define DYNAMIC_EVENTS_CAN_BE_HELD true
#else
#define DYNAMIC_EVENTS_CAN_BE_HELD false
#endif

static inline unsigned int state_of_task(const struct task_struct *task)
{
#ifdef task_is_running
	return READ_ONCE(task->__state);
#else
	return READ_ONCE(task->state);
#endif
}

/* The kernel's lists have it, but it has not been woken yet. */
static inline bool task_is_unborn(const struct task_struct *task)
{
	return state_of_task(task) == TASK_NEW;
}

/* A lazy request counts too: it is served at the next tick or return to user space. */
static inline bool current_needs_reschedule(void)
{
#ifdef TIF_NEED_RESCHED_LAZY
	if (test_thread_flag(TIF_NEED_RESCHED_LAZY))
		return true;
#endif
	return test_tsk_need_resched(current);
}

static inline bool current_is_migratable(void)
{
#ifdef KTRAIL_HAVE_MIGRATION_DISABLED
	return !current->migration_disabled;
#else
	return true;
#endif
}

static inline bool regs_are_interruptible(struct pt_regs *regs)
{
#if defined(KTRAIL_HAVE_REGS_IRQS_DISABLED)
	return !regs_irqs_disabled(regs);
#elif defined(interrupts_enabled)
	return interrupts_enabled(regs);
#else
	return !irqs_disabled();
#endif
}

/* A small kernel may lack crc32_le(). This is slow, which only a black box notices. */
#if !IS_ENABLED(CONFIG_CRC32)
#define crc32_le crc32_by_bits

static inline u32 crc32_by_bits(u32 crc, const u8 *bytes, size_t size)
{
	int bit;

	while (size--) {
		crc ^= *bytes++;
		for (bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ (crc & 1 ? CRC32_POLY_LE : 0);
	}
	return crc;
}
#endif

/* The checksum of what is stored, as zlib has it. It goes on from @crc, at first 0. Any context. */
static inline u32 zlib_crc32(u32 crc, const void *bytes, size_t size)
{
	return ~crc32_le(~crc, bytes, size);
}

#ifdef KTRAIL_HAVE_KMSG_DUMP_DETAIL
#define kmsg_dump_cause_t struct kmsg_dump_detail *
#define kmsg_dump_reason_of(cause) ((cause)->reason)
#else
#define kmsg_dump_cause_t enum kmsg_dump_reason
#define kmsg_dump_reason_of(cause) (cause)
#endif

#ifndef KTRAIL_HAVE_RESERVE_MEM
#define reserve_mem_find_by_name(name, start, size) 0
#endif

#endif
