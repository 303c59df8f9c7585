// SPDX-License-Identifier: GPL-2.0
/* An event with the types that the kernel's own lack, for "ktrail events". */
#include <ktrail/events.h>
#include <linux/module.h>

static const struct ctf_mapping levels[] = { { "below", -100, -1 } };
static const struct ctf_mapping rights[] = { { "write", 1, 1 } };
static const struct ctf_field point_fields[] = { { "x", CTF_SINT(4) } };
static const struct ctf_type point = CTF_STRUCT_OF(point_fields);
static const struct ctf_type text = CTF_TEXT;

static const struct ctf_field fields[] = {
	{ "big", CTF_HEX(24, .order = CTF_BIG_ENDIAN) },
	{ "level", CTF_ENUM_OF(8, levels, .is_signed = true) },
	{ "double", CTF_REAL(64) },
	{ "yes", CTF_BOOLEAN(8) },
	{ "rights", CTF_FLAGS_OF(8, rights) },
	{ "negative", CTF_VAR_SINT() },
	{ "new\nline", CTF_UINT(8) },
	{ "magic", CTF_STATIC_BLOB(3) },
	{ "points", CTF_SEQUENCE_OF(&point, "new\nline") },
	{ "note", CTF_OPTIONAL_OF(&text, "yes") },
};

static struct ktrail_module_event event =
	KTRAIL_EVENT_INIT("described", fields);

static int __init described_init(void)
{
	return ktrail_register(&event);
}

static void __exit described_exit(void)
{
	ktrail_unregister(&event);
}

module_init(described_init);
module_exit(described_exit);

MODULE_DESCRIPTION("Test event for ktrail events");
MODULE_LICENSE("GPL");
