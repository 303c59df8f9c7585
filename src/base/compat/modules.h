/* SPDX-License-Identifier: GPL-2.0 */
/* Other modules, as a module or a built-in ktrail sees them, and in a kernel that has none. */
#ifndef KTRAIL_SRC_BASE_COMPAT_MODULES_H
#define KTRAIL_SRC_BASE_COMPAT_MODULES_H

#include <linux/module.h>
#include <linux/tracepoint.h>

#ifdef MODULE
#define modules_in_sysfs() (THIS_MODULE->mkobj.kobj.kset)
#else
#define modules_in_sysfs() module_kset
#endif

/* No notifier is ever called there, and no walk finds one. These let their code compile. */
#ifndef CONFIG_MODULES
enum module_state {
	MODULE_STATE_LIVE,
	MODULE_STATE_COMING,
	MODULE_STATE_GOING,
};

struct module {
	enum module_state state;
	char name[MODULE_NAME_LEN];
	struct trace_event_call **trace_events;
	unsigned int num_trace_events;
	struct trace_eval_map **trace_evals;
	unsigned int num_trace_evals;
};

struct tp_module {
	struct module *mod;
};
#endif

#endif
