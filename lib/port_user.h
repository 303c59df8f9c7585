/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's idiom in user space, on liburcu. A thread stands for a CPU,
 * and its signal handlers for interrupts.
 */
#ifndef KTRAIL_LIB_PORT_USER_H
#define KTRAIL_LIB_PORT_USER_H

#include <ctype.h>
#include <errno.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <urcu/arch.h>
#include <urcu/compiler.h>
#include <urcu/system.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef long long s64;

#define PORT_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

#define __always_unused __attribute__((unused))
#define __packed __attribute__((packed))
#define __aligned(n) __attribute__((aligned(n)))
#define __printf(text, first) __attribute__((format(printf, text, first)))
#define __stringify(x) __STRING(x)
#define likely(x) caa_likely(x)
#define unlikely(x) caa_unlikely(x)
#define ARRAY_SIZE(a) CAA_ARRAY_SIZE(a)
#define container_of(ptr, type, member) caa_container_of(ptr, type, member)
#define min(a, b) caa_min(a, b)
#define max(a, b) caa_max(a, b)
#define ALIGN(x, a) (((x) + (a)-1) / (a) * (a))

static inline bool is_power_of_2(u64 n)
{
	return n && !(n & (n - 1));
}

#define BITS_PER_BYTE 8
#define div64_u64(a, b) ((u64)(a) / (u64)(b))
#define ilog2(n) (63 - __builtin_clzll(n))

#define READ_ONCE(x) CMM_LOAD_SHARED(x)
#define WRITE_ONCE(x, value) ((void)CMM_STORE_SHARED(x, value))
#define barrier() cmm_barrier()
#define smp_mb() cmm_smp_mb()
#define smp_rmb() cmm_smp_rmb()

/* As in the kernel, 32-bit machines align it too: else it could tear. */
typedef struct {
	u64 counter __aligned(8);
} atomic64_t, local64_t;

/* liburcu's atomics are no wider than a long, and lack acquire and release. */
#define atomic64_read(v) __atomic_load_n(&(v)->counter, __ATOMIC_RELAXED)
#define atomic64_read_acquire(v) \
	__atomic_load_n(&(v)->counter, __ATOMIC_ACQUIRE)
#define atomic64_set(v, value) \
	__atomic_store_n(&(v)->counter, value, __ATOMIC_RELAXED)
#define atomic64_set_release(v, value) \
	__atomic_store_n(&(v)->counter, value, __ATOMIC_RELEASE)
#define atomic64_cmpxchg(v, old, new) \
	__sync_val_compare_and_swap(&(v)->counter, old, new)
#define atomic64_try_cmpxchg(v, old, new)                           \
	__atomic_compare_exchange_n(&(v)->counter, old, new, false, \
				    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)

#define local64_read(v) atomic64_read(v)
#define local64_set(v, value) atomic64_set(v, value)
#define local64_cmpxchg(v, old, new) atomic64_cmpxchg(v, old, new)
#define local64_add(value, v) ((void)__sync_add_and_fetch(&(v)->counter, value))

/* A program that uses a ring supplies the clock, so that a test can bend it. */
u64 port_clock(void) __attribute__((weak));

static inline void port_relax(void)
{
	sched_yield();
}

#endif
