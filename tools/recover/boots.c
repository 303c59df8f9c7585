// SPDX-License-Identifier: GPL-2.0
#include "tools/recover/boots.h"

#include <ctype.h>
#include <string.h>

/* What its witness says of a boot, from worst to best. */
enum evidence {
	OVERWRITTEN,
	MISSING,
	NEVER_PLACED,
	INTACT,
};

struct boot {
	struct sessions sessions;
	enum evidence evidence;
	/* In seconds since the epoch, if any of its sessions has metadata. */
	int64_t began;
};

bool boot_id_parse(const char *text, uint8_t id[ID_SIZE])
{
	for (size_t i = 0; i < ID_SIZE; i++, text += 2) {
		text += i && *text == '-';
		if (!isxdigit((uint8_t)text[0]) || !isxdigit((uint8_t)text[1]))
			return false;
		sscanf(text, "%2" SCNx8, &id[i]);
	}
	return !*text;
}

static const uint8_t *id_of(const struct session *session)
{
	return session->regions->index->boot_id;
}

static enum evidence ask_witness(const struct region *region)
{
	const struct index_page *index = region->index;
	uint8_t copy[ID_SIZE];

	if (!index->witness)
		return NEVER_PLACED;
	if (!region->memory->read(region->memory, index->witness, copy,
				  ID_SIZE))
		return MISSING;
	return memcmp(copy, index->boot_id, ID_SIZE) ? OVERWRITTEN : INTACT;
}

/* The boot whose sessions begin at @first in @all. */
static struct boot boot_at(struct sessions all, size_t first)
{
	struct boot boot = { { &all.list[first], 0 }, OVERWRITTEN, INT64_MIN };

	for (size_t i = first; i < all.count; i++) {
		const struct session *session = &all.list[i];
		enum evidence evidence;
		uint32_t fraction;
		int64_t began;

		if (memcmp(id_of(session), id_of(boot.sessions.list), ID_SIZE))
			break;

		boot.sessions.count++;
		evidence = ask_witness(session->regions);
		boot.evidence = MAX(boot.evidence, evidence);
		if (session->has_metadata) {
			began = metadata_wall_time(&session->metadata, 0,
						   &fraction);
			boot.began = MAX(boot.began, began);
		}
	}
	return boot;
}

/* No witness and a missing one say equally little. */
static enum evidence weight_of(const struct boot *boot)
{
	return boot->evidence == NEVER_PLACED ? MISSING : boot->evidence;
}

static bool is_likelier(const struct boot *boot, const struct boot *best)
{
	if (weight_of(boot) != weight_of(best))
		return weight_of(boot) > weight_of(best);
	return boot->evidence != OVERWRITTEN && boot->began > best->began;
}

static void report_left_out(const struct boot *boot)
{
	char id[2 * ID_SIZE + 1];

	for (size_t i = 0; i < ID_SIZE; i++)
		sprintf(id + 2 * i, "%02x", id_of(boot->sessions.list)[i]);
	complain(
		"left out %zu session%s of another boot; to get what remains, use --boot=%s",
		boot->sessions.count, plural(boot->sessions.count), id);
}

struct sessions boots_choose(struct sessions all, const uint8_t *wanted,
			     bool *is_unproven)
{
	struct boot boot, best = { .evidence = OVERWRITTEN };

	for (size_t i = 0; i < all.count; i += boot.sessions.count) {
		boot = boot_at(all, i);
		if (wanted ? !memcmp(id_of(&all.list[i]), wanted, ID_SIZE) :
			     is_likelier(&boot, &best))
			best = boot;
	}
	for (size_t i = 0; i < all.count; i += boot.sessions.count) {
		boot = boot_at(all, i);
		if (boot.sessions.list != best.sessions.list)
			report_left_out(&boot);
	}

	*is_unproven = !wanted && best.evidence == MISSING;
	return best.sessions;
}
