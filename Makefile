# SPDX-License-Identifier: GPL-2.0
# Kbuild says what the module is made of. This file holds the commands.

# KERNEL_SRC is Yocto's name for it.
KERNELDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)
DESTDIR ?=
DEPMOD ?= depmod
INITRAMFS_DIR ?= /usr/share/initramfs-tools

# Kbuild takes a relative O= as lying in the kernel's source.
output = $(or $(O),$(KBUILD_OUTPUT),.)
generated = $(if $(filter-out /%,$(output)),$(KERNELDIR)/)$(output)/include/generated

# Debian's kernel.release lacks the ABI suffix that /lib/modules goes by.
release = $(shell sed -n 's/^.define UTS_RELEASE "\(.*\)"/\1/p' \
	"$(generated)/utsrelease.h")
modules = $(DESTDIR)/lib/modules/$(release)/extra
# What other modules build against. It is as specific to a kernel as ktrail.ko.
kit = $(modules)/ktrail
public_headers = $(addprefix include/ktrail/,clock.h ctf.h events.h)
modprobe_conf = $(DESTDIR)/etc/modprobe.d/ktrail.conf
initramfs_hook = $(DESTDIR)$(INITRAMFS_DIR)/hooks/ktrail
initramfs_script = $(DESTDIR)$(INITRAMFS_DIR)/scripts/init-top/ktrail

# A relative DESTDIR must mean the same folder there.
tools = --no-print-directory -C tools \
	DESTDIR="$(if $(filter-out /%,$(firstword $(DESTDIR))),$(CURDIR)/)$(DESTDIR)"

fixture_modules = lttng-test.ko lttng-clock-plugin-test.ko
fixtures = $(if $(filter install-fixtures,$(MAKECMDGOALS)),m)

# A staged tree is indexed by whoever installs it.
index_modules = $(if $(DESTDIR),,PATH="$$PATH:/usr/sbin:/sbin" $(DEPMOD) $(release))

.PHONY: all install install-fixtures uninstall clean have-headers
.PHONY: modules_install deb demo test test-all bench

all: have-headers
	$(MAKE) -C "$(KERNELDIR)" M="$(CURDIR)" KTRAIL_FIXTURES=$(fixtures) modules
	@cat generated/tracepoints/summary
	$(MAKE) $(tools)

have-headers:
	@test -f "$(generated)/utsrelease.h" || { \
		echo "No kernel headers in $(KERNELDIR)."; \
		echo "Install them (Debian: linux-headers-$$(uname -r)), or set KERNELDIR."; \
		echo "'make demo' needs none: it runs ktrail in a virtual machine."; \
		exit 1; } >&2

install: all
	install -D -m 644 ktrail.ko "$(modules)/ktrail.ko"
	install -D -m 644 -t "$(kit)/include/ktrail" $(public_headers)
	install -m 644 Module.symvers "$(kit)"
	install -D -m 644 src/modprobe.conf "$(modprobe_conf)"
	install -D -m 755 packaging/initramfs/hook "$(initramfs_hook)"
	install -D -m 755 packaging/initramfs/init-top "$(initramfs_script)"
	$(index_modules)
	$(MAKE) $(tools) install

# The module alone, signed and compressed as the kernel's configuration says.
modules_install: have-headers
	$(MAKE) -C "$(KERNELDIR)" M="$(CURDIR)" $@

deb:
	@packaging/build-debs

# For tests only: one lets any user flood a trace, and the other stops its clock.
install-fixtures: all
	install -D -m 644 -t "$(modules)" $(fixture_modules)
	$(index_modules)

# The modprobe.d file and the command serve every kernel: they go with the last.
uninstall: have-headers
	rm -f "$(modules)/ktrail.ko" $(fixture_modules:%="$(modules)/%")
	rm -rf "$(kit)"
	ls "$(DESTDIR)"/lib/modules/*/extra/ktrail.ko* \
		"$(DESTDIR)"/lib/modules/*/updates/dkms/ktrail.ko* 2>/dev/null | \
		grep -q . || { rm -f "$(modprobe_conf)" \
			"$(initramfs_hook)" "$(initramfs_script)" && $(MAKE) $(tools) uninstall; }
	$(index_modules)

clean:
	$(MAKE) $(tools) clean
	rm -rf generated Module.symvers modules.order .tmp_*
	find . \( -name .git -o -name build \) -prune -o -type f \
		\( -name '*.o' -o -name '*.ko' -o -name '*.mod' -o \
		   -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \) \
		-exec rm -f {} +

demo test test-all bench:
	@tests/run $@
