// SPDX-License-Identifier: GPL-2.0
#include <generated/utsversion.h>

const char test[] = UTS_VERSION;
