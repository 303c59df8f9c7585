# SPDX-License-Identifier: GPL-2.0

ktrail-y += $(addprefix probes/syscalls/,arch.o cursor.o decoders.o describe.o \
	page_cache.o record.o source.o synonyms.o table.o)
ktrail-$(CONFIG_ARM64) += probes/syscalls/arm32.o
