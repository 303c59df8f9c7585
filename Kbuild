# SPDX-License-Identifier: GPL-2.0

obj-m := ktrail.o

obj-$(KTRAIL_FIXTURES) += lttng-test.o
lttng-test-y := tests/fixtures/lttng_test.o
obj-$(KTRAIL_FIXTURES) += lttng-clock-plugin-test.o
lttng-clock-plugin-test-y := tests/fixtures/lttng_clock_plugin_test.o

ktrail-y := src/main.o src/control.o src/host.o src/kernel_fs.o src/request.o
ktrail-y += src/session.o src/channel.o src/rule.o src/rule_file.o src/trackers.o
ktrail-y += src/notifier.o src/notifications.o src/counter.o src/map.o src/map_key.o
ktrail-y += src/boot.o src/boot_settings.o
ktrail-y += src/catalogue.o src/describe.o src/routing.o src/record.o
ktrail-y += src/buffer_set.o src/buffer.o src/region.o src/stream.o src/later.o
ktrail-y += src/metadata.o src/metadata_channel.o src/metadata_stream.o src/text.o
ktrail-y += src/clock.o
ktrail-y += $(addprefix src/contexts/,perf.o set.o stacks.o values.o)
ktrail-y += lib/glob.o lib/queue.o lib/ring/ring.o lib/ring/reader.o lib/ring/writer.o
ktrail-y += lib/ctf/reader.o
ktrail-y += $(addprefix lib/filter/,bytecode.o fuse.o plan.o follow.o operand.o)
ktrail-y += $(addprefix lib/filter/,bind.o evaluate.o capture.o)
ktrail-y += lib/ctf/bits.o lib/ctf/check.o lib/ctf/layout.o lib/ctf/output.o
ktrail-y += $(addprefix lib/ctf/,language.o json.o json_types.o tsdl.o tsdl_types.o)
ktrail-y += probes/sources.o probes/builtin.o probes/logger.o
ktrail-y += probes/dynamic/kprobe.o probes/dynamic/uprobe.o
ktrail-y += $(addprefix probes/statedump/,events.o machine.o namespaces.o tasks.o)

ccflags-y := -I$(src) -I$(src)/include -I$(obj)
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

# The event path must not appear in, or recurse through, the function tracer.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

include $(src)/probes/modules/Kbuild.inc
include $(src)/probes/syscalls/Kbuild.inc
include $(src)/src/compat/Kbuild.inc
include $(src)/probes/tracepoints/Kbuild.inc

$(addprefix $(obj)/,$(ktrail-y)): $(obj)/generated/features.h
