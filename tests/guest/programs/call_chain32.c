// SPDX-License-Identifier: GPL-2.0
#include "call_chain.c"
