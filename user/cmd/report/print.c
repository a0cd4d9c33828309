// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "cmd/report/print.h"
#include "util/text.h"

typedef void cgroup_printer(FILE *out, const struct report *report,
			    const struct view_cgroup *cgroup, const struct ranking *ranking);

static void print_cgroups(FILE *out, const struct report *report, const struct view_cgroup *end,
			  cgroup_printer *print)
{
	struct ranking ranking = {};

	for (const struct view_cgroup *cgroup = report->cgroup; cgroup < end; cgroup++) {
		if (ferror(out))
			break;
		rank_streams(&ranking, report->view, cgroup, report->limits);
		print(out, report, cgroup, &ranking);
	}
	ranking_free(&ranking);
}

static void text_cgroup(FILE *out, const struct report *report, const struct view_cgroup *cgroup,
			const struct ranking *ranking)
{
	const struct stacks *stacks = report->view->profile.stacks;
	int width = snprintf(NULL, 0, "%llu", ranking->total);
	u64 rest = ranking->total;

	fprintf(out, "\n[ %s ]  samples: %llu, hits: %llu, streams: %zu\n", cgroup->path,
		ranking->samples, ranking->total, ranking->count);
	for (size_t i = 0; i < ranking->hot && !ferror(out); i++) {
		u32 number = ranking->stacks[i];
		struct stack stack = stacks_get(stacks, number);
		int indent = 0;

		fprintf(out, "\n%7.2f%%  %*llu  ", ranking_percent(ranking, number), width,
			ranking->hits[number]);
		for (size_t level = stack.depth; level--; indent = width + 12) {
			char *label = frame_label(stacks_frame(stacks, stack.frames[level]));

			fprintf(out, "%*s%s\n", indent, "", label);
			free(label);
		}
		rest -= ranking->hits[number];
	}
	if (rest)
		fprintf(out, "\n%7.2f%%  %*llu  (streams not shown: %zu)\n",
			100.0 * rest / ranking->total, width, rest, ranking->count - ranking->hot);
}

void report_text(FILE *out, const struct report *report)
{
	char *summary = profile_summary(&report->view->profile);

	fprintf(out, "# %s\n", summary);
	free(summary);
	print_cgroups(out, report, report->end, text_cgroup);
}

static void folded_cgroup(FILE *out, const struct report *report, const struct view_cgroup *cgroup,
			  const struct ranking *ranking)
{
	const struct stacks *stacks = report->view->profile.stacks;

	for (size_t i = 0; i < ranking->hot && !ferror(out); i++) {
		struct stack stack = stacks_get(stacks, ranking->stacks[i]);

		for (size_t level = 0; level < stack.depth; level++) {
			char *name = frame_name(stacks_frame(stacks, stack.frames[level]));

			/* The format has no way to quote its separator. */
			for (char *c = strchr(name, ';'); c; c = strchr(c, ';'))
				*c = ':';
			fputs(name, out);
			fputc(level + 1 < stack.depth ? ';' : ' ', out);
			free(name);
		}
		fprintf(out, "%llu\n", ranking->hits[ranking->stacks[i]]);
	}
}

void report_folded(FILE *out, const struct report *report)
{
	print_cgroups(out, report, report->cgroup + 1, folded_cgroup);
}

static void json_text(FILE *out, const char *before, const char *safe)
{
	char *escaped = xmalloc(TEXT_JSON_SIZE(strlen(safe)));

	text_json_copy(escaped, safe);
	fprintf(out, "%s\"%s\"", before, escaped);
	free(escaped);
}

static void json_frame(FILE *out, struct frame frame)
{
	json_text(out, "{\"object\": ", frame.object);
	if (*frame.symbol)
		json_text(out, ", \"symbol\": ", frame.symbol);
	if (frame.offset)
		fprintf(out, ", \"offset\": %llu", frame.offset);
	fputc('}', out);
}

static void json_cgroup(FILE *out, const struct report *report, const struct view_cgroup *cgroup,
			const struct ranking *ranking)
{
	const struct stacks *stacks = report->view->profile.stacks;

	fputs(cgroup == report->cgroup ? "\n" : ",\n", out);
	json_text(out, "  {\"cgroup\": ", cgroup->path);
	fprintf(out, ", \"samples\": %llu, \"hits\": %llu, \"stream_count\": %zu, \"streams\": [",
		ranking->samples, ranking->total, ranking->count);
	for (size_t i = 0; i < ranking->hot && !ferror(out); i++) {
		u32 number = ranking->stacks[i];
		struct stack stack = stacks_get(stacks, number);

		fprintf(out, "%s\n    {\"hits\": %llu, \"percent\": %.12g, \"frames\": [",
			i ? "," : "", ranking->hits[number], ranking_percent(ranking, number));
		for (size_t level = 0; level < stack.depth; level++) {
			fputs(level ? ", " : "", out);
			json_frame(out, stacks_frame(stacks, stack.frames[level]));
		}
		fputs("]}", out);
	}
	fputs("]}", out);
}

/* Written as it goes: a tree of jansson's values would dwarf the profile. */
void report_json(FILE *out, const struct report *report)
{
	const struct profile *profile = &report->view->profile;

	json_text(out, "{\"event\": ", profile->event);
	json_text(out, ", \"tree\": ", profile->tree);
	fprintf(out, ", \"frequency\": %llu, \"period\": %llu, \"duration_ns\": %llu,\n",
		profile->frequency, profile->period, profile->duration);
	fprintf(out, " \"samples\": %llu, \"lost\": %llu, \"throttled\": %llu, \"unnamed\": %llu,\n",
		profile->samples, profile->lost, profile->throttled, profile->unnamed);
	fputs(" \"cgroups\": [", out);
	print_cgroups(out, report, report->end, json_cgroup);
	fputs("]}\n", out);
}
