// SPDX-License-Identifier: GPL-2.0
/* A rule's descriptor. */
#include "src/abi/descriptors.h"

#include <linux/file.h>
#include <linux/mm.h>

static_assert(PATTERN_SIZE == KTRAIL_ABI_NAME_SIZE);

static struct bytecode *load_bytecode(const void __user *from, bool is_capture)
{
	struct ktrail_abi_bytecode envelope;
	struct bytecode *bytecode;
	const char *reason;
	int error;
	u8 *data;

	if (copy_from_user(&envelope, from, sizeof(envelope)))
		return ERR_PTR(-EFAULT);
	if (envelope.size > BYTECODE_MAX_SIZE)
		return ERR_PTR(-EINVAL);
	if (kt_memory_is_short())
		return ERR_PTR(-ENOMEM);

	data = vmemdup_user(from + sizeof(envelope), envelope.size);
	if (IS_ERR(data))
		return ERR_CAST(data);
	error = kt_bytecode_load(data, envelope.size, envelope.code_size,
				 is_capture, &bytecode, &reason);
	kvfree(data);

	if (error == -EINVAL)
		pr_notice_ratelimited("refusing a %s: %s\n",
				      is_capture ? "capture" : "filter",
				      reason);
	return error ? ERR_PTR(error) : bytecode;
}

static int add_bytecode(struct rule *rule, const void __user *from,
			bool is_capture)
{
	struct bytecode *bytecode = load_bytecode(from, is_capture);
	int error;

	if (IS_ERR(bytecode))
		return PTR_ERR(bytecode);
	error = kt_rule_add_bytecode(rule, bytecode, is_capture);
	if (error)
		kt_bytecode_free(bytecode);
	return error;
}

/* Passes on @error. With that daemon, removing its cause would not be enough. */
static int warn_if_refused(const struct target *target, int error)
{
	if (error && target->session && kt_daemon_is_2_16())
		pr_notice_ratelimited(
			"lttng-tools 2.16 lists a refused rule as enabled, and never asks again: try it in a new session\n");
	return error;
}

static int test_filter(struct rule *rule, void __user *to)
{
	struct ktrail_abi_filter_test reply = {};
	struct filter_fault fault = {};
	int count = kt_rule_test_filter(rule, &fault);

	if (count < 0)
		return count;
	reply.nr_events = count;
	if (!count) {
		strscpy_pad(reply.name, fault.name ?: "", sizeof(reply.name));
		strscpy_pad(reply.reason, fault.reason ?: "",
			    sizeof(reply.reason));
	}
	return kt_request_reply(to, &reply, sizeof(reply));
}

long kt_rule_ioctl(struct file *file, unsigned int request,
		   unsigned long argument)
{
	const void __user *from = (const void __user *)argument;
	struct rule *rule = file->private_data;
	u64 offset;

	switch (request) {
	case KTRAIL_ENABLE:
		return warn_if_refused(rule->target,
				       kt_rule_check(rule) ?:
					       kt_rule_set_enabled(rule, true));
	case KTRAIL_DISABLE:
		return kt_rule_set_enabled(rule, false);
	case KTRAIL_FILTER:
	case KTRAIL_CAPTURE:
		return add_bytecode(rule, from, request == KTRAIL_CAPTURE);
	case KTRAIL_TEST_FILTER:
		return test_filter(rule, (void __user *)argument);
	case KTRAIL_ADD_CALLSITE:
		if (copy_from_user(&offset, from, sizeof(offset)))
			return -EFAULT;
		return kt_rule_add_site(rule, offset);
	case KTRAIL_CONTEXT:
		/* Context fields belong to channels. No daemon asks here. */
		return -ENOSYS;
	default:
		return -ENOTTY;
	}
}

static bool wants_entry(u8 site)
{
	return site == KTRAIL_SITE_BOTH || site == KTRAIL_SITE_ENTRY;
}

static bool wants_exit(u8 site)
{
	return site == KTRAIL_SITE_BOTH || site == KTRAIL_SITE_EXIT;
}

/* A symbol without its NUL leaves the place empty, which its source refuses. */
static void read_kernel_place(struct ktrail_place *place,
			      const struct ktrail_abi_kprobe *kprobe)
{
	place->on_entry = wants_entry(kprobe->site);
	place->on_return = wants_exit(kprobe->site);
	/* With an address, lttng-tools 2.13 repeats it as the offset. */
	if (!kprobe->symbol[0]) {
		place->address = kprobe->address;
	} else if (memchr(kprobe->symbol, '\0', sizeof(kprobe->symbol))) {
		place->symbol = kprobe->symbol;
		place->offset = kprobe->offset;
	}
}

/* Fills in the kinds of @config, or else @place. Gives false for a bad request. */
static bool read_event(const struct ktrail_abi_event *event,
		       struct rule_config *config, struct ktrail_place *place)
{
	u8 site = event->details.syscall.site;

	if (!memchr(event->name, '\0', sizeof(event->name)))
		return false;

	switch (event->instrumentation) {
	case KTRAIL_ABI_TRACEPOINT:
		config->kinds = PATTERN_TRACEPOINT;
		return true;
	case KTRAIL_ABI_SYSCALL:
		config->kinds = (wants_entry(site) ? PATTERN_ENTRY : 0) |
				(wants_exit(site) ? PATTERN_EXIT : 0);
		return config->kinds && !event->details.syscall.abi &&
		       !event->details.syscall.match_by_number;
	case KTRAIL_ABI_KPROBE:
		place->kind = KTRAIL_PLACE_INSTRUCTION;
		read_kernel_place(place, &event->details.kprobe);
		break;
	case KTRAIL_ABI_KRETPROBE:
		place->kind = KTRAIL_PLACE_FUNCTION;
		read_kernel_place(place, &event->details.kprobe);
		break;
	case KTRAIL_ABI_UPROBE:
		place->kind = KTRAIL_PLACE_FILE;
		place->file = fget(event->details.uprobe.fd);
		break;
	default:
		return false;
	}
	config->place = place;
	return true;
}

struct rule *kt_rule_make(struct target *target,
			  const struct ktrail_abi_event *event, const char *key,
			  size_t key_length)
{
	struct rule_config config = {
		.name = event->name,
		.token = event->token,
		.key = key,
		.key_length = key_length,
	};
	struct rule *rule = ERR_PTR(-EINVAL);
	struct ktrail_place place = {};

	if (read_event(event, &config, &place))
		rule = kt_rule_create(target, &config);
	if (place.file)
		fput(place.file);

	if (!warn_if_refused(target, PTR_ERR_OR_ZERO(rule)) && target->session)
		kref_get(&target->session->kref);
	return rule;
}

static void close_rule(void *object)
{
	struct rule *rule = object;
	struct ktrail_session *session = rule->target->session;

	if (!READ_ONCE(session->keeps_rules))
		kt_rule_close(rule);
	kt_session_put(session);
}

static const struct descriptor_kind rule_kind =
	DESCRIPTOR_KIND("rule", close_rule, .unlocked_ioctl = kt_rule_ioctl);

int kt_rule_open(struct target *target, const struct ktrail_abi_event *event,
		 const char *key, size_t key_length)
{
	return NEW_FD(&rule_kind, kt_rule_make(target, event, key, key_length));
}
