// SPDX-License-Identifier: GPL-2.0
/*
 * The names table. It serves both routes, so that an event looks the same on
 * either. An entry for an event or field that a kernel lacks does nothing.
 */
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/skbuff.h>

#include "lib/glob.h"
#include "probes/tracepoints/describe.h"

/* clang-format off */
#define LABEL(label, value) { label, value, value }
#define LABELS(list) .labels = list, .nr_labels = ARRAY_SIZE(list)
#define PLAIN(events, field) { events, field, .is_plain = true }
#define TASK_NAME(events) { events, "comm", .op = TP_TASK_NAME }
#define PREFIXED(prefix, kernel) { kernel, prefix kernel }

#define SOFTIRQ(name) LABEL(#name, name##_SOFTIRQ)
static const struct ctf_mapping softirqs[] = {
	SOFTIRQ(HI),
	SOFTIRQ(TIMER),
	SOFTIRQ(NET_TX),
	SOFTIRQ(NET_RX),
	SOFTIRQ(BLOCK),
	SOFTIRQ(IRQ_POLL),
	SOFTIRQ(TASKLET),
	SOFTIRQ(SCHED),
	SOFTIRQ(HRTIMER),
	SOFTIRQ(RCU),
};

#define MODE(name) LABEL("HRTIMER_MODE_" #name, HRTIMER_MODE_##name)
static const struct ctf_mapping hrtimer_modes[] = {
	MODE(ABS),
	MODE(REL),
	MODE(PINNED),
	MODE(SOFT),
	MODE(HARD),
	MODE(ABS_PINNED),
	MODE(REL_PINNED),
	MODE(ABS_SOFT),
	MODE(REL_SOFT),
	MODE(ABS_PINNED_SOFT),
	MODE(REL_PINNED_SOFT),
	MODE(ABS_HARD),
	MODE(REL_HARD),
	MODE(ABS_PINNED_HARD),
	MODE(REL_PINNED_HARD),
};

#define TAINT(name) LABEL(#name, BIT(TAINT_##name))
static const struct ctf_mapping taints[] = {
	TAINT(PROPRIETARY_MODULE),
	TAINT(FORCED_MODULE),
	TAINT(CPU_OUT_OF_SPEC),
	TAINT(FORCED_RMMOD),
	TAINT(MACHINE_CHECK),
	TAINT(BAD_PAGE),
	TAINT(USER),
	TAINT(DIE),
	TAINT(OVERRIDDEN_ACPI_TABLE),
	TAINT(WARN),
	TAINT(CRAP),
	TAINT(FIRMWARE_WORKAROUND),
	TAINT(OOT_MODULE),
	TAINT(UNSIGNED_MODULE),
	TAINT(SOFTLOCKUP),
	TAINT(LIVEPATCH),
	TAINT(AUX),
	TAINT(RANDSTRUCT),
};

/* Where the kernel offers no list, this is empty and the field an integer. */
#define REASON(name) LABEL(#name, SKB_DROP_REASON_##name),
static const struct ctf_mapping skb_drops[] = {
#ifdef DEFINE_DROP_REASON
	DEFINE_DROP_REASON(REASON, REASON)
#endif
};

static const struct field_override ninep_overrides[] = {
	PLAIN("9p_client_re*", "type"),
	PLAIN("9p_protocol_dump", "type"),
	{}
};

static const struct tp_rename asoc_renames[] = {
	PREFIXED("asoc_", "snd_soc_bias_level_done"),
	PREFIXED("asoc_", "snd_soc_bias_level_start"),
	PREFIXED("asoc_", "snd_soc_dapm_connected"),
	PREFIXED("asoc_", "snd_soc_dapm_done"),
	PREFIXED("asoc_", "snd_soc_dapm_path"),
	PREFIXED("asoc_", "snd_soc_dapm_start"),
	PREFIXED("asoc_", "snd_soc_dapm_walk_done"),
	PREFIXED("asoc_", "snd_soc_dapm_widget_event_done"),
	PREFIXED("asoc_", "snd_soc_dapm_widget_event_start"),
	PREFIXED("asoc_", "snd_soc_dapm_widget_power"),
	PREFIXED("asoc_", "snd_soc_jack_irq"),
	PREFIXED("asoc_", "snd_soc_jack_notify"),
	PREFIXED("asoc_", "snd_soc_jack_report"),
	{}
};

static const struct field_override asoc_overrides[] = {
	{ "snd_soc_bias_level_*", "card_name", "name" },
	{}
};

static const struct field_override block_overrides[] = {
	{ "*", "rwbs", .op = TP_RWBS },
	{ "*", "comm", "tid", TP_CURRENT_TID },
	{ "*", "comm" },
	{}
};

static const struct tp_rename compaction_renames[] = {
	{ "mm_compaction_isolate_freepages", "compaction_isolate_freepages" },
	{ "mm_compaction_isolate_migratepages", "compaction_isolate_migratepages" },
	{ "mm_compaction_migratepages", "compaction_migratepages" },
	{}
};

static const struct tp_rename exceptions_renames[] = {
	PREFIXED("x86_exceptions_", "page_fault_kernel"),
	PREFIXED("x86_exceptions_", "page_fault_user"),
	{}
};

static const struct field_override exceptions_overrides[] = {
	{ "*", "address", .is_hex = true },
	{ "*", "ip", .is_hex = true },
	{ "*", "error_code", .is_hex = true },
	{}
};

static const struct field_override ext4_overrides[] = {
	PLAIN("ext4_es_cache_extent", "status"),
	PLAIN("ext4_es_insert_extent", "status"),
	PLAIN("ext4_fallocate_enter", "mode"),
	PLAIN("ext4_punch_hole", "mode"),
	PLAIN("ext4_zero_range", "mode"),
	PLAIN("ext4_*_blocks", "flags"),
	PLAIN("ext4_*_map_blocks_*", "flags"),
	PLAIN("ext4_*_map_blocks_exit", "mflags"),
	PLAIN("ext4_da_write_pages_extent", "flags"),
	PLAIN("ext4_ext_handle_unwritten_extents", "flags"),
	PLAIN("ext4_get_implied_cluster_alloc_exit", "flags"),
	PLAIN("ext4_mballoc_alloc", "flags"),
	PLAIN("ext4_mballoc_alloc", "cr"),
	{}
};

static const struct field_override ipi_overrides[] = {
	{ "*", "reason", .op = TP_POINTED_STRING },
	{}
};

static const struct tp_rename irq_renames[] = {
	PREFIXED("irq_", "softirq_entry"),
	PREFIXED("irq_", "softirq_exit"),
	PREFIXED("irq_", "softirq_raise"),
	{}
};

static const struct field_override irq_overrides[] = {
	{ "softirq_*", "vec", .op = TP_LOW_BYTE },
	{ "softirq_*", "vec", "name", TP_LOW_BYTE, LABELS(softirqs) },
	{}
};

static const struct tp_rename irq_vectors_renames[] = {
	PREFIXED("x86_irq_vectors_", "call_function_entry"),
	PREFIXED("x86_irq_vectors_", "call_function_exit"),
	PREFIXED("x86_irq_vectors_", "call_function_single_entry"),
	PREFIXED("x86_irq_vectors_", "call_function_single_exit"),
	PREFIXED("x86_irq_vectors_", "deferred_error_apic_entry"),
	PREFIXED("x86_irq_vectors_", "deferred_error_apic_exit"),
	PREFIXED("x86_irq_vectors_", "error_apic_entry"),
	PREFIXED("x86_irq_vectors_", "error_apic_exit"),
	PREFIXED("x86_irq_vectors_", "irq_work_entry"),
	PREFIXED("x86_irq_vectors_", "irq_work_exit"),
	PREFIXED("x86_irq_vectors_", "local_timer_entry"),
	PREFIXED("x86_irq_vectors_", "local_timer_exit"),
	PREFIXED("x86_irq_vectors_", "reschedule_entry"),
	PREFIXED("x86_irq_vectors_", "reschedule_exit"),
	PREFIXED("x86_irq_vectors_", "spurious_apic_entry"),
	PREFIXED("x86_irq_vectors_", "spurious_apic_exit"),
	PREFIXED("x86_irq_vectors_", "thermal_apic_entry"),
	PREFIXED("x86_irq_vectors_", "thermal_apic_exit"),
	PREFIXED("x86_irq_vectors_", "threshold_apic_entry"),
	PREFIXED("x86_irq_vectors_", "threshold_apic_exit"),
	{ "x86_platform_ipi_entry", "x86_irq_vectors_ipi_entry" },
	{ "x86_platform_ipi_exit", "x86_irq_vectors_ipi_exit" },
	{}
};

static const struct field_override jbd2_overrides[] = {
	{ "jbd2_write_superblock", "write_flags", .is_hex = true },
	{ "jbd2_write_superblock", "write_op", "write_flags", .is_hex = true },
	{}
};

static const struct tp_rename kmem_renames[] = {
	PREFIXED("kmem_", "kfree"),
	PREFIXED("kmem_", "kmalloc"),
	PREFIXED("kmem_", "kmalloc_node"),
	PREFIXED("kmem_", "mm_page_alloc"),
	PREFIXED("kmem_", "mm_page_alloc_extfrag"),
	PREFIXED("kmem_", "mm_page_alloc_zone_locked"),
	PREFIXED("kmem_", "mm_page_free"),
	PREFIXED("kmem_", "mm_page_free_batched"),
	PREFIXED("kmem_", "mm_page_pcpu_drain"),
	{}
};

static const struct field_override kmem_overrides[] = {
	{ "*", "call_site", .is_hex = true },
	PLAIN("*", "gfp_flags"),
	{}
};

static const struct tp_rename kvm_renames[] = {
	{ "kvm_apic", "kvm_x86_apic" },
	{ "kvm_apic_accept_irq", "kvm_x86_apic_accept_irq" },
	{ "kvm_apic_ipi", "kvm_x86_apic_ipi" },
	{ "kvm_cpuid", "kvm_x86_cpuid" },
	{ "kvm_cr", "kvm_x86_cr" },
	{ "kvm_emulate_insn", "kvm_x86_emulate_insn" },
	{ "kvm_entry", "kvm_x86_entry" },
	{ "kvm_eoi", "kvm_x86_eoi" },
	{ "kvm_exit", "kvm_x86_exit" },
	{ "kvm_hv_hypercall", "kvm_x86_hv_hypercall" },
	{ "kvm_hypercall", "kvm_x86_hypercall" },
	{ "kvm_inj_exception", "kvm_x86_inj_exception" },
	{ "kvm_inj_virq", "kvm_x86_inj_virq" },
	{ "kvm_invlpga", "kvm_x86_invlpga" },
	{ "kvm_msr", "kvm_x86_msr" },
	{ "kvm_nested_intercepts", "kvm_x86_nested_intercepts" },
	{ "kvm_nested_intr_vmexit", "kvm_x86_nested_intr_vmexit" },
	{ "kvm_nested_vmexit", "kvm_x86_nested_vmexit" },
	{ "kvm_nested_vmexit_inject", "kvm_x86_nested_vmexit_inject" },
	{ "kvm_nested_vmrun", "kvm_x86_nested_vmrun" },
	{ "kvm_page_fault", "kvm_x86_page_fault" },
	{ "kvm_pic_set_irq", "kvm_x86_pic_set_irq" },
	{ "kvm_pio", "kvm_x86_pio" },
	{ "kvm_pv_eoi", "kvm_x86_pv_eoi" },
	{ "kvm_skinit", "kvm_x86_skinit" },
	{ "kvm_track_tsc", "kvm_x86_track_tsc" },
	{ "kvm_update_master_clock", "kvm_x86_update_master_clock" },
	PREFIXED("kvm_x86_", "vcpu_match_mmio"),
	{ "kvm_write_tsc_offset", "kvm_x86_write_tsc_offset" },
	{}
};

static const struct field_override kvm_overrides[] = {
	PLAIN("kvm_ack_irq", "irqchip"),
	PLAIN("kvm_exit", "exit_reason"),
	PLAIN("kvm_fpu", "load"),
	PLAIN("kvm_mmio", "type"),
	PLAIN("kvm_userspace_exit", "reason"),
	{ "kvm_mmio", "val", .op = TP_LEADING_BYTES, .length = "len" },
	{ "*", "address", .is_hex = true },
	{}
};

static const struct tp_rename kvmmmu_renames[] = {
	PREFIXED("kvm_mmu_", "fast_page_fault"),
	PREFIXED("kvm_mmu_", "handle_mmio_page_fault"),
	PREFIXED("kvm_mmu_", "mark_mmio_spte"),
	{}
};

static const struct field_override module_overrides[] = {
	{ "module_load", "taints", LABELS(taints) },
	{ "*", "ip", .is_hex = true },
	{}
};

static const struct tp_rename net_renames[] = {
	{ "netif_receive_skb", "net_if_receive_skb" },
	{ "netif_receive_skb_entry", "net_if_receive_skb_entry" },
	{ "netif_receive_skb_exit", "net_if_receive_skb_exit" },
	{ "netif_receive_skb_list_entry", "net_if_receive_skb_list_entry" },
	{ "netif_receive_skb_list_exit", "net_if_receive_skb_list_exit" },
	{ "netif_rx", "net_if_rx" },
	{ "netif_rx_entry", "net_if_rx_entry" },
	{ "netif_rx_exit", "net_if_rx_exit" },
	PREFIXED("net_", "napi_gro_frags_entry"),
	PREFIXED("net_", "napi_gro_frags_exit"),
	PREFIXED("net_", "napi_gro_receive_entry"),
	PREFIXED("net_", "napi_gro_receive_exit"),
	{}
};

static const struct field_override power_overrides[] = {
	{ "suspend_resume", "action", .op = TP_POINTED_STRING },
	{}
};

static const struct tp_rename power_renames[] = {
	PREFIXED("power_", "clock_disable"),
	PREFIXED("power_", "clock_enable"),
	PREFIXED("power_", "clock_set_rate"),
	PREFIXED("power_", "cpu_frequency"),
	PREFIXED("power_", "cpu_idle"),
	PREFIXED("power_", "wakeup_source_activate"),
	PREFIXED("power_", "wakeup_source_deactivate"),
	{}
};

static const struct tp_rename preemptirq_renames[] = {
	PREFIXED("preemptirq_", "irq_disable"),
	PREFIXED("preemptirq_", "irq_enable"),
	PREFIXED("preemptirq_", "preempt_disable"),
	PREFIXED("preemptirq_", "preempt_enable"),
	{}
};

static const struct tp_rename printk_renames[] = {
	PREFIXED("printk_", "console"),
	{}
};

static const struct field_override printk_overrides[] = {
	{ "console", "msg", .op = TP_COUNTED_TEXT },
	{}
};

static const struct field_override rcu_overrides[] = {
	{ "*", "s", .op = TP_POINTED_STRING },
	{ "*", "rcuname", .op = TP_POINTED_STRING },
	{ "*", "gpevent", .op = TP_POINTED_STRING },
	{ "*", "qsevent", .op = TP_POINTED_STRING },
	{ "*", "reason", .op = TP_POINTED_STRING },
	{ "*", "msg", .op = TP_POINTED_STRING },
	{}
};

static const struct tp_rename regmap_renames[] = {
	PREFIXED("regmap_", "regcache_sync"),
	{}
};

static const struct field_override sched_overrides[] = {
	{ "sched_kthread_stop", "pid", "tid" },
	{ "sched_migrate_task", "pid", "tid" },
	{ "sched_pi_setprio", "pid", "tid" },
	{ "sched_process_*", "pid", "tid" },
	{ "sched_stat_*", "pid", "tid" },
	{ "sched_wa*", "pid", "tid" },
	{ "sched_process_exec", "old_pid", "old_tid" },
	{ "sched_process_fork", "parent_pid", "parent_tid" },
	{ "sched_process_fork", "child_pid", "child_tid" },
	{ "sched_switch", "prev_pid", "prev_tid" },
	{ "sched_switch", "next_pid", "next_tid" },
	TASK_NAME("sched_kthread_stop"),
	TASK_NAME("sched_migrate_task"),
	TASK_NAME("sched_pi_setprio"),
	TASK_NAME("sched_process_exit"),
	TASK_NAME("sched_process_free"),
	TASK_NAME("sched_process_wait"),
	TASK_NAME("sched_stat_*"),
	TASK_NAME("sched_wa*"),
	{}
};

static const struct field_override scsi_overrides[] = {
	PLAIN("scsi_dispatch_cmd_*", "opcode"),
	PLAIN("scsi_dispatch_cmd_*", "prot_op"),
	PLAIN("scsi_dispatch_cmd_*", "rtn"),
	{}
};

static const struct tp_rename skb_renames[] = {
	{ "consume_skb", "skb_consume" },
	{ "kfree_skb", "skb_kfree" },
	{}
};

static const struct field_override skb_overrides[] = {
	{ "kfree_skb", "reason", LABELS(skb_drops) },
	{}
};

static const struct field_override sock_overrides[] = {
	PLAIN("sock_exceed_buf_limit", "kind"),
	{ "sock_exceed_buf_limit", "name", .op = TP_ARRAY_STRING },
	{}
};

static const struct field_override sunrpc_overrides[] = {
	PLAIN("rpc_task_*", "flags"),
	PLAIN("rpc_task_*", "runstate"),
	{}
};

static const struct tp_rename timer_renames[] = {
	PREFIXED("timer_", "hrtimer_cancel"),
	PREFIXED("timer_", "hrtimer_expire_entry"),
	PREFIXED("timer_", "hrtimer_expire_exit"),
	PREFIXED("timer_", "hrtimer_init"),
	{ "hrtimer_setup", "timer_hrtimer_init" },
	PREFIXED("timer_", "hrtimer_start"),
	PREFIXED("timer_", "itimer_expire"),
	PREFIXED("timer_", "itimer_state"),
	{}
};

static const struct field_override timer_overrides[] = {
	{ "hrtimer_*", "mode", LABELS(hrtimer_modes) },
	PLAIN("hrtimer_*", "clockid"),
	{}
};

static const struct field_override udp_overrides[] = {
	{ "udp_fail_queue_rcv_skb", "sport" },
	{ "udp_fail_queue_rcv_skb", "sport", "lport" },
	{}
};

static const struct tp_rename vmscan_renames[] = {
	{ "mm_shrink_slab_end", "mm_vmscan_shrink_slab_end" },
	{ "mm_shrink_slab_start", "mm_vmscan_shrink_slab_start" },
	{}
};

static const struct field_override vmscan_overrides[] = {
	{ "mm_vmscan_lru_isolate", "highest_zoneidx", "classzone_idx" },
	PLAIN("*", "gfp_flags"),
	PLAIN("*", "lru"),
	PLAIN("*", "reclaim_flags"),
	{ "*", "nr_activate0", "nr_activate_anon" },
	{ "*", "nr_activate1", "nr_activate_file" },
	{ "*", "pfn", .is_hex = true },
	{}
};

static const struct tp_rename writeback_renames[] = {
	PREFIXED("writeback_", "balance_dirty_pages"),
	PREFIXED("writeback_", "bdi_dirty_ratelimit"),
	{ "folio_wait_writeback", "writeback_folio_wait" },
	PREFIXED("writeback_", "global_dirty_state"),
	{}
};

static const struct field_override writeback_overrides[] = {
	{ "balance_dirty_pages", "wb_setpoint", "bdi_setpoint" },
	{ "balance_dirty_pages", "wb_dirty", "bdi_dirty" },
	{ "*", "name", .op = TP_ARRAY_STRING },
	{ "*", "bdi", .op = TP_ARRAY_STRING },
	PLAIN("*", "flags"),
	PLAIN("*", "state"),
	{}
};

static const struct tp_system systems[] = {
	{ "9p", .overrides = ninep_overrides },
	{ "asoc", asoc_renames, asoc_overrides },
	{ "block", .overrides = block_overrides },
	{ "compaction", compaction_renames },
	{ "exceptions", exceptions_renames, exceptions_overrides },
	{ "ext4", .overrides = ext4_overrides },
	{ "ipi", .overrides = ipi_overrides },
	{ "irq", irq_renames, irq_overrides },
	{ "irq_vectors", irq_vectors_renames },
	{ "jbd2", .overrides = jbd2_overrides },
	{ "kmem", kmem_renames, kmem_overrides },
	{ "kvm", kvm_renames, kvm_overrides },
	{ "kvmmmu", kvmmmu_renames },
	{ "module", .overrides = module_overrides },
	{ "net", net_renames },
	{ "power", power_renames, power_overrides },
	{ "preemptirq", preemptirq_renames },
	{ "printk", printk_renames, printk_overrides },
	/* The system call events tell the same, and more. */
	{ "raw_syscalls", .is_not_for_star = true },
	{ "rcu", .overrides = rcu_overrides },
	{ "regmap", regmap_renames },
	{ "sched", .overrides = sched_overrides },
	{ "scsi", .overrides = scsi_overrides },
	{ "skb", skb_renames, skb_overrides },
	{ "sock", .overrides = sock_overrides },
	{ "sunrpc", .overrides = sunrpc_overrides },
	{ "timer", timer_renames, timer_overrides },
	{ "udp", .overrides = udp_overrides },
	{ "vmscan", vmscan_renames, vmscan_overrides },
	{ "writeback", writeback_renames, writeback_overrides },
	{}
};
/* clang-format on */

const struct tp_system *kt_tp_system(const char *name)
{
	const struct tp_system *system = systems;

	while (system->name && strcmp(system->name, name))
		system++;
	return system;
}

const char *kt_tp_lttng_name(const struct tp_system *system, const char *event)
{
	const struct tp_rename *rename;

	for (rename = system->renames; rename && rename->kernel; rename++)
		if (!strcmp(rename->kernel, event))
			return rename->lttng;
	return NULL;
}

const struct field_override *
kt_tp_next_override(const struct tp_system *system,
		    const struct field_override *previous, const char *event,
		    const char *field)
{
	const struct field_override *override = previous ? previous + 1 :
							   system->overrides;

	for (; override && override->events; override++)
		if (!strcmp(override->field, field) &&
		    kt_glob_matches(override->events, event))
			return override;
	return NULL;
}

enum ktrail_concern kt_tp_concern(const struct event_names *names,
				  const char **field)
{
	static const struct {
		const char *group;
		const char *name;
		const char *field;
	} concerns[] = {
		{ "block", "block_rq_complete" },
		{ "sched", "sched_migrate_task", "tid" },
		{ "sched", "sched_switch", "next_tid" },
		{ "sched", "sched_wakeup", "tid" },
		{ "sched", "sched_wakeup_new", "tid" },
		{ "sched", "sched_waking", "tid" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(concerns); i++) {
		if (!strcmp(concerns[i].name, names->name) &&
		    !strcmp(concerns[i].group, names->group)) {
			*field = concerns[i].field;
			return *field ? KTRAIL_CONCERNS_THREAD :
					KTRAIL_CONCERNS_ALL;
		}
	}
	return KTRAIL_CONCERNS_NO_OTHER;
}
