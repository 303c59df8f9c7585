/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiled route. Each C file here is a unit: it defines the function
 * TP_UNIT, which adds its events. scan.sh wraps the file, to name that function
 * and to leave out what does not build for the kernel at hand.
 */
#ifndef KTRAIL_TRACEPOINTS_COMPILED_UNIT_H
#define KTRAIL_TRACEPOINTS_COMPILED_UNIT_H

#include "generated/tracepoints/units.h"
#include "probes/tracepoints/event.h"

#define TP_DECLARE_UNIT(name) void kt_tp_unit_##name(void);
TP_FOR_EACH_UNIT(TP_DECLARE_UNIT)

/*
 * Offers a built-in event, unless the kernel lacks it or an earlier unit has
 * it. @probe takes the struct tp_event, then the tracepoint's arguments.
 */
void kt_tp_add_compiled(const struct tp_definition *definition, void *probe);

/* Does not compile unless @probe has the kernel's prototype. */
#define TP_ADD_HAND_WRITTEN(folder, event, probe, type)          \
	do {                                                     \
		static const struct tp_definition definition = { \
			.system = folder,                        \
			.name = #event,                          \
			.payload = type,                         \
		};                                               \
                                                                 \
		check_trace_callback_type_##event(probe);        \
		kt_tp_add_compiled(&definition, probe);          \
	} while (0)

#endif
