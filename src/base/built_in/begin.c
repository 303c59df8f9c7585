// SPDX-License-Identifier: GPL-2.0
#include "src/base/own_code.h"

void kt_code_begin(void)
{
}
