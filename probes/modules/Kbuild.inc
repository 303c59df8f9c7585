# SPDX-License-Identifier: GPL-2.0

ktrail-y += $(addprefix probes/modules/,copy.o encode.o source.o)
