// SPDX-License-Identifier: GPL-2.0
/* From the names after -M to a list of metrics. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "event/remark.h"
#include "metric/select.h"
#include "util/suggest.h"
#include "util/util.h"

static void truncate_list(struct metric_list *list, size_t nr)
{
	while (list->nr > nr) {
		struct metric *metric = &list->metrics[--list->nr];

		free(metric->name);
		free(metric->unit);
		event_list_free(&metric->events);
		free(metric->steps);
		free(metric->values);
	}
	if (!list->nr) {
		free(list->metrics);
		list->metrics = NULL;
	}
}

void metric_list_free(struct metric_list *list)
{
	truncate_list(list, 0);
}

/* Its name, with its PMU if the table has the name for several. To be freed. */
static char *full_name(const struct metric_table *table, const struct metric_def *def)
{
	const struct metric_def *other;

	for (size_t i = 0; *def->pmu && (other = metric_table_get(table, i)); i++)
		if (other != def && !strcasecmp(other->name, def->name))
			return xasprintf("%s [%s]", def->name, def->pmu);
	return xstrdup(def->name);
}

int metric_list_add(struct metric_list *list, const struct metric_table *table,
		    const struct metric_def *def, const char *cpus, struct event_error *err)
{
	char *name = full_name(table, def), *unit;

	for (size_t i = 0; i < list->nr; i++) {
		if (!strcmp(list->metrics[i].name, name)) {
			free(name);
			return 0;
		}
	}

	struct metric *metric = APPEND(list->metrics, list->nr);
	double scale = strtod(def->scale_unit, &unit);

	metric->name = name;
	metric->scale = *def->scale_unit ? scale : 1;
	metric->unit = *unit ? xasprintf("%s  %s", unit, name) : xstrdup(name);
	metric->format = *def->scale_unit ? "%8.1f" : "%8.2f";

	int ret = metric_compile(metric, def, table, cpus, err);

	if (ret)
		truncate_list(list, list->nr - 1);
	return ret;
}

static bool is_in_list(const char *list, const char *separators, struct suggestion *guess)
{
	char *copy = xstrdup(list), *rest = copy;
	bool found = false;

	for (const char *name; (name = metric_next_name(&rest, separators));) {
		found |= !strcasecmp(name, guess->typed);
		suggestion_offer(guess, name);
	}
	free(copy);
	return found;
}

/* Whether @def goes by the name that was typed. Each of its names is offered as a guess. */
static bool answers_to(const struct metric_def *def, struct suggestion *guess)
{
	/* Groups with only blanks between them may be one name, or several. */
	return is_in_list(def->name, "", guess) ||
	       is_in_list(def->groups, METRIC_GROUP_SEPARATORS, guess) ||
	       is_in_list(def->groups, METRIC_GROUP_SEPARATORS " ", guess);
}

/* perf's groups mix in metrics that need uncore events. Only those metrics are left out. */
static int select_name(struct metric_list *list, const struct metric_table *table,
		       const char *name, const char *cpus, struct event_error *err)
{
	struct suggestion guess = { .typed = name };
	struct event_error *faults = NULL;
	const struct metric_def *def;
	size_t nr_faults = 0;
	bool found = false;

	if (!*name)
		return event_fail(err, -EINVAL, "a metric's name is missing");
	for (size_t i = 0; (def = metric_table_get(table, i)); i++) {
		if (!answers_to(def, &guess))
			continue;
		if (metric_list_add(list, table, def, cpus, err))
			*APPEND(faults, nr_faults) = *err;
		else
			found = true;
	}
	for (size_t i = 0; found && i < nr_faults; i++)
		remark("a part of '%.100s' is left out: %s", name, faults[i].text);
	if (nr_faults)
		*err = faults[0];
	free(faults);
	if (found || nr_faults)
		return found ? 0 : -EINVAL;
	return event_fail(err, -ENOENT, "no metric or metric group '%.100s'%s", name,
			  suggestion_text(&guess, "; see 'cgperf list metric'"));
}

int metric_list_select(struct metric_list *list, const struct metric_table *table,
		       const char *names, const char *cpus, struct event_error *err)
{
	char *copy = xstrdup(names), *rest = copy;
	size_t first = list->nr;
	int ret = 0;

	while (!ret && rest)
		ret = select_name(list, table, metric_next_name(&rest, ","), cpus, err);
	if (ret)
		truncate_list(list, first);
	free(copy);
	return ret;
}
