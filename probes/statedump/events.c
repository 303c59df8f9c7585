// SPDX-License-Identifier: GPL-2.0
/* The state dump's events, and the source that offers them. */
#include "probes/statedump/statedump.h"

#include "lib/ctf/bits.h"

KTRAIL_DECLARE_SOURCE(statedump);

static const struct ctf_field process_state[] = {
	{ "tid", CTF_SINT(32) },
	{ "pid", CTF_SINT(32) },
	{ "ppid", CTF_SINT(32) },
	{ "name", CTF_ARRAY_OF(&kt_ctf_char, TASK_COMM_LEN) },
	{ "type", CTF_SINT(32) },
	{ "mode", CTF_SINT(32) },
	{ "submode", CTF_SINT(32) },
	{ "status", CTF_SINT(32) },
	{ "cpu", CTF_UINT(32) },
	{ "file_table_address", CTF_HEX(BITS_PER_LONG) },
};

static const struct ctf_field pid_ns[] = {
	{ "tid", CTF_SINT(32) },      { "vtid", CTF_SINT(32) },
	{ "vpid", CTF_SINT(32) },     { "vppid", CTF_SINT(32) },
	{ "ns_level", CTF_SINT(32) }, { "ns_inum", CTF_UINT(32) },
};

static const struct ctf_field user_ns[] = {
	{ "tid", CTF_SINT(32) },     { "vuid", CTF_UINT(32) },
	{ "vgid", CTF_UINT(32) },    { "ns_level", CTF_SINT(32) },
	{ "ns_inum", CTF_UINT(32) },
};

static const struct ctf_field flat_ns[] = {
	{ "tid", CTF_SINT(32) },
	{ "ns_inum", CTF_UINT(32) },
};

static const struct ctf_field file_descriptor[] = {
	{ "file_table_address", CTF_HEX(BITS_PER_LONG) },
	{ "fd", CTF_SINT(32) },
	{ "flags", CTF_UINT(32, .base = 8) },
	{ "fmode", CTF_HEX(32) },
	{ "filename", CTF_TEXT },
};

static const struct ctf_field interrupt[] = {
	{ "irq", CTF_UINT(32) },
	{ "name", CTF_TEXT },
	{ "action", CTF_TEXT },
	{ "tid", CTF_SINT(32) },
};

static const struct ctf_field network_interface[] = {
	{ "name", CTF_TEXT },
	{ "address_ipv4", CTF_HEX(32, .order = CTF_BIG_ENDIAN) },
};

static const struct ctf_field block_device[] = {
	{ "dev", CTF_UINT(32) },
	{ "diskname", CTF_TEXT },
};

static const struct ctf_field topology[] = {
	{ "architecture", CTF_TEXT },	 { "cpu_id", CTF_UINT(16) },
	{ "vendor", CTF_TEXT },		 { "family", CTF_UINT(8) },
	{ "model", CTF_UINT(8) },	 { "model_name", CTF_TEXT },
	{ "physical_id", CTF_UINT(16) }, { "core_id", CTF_UINT(16) },
	{ "cores", CTF_UINT(16) },
};

#define EVENT(suffix, list)                              \
	{                                                \
		.names.name = "lttng_statedump_" suffix, \
		.payload = CTF_STRUCT_OF(list)           \
	}
#define MARKER(suffix)                                   \
	{                                                \
		.names.name = "lttng_statedump_" suffix, \
		.payload.kind = CTF_STRUCT               \
	}

static struct ktrail_event events[NR_DUMP_EVENTS] = {
	[DUMP_START] = MARKER("start"),
	[DUMP_PROCESS_STATE] = EVENT("process_state", process_state),
	[DUMP_PID_NS] = EVENT("process_pid_ns", pid_ns),
	[DUMP_USER_NS] = EVENT("process_user_ns", user_ns),
	[DUMP_CGROUP_NS] = EVENT("process_cgroup_ns", flat_ns),
	[DUMP_IPC_NS] = EVENT("process_ipc_ns", flat_ns),
	[DUMP_MNT_NS] = EVENT("process_mnt_ns", flat_ns),
	[DUMP_NET_NS] = EVENT("process_net_ns", flat_ns),
	[DUMP_TIME_NS] = EVENT("process_time_ns", flat_ns),
	[DUMP_UTS_NS] = EVENT("process_uts_ns", flat_ns),
	[DUMP_FILE_DESCRIPTOR] = EVENT("file_descriptor", file_descriptor),
	[DUMP_INTERRUPT] = EVENT("interrupt", interrupt),
	[DUMP_NETWORK_INTERFACE] =
		EVENT("network_interface", network_interface),
	[DUMP_BLOCK_DEVICE] = EVENT("block_device", block_device),
	[DUMP_CPU_TOPOLOGY] = EVENT("cpu_topology", topology),
	[DUMP_END] = MARKER("end"),
};

bool kt_dump_is_wanted(enum dump_event event)
{
	return ktrail_event_wanted(&events[event]);
}

/* Cuts a text so that @rest bytes still fit after it. */
static void write_text(struct ctf_writer *writer, const char *text, size_t rest)
{
	size_t room = (writer->limit - writer->offset) / BITS_PER_BYTE;
	size_t length = text ? strnlen(text, room - min(room, rest + 1)) : 0;
	bool is_cut = text && text[length];
	u8 *copy = writer->data + ctf_writer_size(writer);

	if (length)
		kt_ctf_write_bytes(writer, text, length);
	if (writer->overflow)
		return;

	/* A name that changes under us must not bring a NUL along. */
	writer->offset -= (length - strnlen(copy, length)) * BITS_PER_BYTE;
	if (is_cut && strnlen(copy, length) == length &&
	    length >= strlen(CUT_MARKER))
		memcpy(copy + length - strlen(CUT_MARKER), CUT_MARKER,
		       strlen(CUT_MARKER));
	kt_ctf_write_string(writer, "");
}

void kt_dump_values(struct ktrail_session *session, enum dump_event id,
		    const union dump_value *values)
{
	struct ktrail_event *event = &events[id];
	void *payload = ktrail_stage(event);
	struct ctf_writer writer;
	u32 i;

	if (!payload)
		return;

	ctf_writer_init(&writer, payload, ktrail_event_room(event));
	for (i = 0; i < event->payload.count; i++) {
		const struct ctf_type *type = &event->payload.fields[i].type;
		size_t later_fields = event->payload.count - i - 1;

		if (type->kind == CTF_STRING)
			write_text(&writer, values[i].text,
				   later_fields * sizeof(u64));
		else if (type->kind == CTF_ARRAY)
			kt_ctf_write_bytes(&writer, values[i].text,
					   type->count);
		else
			kt_ctf_write_number(&writer, type, values[i].number);
	}

	if (writer.overflow)
		ktrail_discard(event);
	else
		ktrail_submit_state(session, event, payload,
				    ctf_writer_size(&writer));
}

/* If a part fails, the others are still dumped, but the end marker is left out. */
static int dump(struct ktrail_session *session)
{
	int task_error, machine_error;

	kt_dump_values(session, DUMP_START, NULL);
	task_error = kt_dump_tasks(session);
	machine_error = kt_dump_machine(session);
	if (task_error || machine_error)
		return task_error ?: machine_error;

	kt_dump_values(session, DUMP_END, NULL);
	return 0;
}

static int statedump_init(void)
{
	int i, error = 0;

	for (i = 0; i < NR_DUMP_EVENTS && !error; i++)
		error = ktrail_event_add(&kt_statedump_source, &events[i]);
	return error;
}

struct ktrail_source kt_statedump_source = {
	.init = statedump_init,
	.selects = kt_select_by_name,
	.list = kt_list_added,
	.dump = dump,
};
