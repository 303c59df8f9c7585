# SPDX-License-Identifier: GPL-2.0

obj-m := ktrail.o

obj-$(KTRAIL_FIXTURES) += lttng-test.o
lttng-test-y := tests/fixtures/lttng_test.o
obj-$(KTRAIL_FIXTURES) += lttng-clock-plugin-test.o
lttng-clock-plugin-test-y := tests/fixtures/lttng_clock_plugin_test.o

objects-in = $(patsubst %,$(1)/%.o,$(2))

ktrail-y := $(call objects-in,src,main control host kernel_fs request later region)
ktrail-y += $(call objects-in,src,memory wall_clock)
ktrail-y += $(call objects-in,src,catalogue listing describe record session channel trackers)
ktrail-y += $(call objects-in,src/rules,rule rule_file routing silence)
ktrail-y += $(call objects-in,src/contexts,set values stacks)
ktrail-$(CONFIG_PERF_EVENTS) += src/contexts/perf.o
ktrail-y += $(call objects-in,src/buffers,buffer_set buffer stream)
ktrail-y += $(call objects-in,src/metadata,metadata channel stream text clock keeper)
ktrail-y += $(call objects-in,src/triggers,notifier notifications counter map map_key)
ktrail-y += $(call objects-in,src/boot,boot settings)

ktrail-y += $(call objects-in,lib,glob pattern port queue rwbs)
ktrail-y += $(call objects-in,lib/ring,ring reader writer)
ktrail-y += $(call objects-in,lib/ctf,bits check layout reader output language)
ktrail-y += $(call objects-in,lib/ctf,json json_types tsdl tsdl_types)
ktrail-y += $(call objects-in,lib/filter,bytecode fuse plan follow operand bind)
ktrail-y += $(call objects-in,lib/filter,evaluate capture)

ktrail-y += $(call objects-in,probes,sources builtin logger clock_steps thread_slots)
ktrail-y += $(call objects-in,probes/dynamic,kprobe caller namesakes uprobe)
ktrail-y += $(call objects-in,probes/statedump,events machine namespaces tasks)

ccflags-y := -I$(src) -I$(src)/include -I$(obj)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# The event path must not appear in, or recurse through, the function tracer.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

include $(src)/probes/modules/Kbuild.inc
include $(src)/probes/syscalls/Kbuild.inc
include $(src)/src/compat/Kbuild.inc
include $(src)/probes/tracepoints/Kbuild.inc

$(addprefix $(obj)/,$(ktrail-y)): $(obj)/generated/features.h
