// SPDX-License-Identifier: GPL-2.0
#include <net/ip_fib.h>
#include <net/sch_generic.h>
#include <net/tcp.h>

#include <trace/events/fib.h>
#include <trace/events/qdisc.h>
#include <trace/events/sock.h>
#include <trace/events/tcp.h>

#include "probes/tracepoints/compiled/reader.h"
