// SPDX-License-Identifier: GPL-2.0
#include "src/base/seen_code.h"

atomic64_t __rcu *kt_seen_code;
