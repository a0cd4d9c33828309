// SPDX-License-Identifier: GPL-2.0
/* Where metrics come from: the built-in ones, and perf's JSON files. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/files.h"
#include "event/remark.h"
#include "metric/expr.h"
#include "metric/table.h"

#define RATIO(name, group, expr, unit, description) \
	{ name, group, description, expr, unit, "", "", NULL, NULL }
/* The clock is never multiplexed, so a group would gain nothing. */
#define RATE(name, expr, unit, description) \
	{ name, "Default", description, expr, unit, "NO_GROUP_EVENTS", "", NULL, NULL }

#define FRONTEND	"stalled\\-cycles\\-frontend"
#define BACKEND		"stalled\\-cycles\\-backend"

/* The names, groups and units are those of perf 7.3. */
static const struct metric_def builtins[] = {
	RATE("CPUs_utilized", "cpu\\-clock / 1e9 / duration_time", "1CPUs",
	     "CPU time over wall time"),
	RATE("cs_per_second", "1e9 * context\\-switches / cpu\\-clock", "1cs/sec",
	     "Context switches in a second of CPU time"),
	RATE("migrations_per_second", "1e9 * cpu\\-migrations / cpu\\-clock", "1migrations/sec",
	     "Moves to another CPU in a second of CPU time"),
	RATE("page_faults_per_second", "1e9 * page\\-faults / cpu\\-clock", "1faults/sec",
	     "Page faults in a second of CPU time"),
	RATIO("insn_per_cycle", "Default", "instructions / cycles", "1instructions",
	      "Instructions for each cycle (IPC)"),
	RATIO("stalled_cycles_per_instruction", "Default",
	      "(" FRONTEND " if has_event(" BACKEND ") < 1 else " BACKEND
	      " if has_event(" FRONTEND ") < 1 else max(" FRONTEND ", " BACKEND
	      ")) / instructions", "",
	      "The larger of the two stall counts, for each instruction"),
	RATIO("frontend_cycles_idle", "Default", FRONTEND " / cycles", "",
	      "The fraction of cycles with the front end stalled"),
	RATIO("backend_cycles_idle", "Default", BACKEND " / cycles", "",
	      "The fraction of cycles with the back end stalled"),
	RATE("cycles_frequency", "cycles / cpu\\-clock", "1GHz",
	     "Cycles in a nanosecond of CPU time"),
	RATE("branch_frequency", "branches / cpu\\-clock", "1000M/sec",
	     "Millions of branches in a second of CPU time"),
	RATIO("branch_miss_rate", "Default", "branch\\-misses / branches", "100%",
	      "Branches that were mispredicted"),
	RATIO("l1d_miss_rate", "Default2", "L1\\-dcache\\-load\\-misses / L1\\-dcache\\-loads",
	      "100%", "Loads that missed the level 1 data cache"),
	RATIO("llc_miss_rate", "Default2", "LLC\\-load\\-misses / LLC\\-loads",
	      "100%", "Loads of the last-level cache that missed it"),
	RATIO("l1i_miss_rate", "Default3", "L1\\-icache\\-load\\-misses / L1\\-icache\\-loads",
	      "100%", "Fetches that missed the level 1 instruction cache"),
	RATIO("dtlb_miss_rate", "Default3", "dTLB\\-load\\-misses / dTLB\\-loads",
	      "100%", "Loads that missed the data TLB"),
	RATIO("itlb_miss_rate", "Default3", "iTLB\\-load\\-misses / iTLB\\-loads",
	      "100%", "Fetches that missed the instruction TLB"),
	RATIO("l1_prefetch_miss_rate", "Default4",
	      "L1\\-dcache\\-prefetch\\-misses / L1\\-dcache\\-prefetches",
	      "100%", "Prefetches that missed the level 1 data cache"),
};

struct metric_table {
	struct metric_def *defs;
	size_t nr;
	json_t *owned;		/* an array that keeps the strings of @defs alive */
};

/* Each kind of core keeps its own metric of a name. */
static bool hides(const struct metric_def *later, const struct metric_def *earlier)
{
	if (strcasecmp(later->name, earlier->name))
		return false;
	if (!strcmp(later->pmu, earlier->pmu))
		return true;
	return (!*later->pmu || !*earlier->pmu) && strcmp(later->file, earlier->file ?: "");
}

static void table_add(struct metric_table *table, const struct metric_def *def)
{
	size_t kept = 0;

	for (size_t i = 0; i < table->nr; i++) {
		const struct metric_def *earlier = &table->defs[i];

		if (!hides(def, earlier))
			table->defs[kept++] = *earlier;
		else if (!strcmp(def->file, earlier->file ?: "") && strcmp(def->expr, earlier->expr))
			remark("%s: metric '%.100s' is defined twice; the later is used", def->file,
			       def->name);
	}
	table->nr = kept;
	*APPEND(table->defs, table->nr) = *def;
}

struct metric_table *metric_table_new(void)
{
	struct metric_table *table = xcalloc(1, sizeof(*table));

	table->owned = xcheck(json_array());
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		*APPEND(table->defs, table->nr) = builtins[i];
	return table;
}

void metric_table_free(struct metric_table *table)
{
	if (!table)
		return;
	json_decref(table->owned);
	free(table->defs);
	free(table);
}

const struct metric_def *metric_table_get(const struct metric_table *table, size_t index)
{
	return index < table->nr ? &table->defs[index] : NULL;
}

int metric_def_blame(const struct metric_def *def, int code, struct event_error *err)
{
	return event_fail(err, code, "%s%smetric '%.100s': %s", def->file ?: "",
			  def->file ? ": " : "", def->name, err->text);
}

static void check_constraint(const struct metric_def *def)
{
	static const char *const known[] = {
		"", "NO_GROUP_EVENTS", "NO_GROUP_EVENTS_SMT", "NO_GROUP_EVENTS_NMI",
		"NO_NMI_WATCHDOG", "NO_THRESHOLD_AND_NMI",
	};

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (!strcasecmp(def->constraint, known[i]))
			return;
	remark("%s: the MetricConstraint '%.100s' is unknown, and is ignored", def->file,
	       def->constraint);
}

static int check_def(const struct metric_def *def, struct event_error *err)
{
	struct expr expr = {};
	const char *unit;
	double scale;

	if (strlen(def->name) > EVENT_MAX_NAME || strchr(def->name, ','))
		return event_fail(err, -EINVAL, "a name has no comma, and at most %d bytes",
				  EVENT_MAX_NAME);
	if (!*def->expr)
		return event_fail(err, -EINVAL, "MetricExpr is missing");
	check_constraint(def);

	int ret = scale_unit_parse(def->scale_unit, &scale, &unit, err) ?:
		  expr_parse(&expr, def->expr, err);

	expr_free(&expr);
	return ret;
}

static const char *keep_text(struct metric_table *table, const char *text)
{
	json_t *kept = xcheck(json_string_nocheck(text));

	json_array_append_new(table->owned, kept);
	return json_string_value(kept);
}

/* A faulty metric is added too, so that its name never means an earlier one. */
static int take_metric(void *ctx, const struct file_entry *entry, struct event_error *err)
{
	struct metric_table *table = ctx;
	struct metric_def def = {
		.name = entry_text(entry, "MetricName"),
		.groups = entry_text(entry, "MetricGroup"),
		.description = entry_text(entry, "BriefDescription"),
		.expr = entry_text(entry, "MetricExpr"),
		.scale_unit = entry_text(entry, "ScaleUnit"),
		.constraint = entry_text(entry, "MetricConstraint"),
		.pmu = entry_text(entry, "Unit"),
		.file = keep_text(table, entry->file),
	};

	if (table->nr == METRIC_MAX_COUNT)
		return event_fail(err, -ENOSPC, "%s: more than %d metrics in all", def.file,
				  METRIC_MAX_COUNT);

	int ret = entry->fault.text[0] ? event_fail(err, -EINVAL, "%s", entry->fault.text) :
					 check_def(&def, err);

	if (ret)
		def.fault = keep_text(table, err->text);
	json_array_append(table->owned, entry->fields);
	table_add(table, &def);
	return ret ? metric_def_blame(&def, ret, err) : 0;
}

int metric_table_load(struct metric_table *table, const char *path, struct event_error *err)
{
	return files_read(path, take_metric, table, err);
}

char *metric_next_name(char **list, const char *separators)
{
	char *name = strsep(list, separators);

	if (!name)
		return NULL;
	name += strspn(name, " \t\r\n");
	for (char *end = name + strlen(name); end > name && isspace((u8)end[-1]);)
		*--end = '\0';
	return name;
}
