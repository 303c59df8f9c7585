/* SPDX-License-Identifier: GPL-2.0 */
/* Metadata text, generated from descriptions, in either of CTF's languages. */
#ifndef KTRAIL_LIB_CTF_LANGUAGE_H
#define KTRAIL_LIB_CTF_LANGUAGE_H

#include "include/uapi/ktrail/notes.h"
#include "lib/ctf/output.h"
#include "lib/ctf/packet.h"
#include "lib/port.h"

/* @text may hold any bytes. Where it is NULL, the value is @number. */
struct ctf_env_entry {
	const char *name;
	const char *text;
	s64 number;
};

/* So that a second's worth of cycles times nanoseconds fits in 64 bits. */
#define CTF_MAX_FREQUENCY 10000000000ULL

struct ctf_clock {
	/* Has passed kt_ctf_is_clock_name(). */
	const char *name;
	/* Any bytes, or NULL. */
	const char *description;
	/* CTF_UUID_SIZE bytes, or NULL. */
	const u8 *uuid;
	u64 frequency;
	/* Nanoseconds from the Unix epoch to the clock's zero; may be negative. */
	s64 offset;
};

struct ctf_trace {
	const u8 *uuid;
	struct ctf_clock clock;
	const struct ctf_env_entry *env;
	size_t nr_env;
};

struct ctf_stream {
	u32 id;
	enum ctf_header_form form;
	const char *clock_name;
	/* What precedes each payload, or NULL. */
	const struct ctf_type *context;
};

/*
 * The trace comes first, and a stream before its events. Each call writes
 * whole declarations. Structs have passed kt_ctf_is_valid(); an event's @name may
 * hold any bytes. A note is for ktrail's own readers, and others pass over it. Each has
 * a @number of its own, and a @text of printable ASCII without quotes, backslashes or stars.
 */
struct ctf_language {
	u8 major;
	u8 minor;
	void (*trace)(struct ctf_output *out, const struct ctf_trace *trace);
	void (*stream)(struct ctf_output *out, const struct ctf_stream *stream);
	void (*event)(struct ctf_output *out, u32 stream_id, u32 id,
		      const char *name, const struct ctf_type *payload);
	void (*note)(struct ctf_output *out, u32 number, const char *text);
};

/* CTF 1.8 and CTF 2. */
extern const struct ctf_language kt_ctf_tsdl, kt_ctf_json;

/* The rest is shared by tsdl.c and json.c. */

/* The namespace in which readers look for what LTTng defines. */
#define CTF_LTTNG_SPACE "lttng.org,2009"

struct ctf_header_shape {
	const char *name;
	unsigned int id_bits;
	unsigned int time_bits;
	unsigned int escape;
};

extern const struct ctf_header_shape kt_ctf_header_shapes[CTF_HEADER_LARGE + 1];

/* Short names for the usual integers. */
struct ctf_alias {
	const char *name;
	struct ctf_type type;
};

/* Ends with a NULL name. */
extern const struct ctf_alias kt_ctf_aliases[];

/* The name of the alias that holds and shows values as @type does, or NULL. */
const char *kt_ctf_find_alias(const struct ctf_type *type);

/* Returns the offset's whole seconds, rounded down. @cycles is the rest. */
s64 kt_ctf_split_offset(const struct ctf_clock *clock, u64 *cycles);

static inline unsigned int ctf_base(const struct ctf_type *type)
{
	return type->base ?: 10;
}

/* The largest value that may have a label. Trace Compass parses only an s64. */
static inline u64 ctf_last_labelled(const struct ctf_type *type)
{
	return ~0ULL >> (64 - type->bits) >>
	       (type->is_signed || type->bits == 64);
}

/* One end of a range of @type's mappings. */
void kt_ctf_put_value(struct ctf_output *out, const struct ctf_type *type,
		      s64 value);

/* Writes the UUID as a quoted string. */
void kt_ctf_put_uuid(struct ctf_output *out, const u8 *uuid);

#endif
