// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/remark.h"
#include "event/sysfs.h"
#include "event/topdown.h"
#include "run/remarks.h"

#define MAX_KINDS	32
/* A remark names this many events. */
#define MAX_NAMED	4

/* A set of kinds of core has a bit for each of @kinds. */
struct survey {
	const struct event_list *events;
	const struct counter *counters;
	const struct pmu *kinds[MAX_KINDS];
	size_t nr_kinds;
	u32 all;
	u32 *sets;		/* by event: the kinds that count it */
};

static bool kind_has(const struct pmu *kind, const u64 *cpus)
{
	for (size_t i = 0; i < kind->cpus.count; i++)
		if (cpus[kind->cpus.cpus[i] / 64] & 1ULL << kind->cpus.cpus[i] % 64)
			return true;
	return false;
}

/* Only the kinds that have a CPU in @chosen are surveyed. */
static void survey_kinds(struct survey *survey, const struct cpu_list *chosen)
{
	u64 mask[CLIENT_MASK_WORDS] = {};
	size_t count;

	for (size_t i = 0; i < chosen->count; i++)
		mask[chosen->cpus[i] / 64] |= 1ULL << chosen->cpus[i] % 64;
	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++) {
		if (!kind_has(pmu, mask) || survey->nr_kinds == MAX_KINDS)
			continue;

		u32 bit = 1U << survey->nr_kinds;

		survey->kinds[survey->nr_kinds++] = pmu;
		survey->all |= bit;
		for (size_t i = 0; i < survey->events->nr; i++)
			if (kind_has(pmu, survey->counters[i].cpus))
				survey->sets[i] |= bit;
	}
}

/* The module counts a group only on the cores that have all its events. */
static void narrow_groups(struct survey *survey, const struct layout *layout)
{
	const struct column *columns = layout->columns;

	for (size_t i = 0; i < survey->events->nr; i++) {
		size_t leader = survey->events->events[i].leader;

		for (size_t j = leader; columns[i].count && j < i; j++)
			if (columns[j].count && columns[j].times == columns[i].times)
				survey->sets[i] = survey->sets[j] &= survey->sets[i];
	}
}

/* Returns what follows the PMU in a label such as "cpu_atom/cycles/", or else NULL. */
static const char *after_pmu(const struct event *event)
{
	const struct pmu *pmu = event_core(event);
	const char *slash = strchr(event->label, '/');

	return pmu && !strncmp(event->label, pmu->name, strlen(pmu->name)) ? slash : NULL;
}

/* Whether the same event of the other kinds is counted too, so that they can be added up. */
static bool has_all_parts(const struct survey *survey, size_t index)
{
	const char *name = after_pmu(&survey->events->events[index]);
	u32 set = 0;

	for (size_t i = 0; name && i < survey->events->nr; i++)
		if (!strcasecmp(after_pmu(&survey->events->events[i]) ?: "", name))
			set |= survey->sets[i];
	return set == survey->all;
}

static bool is_clock(const struct event *event)
{
	return event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
}

/*
 * Returns an event of all cores that a ratio could set against that at @index, or NULL.
 * Even a part of a sum has a row, whose rate is over the clock.
 */
static const struct event *find_wider(const struct survey *survey, size_t index)
{
	bool summed = has_all_parts(survey, index);

	for (size_t i = 0; i < survey->events->nr; i++)
		if (survey->sets[i] == survey->all &&
		    (!summed || is_clock(&survey->events->events[i])))
			return &survey->events->events[i];
	for (size_t i = 0; !summed && i < survey->events->nr; i++)
		if (survey->sets[i] != survey->sets[index] && has_all_parts(survey, i))
			return &survey->events->events[i];
	return NULL;
}

static void write_kinds(FILE *text, const struct survey *survey, u32 set)
{
	const char *joint = "";

	for (size_t i = 0; i < survey->nr_kinds; i++) {
		if (!(set & 1U << i))
			continue;

		char *cpus = sysfs_read(SYSFS_PMUS "/%s/cpus", survey->kinds[i]->name);

		fprintf(text, "%s%s (-C %s)", joint, survey->kinds[i]->name, cpus ?: "");
		joint = " and ";
		free(cpus);
	}
}

/*
 * One remark covers the events of a set. An event needs none if its label names
 * its kind, and no ratio sets it against an event of all cores.
 */
static void remark_on_set(const struct survey *survey, u32 set)
{
	const struct event *wider = NULL;
	size_t size, count = 0;
	char *names = NULL;
	FILE *text = xcheck(open_memstream(&names, &size));

	fputs("only ", text);
	write_kinds(text, survey, set);
	for (size_t i = 0; i < survey->events->nr; i++) {
		const struct event *event = &survey->events->events[i];
		const struct event *other = survey->sets[i] == set ? find_wider(survey, i) : NULL;

		if (survey->sets[i] != set || (!other && after_pmu(event)))
			continue;
		wider = wider ?: other;
		if (count++ < MAX_NAMED)
			fprintf(text, "%s'%.80s'", count > 1 ? ", " : " counts ", event->label);
	}
	if (count > MAX_NAMED)
		fprintf(text, " and %zu more", count - MAX_NAMED);
	if (wider)
		fprintf(text, "; a ratio with '%.80s', which all cores count, is wrong for work on the others",
			wider->label);
	if (fclose(text))
		xcheck(NULL);
	if (count)
		remark("%s", names);
	free(names);
}

static bool is_first_of_set(const struct survey *survey, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (survey->sets[i] == survey->sets[index])
			return false;
	return true;
}

static void remark_on_kinds(struct survey *survey, struct layout *const *layouts, size_t nr_layouts)
{
	for (size_t i = 0; i < nr_layouts; i++)
		narrow_groups(survey, layouts[i]);
	for (size_t i = 0; i < survey->events->nr; i++) {
		const struct event *events = survey->events->events;
		u32 set = survey->sets[i];

		if (!survey->counters[i].supported || set == survey->all)
			continue;
		if (!set)
			remark("the group of '%s' never counts: no kind of core has all its events",
			       events[events[i].leader].label);
		else if (is_first_of_set(survey, i))
			remark_on_set(survey, set);
	}
}

void remark_on_events(const struct event_list *events, const struct counter *counters,
		      struct layout *const *layouts, size_t nr_layouts, const struct cpu_list *cpus)
{
	for (size_t i = 0; i < events->nr; i++)
		if (topdown_formula(events->events[i].type, events->events[i].config))
			remark("'%s' can be read only in a perf group that 'slots' leads, which a module cannot make; a metric that names it uses general events instead",
			       events->events[i].label);
	if (pmu_count_cores() < 2)
		return;

	struct survey survey = {
		.events = events,
		.counters = counters,
		.sets = xcalloc(events->nr, sizeof(*survey.sets)),
	};
	struct cpu_list online = {};

	if (cpus->count || !system_cpus("online", &online)) {
		survey_kinds(&survey, cpus->count ? cpus : &online);
		remark_on_kinds(&survey, layouts, nr_layouts);
	}
	free(online.cpus);
	free(survey.sets);
}
