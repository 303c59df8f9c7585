# SPDX-License-Identifier: GPL-2.0

obj-m := ktrail.o

obj-$(KTRAIL_FIXTURES) += lttng-test.o
lttng-test-y := tests/fixtures/lttng_test.o
obj-$(KTRAIL_FIXTURES) += lttng-clock-plugin-test.o
lttng-clock-plugin-test-y := tests/fixtures/lttng_clock_plugin_test.o

# Every C file of these folders. A source that needs more says so in a Kbuild.inc.
folders := lib lib/* src src/* src/core/* probes/*
ktrail-y := $(patsubst $(src)/%.c,%.o,$(sort $(wildcard $(folders:%=$(src)/%/*.c))))
left-out := $(if $(CONFIG_PERF_EVENTS),,src/base/percpu_perf.o)

ccflags-y := -I$(src) -I$(src)/include -I$(src)/include/uapi -I$(obj)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# The event path must not appear in, or recurse through, the function tracer.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

include $(src)/src/base/compat/Kbuild.inc
include $(wildcard $(src)/probes/*/Kbuild.inc)

ktrail-y := $(filter-out $(left-out),$(ktrail-y))

$(addprefix $(obj)/,$(ktrail-y)): $(obj)/generated/features.h
