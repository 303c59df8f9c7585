// SPDX-License-Identifier: GPL-2.0
/*
 * Verifies bytecode in one pass, and turns it into instructions. Only its form
 * is checked here. Types are left to binding, because lttng-tools expects even
 * a filter that can never be true to be accepted.
 */
#include "lib/filter/bound.h"

/* The least code that a reference and a subscript take, in bytes. */
#define REFERENCE_SIZE 3
#define SUBSCRIPT_SIZE 9
/* One byte of input yields at most this many bytes of names and literals. */
#define TEXT_GROWTH 3

#define CUT_SHORT "an instruction is cut short"

/* There is one for each byte of code, since a jump may target any. */
struct label {
	/* The stack's depth after a jump to here; 0 if there is none. */
	u8 depth;
	u16 instruction;
};

struct loader {
	struct bytecode *bytecode;
	const u8 *data;
	u32 size;
	u32 code_size;
	bool is_capture;
	/* Offsets in @data of the next opcode and the next name. */
	u32 code;
	u32 table;
	/* The next free places in the bytecode's @texts and @subscripts. */
	char *text;
	u64 *subscript;

	u32 depth;
	struct label *labels;
	u32 pending_labels;
	/* Instructions emitted since the last jump target or cast. */
	u32 block_length;
};

/* Functions that return a string give what is wrong, or NULL. */

/* The next @size bytes of code, or NULL. */
static const u8 *take(struct loader *loader, u32 size)
{
	if (size > loader->code_size - loader->code)
		return NULL;
	loader->code += size;
	return loader->data + loader->code - size;
}

static bool take_opcode(struct loader *loader, enum opcode opcode)
{
	return loader->code < loader->code_size &&
	       loader->data[loader->code] == opcode && take(loader, 1);
}

static struct instruction *last_insn(const struct loader *loader)
{
	return &loader->bytecode
			->instructions[loader->bytecode->instruction_count - 1];
}

static const char *emit(struct loader *loader, enum opcode opcode, u32 pops,
			u32 pushes)
{
	if (loader->depth < pops)
		return "an operator lacks an operand";
	loader->depth += pushes - pops;
	if (loader->depth > BYTECODE_MAX_DEPTH)
		return "operands nest more than " __stringify(
			BYTECODE_MAX_DEPTH) " deep";

	loader->bytecode->instruction_count++;
	loader->block_length++;
	last_insn(loader)->opcode = opcode;
	return NULL;
}

/* Appends to the current text: the next call overwrites the NUL. */
static void add_text(struct loader *loader, const char *text)
{
	size_t length = strlen(text);

	memcpy(loader->text, text, length + 1);
	loader->text += length;
}

/*
 * Adds the name that goes with the opcode just taken. The table has one entry
 * for each use, in the order of the code.
 */
static const char *add_name(struct loader *loader, bool is_member)
{
	u32 use_offset = loader->code - 1, start = loader->table + sizeof(u16);
	const u8 *operand = take(loader, sizeof(u16));
	const char *name;

	if (!operand)
		return CUT_SHORT;
	if (start >= loader->size ||
	    !memchr(loader->data + start, 0, loader->size - start))
		return "a name is missing";
	if (load_unaligned(u16, loader->data + loader->table) != use_offset ||
	    (is_member &&
	     load_unaligned(u16, operand) != start - loader->code_size))
		return "the names do not follow the code";

	name = (const char *)loader->data + start;
	if (strpbrk(name, "[]"))
		return "a name holds a bracket";
	loader->table = start + strlen(name) + 1;
	add_text(loader, name);
	return NULL;
}

static const char *add_subscript(struct loader *loader)
{
	const u8 *operand = take(loader, sizeof(u64));

	if (!operand)
		return CUT_SHORT;
	*loader->subscript = load_unaligned(u64, operand);
	loader->text += sprintf(loader->text, "[%llu]", *loader->subscript++);
	return NULL;
}

/* The long form of a reference: a root, then members and subscripts. */
static const char *add_path(struct loader *loader, enum opcode root)
{
	const size_t prefix = strlen(CONTEXT_PREFIX);
	const char *fault;
	char *name;

	if (!take_opcode(loader, OP_MEMBER))
		return "a root lacks a member";
	if (root != OP_PAYLOAD_ROOT)
		add_text(loader,
			 root == OP_CONTEXT_ROOT ? CONTEXT_PREFIX : "$app.");
	name = loader->text;
	fault = add_name(loader, true);

	/* Some clients of liblttng-ctl give the prefix themselves. */
	if (!fault && root == OP_CONTEXT_ROOT &&
	    !strncmp(name, CONTEXT_PREFIX, prefix)) {
		memmove(name - prefix, name, strlen(name) + 1);
		loader->text -= prefix;
	}

	while (!fault) {
		if (take_opcode(loader, OP_MEMBER)) {
			add_text(loader, ".");
			fault = add_name(loader, true);
		} else if (take_opcode(loader, OP_INDEX)) {
			fault = add_subscript(loader);
		} else if (take_opcode(loader, OP_READ) || loader->is_capture) {
			break;
		} else {
			fault = "a reference is not read";
		}
	}
	return fault;
}

static const char *load_reference(struct loader *loader, enum opcode opcode)
{
	struct bytecode *bytecode = loader->bytecode;
	struct reference *reference =
		&bytecode->references[bytecode->reference_count];
	const char *fault = emit(loader, OP_FIELD, 0, 1);

	if (fault)
		return fault;
	last_insn(loader)->reference = reference;
	reference->name = loader->text;
	reference->subscripts = loader->subscript;
	bytecode->reference_count++;

	if (opcode == OP_FIELD || opcode == OP_CONTEXT)
		fault = add_name(loader, false);
	else
		fault = add_path(loader, opcode);
	loader->text++;
	return fault;
}

static const char *load_text(struct loader *loader, enum opcode opcode)
{
	const char *text = (const char *)loader->data + loader->code;
	size_t length = strnlen(text, loader->code_size - loader->code);
	const char *fault = take(loader, length + 1) ?
				    emit(loader, opcode, 0, 1) :
				    CUT_SHORT;

	if (fault)
		return fault;
	last_insn(loader)->text = loader->text;
	last_insn(loader)->length = length;
	add_text(loader, text);
	loader->text++;
	return NULL;
}

static const char *load_number(struct loader *loader, enum opcode opcode)
{
	const u8 *operand = take(loader, sizeof(s64));
	const char *fault = operand ? emit(loader, opcode, 0, 1) : CUT_SHORT;

	if (!fault)
		last_insn(loader)->number = load_unaligned(s64, operand);
	return fault;
}

/* Folds the sign into a literal: "-2" must be one instruction to be fused. */
static const char *load_sign(struct loader *loader, enum opcode opcode)
{
	u64 number;

	if (!loader->block_length || last_insn(loader)->opcode != OP_NUMBER)
		return emit(loader, opcode, 1, 1);
	number = last_insn(loader)->number;
	last_insn(loader)->number = opcode == OP_NEGATE ? -number : ~number;
	return NULL;
}

static void resolve_escapes(struct instruction *string)
{
	const char *from = string->text;

	for (string->length = 0; *from && *from != '*'; from++) {
		if (*from == '\\' && from[1])
			from++;
		string->text[string->length++] = *from;
	}
	string->is_prefix = *from == '*';
}

static bool may_be_text(const struct instruction *instruction)
{
	return instruction->opcode == OP_FIELD ||
	       is_text_literal(instruction->opcode);
}

static const char *load_comparison(struct loader *loader, enum opcode opcode)
{
	const char *fault = emit(loader, opcode, 2, 1);
	struct instruction *left, *right;

	if (fault || loader->block_length < 3)
		return fault;
	left = last_insn(loader) - 2;
	right = left + 1;
	if (!may_be_text(left) || !may_be_text(right))
		return NULL;

	left->starts_pair = true;
	if (left->opcode == OP_STRING && right->opcode != OP_GLOB)
		resolve_escapes(left);
	if (right->opcode == OP_STRING && left->opcode != OP_GLOB)
		resolve_escapes(right);
	return NULL;
}

static const char *load_jump(struct loader *loader, enum opcode opcode)
{
	const u8 *operand = take(loader, sizeof(u16));
	const char *fault = operand ? emit(loader, opcode, 1, 0) : CUT_SHORT;
	struct label *label;
	u16 target;

	if (fault)
		return fault;
	target = load_unaligned(u16, operand);
	if (target < loader->code || target >= loader->code_size)
		return "a jump goes backward or out of the code";

	/* A jump that is taken keeps its operand. */
	label = &loader->labels[target];
	if (!label->depth)
		loader->pending_labels++;
	else if (label->depth != loader->depth + 1)
		return "a jump unbalances the stack";
	label->depth = loader->depth + 1;
	last_insn(loader)->target = target;
	loader->bytecode->jump_count++;
	return NULL;
}

static const char *resolve_label(struct loader *loader)
{
	struct label *label = &loader->labels[loader->code];

	if (!label->depth)
		return NULL;
	label->instruction = loader->bytecode->instruction_count;
	loader->pending_labels--;
	loader->block_length = 0;
	return label->depth == loader->depth ? NULL :
					       "a jump unbalances the stack";
}

static const char *load_instruction(struct loader *loader)
{
	enum opcode opcode = loader->data[loader->code++];

	switch (opcode) {
	case OP_FIELD:
	case OP_CONTEXT:
	case OP_CONTEXT_ROOT:
	case OP_APPLICATION_ROOT:
	case OP_PAYLOAD_ROOT:
		return load_reference(loader, opcode);
	case OP_STRING:
	case OP_GLOB:
		return load_text(loader, opcode);
	case OP_NUMBER:
	case OP_FLOAT:
		return load_number(loader, opcode);
	case OP_NEGATE:
	case OP_BIT_NOT:
		return load_sign(loader, opcode);
	case OP_NOT:
		return emit(loader, opcode, 1, 1);
	case OP_TO_NUMBER:
	case OP_FLOAT_TO_NUMBER:
		/* Emit nothing: binding demands a number outside a pair. */
		loader->block_length = 0;
		return loader->depth ? NULL : "an operator lacks an operand";
	case OP_SHIFT_RIGHT ... OP_BIT_XOR:
		return emit(loader, opcode, 2, 1);
	case OP_EQUAL ... OP_AT_MOST:
		return load_comparison(loader, opcode);
	case OP_AND:
	case OP_OR:
		return load_jump(loader, opcode);
	case OP_RETURN:
		if (loader->code != loader->code_size)
			return "code follows the end";
		return emit(loader, opcode, 1, 0);
	default:
		return "an opcode is unknown or out of place";
	}
}

static const char *load_program(struct loader *loader)
{
	struct bytecode *bytecode = loader->bytecode;
	struct instruction *instruction;

	while (loader->code < loader->code_size) {
		const char *fault = resolve_label(loader) ?:
					    load_instruction(loader);

		if (fault)
			return fault;
	}
	if (last_insn(loader)->opcode != OP_RETURN || loader->depth)
		return "the code does not end by returning its only value";
	if (loader->pending_labels)
		return "a jump lands inside an instruction";
	if (loader->table != loader->size)
		return "a name is not used";
	if (loader->is_capture &&
	    (bytecode->instruction_count != 2 || !bytecode->reference_count))
		return "a capture is not just a reference";

	for (instruction = bytecode->instructions;
	     instruction < last_insn(loader); instruction++) {
		if (instruction->opcode == OP_AND ||
		    instruction->opcode == OP_OR)
			instruction->target =
				loader->labels[instruction->target].instruction;
	}
	return NULL;
}

/* Orders references by name, without regard to subscripts. */
static int compare_paths(const void *left, const void *right)
{
	const char *a = (*(struct reference *const *)left)->name;
	const char *b = (*(struct reference *const *)right)->name;

	for (; *a && *a == *b; a++, b++) {
		if (*a == '[') {
			a = strchr(a, ']');
			b = strchr(b, ']');
		}
	}
	return *a - *b;
}

static int number_paths(struct bytecode *bytecode)
{
	u32 count = bytecode->reference_count, i;
	struct reference **sorted;

	if (!count)
		return 0;
	sorted = kvcalloc(count, sizeof(*sorted), GFP_KERNEL);
	if (!sorted)
		return -ENOMEM;
	for (i = 0; i < count; i++)
		sorted[i] = &bytecode->references[i];
	sort(sorted, count, sizeof(*sorted), compare_paths, NULL);

	for (i = 0; i < count; i++) {
		if (!i || compare_paths(&sorted[i - 1], &sorted[i]))
			bytecode->path_count++;
		sorted[i]->path = bytecode->path_count - 1;
	}
	kvfree(sorted);
	return 0;
}

/* Sized for the worst case, plus one entry for a truncated instruction. */
static struct bytecode *alloc_bytecode(u32 size, u32 code_size)
{
	struct bytecode *bytecode = kvzalloc(sizeof(*bytecode), GFP_KERNEL);

	if (!bytecode)
		return NULL;
	bytecode->instructions =
		kvcalloc(code_size, sizeof(struct instruction), GFP_KERNEL);
	bytecode->references = kvcalloc(code_size / REFERENCE_SIZE + 1,
					sizeof(struct reference), GFP_KERNEL);
	bytecode->subscripts = kvcalloc(code_size / SUBSCRIPT_SIZE + 1,
					sizeof(u64), GFP_KERNEL);
	bytecode->texts = kvcalloc(size + 1, TEXT_GROWTH, GFP_KERNEL);
	if (bytecode->instructions && bytecode->references &&
	    bytecode->subscripts && bytecode->texts)
		return bytecode;
	kt_bytecode_free(bytecode);
	return NULL;
}

int kt_bytecode_load(const u8 *data, u32 size, u32 code_size, bool is_capture,
		     struct bytecode **loaded, const char **reason)
{
	struct loader loader = {
		.data = data,
		.size = size,
		.code_size = code_size,
		.is_capture = is_capture,
		.table = code_size,
	};
	int err = -ENOMEM;

	*reason = NULL;
	if (size > BYTECODE_MAX_SIZE)
		*reason = "it is longer than " __stringify(
			BYTECODE_MAX_SIZE) " bytes";
	else if (!code_size || code_size > size)
		*reason = "the code is empty, or longer than the whole";
	if (*reason)
		return -EINVAL;

	loader.bytecode = alloc_bytecode(size, code_size);
	loader.labels = kvcalloc(code_size, sizeof(struct label), GFP_KERNEL);
	if (loader.bytecode && loader.labels) {
		loader.text = loader.bytecode->texts;
		loader.subscript = loader.bytecode->subscripts;
		*reason = load_program(&loader);
		err = *reason ? -EINVAL : number_paths(loader.bytecode);
	}
	kvfree(loader.labels);

	if (!err && !is_capture)
		err = kt_bytecode_fuse(loader.bytecode);
	if (err)
		kt_bytecode_free(loader.bytecode);
	else
		*loaded = loader.bytecode;
	return err;
}

void kt_bytecode_free(struct bytecode *bytecode)
{
	if (!bytecode)
		return;
	kvfree(bytecode->instructions);
	kvfree(bytecode->references);
	kvfree(bytecode->tests);
	kvfree(bytecode->subscripts);
	kvfree(bytecode->texts);
	kvfree(bytecode);
}
