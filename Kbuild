# SPDX-License-Identifier: GPL-2.0

# In a kernel's tree, Kconfig decides.
in-tree := $(if $(KBUILD_EXTMOD),,yes)
obj-$(if $(in-tree),$(CONFIG_KTRAIL),m) := ktrail.o
built-in := $(and $(in-tree),$(filter y,$(CONFIG_KTRAIL)))

# Older kbuilds give $(src) from the top of the kernel's source.
top := $(if $(wildcard $(src)/Kbuild),$(src),$(srctree)/$(src))

obj-$(KTRAIL_FIXTURES) += lttng-test.o
lttng-test-y := tests/fixtures/lttng_test.o
obj-$(KTRAIL_FIXTURES) += lttng-clock-plugin-test.o
lttng-clock-plugin-test-y := tests/fixtures/lttng_clock_plugin_test.o

# Every C file of these folders. A source that needs more says so in a Kbuild.inc.
folders := lib lib/* src src/* src/core/* probes/*
ktrail-y := $(patsubst $(top)/%.c,%.o,$(sort $(wildcard $(folders:%=$(top)/%/*.c))))
left-out := $(if $(CONFIG_PERF_EVENTS),,src/base/percpu_perf.o)

arch-file := $(if $(wildcard $(top)/src/base/arch/$(SRCARCH).h),$(SRCARCH),none)

ccflags-y := -I$(top) -I$(top)/include -I$(top)/include/uapi -I$(obj)
ccflags-y += -D'ARCH_FILE="src/base/arch/$(arch-file).h"' $(if $(in-tree),-DKTRAIL_IN_TREE)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# The event path must not appear in, or recurse through, the function tracer.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

include $(top)/src/base/compat/Kbuild.inc
include $(wildcard $(top)/probes/*/Kbuild.inc)

ktrail-y := $(filter-out $(left-out),$(ktrail-y))
ifneq ($(built-in),)
ktrail-y := src/base/built_in/begin.o $(ktrail-y) src/base/built_in/end.o
endif

$(addprefix $(obj)/,$(ktrail-y)): $(obj)/generated/features.h
