// SPDX-License-Identifier: GPL-2.0
/* A box for each call, as wide as its share, on top of its caller's. It needs no script. */
#include <inttypes.h>

#include "tools/export/perfetto.h"
#include "tools/export/stacks.h"
#include "tools/read/formats.h"

/* In pixels. */
#define WIDTH 1200
#define MARGIN 10
#define TITLE_HEIGHT 40
#define ROW_HEIGHT 16
#define FONT_SIZE 12
#define LETTER_WIDTH 7.3
#define BOX_WIDTH_MIN 0.1

/**
 * struct drawing - one graph
 * @file: where it goes
 * @totals: in the order of their names, so that those under one box are neighbours
 * @weight: of them all
 * @is_time: as for write_flame_graph()
 * @bottom: of the lowest row
 */
struct drawing {
	FILE *file;
	struct stack_total **totals;
	uint64_t weight;
	bool is_time;
	size_t bottom;
};

static size_t height_of(const struct stack_total *total)
{
	return !!total->comm + total->count;
}

/* Row 0 is the one above the box that stands for all. */
static const char *name_in_row(const struct stack_total *total, size_t row)
{
	if (row >= height_of(total))
		return NULL;
	return total->comm && !row ? total->comm :
				     total->names[row - !!total->comm];
}

/* At most @letters of it. */
static void write_name(FILE *file, const char *name, long letters)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *markup = NULL;

	put_text(text, name);
	if (g_utf8_strlen(text->str, -1) > letters) {
		g_string_truncate(text, g_utf8_offset_to_pointer(text->str,
								 letters - 2) -
						text->str);
		g_string_append(text, "..");
	}
	markup = g_markup_escape_text(text->str, -1);
	fputs(markup, file);
}

static void write_weight(const struct drawing *drawing, uint64_t weight)
{
	if (drawing->is_time)
		fputs(spell_duration(weight).text, drawing->file);
	else
		fprintf(drawing->file, "%" PRIu64 " sample%s", weight,
			weight == 1 ? "" : "s");
}

/* A name keeps its shade. The kernel's are orange, and the programs' yellow or, blocked, blue. */
static unsigned int colour_of(const struct drawing *drawing, const char *name,
			      bool is_kernel)
{
	unsigned int shade = g_str_hash(name) % 48;

	if (is_kernel)
		return 0xf0963c + (shade << 8) + shade;
	return drawing->is_time ? 0x8cb4f0 + (shade << 16) + (shade << 8) :
				  0xf0c850 + (shade << 8) + shade;
}

static double pixels(const struct drawing *drawing, uint64_t weight)
{
	return (double)weight * (WIDTH - 2 * MARGIN) / MAX(drawing->weight, 1);
}

static void draw_box(const struct drawing *drawing, const char *name,
		     bool is_kernel, size_t level, uint64_t left,
		     uint64_t weight)
{
	double x = MARGIN + pixels(drawing, left);
	double width = pixels(drawing, weight);
	size_t y = drawing->bottom - (level + 1) * ROW_HEIGHT;
	long letters = (width - 4) / LETTER_WIDTH;
	FILE *file = drawing->file;

	fputs("<g><title>", file);
	write_name(file, name, LONG_MAX);
	fputs(" (", file);
	write_weight(drawing, weight);
	fprintf(file,
		", %.1f%%)</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"#%06x\"/>",
		100.0 * weight / MAX(drawing->weight, 1), x, y, width,
		ROW_HEIGHT - 1, colour_of(drawing, name, is_kernel));
	if (letters >= 3) {
		fprintf(file, "<text x=\"%.1f\" y=\"%zu\">", x + 3,
			y + FONT_SIZE);
		write_name(file, name, letters);
		fputs("</text>", file);
	}
	fputs("</g>\n", file);
}

/* The totals from @first to before @end have the same names below @row. */
static void draw_row(const struct drawing *drawing, size_t first, size_t end,
		     size_t row, uint64_t left)
{
	while (first < end) {
		const struct stack_total *total = drawing->totals[first];
		const char *name = name_in_row(total, row);
		uint64_t weight = 0;
		size_t next;

		for (next = first;
		     next < end &&
		     name_in_row(drawing->totals[next], row) == name;
		     next++)
			weight += drawing->totals[next]->weight;
		if (name && pixels(drawing, weight) >= BOX_WIDTH_MIN) {
			draw_box(drawing, name,
				 row >= !!total->comm + total->nr_user, row + 1,
				 left, weight);
			draw_row(drawing, first, next, row + 1, left);
		}
		left += weight;
		first = next;
	}
}

void write_flame_graph(FILE *file, const struct profile *profile, bool is_time)
{
	g_autoptr(GPtrArray) totals = profile_sorted(profile);
	struct drawing drawing = { file, (struct stack_total **)totals->pdata,
				   profile->weight, is_time, 0 };
	size_t rows = 0;

	for (unsigned int i = 0; i < totals->len; i++)
		rows = MAX(rows, height_of(drawing.totals[i]));
	drawing.bottom = TITLE_HEIGHT + (rows + 1) * ROW_HEIGHT;

	fprintf(file,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- " EXPORT_SIGNATURE
		" -->\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"%d\">\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		"<text x=\"%d\" y=\"%d\" text-anchor=\"middle\" font-size=\"16\">%s</text>\n",
		WIDTH, drawing.bottom + MARGIN, FONT_SIZE, WIDTH / 2,
		TITLE_HEIGHT / 2 + 4,
		is_time ? "Where threads were blocked" : "Where the CPUs were");
	draw_box(&drawing, "all", false, 0, 0, profile->weight);
	draw_row(&drawing, 0, totals->len, 0, 0);
	fputs("</svg>\n", file);
}
