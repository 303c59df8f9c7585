// SPDX-License-Identifier: GPL-2.0
/* Registrations that must fail. The tracer's log says why. */
#include <linux/errno.h>
#include <linux/string.h>

#include "author.h"

/* clang-format off */
static const struct ctf_type byte = CTF_UINT(8);
static const struct ctf_type endless = CTF_ARRAY_OF(&endless, 1);
static const struct ctf_mapping one[] = { { "one", 1, 1 } };
static const struct ctf_mapping too_high[] = { { "high", 1, 256 } };
static const struct ctf_field other[] = { { "other", CTF_UINT(8) } };
static const struct ctf_field inner[] = { { "inner", CTF_REAL(16) } };
static const struct ctf_attribute nameless[] = { { "example.org" } };
static char long_text[1 << 20];
static const struct ctf_mapping long_label[] = { { long_text, 1, 1 } };

/* Each follows the fields "bits" and "tag". */
static const struct ctf_field bad_fields[] = {
	{ "size", CTF_UINT(65) },
	{ "outer", CTF_STRUCT_OF(inner) },
	{ "range", CTF_ENUM_OF(8, too_high) },
	{ "length", CTF_SEQUENCE_OF(&byte, "missing") },
	{ "option", CTF_VARIANT_OF(other, "tag") },
	{ "flag", CTF_OPTIONAL_OF(&byte, "bits") },
	{ "element", CTF_ARRAY_OF(NULL, 1) },
	{ "cycle", CTF_ARRAY_OF(&endless, 1) },
	{ "order", CTF_UINT(4, .order = CTF_BIG_ENDIAN) },
	{ "aligned", CTF_UINT(32, .align = 32) },
	{ "attribute", CTF_UINT(8, CTF_ATTRIBUTES(nameless)) },
	{ "huge", CTF_ENUM_OF(8, long_label) },
	{ "tag", CTF_UINT(8) },
};

static struct ctf_field fields[3] = {
	{ "tag", CTF_ENUM_OF(8, one) },
	{ "bits", CTF_UINT(4, .order = CTF_LITTLE_ENDIAN) },
};
/* clang-format on */

static struct ktrail_module_event event = KTRAIL_EVENT_INIT(NULL, fields);

static bool gives(const char *name, int expected)
{
	event.name = name;
	return ktrail_register(&event) == expected;
}

int try_refusals(void)
{
	const char *end = long_text + sizeof(long_text) - 1;
	bool ok = true;
	size_t i;

	memset(long_text, 'x', sizeof(long_text) - 1);
	for (i = 0; i < ARRAY_SIZE(bad_fields); i++) {
		fields[2] = bad_fields[i];
		ok &= gives("author_bad", -EINVAL);
	}

	fields[2] = other[0];
	ok &= gives(NULL, -EINVAL);
	ok &= gives(end - 256, -EINVAL);
	ok &= gives("semi;colon", -EINVAL);
	ok &= gives("author_count", -EEXIST);
	ok &= gives("sched_switch", -EEXIST);
	ok &= gives("kmalloc", -EEXIST);
	ok &= gives(end - 255, 0);
	ok &= gives("author_again", -EBUSY);
	ktrail_unregister(&event);
	return ok ? 0 : -EIO;
}
