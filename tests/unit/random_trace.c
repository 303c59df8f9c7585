// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: random_trace DIRECTORY SEED CLOCK_FREQUENCY CLOCK_OFFSET
 *
 * Writes the data streams of random types and values, and their metadata in
 * both languages. Prints what a reader should find as a Python literal, which
 * read_back.py compares.
 */
#include <unistd.h>

#include "lib/ctf/bits.h"
#include "lib/ctf/language.h"
#include "tests/unit/random_types.h"

#define NR_CLASSES 40
#define NR_PACKETS 8
#define EVENTS_PER_PACKET 16

static const u8 uuid[CTF_UUID_SIZE] = { 0xf0, 1, 2, 3, 4, 5, 6, 7, 8, 9 };

/*
 * Values. Each is written to the packet, and printed as a tuple: its kind, its
 * attributes, and what the function for that kind adds.
 */

static struct ctf_writer writer;

/* What the nearest struct's selectors hold. */
struct choices {
	u64 length;
	const char *label;
	bool flag;
};

static void print_sized(const char *bytes, size_t size)
{
	printf("b'");
	while (size--)
		printf("\\x%02x", (u8)*bytes++);
	printf("'");
}

static void print_bytes(const char *text)
{
	print_sized(text, strlen(text));
}

static void begin_value(const char *kind, const struct ctf_type *type)
{
	printf("('%s', [", kind);
	for (u32 i = 0; i < type->nr_attributes; i++) {
		const struct ctf_attribute *attribute = &type->attributes[i];

		printf("(");
		print_bytes(attribute->space);
		printf(", ");
		print_bytes(attribute->name);
		printf(", ");
		if (attribute->text)
			print_bytes(attribute->text);
		else
			printf("%lld", attribute->number);
		printf("), ");
	}
	printf("], ");
}

static bool is_mapped(const struct ctf_type *type,
		      const struct ctf_mapping *mapping, u64 value)
{
	u64 first = mapping->first, span = mapping->last - first;

	if (type->kind == CTF_BIT_ARRAY)
		return value >> first & UINT64_MAX >> (63 - span);
	return value - first <= span;
}

static void write_number(const char *kind, const struct ctf_type *type,
			 u64 value)
{
	kt_ctf_write_number(&writer, type, value);
	begin_value(kind, type);
	printf(type->is_signed ? "%lld, %u, [" : "%llu, %u, [", value,
	       ctf_base(type));
	for (u32 i = 0; i < type->count; i++) {
		if (is_mapped(type, &type->mappings[i], value)) {
			print_bytes(type->mappings[i].label);
			printf(", ");
		}
	}
	printf("]");
}

static u64 random_value(const struct ctf_type *type)
{
	return value_at(type, between(0, last_rank(type)));
}

static bool write_bool(const char *kind, const struct ctf_type *type)
{
	u64 value = one_in(2) ? random_value(type) & INT64_MAX : below(2);

	write_number(kind, type, value);
	return value;
}

static void write_float(const struct ctf_type *type)
{
	union {
		float narrow;
		double wide;
		u32 narrow_bits;
		u64 wide_bits;
	} real = { .wide = (double)(s64)prng_next(&prng) / (1 + below(1e15)) };

	begin_value("real", type);
	if (type->bits == 32) {
		real.narrow = real.wide;
		kt_ctf_write_number(&writer, type, real.narrow_bits);
		printf("%.17e", real.narrow);
	} else {
		kt_ctf_write_number(&writer, type, real.wide_bits);
		printf("%.17e", real.wide);
	}
}

/* After the value's labels come all ranges, since CTF 1.8 leaves some out. */
static void write_labelled(const struct ctf_type *type)
{
	const struct ctf_mapping *chosen = &type->mappings[below(type->count)];

	write_number("enum", type,
		     one_in(4) ? random_value(type) :
				 between(chosen->first, chosen->last));
	printf(", [");
	for (u32 i = 0; i < type->count; i++) {
		printf("(");
		print_bytes(type->mappings[i].label);
		printf(", %lld, %lld), ", type->mappings[i].first,
		       type->mappings[i].last);
	}
	printf("]");
}

/* Returns one of the value's labels. */
static const char *write_tag(const struct ctf_type *type)
{
	const struct ctf_mapping *chosen = &type->mappings[below(type->count)];

	write_number("tag", type, between(chosen->first, chosen->last));
	return chosen->label;
}

static void write_string(const struct ctf_type *type)
{
	char text[MAX_TEXT + 1];

	kt_ctf_write_string(&writer, random_text(text, 1 + below(MAX_TEXT)));
	begin_value("text", type);
	print_bytes(text);
}

static void write_blob(const struct ctf_type *type, u64 size)
{
	u64 bytes = one_in(4) ? 0 : prng_next(&prng);

	kt_ctf_write_bytes(&writer, &bytes, size);
	begin_value("blob", type);
	print_sized((const char *)&bytes, size);
	printf(", ");
	print_bytes(type->media_type ?: "application/octet-stream");
}

static void write_value(const struct ctf_type *type,
			const struct choices *choices);

static void write_elements(const struct ctf_type *type, u64 count,
			   const struct choices *choices)
{
	char text[MAX_ELEMENTS + 1];

	if (ctf_is_text(type)) {
		kt_ctf_write_bytes(&writer, random_text(text, count), count);
		begin_value("text", type);
		print_bytes(text);
		return;
	}
	begin_value("list", type);
	printf("[");
	while (count--)
		write_value(type->element, choices);
	printf("]");
}

static void write_selector(const struct ctf_field *field,
			   struct choices *choices)
{
	const struct ctf_type *type = &field->type;

	if (type->kind == CTF_ENUM) {
		choices->label = write_tag(type);
	} else if (type->kind == CTF_BOOL) {
		choices->flag = write_bool(
			field[1].type.kind == CTF_OPTIONAL ? "bool" : "flag",
			type);
	} else {
		choices->length = below(MAX_ELEMENTS + 1) & last_rank(type);
		write_number("integer", type, choices->length);
	}
	printf("), ");
}

static void write_struct(const struct ctf_type *type)
{
	struct choices choices = {};

	begin_value("struct", type);
	printf("{");
	for (u32 i = 0; i < type->count; i++) {
		const struct ctf_field *field = &type->fields[i];

		print_bytes(field->name);
		printf(": ");
		if (kt_ctf_is_selector(type, field))
			write_selector(field, &choices);
		else
			write_value(&field->type, &choices);
	}
	printf("}");
}

static void write_value(const struct ctf_type *type,
			const struct choices *choices)
{
	u64 count;

	kt_ctf_write_padding(&writer, kt_ctf_align(type));
	switch (type->kind) {
	case CTF_INTEGER:
		write_number("integer", type, random_value(type));
		break;
	case CTF_VARINT:
		write_number("varint", type, random_value(type));
		break;
	case CTF_BIT_ARRAY:
		write_number("bits", type, random_value(type));
		break;
	case CTF_BOOL:
		write_bool("bool", type);
		break;
	case CTF_FLOAT:
		write_float(type);
		break;
	case CTF_ENUM:
		write_labelled(type);
		break;
	case CTF_STRING:
		write_string(type);
		break;
	case CTF_ARRAY:
	case CTF_SEQUENCE:
	case CTF_BLOB:
		count = ctf_has_fixed_length(type) ? type->count :
						     choices->length;
		if (type->kind == CTF_BLOB)
			write_blob(type, count);
		else
			write_elements(type, count, choices);
		break;
	case CTF_STRUCT:
		write_struct(type);
		break;
	case CTF_VARIANT:
		begin_value("variant", type);
		print_bytes(choices->label);
		printf(", ");
		write_value(&kt_ctf_find_field(type, type->count,
					       choices->label)
				     ->type,
			    choices);
		break;
	case CTF_OPTIONAL:
		begin_value("optional", type);
		if (choices->flag)
			write_value(type->element, choices);
		break;
	}
	printf("), ");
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
	struct ctf_type context;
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
		kt_ctf_write_bytes(&writer, bytes, header->short_size);
	} else {
		ctf_put_extended_header(bytes, header, stream->time);
		kt_ctf_write_bytes(&writer, bytes, ctf_extended_size(header));
	}

	printf("{'id': %u, 'time': %llu, 'name': ", header->id, stream->time);
	print_bytes(class->name);
	printf(", 'context': ");
	write_value(&stream->context, NULL);
	kt_ctf_write_padding(&writer, BITS_PER_BYTE);
	printf("'payload': ");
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
	kt_ctf_write_bytes(&writer, &header, sizeof(header));
	for (int i = 0; i < EVENTS_PER_PACKET; i++)
		write_event(stream);

	memcpy(header.uuid, uuid, sizeof(uuid));
	header.timestamp_end = stream->time;
	header.content_size = ctf_writer_size(&writer) * BITS_PER_BYTE;
	kt_ctf_write_padding(&writer, 4096 * BITS_PER_BYTE);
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

static struct metadata {
	const struct ctf_language *language;
	const char *path;
	struct ctf_output out;
	FILE *file;
} metadatas[] = {
	{ .language = &kt_ctf_tsdl, .path = "metadata.1" },
	{ .language = &kt_ctf_json, .path = "metadata.2" },
};

#define for_each_metadata(m)                 \
	for (struct metadata *m = metadatas; \
	     m < metadatas + ARRAY_SIZE(metadatas); m++)

/* The attributes that readers know, in either language. */
static void add_known_attributes(struct ctf_type *payload)
{
	static const char *const levels[] = { "emergency", "info", "debug:line",
					      "debug" };
	struct ctf_attribute *list = allocate(2 * sizeof(*list));

	list[0] = (struct ctf_attribute){ CTF_LTTNG_SPACE, "log-level",
					  levels[below(ARRAY_SIZE(levels))],
					  0 };
	list[1] = (struct ctf_attribute){ CTF_LTTNG_SPACE, "emf-uri",
					  new_text(), 0 };
	payload->attributes = list;
	payload->nr_attributes = 2;
}

static void write_stream(u32 id, enum ctf_header_form form, const char *path)
{
	struct stream stream = { .id = id,
				 .time = below(1ULL << 50),
				 .context = random_payload() };
	const struct ctf_stream declaration = { id, form, "board",
						&stream.context };
	FILE *file = fopen(path, "w");

	CHECK(file);
	for_each_metadata(m)
		m->language->stream(&m->out, &declaration);
	for (unsigned int i = 0; i < NR_CLASSES; i++) {
		struct event_class *class = &stream.classes[i];

		class->name = new_text();
		class->payload = random_payload();
		if (one_in(4))
			add_known_attributes(&class->payload);
		ctf_event_header_init(&class->header, form, class_id(i));
		for_each_metadata(m)
			m->language->event(&m->out, id, class->header.id,
					   class->name, &class->payload);
	}

	printf("(%u, %u, %u): [\n", id, 100 + id, 200 + id);
	for (u64 number = 0; number < NR_PACKETS; number++)
		write_packet(&stream, number, file);
	printf("],\n");
	CHECK(!fclose(file));
}

static void write_metadata(struct ctf_output *out, const char *text,
			   size_t size)
{
	struct metadata *metadata = container_of(out, struct metadata, out);

	CHECK(fwrite(text, 1, size, metadata->file) == size);
}

static void write_preamble(u64 frequency, s64 offset)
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
		.clock = { "board", "a \"clock\"", one_in(2) ? uuid : NULL,
			   frequency, offset },
		.env = env,
		.nr_env = ARRAY_SIZE(env),
	};

	for (int i = 1; i < 256; i++)
		every_byte[i - 1] = i;
	for_each_metadata(m)
		m->language->trace(&m->out, &trace);
}

int main(int argc, char **argv)
{
	CHECK(argc == 5 && !chdir(argv[1]));
	prng.state = strtoull(argv[2], NULL, 10);
	for_each_metadata(m) {
		m->out.write = write_metadata;
		m->file = fopen(m->path, "w");
		CHECK(m->file);
	}

	write_preamble(strtoull(argv[3], NULL, 10), strtoll(argv[4], NULL, 10));
	printf("{\n");
	write_stream(0, CTF_HEADER_COMPACT, "compact");
	write_stream(7, CTF_HEADER_LARGE, "large");
	printf("}\n");
	for_each_metadata(m)
		CHECK(!fclose(m->file));
	return 0;
}
