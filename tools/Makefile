# SPDX-License-Identifier: GPL-2.0
# The ktrail command. The module does not need it, so what cannot be built is
# skipped, with a message.

PREFIX ?= /usr/local
DESTDIR ?=
UNIT_DIR ?= $(PREFIX)/lib/systemd/system
OUT ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
PROTOC ?= protoc-c
ifeq ($(origin CC),default)
clang = clang $(CROSS_COMPILE:%-=--target=%)
CC = $(if $(LLVM),$(clang),$(CROSS_COMPILE)gcc)
endif

# Make would take it for several folders, and "make clean" would remove them.
ifneq ($(words x$(OUT)x),1)
$(error OUT is $(OUT), and make cannot take a path with white space)
endif

quote = '$(subst ','\'',$(1))'

prefix = $(call quote,$(DESTDIR)$(PREFIX))
program = $(prefix)/bin/ktrail
manual = $(prefix)/share/man/man1/ktrail.1
completion = $(prefix)/share/bash-completion/completions/ktrail
unit = $(call quote,$(DESTDIR)$(UNIT_DIR))/ktrail-recorder.service
config = $(call quote,$(DESTDIR))/etc/ktrail/recorder.conf

sources := main.c command.c events.c output.c progress.c save.c status.c text.c
sources += unavailable.c units.c
sources += $(sort $(wildcard client/*.c doctor/*.c))
sources += $(filter-out record/collector.c,$(sort $(wildcard record/*.c)))
flags := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -I.. -I../include/uapi
flags += -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
# Without this, __u64 is a long on PowerPC.
flags += -D__SANE_USERSPACE_TYPES__
libraries :=

# $(call links,HEADERS,LIBRARIES) is "yes" if a program can use them.
links = $(shell scratch=$$(mktemp) && echo 'int main(void) { return 0; }' | \
	$(CC) $(CPPFLAGS) $(CFLAGS) $(addprefix -include ,$(1)) -x c - \
	-o "$$scratch" $(LDFLAGS) $(2) 2>/dev/null && echo yes; rm -f "$$scratch")

have_libc := $(call links,stdio.h linux/types.h)

have_zlib := $(call links,zlib.h,-lz)

dump_libraries := -lkdumpfile -lelf
dump_packages := libkdumpfile-dev libelf-dev zlib1g-dev
dump_sources := $(patsubst %,recover/%.c,boots dump_file dumps elf_core flattened kdump \
	kdump_file kdump_header parts spool)

ifeq ($(have_zlib),yes)
sources += $(filter-out $(dump_sources),$(sort $(wildcard recover/*.c)))
flags += -DHAVE_ZLIB
libraries += -lz
have_dump_libraries := $(call links,libkdumpfile/kdumpfile.h gelf.h,$(dump_libraries))
have_recorder_libraries := $(call links,ini.h,-linih)
endif

ifeq ($(have_dump_libraries),yes)
sources += $(dump_sources)
flags += -DHAVE_DUMP_LIBRARIES
libraries := $(dump_libraries) $(libraries)
endif

ifeq ($(have_recorder_libraries),yes)
sources += $(sort $(wildcard recorder/*.c))
flags += -DHAVE_RECORDER_LIBRARIES
libraries += -linih
endif

reading_modules := babeltrace2 glib-2.0 jansson libdw libelf libprotobuf-c
reading_packages := libbabeltrace2-dev libdw-dev libglib2.0-dev libjansson-dev \
	liburcu-dev libprotobuf-c-dev protobuf-c-compiler pkgconf
reading_flags := $(shell $(PKG_CONFIG) --cflags $(reading_modules) 2>/dev/null)
reading_libraries := $(shell $(PKG_CONFIG) --libs $(reading_modules) 2>/dev/null)
have_reading_libraries := $(and $(reading_libraries),$(shell command -v $(PROTOC)), \
	$(call links,urcu/arch.h,$(reading_libraries)))

ifeq ($(have_reading_libraries),yes)
sources += $(sort $(wildcard read/*.c show/*.c report/*.c export/*.c symbols/*.c))
sources += record/collector.c
other_objects := $(OUT)/perfetto.pb-c.o
other_objects += $(patsubst %,$(OUT)/lib/%.o,function_pattern glob pattern sample_pattern)
flags += -DHAVE_READING_LIBRARIES -I$(OUT) $(reading_flags:-I%=-isystem %)
# They came with libbabeltrace2 2.1.
flags += $(if $(call links,,-u bt_field_blob_get_length \
	-Xlinker --require-defined=bt_field_blob_get_length $(reading_libraries)),-DHAVE_BLOBS)
# The C++ library demangles names, and comes without a link of the usual name.
libraries += $(reading_libraries) -l:libstdc++.so.6
endif

objects = $(sources:%.c=$(OUT)/%.o) $(other_objects)
compile = $(CC) $(flags) $(CPPFLAGS) $(CFLAGS)
settings = $(compile) $(LDFLAGS) $(libraries)
quoted_settings = $(call quote,$(settings))

.PHONY: all install uninstall clean FORCE

ifeq ($(have_libc),yes)
all: $(OUT)/ktrail
ifneq ($(have_zlib),yes)
	@echo "Skipped 'ktrail recover --previous': it needs zlib (Debian: zlib1g-dev)."
endif
ifneq ($(have_dump_libraries),yes)
	@echo "Skipped 'ktrail recover' of dumps: it needs the headers of libkdumpfile, libelf and zlib"
	@echo "(Debian: $(dump_packages))."
endif
ifneq ($(have_recorder_libraries),yes)
	@echo "Skipped 'ktrail recorder': it needs zlib and inih (Debian: zlib1g-dev libinih-dev)."
endif
ifneq ($(have_reading_libraries),yes)
	@echo "Skipped 'ktrail trace', 'show', 'report' and 'export': they need more libraries"
	@echo "(Debian: $(reading_packages))."
endif

install: all
	install -D -m 755 $(OUT)/ktrail $(program)
	install -D -m 644 ktrail.1 $(manual)
	install -D -m 644 completion.bash $(completion)
ifeq ($(have_recorder_libraries),yes)
	sed $(call quote,s|@BIN@|$(PREFIX)/bin|) recorder/ktrail-recorder.service.in | \
		install -D -m 644 /dev/stdin $(unit)
	test -e $(config) || install -D -m 644 recorder/recorder.conf $(config)
endif
else
all install:
	@echo "Skipped the ktrail command: $(CC) cannot link a C program."
	@echo "It needs the C library's headers (Debian: libc6-dev, or libc6-dev-ARCH-cross)."
endif

# A configuration that has been edited stays.
uninstall:
	rm -f $(program) $(manual) $(completion) $(unit)
	! cmp -s recorder/recorder.conf $(config) || { rm $(config); \
		rmdir --ignore-fail-on-non-empty "$$(dirname $(config))"; }

clean:
	rm -rf $(call quote,$(OUT))

$(OUT)/ktrail: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libraries)

$(OUT)/%.o: %.c $(OUT)/settings
	@mkdir -p $(@D)
	$(compile) -MMD -MP -c -o $@ $<

$(OUT)/lib/%.o: ../lib/%.c $(OUT)/settings
	@mkdir -p $(@D)
	$(compile) -MMD -MP -c -o $@ $<

$(OUT)/unavailable.o: private flags += -DDUMP_PACKAGES='"$(dump_packages)"' \
	-DREADING_PACKAGES='"$(reading_packages)"'

$(OUT)/%.pb-c.c $(OUT)/%.pb-c.h: export/%.proto $(OUT)/settings
	$(PROTOC) --proto_path=export --c_out=$(OUT) $<

$(OUT)/perfetto.pb-c.o: $(OUT)/perfetto.pb-c.c
	$(compile) -c -o $@ $<

$(OUT)/export/perfetto.o $(OUT)/export/perfetto_samples.o: $(OUT)/perfetto.pb-c.h

# Changes with the compiler, its flags and the libraries that were found.
$(OUT)/settings: FORCE
	@mkdir -p $(@D)
	@echo $(quoted_settings) | cmp -s - $@ || echo $(quoted_settings) >$@

-include $(objects:.o=.d)
