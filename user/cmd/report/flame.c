// SPDX-License-Identifier: GPL-2.0
/*
 * A flame graph: cgroups at the bottom, and on each the stacks of its own tasks.
 * It holds no script, so it shows the same wherever an image can be shown.
 */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "cmd/report/print.h"
#include "util/text.h"

/* In pixels. */
#define WIDTH		1200
#define MARGIN		10
#define HEADING		56
#define ROW		17
#define CHARACTER	7.3	/* of the 12-pixel monospace font */
#define NARROWEST	0.1

/* A cgroup if @cgroup is set, and otherwise a frame. Positions are in hits. */
struct box {
	const struct view_cgroup *cgroup;
	u32 frame;
	size_t row;
	u64 start;
	u64 hits;
};

/* A stream on its way up the graph. */
struct climber {
	u32 stack;
	u32 frame;	/* at the level being laid out; INTERN_NONE above its top */
	u64 hits;
};

struct flame {
	const struct stacks *stacks;
	const struct stream *streams;
	double scale;	/* pixels a hit */
	u64 total;
	struct box *boxes;
	size_t count;
	size_t rows;
};

static bool add_box(struct flame *flame, struct box box)
{
	if (box.hits * flame->scale < NARROWEST)
		return false;
	*APPEND(flame->boxes, flame->count) = box;
	if (box.row >= flame->rows)
		flame->rows = box.row + 1;
	return true;
}

/* By name, so that two graphs of one program look alike. */
static int by_frame(const void *left, const void *right, void *stacks)
{
	u32 first = ((const struct climber *)left)->frame;
	u32 second = ((const struct climber *)right)->frame;

	if (first == second || first == INTERN_NONE || second == INTERN_NONE)
		return COMPARE(first, second);

	struct frame a = stacks_frame(stacks, first);
	struct frame b = stacks_frame(stacks, second);

	return strcmp(a.symbol, b.symbol) ?: strcmp(a.object, b.object) ?:
	       COMPARE(a.offset, b.offset);
}

/* The climbers share their frames below @level, and stand on @base. */
static void lay_out_frames(struct flame *flame, struct climber *climbers, size_t count,
			   size_t level, struct box base)
{
	struct box box = { .row = base.row + 1, .start = base.start };

	for (size_t i = 0; i < count; i++) {
		struct stack stack = stacks_get(flame->stacks, climbers[i].stack);

		climbers[i].frame = level < stack.depth ? stack.frames[level] : INTERN_NONE;
	}
	qsort_r(climbers, count, sizeof(*climbers), by_frame, (void *)flame->stacks);

	for (size_t first = 0, end = 0; first < count; first = end, box.start += box.hits) {
		box.frame = climbers[first].frame;
		for (box.hits = 0; end < count && climbers[end].frame == box.frame; end++)
			box.hits += climbers[end].hits;
		if (box.frame != INTERN_NONE && add_box(flame, box))
			lay_out_frames(flame, climbers + first, end - first, level + 1, box);
	}
}

static u64 sum_hits(const struct flame *flame, size_t first, size_t end)
{
	u64 hits = 0;

	while (first < end)
		hits += flame->streams[first++].hits;
	return hits;
}

static u64 lay_out_cgroup(struct flame *flame, const struct view_cgroup *cgroup, size_t row,
			  u64 start)
{
	struct box box = { cgroup, 0, row, start, sum_hits(flame, cgroup->first, cgroup->end) };
	size_t count = cgroup->below - cgroup->first;

	if (!add_box(flame, box))
		return box.hits;

	struct climber *climbers = xcalloc(count, sizeof(*climbers));

	for (size_t i = 0; i < count; i++) {
		const struct stream *stream = &flame->streams[cgroup->first + i];

		climbers[i] = (struct climber){ .stack = stream->stack, .hits = stream->hits };
		start += stream->hits;
	}
	lay_out_frames(flame, climbers, count, 0, box);
	free(climbers);

	for (const struct view_cgroup *child = cgroup + 1; child < cgroup->next; child = child->next)
		start += lay_out_cgroup(flame, child, row + 1, start);
	return box.hits;
}

/* Safe text holds nothing that XML forbids. Text that needs more than @room is cut. */
static void put_text(FILE *out, const char *safe, size_t room)
{
	bool cut = text_length(safe) > room;

	for (size_t left = cut ? room - 2 : room; *safe; safe++) {
		if ((*safe & 0xc0) != 0x80 && !left--)
			break;
		if (strchr("<>&\"'", *safe))
			fprintf(out, "&#%d;", *safe);
		else
			fputc(*safe, out);
	}
	fputs(cut ? ".." : "", out);
}

/* Blue for cgroups, orange for the kernel and yellow for programs; the shade tells names apart. */
static u32 color(const struct flame *flame, const struct box *box, const char *name)
{
	u32 shade = crc32_z(0, (const u8 *)name, strlen(name)) % 40;

	if (box->cgroup)
		return 0x90b4ec + shade / 2 * 0x010100;
	if (frame_in_kernel(stacks_frame(flame->stacks, box->frame)))
		return 0xf59050 + shade * 0x000101;
	return 0xf2c860 + shade * 0x000101;
}

static void draw_box(FILE *out, const struct flame *flame, const struct box *box,
		     const char *name, const char *label)
{
	double x = MARGIN + box->start * flame->scale;
	double width = box->hits * flame->scale;
	size_t y = HEADING + (flame->rows - 1 - box->row) * ROW;

	fprintf(out, "<g class=\"%s\"><title>", box->cgroup ? "cgroup" : "frame");
	put_text(out, label, -1);
	fprintf(out, " (%llu hits, %.2f%%)</title>", box->hits, 100.0 * box->hits / flame->total);
	fprintf(out, "<rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"#%06x\"/>",
		x, y, width, ROW - 1, color(flame, box, name));
	if (width >= 4 * CHARACTER) {
		/* The inner viewport clips letters that are wider than we reckon. */
		fprintf(out, "<svg x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\">",
			x, y, width, ROW - 1);
		fputs("<text x=\"3\" y=\"12\">", out);
		put_text(out, name, (width - 6) / CHARACTER);
		fputs("</text></svg>", out);
	}
	fputs("</g>\n", out);
}

static void draw(FILE *out, const struct flame *flame, const struct box *box)
{
	if (box->cgroup) {
		const char *path = box->cgroup->path;
		const char *slash = box->row ? strrchr(path, '/') : NULL;
		const char *container = box->cgroup->names[NAME_CONTAINER];

		draw_box(out, flame, box, container ?: slash ? slash + 1 : path, path);
		return;
	}

	char *name = frame_name(stacks_frame(flame->stacks, box->frame));
	char *label = frame_label(stacks_frame(flame->stacks, box->frame));

	draw_box(out, flame, box, name, label);
	free(label);
	free(name);
}

static void draw_heading(FILE *out, const struct report *report, size_t height)
{
	char *summary = profile_summary(&report->view->profile);

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	      "<svg xmlns=\"http://www.w3.org/2000/svg\" font-family=\"monospace\" font-size=\"12\"\n",
	      out);
	fprintf(out, "     width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\">\n",
		WIDTH, height, WIDTH, height);
	fputs("<style>g rect { stroke: white; stroke-width: 0.3 } g:hover rect { stroke: black }</style>\n"
	      "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n", out);
	fprintf(out, "<text x=\"%d\" y=\"22\" font-size=\"16\">cgroup ", MARGIN);
	put_text(out, report->cgroup->path, 112);
	fprintf(out, "</text>\n<text x=\"%d\" y=\"42\">", MARGIN);
	put_text(out, summary, -1);
	fputs("</text>\n", out);
	free(summary);
}

void report_svg(FILE *out, const struct report *report)
{
	const struct profile *profile = &report->view->profile;
	struct flame flame = { .stacks = report->view->stacks, .streams = profile->streams };

	flame.total = sum_hits(&flame, report->cgroup->first, report->cgroup->end);
	flame.scale = (double)(WIDTH - 2 * MARGIN) / (flame.total ?: 1);
	lay_out_cgroup(&flame, report->cgroup, 0, 0);

	draw_heading(out, report, HEADING + flame.rows * ROW + MARGIN);
	for (size_t i = 0; i < flame.count; i++)
		draw(out, &flame, &flame.boxes[i]);
	fputs("</svg>\n", out);
	free(flame.boxes);
}
