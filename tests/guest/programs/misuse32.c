// SPDX-License-Identifier: GPL-2.0
/* The same, as a 32-bit caller. */
#include "misuse.c"
