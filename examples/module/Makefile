# SPDX-License-Identifier: GPL-2.0

RELEASE ?= $(shell uname -r)
KERNELDIR ?= /lib/modules/$(RELEASE)/build
# Where ktrail's "make install" has put its headers and symbols.
KTRAIL ?= /lib/modules/$(RELEASE)/extra/ktrail

.PHONY: modules clean
modules clean:
	$(MAKE) -C "$(KERNELDIR)" M="$(CURDIR)" KTRAIL="$(KTRAIL)" $@
