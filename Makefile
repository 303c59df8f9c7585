# SPDX-License-Identifier: GPL-2.0
# Kbuild says what the module is made of. This file holds the commands.

# KERNEL_SRC is Yocto's name for it.
KERNELDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)
DESTDIR ?=
DEPMOD ?= depmod
INITRAMFS_DIR ?= /usr/share/initramfs-tools

quote = '$(subst ','\'',$(1))'
is_relative = $(filter-out /%,$(firstword $(1)))
# Make's own $(realpath) splits a path at white space, and needs it to exist.
resolve = $(if $(1),$(shell realpath -m -- $(call quote,$(1))))

# Kbuild takes a relative O= as lying in the kernel's source.
output = $(or $(O),$(KBUILD_OUTPUT),.)
kernel_objects = $(if $(call is_relative,$(output)),$(KERNELDIR)/)$(output)
utsrelease = $(call quote,$(kernel_objects)/include/generated/utsrelease.h)

# As for kbuild, MO counts only on the command line. A relative one starts here.
module_output = $(if $(findstring command,$(origin MO)),$(MO),$(KBUILD_EXTMOD_OUTPUT))
objects := $(or $(call resolve,$(module_output)),$(CURDIR))
ifneq ($(objects),$(CURDIR))
is_separate := yes
endif

kbuild = -C $(call quote,$(KERNELDIR)) M=$(CURDIR) \
	$(if $(module_output),MO=$(objects) KTRAIL_OUTPUT=$(objects))

# Kbuild puts paths into rules and commands unquoted, and its errors then name
# only a piece of one. $(call check_path,WHAT,PATH) stops with the real cause.
unfit := : % \# $$ ' " ` \ ( ) ; & | < > * ? [
unfit_in = $(firstword $(foreach c,$(unfit),$(findstring $c,$(1))))
fault = $(if $(word 2,x$(1)x),white space,$(if $(unfit_in),the character $(unfit_in)))
check_path = $(if $(call fault,$(2)),$(error $(1) is $(2), and kbuild cannot \
	take a path with $(call fault,$(2)) in it. Use a folder without one))

# Debian's kernel.release lacks the ABI suffix that /lib/modules goes by.
release = $(shell sed -n 's/^.define UTS_RELEASE "\(.*\)"/\1/p' $(utsrelease))
destdir = $(if $(DESTDIR),$(call quote,$(DESTDIR)))
modules = $(destdir)/lib/modules/$(release)/extra
# What other modules build against. It is as specific to a kernel as ktrail.ko.
kit = $(modules)/ktrail
public_headers = $(addprefix include/ktrail/,clock.h ctf.h events.h)
modprobe_conf = $(destdir)/etc/modprobe.d/ktrail.conf
initramfs = $(destdir)$(call quote,$(INITRAMFS_DIR))
initramfs_hook = $(initramfs)/hooks/ktrail
initramfs_script = $(initramfs)/scripts/init-top/ktrail

# A relative DESTDIR must mean the same folder there, and that make expands it again.
tools = --no-print-directory -C tools $(if $(is_separate),OUT=$(objects)/tools/build) \
	DESTDIR=$(call quote,$(subst $$,$$$$,$(call resolve,$(DESTDIR))))

fixture_modules = lttng-test.ko lttng-clock-plugin-test.ko
fixtures = $(if $(filter install-fixtures,$(MAKECMDGOALS)),m)

# A staged tree is indexed by whoever installs it.
index_modules = $(if $(DESTDIR),,PATH="$$PATH:/usr/sbin:/sbin" $(DEPMOD) $(release))

.PHONY: all install install-fixtures uninstall clean
.PHONY: have-headers fit-paths fit-output clean-source
.PHONY: modules_install add-to-kernel deb demo test test-all test-packages bench

all: fit-paths have-headers $(if $(is_separate),clean-source)
	$(MAKE) $(kbuild) KTRAIL_FIXTURES=$(fixtures) modules
	@cd $(objects)/generated/tracepoints && cat summary && \
		if grep -q '[.]log$$' summary; then echo "The logs are in $$PWD."; fi
	$(MAKE) $(tools)

fit-paths: fit-output
	@:$(call check_path,ktrail's source,$(CURDIR))
	@:$(call check_path,KERNELDIR,$(call resolve,$(KERNELDIR)))
	@:$(call check_path,O,$(call resolve,$(kernel_objects)))

fit-output:
	@:$(if $(is_separate),$(call check_path,MO,$(objects)))

have-headers:
	@test -f $(utsrelease) || { \
		echo "No kernel headers in "$(call quote,$(KERNELDIR)).; \
		echo "Install them (Debian: linux-headers-$$(uname -r)), or set KERNELDIR."; \
		echo "'make demo' needs none: it runs ktrail in a virtual machine."; \
		exit 1; } >&2

# Kbuild would use what it finds there, and itself notices only a finished build.
clean-source:
	@test ! -e generated || { \
		echo "The source has been built in. Run 'make clean', without MO=, first."; \
		exit 1; } >&2

install: all
	install -D -m 644 $(objects)/ktrail.ko $(modules)/ktrail.ko
	install -D -m 644 -t $(kit)/include/ktrail $(public_headers)
	install -m 644 $(objects)/Module.symvers $(kit)
	install -D -m 644 src/modprobe.conf $(modprobe_conf)
	install -D -m 755 packaging/initramfs/hook $(initramfs_hook)
	install -D -m 755 packaging/initramfs/init-top $(initramfs_script)
	$(index_modules)
	$(MAKE) $(tools) install

# The module alone, signed and compressed as the kernel's configuration says.
modules_install: fit-paths have-headers
	@:$(call check_path,INSTALL_MOD_PATH,$(INSTALL_MOD_PATH))
	@test -f $(objects)/ktrail.ko || { \
		echo "No module is built in $(objects). Run 'make' first."; exit 1; } >&2
	$(MAKE) $(kbuild) $@

add-to-kernel:
	@packaging/add-to-kernel $(call quote,$(call resolve,$(KERNELDIR)))

deb:
	@packaging/build-debs

# For tests only: one lets any user flood a trace, and the other stops its clock.
install-fixtures: all
	install -D -m 644 -t $(modules) $(addprefix $(objects)/,$(fixture_modules))
	$(index_modules)

# The modprobe.d file and the command serve every kernel: they go with the last.
uninstall: fit-output have-headers
	rm -f $(foreach name,ktrail.ko $(fixture_modules),$(modules)/$(name))
	rm -rf $(kit)
	ls $(destdir)/lib/modules/*/extra/ktrail.ko* \
		$(destdir)/lib/modules/*/updates/dkms/ktrail.ko* 2>/dev/null | \
		grep -q . || { rm -f $(modprobe_conf) \
			$(initramfs_hook) $(initramfs_script) && $(MAKE) $(tools) uninstall; }
	$(index_modules)

# Kbuild links an output folder to its source. Without that link, MO names a
# folder whose objects are somebody else's.
is_ours = $(if $(is_separate),$(shell test $(call quote,$(objects)/source) -ef . && echo yes),yes)

clean: fit-output
ifeq ($(is_ours),yes)
	$(MAKE) $(tools) clean
	cd $(call quote,$(objects)) && \
	rm -rf generated Module.symvers modules.order .tmp_* && \
	find . \( -name .git -o -name build \) -prune -o -type f \
		\( -name '*.o' -o -name '*.ko' -o -name '*.mod' -o \
		   -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \) \
		-exec rm -f {} +
else
	@echo "Nothing to clean: this source has not been built in $(objects)."
endif

demo test test-all test-packages bench:
	@tests/run $@
