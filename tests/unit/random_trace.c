// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: random_trace DIRECTORY SEED CLOCK_OFFSET
 *
 * Writes a trace of random types and values, and prints what a reader should
 * find in it as a Python literal. test_round_trip.py makes the comparison.
 */
#include <unistd.h>

#include "lib/ctf/bits.h"
#include "lib/ctf/check.h"
#include "lib/ctf/layout.h"
#include "lib/ctf/tsdl.h"
#include "tests/unit/unit.h"

#define MAX_NESTING 4
#define MAX_FIELDS 6
#define MAX_ELEMENTS 3
#define MAX_TEXT 12
#define NR_CLASSES 40
#define NR_PACKETS 8
#define EVENTS_PER_PACKET 16

static struct prng prng;
static const u8 uuid[CTF_UUID_SIZE] = { 0xf0, 1, 2, 3, 4, 5, 6, 7, 8, 9 };

/* Keywords, the metadata's own names, and names an underscore apart. */
static const char *const names[] = {
	"x",	 "_x",	 "__x",	    "_x_length", "struct",    "event",
	"align", "u32",	 "id",	    "v",	 "timestamp", "Bool",
	"_Bool", "ipv4", "Complex", "Imaginary", "string",    "padding",
};

static u64 below(u64 limit)
{
	return prng_below(&prng, limit);
}

static bool one_in(u64 n)
{
	return !below(n);
}

/* Descriptions last as long as the program. */
static void *allocate(size_t size)
{
	static u64 pool[1 << 20];
	static size_t used;
	void *memory = &pool[used];

	used += ALIGN(size, sizeof(u64)) / sizeof(u64);
	CHECK(used <= ARRAY_SIZE(pool));
	return memory;
}

/* Never empty: babeltrace2 2.0 shows an earlier text for an empty one. */
static char *random_text(char *text, size_t size)
{
	static const char awkward[] = "\"\\\n\t07x%/* ";

	for (size_t i = 0; i < size; i++)
		text[i] = one_in(2) ? (char)(1 + below(255)) :
				      awkward[below(sizeof(awkward) - 1)];
	text[size] = '\0';
	return text;
}

static const char *new_text(void)
{
	return random_text(allocate(MAX_TEXT + 1), 1 + below(MAX_TEXT));
}

/* Python's bindings take only valid UTF-8 for a label. */
static const char *new_label(void)
{
	char *label = allocate(2 * MAX_TEXT + 1), *to = label;

	for (const u8 *from = (const u8 *)new_text(); *from; from++) {
		if (*from >= 0x80) {
			*to++ = 0xc0 | *from >> 6;
			*to++ = 0x80 | (*from & 0x3f);
		} else {
			*to++ = *from;
		}
	}
	return label;
}

static void print_bytes(const char *text)
{
	printf("b'");
	while (*text)
		printf("\\x%02x", (u8)*text++);
	printf("'");
}

/* A number's values in rising order: rank 0 is the least that it can hold. */
static u64 last_rank(const struct ctf_type *type)
{
	return UINT64_MAX >> (64 - type->bits);
}

static u64 value_at(const struct ctf_type *type, u64 rank)
{
	return type->is_signed ? rank - (1ULL << (type->bits - 1)) : rank;
}

/* From @first to @last, favouring both ends. */
static u64 between(u64 first, u64 last)
{
	if (one_in(3))
		return one_in(2) ? first : last;
	if (last - first == UINT64_MAX)
		return prng_next(&prng);
	return first + below(last - first + 1);
}

/* Types */

static struct ctf_type random_integer(void)
{
	static const u8 bases[] = { 0, 0, 2, 8, 10, 16, 16 };
	struct ctf_type type = { .kind = CTF_INTEGER };

	type.bits = one_in(2) ? 8U << below(4) : 1 + below(64);
	type.order = one_in(2) ? CTF_NATIVE : 1 + below(2);
	type.base = bases[below(ARRAY_SIZE(bases))];
	type.is_signed = one_in(2);
	type.align = one_in(3) ? 1 << below(8) : 0;
	return type;
}

static struct ctf_type random_float(void)
{
	struct ctf_type type = random_integer();

	type.kind = CTF_FLOAT;
	type.bits = one_in(2) ? 32 : 64;
	return type;
}

/* Each range lies in its own quarter of the values, unless they may overlap. */
static struct ctf_type random_enum(bool is_tag)
{
	struct ctf_mapping *mappings = allocate(4 * sizeof(*mappings));
	struct ctf_type type = random_integer();
	size_t name = below(ARRAY_SIZE(names));

	type.kind = CTF_ENUM;
	type.bits = max(type.bits, 2);
	type.count = 1 + below(4);
	type.mappings = mappings;
	for (u32 i = 0; i < type.count; i++) {
		u64 quarter = last_rank(&type) / 4 + 1;
		u64 start = is_tag ? i * quarter : 0;
		u64 end = is_tag ? start + quarter - 1 : last_rank(&type);
		u64 first = between(start, end);

		mappings[i].first = value_at(&type, first);
		mappings[i].last = value_at(&type, between(first, end));
		if (i && one_in(4))
			mappings[i].label = mappings[below(i)].label;
		else if (is_tag)
			mappings[i].label = names[name++ % ARRAY_SIZE(names)];
		else
			mappings[i].label = new_label();
	}
	return type;
}

/* The selectors that the nearest struct has declared so far, or NULL. */
struct selectors {
	const struct ctf_field *length;
	const struct ctf_field *tag;
};

static struct ctf_type random_type(const struct selectors *selectors,
				   unsigned int nesting);

static const struct ctf_field *find_field(const struct ctf_type *parent,
					  const char *name)
{
	for (u32 i = 0; i < parent->count; i++) {
		if (!strcmp(parent->fields[i].name, name))
			return &parent->fields[i];
	}
	return NULL;
}

static struct ctf_type random_struct(unsigned int nesting)
{
	struct ctf_field *fields = allocate(MAX_FIELDS * sizeof(*fields));
	struct ctf_type type = { .kind = CTF_STRUCT, .fields = fields };
	size_t name = below(ARRAY_SIZE(names));
	struct selectors selectors = {};

	type.align = one_in(4) ? 1 << below(8) : 0;
	type.count = below(MAX_FIELDS + 1);
	for (u32 i = 0; i < type.count; i++) {
		struct ctf_field *field = &fields[i];

		field->name = names[name++ % ARRAY_SIZE(names)];
		if (!selectors.length && one_in(3)) {
			field->type = random_integer();
			field->type.is_signed = false;
			selectors.length = field;
		} else if (!selectors.tag && one_in(3)) {
			field->type = random_enum(true);
			selectors.tag = field;
		} else {
			field->type = random_type(&selectors, nesting + 1);
		}
	}
	return type;
}

static struct ctf_type random_variant(const struct selectors *selectors,
				      unsigned int nesting)
{
	const struct ctf_type *tag = &selectors->tag->type;
	struct ctf_field *options = allocate(tag->count * sizeof(*options));
	struct ctf_type type = { .kind = CTF_VARIANT,
				 .fields = options,
				 .selector = selectors->tag->name };

	for (u32 i = 0; i < tag->count; i++) {
		if (find_field(&type, tag->mappings[i].label))
			continue;
		options[type.count].name = tag->mappings[i].label;
		options[type.count].type = random_type(selectors, nesting + 1);
		type.count++;
	}
	return type;
}

static struct ctf_type random_repeated(const struct selectors *selectors,
				       unsigned int nesting)
{
	struct ctf_type *element = allocate(sizeof(*element));
	struct ctf_type type = CTF_ARRAY_OF(element, 1 + below(MAX_ELEMENTS));

	if (selectors->length && !one_in(3)) {
		type.kind = CTF_SEQUENCE;
		type.selector = selectors->length->name;
	}
	if (one_in(6))
		*element = (struct ctf_type)CTF_UINT(8, .is_text = true,
						     .is_signed = one_in(2));
	else
		*element = random_type(selectors, nesting + 1);
	return type;
}

static struct ctf_type random_type(const struct selectors *selectors,
				   unsigned int nesting)
{
	if (nesting < MAX_NESTING) {
		if (selectors->tag && one_in(3))
			return random_variant(selectors, nesting);
		if (one_in(3))
			return random_repeated(selectors, nesting);
		if (one_in(3))
			return random_struct(nesting);
	}
	switch (below(5)) {
	case 0:
		return random_float();
	case 1:
		return random_enum(false);
	case 2:
		return (struct ctf_type)CTF_TEXT;
	default:
		return random_integer();
	}
}

/* The check sifts out byte orders that clash, and selectors that are hidden. */
static struct ctf_type random_payload(void)
{
	struct ctf_fault fault;
	struct ctf_type type;

	for (;;) {
		type = random_struct(0);
		if (ctf_is_valid(&type, &fault))
			return type;
		CHECK(strstr(fault.reason, "inside a byte") ||
		      strstr(fault.reason, "earlier member"));
	}
}

/* Values. Each is written to the packet and printed. */

static struct ctf_writer writer;

/* What the nearest struct's selectors hold. */
struct choices {
	u64 length;
	const char *label;
};

static void write_value(const struct ctf_type *type,
			const struct choices *choices);

static void write_integer(const struct ctf_type *type, u64 value)
{
	ctf_write_number(&writer, type, value);
	printf(type->is_signed ? "(%lld, %u)" : "(%llu, %u)", value,
	       type->base ?: 10);
}

static void write_float(const struct ctf_type *type)
{
	union {
		float narrow;
		double wide;
		u32 narrow_bits;
		u64 wide_bits;
	} real = { .wide = (double)(s64)prng_next(&prng) / (1 + below(1e15)) };

	if (type->bits == 32) {
		real.narrow = real.wide;
		ctf_write_number(&writer, type, real.narrow_bits);
		printf("%.17e", real.narrow);
	} else {
		ctf_write_number(&writer, type, real.wide_bits);
		printf("%.17e", real.wide);
	}
}

/* Returns one of the value's labels. */
static const char *write_enum(const struct ctf_type *type, bool is_tag)
{
	const struct ctf_mapping *chosen = &type->mappings[below(type->count)];
	u64 value = between(chosen->first, chosen->last);

	printf("(");
	write_integer(type, value);
	printf(", {");
	for (u32 i = 0; i < type->count; i++) {
		const struct ctf_mapping *mapping = &type->mappings[i];
		u64 first = mapping->first;

		if (value - first > mapping->last - first)
			continue;
		if (is_tag)
			printf("'%s'", mapping->label);
		else
			print_bytes(mapping->label);
		printf(", ");
	}
	printf("})");
	return chosen->label;
}

static void write_string(void)
{
	char text[MAX_TEXT + 1];

	ctf_write_string(&writer, random_text(text, 1 + below(MAX_TEXT)));
	print_bytes(text);
}

static void write_elements(const struct ctf_type *element, u64 count,
			   const struct choices *choices)
{
	char text[MAX_ELEMENTS + 1];

	if (element->is_text) {
		ctf_write_bytes(&writer, random_text(text, count), count);
		if (count)
			print_bytes(text);
		else
			printf("...");
		return;
	}
	printf("[");
	while (count--) {
		write_value(element, choices);
		printf(", ");
	}
	printf("]");
}

static bool is_selector(const struct ctf_type *type, const char *name)
{
	if (type->selector && !strcmp(type->selector, name))
		return true;
	if (ctf_is_repeated(type))
		return is_selector(type->element, name);
	for (u32 i = 0; type->kind == CTF_VARIANT && i < type->count; i++) {
		if (is_selector(&type->fields[i].type, name))
			return true;
	}
	return false;
}

static void write_struct(const struct ctf_type *type)
{
	struct choices choices = {};

	printf("{");
	for (u32 i = 0; i < type->count; i++) {
		const struct ctf_field *field = &type->fields[i];
		bool selects = false;

		for (u32 j = i + 1; j < type->count; j++)
			selects |=
				is_selector(&type->fields[j].type, field->name);

		printf("'%s': ", field->name);
		if (!selects) {
			write_value(&field->type, &choices);
		} else if (field->type.kind == CTF_ENUM) {
			choices.label = write_enum(&field->type, true);
		} else {
			choices.length = below(MAX_ELEMENTS + 1) &
					 last_rank(&field->type);
			write_integer(&field->type, choices.length);
		}
		printf(", ");
	}
	printf("}");
}

static void write_value(const struct ctf_type *type,
			const struct choices *choices)
{
	ctf_write_padding(&writer, ctf_align(type));
	switch (type->kind) {
	case CTF_INTEGER:
		write_integer(type,
			      value_at(type, between(0, last_rank(type))));
		break;
	case CTF_FLOAT:
		write_float(type);
		break;
	case CTF_ENUM:
		write_enum(type, false);
		break;
	case CTF_STRING:
		write_string();
		break;
	case CTF_ARRAY:
		write_elements(type->element, type->count, choices);
		break;
	case CTF_SEQUENCE:
		write_elements(type->element, choices->length, choices);
		break;
	case CTF_STRUCT:
		write_struct(type);
		break;
	case CTF_VARIANT:
		printf("('%s', ", choices->label);
		write_value(&find_field(type, choices->label)->type, choices);
		printf(")");
		break;
	}
}

/* Streams */

struct event_class {
	const char *name;
	struct ctf_event_header header;
	struct ctf_type payload;
};

struct stream {
	u32 id;
	u64 time;
	struct event_class classes[NR_CLASSES];
};

/* Short gaps, and gaps on either side of what each short timestamp spans. */
static u64 random_gap(void)
{
	static const u64 edges[] = { 1, 1ULL << CTF_COMPACT_TIME_BITS,
				     1ULL << CTF_LARGE_TIME_BITS, 1ULL << 40 };

	if (one_in(2))
		return below(1ULL << CTF_COMPACT_TIME_BITS);
	return edges[below(ARRAY_SIZE(edges))] - 1 + below(3);
}

static void write_event(struct stream *stream)
{
	const struct event_class *class = &stream->classes[below(NR_CLASSES)];
	const struct ctf_event_header *header = &class->header;
	u8 bytes[sizeof(u16) + sizeof(struct ctf_header_extension)];
	u64 gap = random_gap();

	stream->time += gap;
	if (gap < header->short_gap) {
		ctf_put_short_header(bytes, header, stream->time);
		ctf_write_bytes(&writer, bytes, header->short_size);
	} else {
		ctf_put_extended_header(bytes, header, stream->time);
		ctf_write_bytes(&writer, bytes, ctf_extended_size(header));
	}

	printf("{'id': %u, 'time': %llu, 'name': ", header->id, stream->time);
	print_bytes(class->name);
	printf(", 'payload': ");
	write_value(&class->payload, NULL);
	printf("},\n");
}

static void write_packet(struct stream *stream, u64 number, FILE *file)
{
	static u8 data[1 << 20];
	struct ctf_packet_header header = {
		.magic = CTF_PACKET_MAGIC,
		.stream_id = stream->id,
		.stream_instance_id = 100 + stream->id,
		.timestamp_begin = stream->time,
		.packet_seq_num = number,
		.cpu_id = 200 + stream->id,
	};

	ctf_writer_init(&writer, data, sizeof(data));
	ctf_write_bytes(&writer, &header, sizeof(header));
	for (int i = 0; i < EVENTS_PER_PACKET; i++)
		write_event(stream);

	memcpy(header.uuid, uuid, sizeof(uuid));
	header.timestamp_end = stream->time;
	header.content_size = ctf_writer_size(&writer) * BITS_PER_BYTE;
	ctf_write_padding(&writer, 4096 * BITS_PER_BYTE);
	header.packet_size = writer.offset;
	memcpy(data, &header, sizeof(header));

	CHECK(!writer.overflow);
	CHECK(fwrite(data, ctf_writer_size(&writer), 1, file) == 1);
}

/* Small ids, then those around each escape, then the largest. */
static u32 class_id(unsigned int index)
{
	static const u32 edges[] = { CTF_COMPACT_ESCAPE - 1,
				     CTF_COMPACT_ESCAPE,
				     CTF_COMPACT_ESCAPE + 1,
				     CTF_LARGE_ESCAPE - 1,
				     CTF_LARGE_ESCAPE,
				     CTF_LARGE_ESCAPE + 1,
				     UINT32_MAX };

	if (index < ARRAY_SIZE(edges))
		return edges[index];
	index -= ARRAY_SIZE(edges);
	return index < CTF_COMPACT_ESCAPE - 1 ? index : index * 100;
}

static void write_stream(struct ctf_output *out, u32 id,
			 enum ctf_header_form form, const char *path)
{
	struct stream stream = { .id = id, .time = below(1ULL << 50) };
	FILE *file = fopen(path, "w");

	CHECK(file);
	ctf_tsdl_stream(out, id, form, NULL);
	for (unsigned int i = 0; i < NR_CLASSES; i++) {
		struct event_class *class = &stream.classes[i];

		class->name = new_text();
		class->payload = random_payload();
		ctf_event_header_init(&class->header, form, class_id(i));
		ctf_tsdl_event(out, id, class->header.id, class->name,
			       &class->payload);
	}

	printf("(%u, %u, %u): [\n", id, 100 + id, 200 + id);
	for (u64 number = 0; number < NR_PACKETS; number++)
		write_packet(&stream, number, file);
	printf("],\n");
	CHECK(!fclose(file));
}

struct metadata {
	struct ctf_output out;
	FILE *file;
};

static void write_metadata(struct ctf_output *out, const char *text,
			   size_t size)
{
	struct metadata *metadata = container_of(out, struct metadata, out);

	CHECK(fwrite(text, 1, size, metadata->file) == size);
}

static void write_preamble(struct ctf_output *out, s64 clock_offset)
{
	char every_byte[256] = {};
	const struct ctf_env_entry env[] = {
		{ "every_byte", every_byte, 0 },
		{ "empty", "", 0 },
		{ "least", NULL, INT64_MIN },
		{ "most", NULL, INT64_MAX },
	};
	const struct ctf_trace trace = {
		.uuid = uuid,
		.clock = { "monotonic", "a \"clock\"", one_in(2) ? uuid : NULL,
			   1000000000, clock_offset },
		.env = env,
		.nr_env = ARRAY_SIZE(env),
	};

	for (int i = 1; i < 256; i++)
		every_byte[i - 1] = i;
	ctf_tsdl_trace(out, &trace);
}

int main(int argc, char **argv)
{
	struct metadata metadata = { .out.write = write_metadata };

	CHECK(argc == 4 && !chdir(argv[1]));
	prng.state = strtoull(argv[2], NULL, 10);
	metadata.file = fopen("metadata", "w");
	CHECK(metadata.file);

	write_preamble(&metadata.out, strtoll(argv[3], NULL, 10));
	printf("{\n");
	write_stream(&metadata.out, 0, CTF_HEADER_COMPACT, "compact");
	write_stream(&metadata.out, 7, CTF_HEADER_LARGE, "large");
	printf("}\n");
	CHECK(!fclose(metadata.file));
	return 0;
}
