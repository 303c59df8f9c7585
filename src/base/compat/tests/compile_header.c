// SPDX-License-Identifier: GPL-2.0
#include <generated/compile.h>

const char test[] = UTS_VERSION;
