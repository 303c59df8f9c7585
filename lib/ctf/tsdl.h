/* SPDX-License-Identifier: GPL-2.0 */
/* CTF 1.8 metadata text (TSDL), generated from descriptions. */
#ifndef KTRAIL_LIB_CTF_TSDL_H
#define KTRAIL_LIB_CTF_TSDL_H

#include "lib/ctf/packet.h"
#include "lib/ctf/types.h"

/* Where text goes, piece by piece. Its owner keeps track of failure. */
struct ctf_output {
	void (*write)(struct ctf_output *out, const char *text, size_t size);
};

/* @text may hold any bytes. Where it is NULL, the value is @number. */
struct ctf_env_entry {
	const char *name;
	const char *text;
	s64 number;
};

struct ctf_clock {
	const char *name;
	const char *description;
	/* CTF_UUID_SIZE bytes, or NULL. */
	const u8 *uuid;
	u64 frequency;
	/* Cycles from the Unix epoch to the clock's zero; may be negative. */
	s64 offset;
};

struct ctf_trace {
	const u8 *uuid;
	struct ctf_clock clock;
	const struct ctf_env_entry *env;
	size_t nr_env;
};

/*
 * The trace comes first, and a stream before its events. Each call writes
 * whole declarations. @payload has passed ctf_is_valid(); @name may hold any
 * bytes.
 */
void ctf_tsdl_trace(struct ctf_output *out, const struct ctf_trace *trace);
void ctf_tsdl_stream(struct ctf_output *out, u32 stream_id,
		     enum ctf_header_form form, const struct ctf_type *context);
void ctf_tsdl_event(struct ctf_output *out, u32 stream_id, u32 id,
		    const char *name, const struct ctf_type *payload);

#endif
