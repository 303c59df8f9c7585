# SPDX-License-Identifier: GPL-2.0

# The units of the compiled route. Of two that have the same event, the first
# serves it, so the hand-written ones come first.
tp-units := fork packets tasks interrupts processor memory mappings files devices network sockets

tp-src := $(top)/probes/tracepoints
tp-gen := generated/tracepoints
tp-wrappers := $(tp-units:%=$(tp-gen)/%.c)

tp-need-perf := run_time read_back carrier
left-out += $(if $(CONFIG_PERF_EVENTS),,$(tp-need-perf:%=probes/tracepoints/%.o))

# A tree has no list of exports until all is linked. There a class may use what the rest
# of ktrail does, and these, which every supported kernel exports.
tp-sure := dev_driver_string strncpy $(if $(CONFIG_BLOCK),blk_fill_rwbs blk_status_to_errno) \
	$(if $(CONFIG_NET),skb_copy_bits) $(if $(CONFIG_INET),in6addr_any ipv6_skip_exthdr)
tp-others := $(filter-out $(left-out) probes/tracepoints/source.o,$(ktrail-y))
tp-symvers := $(if $(in-tree),$(obj)/$(tp-gen)/symvers,$(objtree)/Module.symvers)

quiet_cmd_tp_symvers = GEN     $@
      cmd_tp_symvers = mkdir -p $(@D); \
	{ $(NM) -u $(real-prereqs); printf 'U %s\n' $(tp-sure); } | \
	awk 'NF == 2 { print 0, $$2, "vmlinux" }' | sort -u >$@

$(obj)/$(tp-gen)/symvers: $(addprefix $(obj)/,$(tp-others)) FORCE
	$(call if_changed,tp_symvers)

ktrail-y += $(tp-wrappers:.c=.o)

# Sparse lacks this operator, and so does not check the headers that may be missing.
CHECKFLAGS += '-D__has_include(header)=0'

# A warning does not cost a class its place in the scan, so it may not fail here.
$(foreach u,$(tp-units),$(eval CFLAGS_$(tp-gen)/$u.o += -Wno-error))

quiet_cmd_tp_units = GEN     $@
      cmd_tp_units = mkdir -p $(@D); \
	echo '$(pound)define TP_FOR_EACH_UNIT(f) $(foreach u,$(tp-units),f($u))' >$@

$(obj)/$(tp-gen)/units.h: FORCE
	$(call if_changed,tp_units)

quiet_cmd_tp_scan = SCAN    $*
      cmd_tp_scan = NM="$(NM)" OBJDUMP="$(OBJDUMP)" $(CONFIG_SHELL) \
	$(tp-src)/compiled/scan.sh $* $@ $(tp-symvers) \
	$(CC) $(trial-flags)

$(addprefix $(obj)/,$(tp-wrappers)): $(obj)/$(tp-gen)/%.c: \
		$(tp-src)/compiled/%.c $(tp-src)/compiled/scan.sh \
		$(tp-src)/compiled/unexported.awk $(obj)/$(tp-gen)/units.h \
		$(tp-symvers) FORCE | $(obj)/generated/features.h \
		$(obj)/generated/kmem_cache.h
	$(call if_changed_dep,tp_scan)

# The Makefile shows this when the build ends.
quiet_cmd_tp_summary = GEN     $@
      cmd_tp_summary = awk -f $< $(addprefix $(obj)/,$(tp-wrappers:.c=.report)) \
	>$@ || { cat $@; echo "See $(@D)/*.log."; false; }

$(obj)/$(tp-gen)/summary: $(tp-src)/compiled/summary.awk \
		$(addprefix $(obj)/,$(tp-wrappers)) FORCE
	$(call if_changed,tp_summary)

$(obj)/probes/tracepoints/source.o: $(obj)/$(tp-gen)/summary

targets += $(tp-wrappers) $(tp-gen)/units.h $(tp-gen)/summary $(tp-gen)/symvers
