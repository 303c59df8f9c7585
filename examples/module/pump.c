// SPDX-License-Identifier: GPL-2.0
/*
 * The driver of an imaginary pump, with an event of its own. Writing a speed to
 * /sys/module/pump/parameters/speed emits it.
 */
#include <linux/module.h>

#include <ktrail/events.h>

#define SPEED_MAX 4095
#define SAFE_SPEED_MAX 3000

static const struct ctf_mapping speeds[] = {
	{ "stopped", 0, 0 },
	{ "normal", 1, SAFE_SPEED_MAX },
	{ "too fast", SAFE_SPEED_MAX + 1, SPEED_MAX },
};

static const struct ctf_attribute in_rpm[] = {
	{ "example.org,pump", "unit", "rpm" },
};

static const struct ctf_type pressure = CTF_SINT(16);
static const struct ctf_type message = CTF_TEXT;

static const struct ctf_field speed_fields[] = {
	{ "speed", CTF_ENUM_OF(12, speeds, CTF_ATTRIBUTES(in_rpm)) },
	{ "valve", CTF_UINT(3) },
	{ "has_warning", CTF_BOOLEAN(1) },
	{ "warning", CTF_OPTIONAL_OF(&message, "has_warning") },
	{ "nr_pressures", CTF_UINT(8) },
	{ "pressures", CTF_SEQUENCE_OF(&pressure, "nr_pressures") },
};

static struct ktrail_module_event speed_event =
	KTRAIL_EVENT_INIT("pump_speed", speed_fields);

static unsigned int valve = 5;
static s16 pressures[] = { 210, -15, 180 };

static int set_speed(const char *text, const struct kernel_param *parameter)
{
	unsigned int speed;

	if (kstrtouint(text, 0, &speed) || speed > SPEED_MAX)
		return -EINVAL;

	ktrail_emit(&speed_event, ktrail_int(speed), ktrail_int(valve),
		    ktrail_int(speed > SAFE_SPEED_MAX),
		    ktrail_text("the seals will wear"),
		    ktrail_int(ARRAY_SIZE(pressures)),
		    ktrail_array(pressures, ARRAY_SIZE(pressures)));
	return 0;
}
module_param_call(speed, set_speed, NULL, NULL, 0200);

static int __init pump_init(void)
{
	return ktrail_register(&speed_event);
}

static void __exit pump_exit(void)
{
	ktrail_unregister(&speed_event);
}

module_init(pump_init);
module_exit(pump_exit);

MODULE_DESCRIPTION("An example of ktrail's events for modules");
MODULE_LICENSE("GPL");
