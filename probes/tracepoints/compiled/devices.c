// SPDX-License-Identifier: GPL-2.0
#include <linux/device.h>
#include <linux/dma-mapping.h>
#include <linux/iommu.h>

#include <trace/events/io_uring.h>
#include <trace/events/iommu.h>

#if __has_include(<trace/events/dma.h>)
#include <trace/events/dma.h>
#endif

#include "probes/tracepoints/compiled/reader.h"
