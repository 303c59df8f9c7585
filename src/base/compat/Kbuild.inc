# SPDX-License-Identifier: GPL-2.0

# "make clean" reads no configuration.
ifdef CONFIG_CC_VERSION_TEXT
ifndef CONFIG_EVENT_TRACING
$(error ktrail needs trace events: configure the kernel with CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS)
endif
# A hit inside such an operation, from an NMI or a probe, would wait for its lock for ever.
ifdef CONFIG_GENERIC_ATOMIC64
$(error ktrail needs 64-bit atomic instructions. This kernel emulates them with locks (CONFIG_GENERIC_ATOMIC64), on which a tracer could deadlock)
endif
ifeq ($(in-tree)$(wildcard $(objtree)/Module.symvers),)
$(error ktrail must know what the kernel exports, but its tree has no Module.symvers. Build the kernel and its modules: modules_prepare is not enough)
endif
# The compiler splits -Wp,-MMD,FILE there. Newer kbuilds give it a relative path.
ifneq ($(findstring $(comma),$(obj)),)
$(error ktrail is being built in $(obj), and this kernel's kbuild cannot take a path with a comma in it. Use a folder without one)
endif
# The Makefile names the folder in which it expects the results.
ifneq ($(KTRAIL_OUTPUT),)
ifneq ($(realpath $(KTRAIL_OUTPUT)),$(realpath $(obj)))
$(error This kernel's kbuild has no MO=, which came with Linux 6.13. Build without it, in a copy of the source if this one is read-only)
endif
endif
endif

# For compilations that ask a question. The answer must be the same whether
# the user has made warnings fatal or has silenced them.
trial-flags = $(filter-out -w --no-warnings,$(c_flags)) -Wno-error \
	-Wno-unused-command-line-argument -Werror=implicit-function-declaration \
	-Werror=incompatible-pointer-types -Werror=int-conversion

# generated/features.h defines KTRAIL_HAVE_NAME for each tests/name.c that
# compiles against this kernel.

feature-names := $(basename $(notdir $(wildcard $(top)/src/base/compat/tests/*.c)))
feature-results := $(feature-names:%=generated/features/%.h)

quiet_cmd_feature = PROBE   $*
      cmd_feature = mkdir -p $(@D); \
	if $(CC) $(trial-flags) -fsyntax-only $< >$(@:.h=.log) 2>&1; then \
		echo "$(pound)define KTRAIL_HAVE_$$(echo $* | tr a-z A-Z) 1"; \
	fi >$@

# The command holds the kernel's paths and flags, but not its contents.
$(obj)/generated/features/%.h: $(top)/src/base/compat/tests/%.c \
		$(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,feature)

quiet_cmd_features = GEN     $@
      cmd_features = mkdir -p $(@D); cat /dev/null $(real-prereqs) >$@

$(obj)/generated/features.h: $(addprefix $(obj)/,$(feature-results)) FORCE
	$(call if_changed,features)

# Newer kernels keep struct kmem_cache private, but their headers come with its BTF.
# Without that or pahole, this file is empty. So it is in a tree, whose vmlinux comes later.
kernel-btf := $(if $(in-tree),,$(wildcard $(objtree)/vmlinux))
quiet_cmd_kmem_cache = GEN     $@
      cmd_kmem_cache = mkdir -p $(@D); \
	{ $(or $(PAHOLE),pahole) -F btf -C kmem_cache $(or $(kernel-btf),/dev/null) 2>/dev/null || true; } | \
	awk -v wanted='flags name object_size size' -f $< >$@

$(obj)/generated/kmem_cache.h: $(top)/src/base/compat/members.awk \
		$(objtree)/include/generated/autoconf.h $(kernel-btf) FORCE
	$(call if_changed,kmem_cache)

targets += $(feature-results) generated/features.h generated/kmem_cache.h
clean-files += generated
