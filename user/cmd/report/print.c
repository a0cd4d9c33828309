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

/* The innermost frame comes first, or the newest branch. The first line is indented already. */
static void text_stack(FILE *out, const struct view *view, struct stack stack, int indent)
{
	for (size_t level = stack.depth; level--;) {
		char *label = frame_label(stacks_frame(view->stacks, stack.frames[level]));

		if (view->profile.branches) {
			char *from = frame_label(stacks_frame(view->stacks, stack.frames[--level]));

			fprintf(out, "%s -> ", from);
			free(from);
		}
		fprintf(out, "%s\n%*s", label, level ? indent : 0, "");
		free(label);
	}
}

static void text_names(FILE *out, const struct view_cgroup *cgroup)
{
	int shown = 0;

	for (int which = 0; which < NAME_FIELDS; which++)
		if (cgroup->names[which])
			fprintf(out, "%s%s: %s", shown++ ? ", " : "  ", name_keys[which],
				cgroup->names[which]);
	if (shown)
		fputc('\n', out);
}

static void text_cgroup(FILE *out, const struct report *report, const struct view_cgroup *cgroup,
			const struct ranking *ranking)
{
	int width = snprintf(NULL, 0, "%llu", ranking->total);
	int indent = width + 12;
	u64 rest = ranking->total;

	fprintf(out, "\n[ %s ]  samples: %llu, hits: %llu, streams: %zu\n", cgroup->path,
		ranking->samples, ranking->total, ranking->count);
	text_names(out, cgroup);
	for (size_t i = 0; i < ranking->hot && !ferror(out); i++) {
		u32 number = ranking->stacks[i];
		double cycles = ranking_cycles(ranking, number);

		fprintf(out, "\n%7.2f%%  %*llu  ", ranking_percent(ranking, number), width,
			ranking->hits[number]);
		if (cycles)
			fprintf(out, "cycles: %.1f\n%*s", cycles, indent, "");
		text_stack(out, report->view, stacks_get(report->view->stacks, number), indent);
		rest -= ranking->hits[number];
	}
	if (rest)
		fprintf(out, "\n%7.2f%%  %*llu  (streams not shown: %zu)\n",
			100.0 * rest / ranking->total, width, rest, ranking->count - ranking->hot);
}

static void text_heading(FILE *out, const struct profile *profile)
{
	time_t start = profile->start / NSEC_PER_SEC;
	char *summary = profile_summary(profile);
	char date[32];
	struct tm parts;

	fprintf(out, "# %s\n", summary);
	free(summary);
	if (!profile->host)
		return;
	strftime(date, sizeof(date), "%F %T UTC", gmtime_r(&start, &parts));
	fprintf(out, "# %s (%s) on %s, from %s\n", profile->branches ? "branches" : "call stacks",
		profile->method, profile->host, date);
}

void report_text(FILE *out, const struct report *report)
{
	text_heading(out, &report->view->profile);
	print_cgroups(out, report, report->end, text_cgroup);
}

static void folded_cgroup(FILE *out, const struct report *report, const struct view_cgroup *cgroup,
			  const struct ranking *ranking)
{
	const struct stacks *stacks = report->view->stacks;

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

static void json_known(FILE *out, const char *key, const char *safe)
{
	if (!safe || !*safe)
		return;
	fprintf(out, ", \"%s\": ", key);
	json_text(out, "", safe);
}

static void json_frame(FILE *out, const char *before, struct frame frame)
{
	fputs(before, out);
	json_text(out, "{\"object\": ", frame.object);
	json_known(out, "build_id", frame.build_id);
	json_known(out, "symbol", frame.symbol);
	json_known(out, "parameters", frame.parameters);
	if (frame.offset && (!*frame.symbol || frame.has_namesake))
		fprintf(out, ", \"offset\": %llu", frame.offset);
	json_known(out, "file", frame.file);
	if (*frame.file)
		fprintf(out, ", \"line\": %u", frame.line);
	else if (frame.step)
		fprintf(out, ", \"bytes_in\": %u", frame.step);
	fputc('}', out);
}

static void json_calls(FILE *out, const struct stacks *stacks, struct stack stack)
{
	fputs("\"frames\": [", out);
	for (size_t level = 0; level < stack.depth; level++)
		json_frame(out, level ? ", " : "", stacks_frame(stacks, stack.frames[level]));
}

static void json_branches(FILE *out, const struct stacks *stacks, struct stack stack)
{
	fputs("\"branches\": [", out);
	for (size_t level = 0; level < stack.depth; level += 2) {
		fputs(level ? ", " : "", out);
		json_frame(out, "{\"from\": ", stacks_frame(stacks, stack.frames[level]));
		json_frame(out, ", \"to\": ", stacks_frame(stacks, stack.frames[level + 1]));
		fputc('}', out);
	}
}

static void json_cgroup(FILE *out, const struct report *report, const struct view_cgroup *cgroup,
			const struct ranking *ranking)
{
	const struct stacks *stacks = report->view->stacks;

	fputs(cgroup == report->cgroup ? "\n" : ",\n", out);
	json_text(out, "  {\"cgroup\": ", cgroup->path);
	for (int which = 0; which < NAME_FIELDS; which++)
		json_known(out, name_keys[which], cgroup->names[which]);
	fprintf(out, ", \"samples\": %llu, \"hits\": %llu, \"stream_count\": %zu, \"streams\": [",
		ranking->samples, ranking->total, ranking->count);
	for (size_t i = 0; i < ranking->hot && !ferror(out); i++) {
		u32 number = ranking->stacks[i];

		fprintf(out, "%s\n    {\"hits\": %llu, \"percent\": %.12g, ", i ? "," : "",
			ranking->hits[number], ranking_percent(ranking, number));
		if (ranking_cycles(ranking, number))
			fprintf(out, "\"cycles\": %.12g, ", ranking_cycles(ranking, number));
		if (report->view->profile.branches)
			json_branches(out, stacks, stacks_get(stacks, number));
		else
			json_calls(out, stacks, stacks_get(stacks, number));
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
	fprintf(out, " \"merged\": %llu, \"kind\": \"%s\"", profile->merged,
		profile->branches ? "branches" : "calls");
	json_known(out, "method", profile->method);
	json_known(out, "host", profile->host);
	if (profile->start)
		fprintf(out, ", \"start_ns\": %llu", profile->start);
	fputs(",\n \"cgroups\": [", out);
	print_cgroups(out, report, report->end, json_cgroup);
	fputs("]}\n", out);
}
