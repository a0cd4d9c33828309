// SPDX-License-Identifier: GPL-2.0
/* Where metrics come from: the built-in ones, and perf's JSON files. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "metric/expr.h"
#include "metric/table.h"
#include "util/json.h"

#define RATIO(name, group, expr, unit, description) \
	{ name, group, description, expr, unit, "", "", NULL }
/* The clock is never multiplexed, so a group would gain nothing. */
#define RATE(name, expr, unit, description) \
	{ name, "Default", description, expr, unit, "NO_GROUP_EVENTS", "", NULL }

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

/* It owns the strings of its metrics. */
struct file {
	char *path;
	json_t *root;
};

struct metric_table {
	struct metric_def *defs;
	size_t nr;
	struct file *files;
	size_t nr_files;
};

static bool hides(const struct metric_def *later, const struct metric_def *earlier)
{
	return !strcasecmp(later->name, earlier->name) &&
	       (later->file != earlier->file || !strcmp(later->pmu, earlier->pmu));
}

static void table_add(struct metric_table *table, const struct metric_def *def)
{
	size_t kept = 0;

	for (size_t i = 0; i < table->nr; i++)
		if (!hides(def, &table->defs[i]))
			table->defs[kept++] = table->defs[i];
	table->nr = kept;
	*APPEND(table->defs, table->nr) = *def;
}

struct metric_table *metric_table_new(void)
{
	struct metric_table *table = xcalloc(1, sizeof(*table));

	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++)
		*APPEND(table->defs, table->nr) = builtins[i];
	return table;
}

void metric_table_free(struct metric_table *table)
{
	if (!table)
		return;
	for (size_t i = 0; i < table->nr_files; i++) {
		free(table->files[i].path);
		json_decref(table->files[i].root);
	}
	free(table->files);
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

static int check_def(const struct metric_def *def, struct event_error *err)
{
	char *unit;
	double scale = strtod(def->scale_unit, &unit);
	struct expr expr;

	if (strlen(def->name) > EVENT_MAX_NAME || strchr(def->name, ','))
		return event_fail(err, -EINVAL, "a name has no comma, and at most %d bytes",
				  EVENT_MAX_NAME);
	if (!*def->expr)
		return event_fail(err, -EINVAL, "MetricExpr is missing");
	if (*def->scale_unit && (unit == def->scale_unit || !isfinite(scale)))
		return event_fail(err, -EINVAL, "ScaleUnit must begin with a number, as in '100%%'");

	int ret = expr_parse(&expr, def->expr, err);

	expr_free(&expr);
	return ret;
}

/* perf's files also define events. Such an entry leaves @def without a name. */
static int read_entry(json_t *entry, size_t number, struct metric_def *def,
		      struct event_error *err)
{
	const char *standard = "";
	const struct {
		const char *key;
		const char **value;
	} fields[] = {
		{ "MetricName", &def->name },
		{ "MetricExpr", &def->expr },
		{ "MetricGroup", &def->groups },
		{ "MetricConstraint", &def->constraint },
		{ "BriefDescription", &def->description },
		{ "ScaleUnit", &def->scale_unit },
		{ "Unit", &def->pmu },
		{ "ArchStdEvent", &standard },
	};

	if (!json_is_object(entry))
		return event_fail(err, -EINVAL, "%s: entry %zu is not an object", def->file,
				  number);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		json_t *value = json_object_get(entry, fields[i].key);

		if (value && !json_is_string(value) && !json_is_null(value))
			return event_fail(err, -EINVAL, "%s: entry %zu: %s is not a string",
					  def->file, number, fields[i].key);
		*fields[i].value = json_string_value(value) ?: "";
	}
	/* Arm's files give a standard metric a new expression in this way. */
	if (!*def->name && *def->expr)
		def->name = standard;
	if (!*def->name && *def->expr)
		return event_fail(err, -EINVAL, "%s: entry %zu has no MetricName", def->file,
				  number);

	int ret = *def->name ? check_def(def, err) : 0;

	return ret ? metric_def_blame(def, ret, err) : 0;
}

static int read_entries(struct metric_table *table, const struct file *file,
			struct event_error *err)
{
	struct metric_def *defs = NULL;
	size_t nr = 0;
	int ret = 0;

	for (size_t i = 0; !ret && i < json_array_size(file->root); i++) {
		struct metric_def def = { .name = "", .pmu = "", .file = file->path };

		ret = read_entry(json_array_get(file->root, i), i + 1, &def, err);
		if (!ret && *def.name)
			*APPEND(defs, nr) = def;
		if (table->nr + nr > METRIC_MAX_COUNT)
			ret = event_fail(err, -E2BIG, "%s: more than %d metrics in all", file->path,
					 METRIC_MAX_COUNT);
	}
	if (!ret && !nr)
		ret = event_fail(err, -EINVAL,
				 "%s: expected an array of objects with MetricName and MetricExpr",
				 file->path);
	for (size_t i = 0; !ret && i < nr; i++)
		table_add(table, &defs[i]);
	free(defs);
	return ret;
}

int metric_table_load(struct metric_table *table, const char *path, struct event_error *err)
{
	json_t *root = json_read_file(path, METRIC_MAX_FILE, err->text, sizeof(err->text));

	if (!root)
		return event_fail(err, -EINVAL, "%s: %s", path, err->text);

	struct file *file = APPEND(table->files, table->nr_files);

	*file = (struct file){ xstrdup(path), root };
	return read_entries(table, file, err);
}
