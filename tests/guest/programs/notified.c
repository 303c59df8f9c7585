// SPDX-License-Identifier: GPL-2.0
/*
 * notified LAST COMMAND
 *
 * Subscribes to all triggers and runs the command. Prints each notification as
 * a line of JSON, [trigger, capture...], until one from the trigger LAST.
 *
 * Libraries: lttng-ctl
 */
#include <err.h>
#include <inttypes.h>
#include <lttng/lttng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_value(const struct lttng_event_field_value *value);

static void print_elements(const struct lttng_event_field_value *array,
			   const char *separator)
{
	const struct lttng_event_field_value *element;
	unsigned int length = 0;

	lttng_event_field_value_array_get_length(array, &length);
	for (unsigned int i = 0; i < length; i++, separator = ", ") {
		fputs(separator, stdout);
		if (lttng_event_field_value_array_get_element_at_index(
			    array, i, &element))
			printf("null");
		else
			print_value(element);
	}
}

static void print_value(const struct lttng_event_field_value *value)
{
	enum lttng_event_field_value_type type =
		lttng_event_field_value_get_type(value);
	const char *text;
	uint64_t natural;
	int64_t integer;

	switch (type) {
	case LTTNG_EVENT_FIELD_VALUE_TYPE_UNSIGNED_INT:
	case LTTNG_EVENT_FIELD_VALUE_TYPE_UNSIGNED_ENUM:
		lttng_event_field_value_unsigned_int_get_value(value, &natural);
		printf(type == LTTNG_EVENT_FIELD_VALUE_TYPE_UNSIGNED_INT ?
			       "%" PRIu64 :
			       "{\"enum\": %" PRIu64 "}",
		       natural);
		break;
	case LTTNG_EVENT_FIELD_VALUE_TYPE_SIGNED_INT:
	case LTTNG_EVENT_FIELD_VALUE_TYPE_SIGNED_ENUM:
		lttng_event_field_value_signed_int_get_value(value, &integer);
		printf(type == LTTNG_EVENT_FIELD_VALUE_TYPE_SIGNED_INT ?
			       "%" PRId64 :
			       "{\"enum\": %" PRId64 "}",
		       integer);
		break;
	case LTTNG_EVENT_FIELD_VALUE_TYPE_STRING:
		lttng_event_field_value_string_get_value(value, &text);
		printf("\"%s\"", text);
		break;
	case LTTNG_EVENT_FIELD_VALUE_TYPE_ARRAY:
		printf("[");
		print_elements(value, "");
		printf("]");
		break;
	default:
		errx(1, "a value of type %d", type);
	}
}

static void subscribe_to_all(struct lttng_notification_channel *channel)
{
	struct lttng_triggers *triggers;
	unsigned int count;

	if (lttng_list_triggers(&triggers) != LTTNG_OK ||
	    lttng_triggers_get_count(triggers, &count))
		errx(1, "cannot list the triggers");

	for (unsigned int i = 0; i < count; i++) {
		if (lttng_notification_channel_subscribe(
			    channel,
			    lttng_trigger_get_const_condition(
				    lttng_triggers_get_at_index(triggers, i))))
			errx(1, "cannot subscribe");
	}
}

int main(int argc, char **argv)
{
	struct lttng_notification_channel *channel =
		lttng_notification_channel_create(
			lttng_session_daemon_notification_endpoint);
	const char *name;

	if (argc != 3)
		errx(2, "usage: notified LAST COMMAND");
	subscribe_to_all(channel);
	if (system(argv[2]))
		errx(1, "the command failed");

	do {
		const struct lttng_event_field_value *captures;
		struct lttng_notification *notification;

		if (lttng_notification_channel_get_next_notification(
			    channel, &notification))
			errx(1, "no notification");
		lttng_trigger_get_name(
			lttng_notification_get_trigger(notification), &name);

		printf("[\"%s\"", name);
		if (!lttng_evaluation_event_rule_matches_get_captured_values(
			    lttng_notification_get_evaluation(notification),
			    &captures))
			print_elements(captures, ", ");
		printf("]\n");
	} while (strcmp(name, argv[1]));
	return 0;
}
