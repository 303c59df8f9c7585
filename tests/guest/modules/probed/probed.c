// SPDX-License-Identifier: GPL-2.0
/* Functions to put probes on. Writing N to a parameter makes N calls. */
#include <linux/kprobes.h>
#include <linux/module.h>

/* The compiler may not clone, merge or drop such a function. */
#define PROBED __attribute__((noipa))

static unsigned int nr_calls;

static PROBED void probed_leaf(void)
{
	WRITE_ONCE(nr_calls, nr_calls + 1);
}

/* A tail call: the leaf returns to this function's caller. */
static PROBED void probed_jumper(void)
{
	probed_leaf();
}

static PROBED void probed_caller(void)
{
	probed_jumper();
	barrier();
}

static PROBED void probed_atomically(void)
{
	unsigned long flags;

	preempt_disable();
	probed_leaf();
	local_irq_save(flags);
	probed_leaf();
	local_irq_restore(flags);
	preempt_enable();
}

/* The kernel misses a probe that is hit inside the handler of another. */
static PROBED void probed_hidden(void)
{
	barrier();
}

static int call_leaf(struct kprobe *kprobe, struct pt_regs *regs)
{
	probed_leaf();
	return 0;
}

static struct kprobe hiding = {
	.addr = (kprobe_opcode_t *)probed_hidden,
	.pre_handler = call_leaf,
};

/* Deeper than the kernel has room to hook returns. */
static PROBED void probed_recursion(unsigned int depth)
{
	if (depth > 1)
		probed_recursion(depth - 1);
	barrier();
}

static void recurse(void)
{
	probed_recursion(150);
}

static int repeat(const char *text, const struct kernel_param *parameter)
{
	void (*function)(void) = parameter->arg;
	unsigned int count;
	int error = kstrtouint(text, 0, &count);

	while (!error && count--)
		function();
	return error;
}

module_param_call(calls, repeat, NULL, probed_caller, 0200);
module_param_call(atomic, repeat, NULL, probed_atomically, 0200);
module_param_call(deep, repeat, NULL, recurse, 0200);
module_param_call(hidden, repeat, NULL, probed_hidden, 0200);

static int __init probed_init(void)
{
	return register_kprobe(&hiding);
}

static void __exit probed_exit(void)
{
	unregister_kprobe(&hiding);
}

module_init(probed_init);
module_exit(probed_exit);
MODULE_DESCRIPTION("Functions for ktrail's tests of dynamic probes");
MODULE_LICENSE("GPL");
