// SPDX-License-Identifier: GPL-2.0
/* Interrupts, network interfaces, block devices and CPUs. */
#include "probes/statedump/statedump.h"

#include <linux/cpu.h>
#include <linux/inetdevice.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irqdesc.h>
#include <linux/kdev_t.h>
#include <linux/netdevice.h>
#include <linux/topology.h>
#include <linux/utsname.h>

#include "src/base/arch.h"
#include "src/base/compat/compat.h"
#include "src/base/host.h"

static void dump_actions(struct ktrail_session *session, struct irq_data *data)
{
	struct irq_desc *desc = irq_data_to_desc(data);
	const struct irqaction *action;
	unsigned long flags;

	raw_spin_lock_irqsave(&desc->lock, flags);
	for (action = desc->action; action; action = action->next)
		dump_record(session, DUMP_INTERRUPT, { data->irq },
			    { .text = data->chip ? data->chip->name : NULL },
			    { .text = action->name },
			    { action->thread ? action->thread->pid : 0 });
	raw_spin_unlock_irqrestore(&desc->lock, flags);
}

static void dump_interrupts(struct ktrail_session *session)
{
	unsigned int irq;

	for (irq = 0; irq < irq_get_nr_irqs(); irq++) {
		struct irq_data *data;

		/* Descriptors are freed after a grace period. */
		rcu_read_lock();
		data = irq_get_irq_data(irq);
		if (data)
			dump_actions(session, data);
		rcu_read_unlock();
		cond_resched();
	}
}

/* One event for each address, or one with address 0. */
static void dump_interface(struct ktrail_session *session,
			   struct net_device *device)
{
	struct in_device *ipv4 = __in_dev_get_rcu(device);
	const struct in_ifaddr *address =
		ipv4 ? rcu_dereference(ipv4->ifa_list) : NULL;

	do {
		dump_record(session, DUMP_NETWORK_INTERFACE,
			    { .text = device->name },
			    { address ? ntohl(address->ifa_local) : 0 });
	} while (address && (address = rcu_dereference(address->ifa_next)));
}

static void dump_interfaces(struct ktrail_session *session)
{
	struct net_device *device;
	struct net *net;

	rcu_read_lock();
	for_each_net_rcu(net)
		for_each_netdev_rcu(net, device)
			dump_interface(session, device);
	rcu_read_unlock();
}

/* "major minor blocks name". The heading does not parse. */
static void dump_partition(char *line, void *session)
{
	unsigned int major, minor;
	char name[64];

	if (sscanf(line, "%u %u %*s %63s", &major, &minor, name) == 3)
		dump_record(session, DUMP_BLOCK_DEVICE, { MKDEV(major, minor) },
			    { .text = name });
}

struct cpu_model {
	const char *architecture;
	const char *vendor;
	unsigned int family;
	unsigned int number;
	const char *name;
	unsigned int nr_cores;
};

static void dump_cpu(struct ktrail_session *session, unsigned int cpu)
{
	u16 package = topology_physical_package_id(cpu);
	u16 core = topology_core_id(cpu);
	struct cpu_model model = {
		.architecture = init_utsname()->machine,
		.nr_cores =
			cpumask_weight(topology_core_cpumask(cpu)) /
			(cpumask_weight(topology_sibling_cpumask(cpu)) ?: 1),
	};

	arch_describe_cpu(cpu, &model);
	dump_record(session, DUMP_CPU_TOPOLOGY, { .text = model.architecture },
		    { cpu }, { .text = model.vendor }, { model.family },
		    { model.number }, { .text = model.name }, { package },
		    { core }, { model.nr_cores });
}

static void dump_cpus(struct ktrail_session *session)
{
	unsigned int cpu;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		dump_cpu(session, cpu);
	cpus_read_unlock();
}

int kt_dump_machine(struct ktrail_session *session)
{
	int error = 0;

	if (kt_dump_is_wanted(DUMP_INTERRUPT))
		dump_interrupts(session);
	if (IS_ENABLED(CONFIG_NET) && kt_dump_is_wanted(DUMP_NETWORK_INTERFACE))
		dump_interfaces(session);
	/* The block layer exports no way to walk its devices. */
	if (kt_dump_is_wanted(DUMP_BLOCK_DEVICE))
		error = kt_read_proc_lines("partitions", dump_partition,
					   session);
	if (kt_dump_is_wanted(DUMP_CPU_TOPOLOGY))
		dump_cpus(session);
	return error;
}
