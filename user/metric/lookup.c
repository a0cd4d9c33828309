// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/catalog.h"
#include "event/parse.h"
#include "event/topdown.h"
#include "metric/lookup.h"
#include "util/suggest.h"

/* Returns the one kind of core that a metric is for, or NULL. */
static const struct pmu *core_of(const struct metric_def *def)
{
	const struct pmu *pmu = pmu_find(def->pmu);

	return pmu && pmu->core ? pmu : NULL;
}

int lookup_check_unit(const struct metric_def *def, struct event_error *err)
{
	struct suggestion guess = { .typed = def->pmu };
	size_t count;

	if (unit_is_default(def->pmu) || pmu_find(def->pmu))
		return 0;
	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		if (pmu->cpus.count)
			suggestion_offer(&guess, pmu->name);
	if (!guess.text[0] && strncasecmp(def->pmu, "cpu_", 4) &&
	    strncasecmp(def->pmu, "armv", 4) && strcasecmp(def->pmu, "atom"))
		return 0;
	return event_fail(err, -ENOENT, "its Unit '%.100s' is no kind of core on this machine%s",
			  def->pmu, guess.text);
}

static bool needs_core(const struct event *event)
{
	return !event->tool && (event_core(event) || event->type == PERF_TYPE_HARDWARE ||
				event->type == PERF_TYPE_HW_CACHE || event->type == PERF_TYPE_RAW);
}

/* Returns @name as an event of @pmu, to be freed; or NULL if it names a PMU itself. */
static char *name_on_pmu(const struct pmu *pmu, const char *name)
{
	char *first = xstrndup(name, strcspn(name, ":/")), *text = NULL;
	const char *rest = name + strlen(first);

	if (*rest != '/')
		text = xasprintf("%s/%s/%s", pmu->name, first, rest);
	else if (catalog_find(first, NULL))
		text = xasprintf("%s/%s,%s", pmu->name, first, rest + 1);
	free(first);
	return text;
}

int lookup_events(const struct metric_def *def, const char *name, struct event_list *found,
		  struct event_error *err)
{
	const struct pmu *pmu = core_of(def);
	char *text = pmu ? name_on_pmu(pmu, name) : NULL;
	struct event_error own;

	if (!text)
		return event_list_parse(found, name, err);

	int ret = event_list_parse(found, text, &own);

	free(text);
	if (!ret)
		return 0;
	ret = event_list_parse(found, name, err);
	if (ret || pmu_count_cores() == 1 || !needs_core(found->events) ||
	    (found->nr == 1 && event_core(found->events) == pmu))
		return ret;
	event_list_free(found);
	return event_fail(err, -ENOENT, "%s", own.text);
}

int lookup_metric(const struct metric_table *table, const struct metric_def *user, const char *name,
		  const struct metric_def **found, struct event_error *err)
{
	const struct metric_def *def, *foreign = NULL;
	size_t nr_foreign = 0;

	*found = NULL;
	for (size_t i = 0; (def = metric_table_get(table, i)); i++) {
		if (def == user || strcmp(def->name, name))
			continue;
		if (!strcmp(def->pmu, user->pmu) || (!*found && !core_of(def))) {
			*found = def;
		} else {
			foreign = def;
			nr_foreign++;
		}
	}
	if (*found || !foreign)
		return 0;
	if (nr_foreign > 1 || core_of(user))
		return event_fail(err, -EINVAL,
				  "'%.100s' is a metric of %s, so this one needs the same Unit", name,
				  foreign->pmu);
	*found = foreign;
	return 0;
}

bool lookup_has_event(const struct metric_def *def, const char *name)
{
	struct event_list found = {};
	struct event_error ignored;
	bool has = !lookup_events(def, name, &found, &ignored) &&
		   (event_supported(found.events) ||
		    topdown_formula(found.events->type, found.events->config));

	event_list_free(&found);
	return has;
}
