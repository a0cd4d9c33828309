// SPDX-License-Identifier: GPL-2.0
/* PMU/TERMS/, and the names that a PMU's events have in sysfs and in perf's files. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/catalog.h"
#include "event/sources.h"
#include "event/terms.h"
#include "util/parse.h"
#include "util/suggest.h"

static int set_defined(struct draft *draft, const struct catalog_event *defined)
{
	if (defined->fault)
		return event_fail(draft->err, -EINVAL, "%s: %s", defined->file, defined->fault);

	char *text = xstrdup(defined->terms);
	const char *unit = "";
	int ret = set_alias_terms(draft, defined->name, text) ?:
		  scale_unit_parse(defined->scale_unit, &draft->event.scale, &unit, draft->err);

	draft->event.unit = text_safe(unit);
	free(text);
	return ret;
}

static int set_alias(struct draft *draft, const char *path)
{
	char *text = read_line("%s", path);
	char *scale = read_line("%s.scale", path);
	int ret = text ? set_alias_terms(draft, basename(path), text) :
			 event_fail(draft->err, -EIO, "cannot read %s", path);

	draft->event.unit = read_line("%s.unit", path);
	draft->event.scale = scale ? strtod(scale, NULL) : 0;
	if (!ret && scale && !isnormal(draft->event.scale))
		ret = event_fail(draft->err, -EINVAL, "%s.scale is not a scale", path);
	free(scale);
	free(text);
	return ret;
}

/* The alias's file, to be freed, or NULL. Case does not matter. */
static char *alias_path(const struct pmu *pmu, const char *name)
{
	glob_t files = sysfs_glob(SYSFS_PMUS "/%s/events/*", pmu->name);
	char *path = NULL;

	for (size_t i = 0; !path && i < files.gl_pathc; i++)
		if (!strcasecmp(basename(files.gl_pathv[i]), name) &&
		    is_alias_file(files.gl_pathv[i]))
			path = xstrdup(files.gl_pathv[i]);
	globfree(&files);
	return path;
}

/* These are Arm's own names for the generic hardware events. */
static const char *const arm_names[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES]		= "cpu_cycles",
	[PERF_COUNT_HW_INSTRUCTIONS]		= "inst_retired",
	[PERF_COUNT_HW_CACHE_REFERENCES]	= "l1d_cache",
	[PERF_COUNT_HW_CACHE_MISSES]		= "l1d_cache_refill",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS]	= "br_retired",
	[PERF_COUNT_HW_BRANCH_MISSES]		= "br_mis_pred",
	[PERF_COUNT_HW_BUS_CYCLES]		= "bus_cycles",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND]	= "stall_frontend",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND]	= "stall_backend",
};

/*
 * The top of a generic event's config chooses a kind of core. The Arm driver of Linux 6.1
 * does not know that, so there the event goes by its own code.
 */
static int confine_generic(struct draft *draft, const struct event *known)
{
	const char *name = known->type == PERF_TYPE_HARDWARE ? arm_names[known->config] : NULL;
	char *path = name ? alias_path(draft->pmu, name) : NULL;
	int ret = path ? set_alias(draft, path) : 0;

	if (path) {
		draft->event.generic = 1 + known->config;
	} else {
		draft->event.type = known->type;
		draft->event.config = known->config | (u64)draft->pmu->type << PERF_PMU_TYPE_SHIFT;
	}
	free(path);
	return ret;
}

static int set_generic(struct draft *draft, const char *name, const struct event *known)
{
	bool hardware = known->type == PERF_TYPE_HARDWARE || known->type == PERF_TYPE_HW_CACHE;

	if (known->type == PERF_TYPE_RAW) {
		draft->event.config = known->config;
		return 0;
	}
	if (known->tool || (hardware ? !draft->pmu->core : known->type != draft->pmu->type))
		return unknown_term(draft, name);
	if (hardware && pmu_count_cores() > 1)
		return confine_generic(draft, known);
	draft->event.type = known->type;
	draft->event.config = known->config;
	return 0;
}

/* A raw or generic event, or one of libpfm4's, on this PMU alone. */
static int set_known_event(struct draft *draft, const char *name)
{
	struct event *event = &draft->event, known;

	if (generic_find(name, &known))
		return set_generic(draft, name, &known);

	int ret = draft->pmu->core ? vendor_find(name, draft->pmu, &known, draft->err) : -ENOENT;

	if (ret)
		return ret == -ENOENT ? unknown_term(draft, name) : ret;
	event->config = known.config;
	event->config1 = known.config1;
	event->config2 = known.config2;
	event->exclude = known.exclude;
	return 0;
}

/* Where cores differ, a code is right for only one kind, and its definition must say which. */
static bool is_ambiguous(const struct catalog_event *defined)
{
	return unit_is_default(defined->unit) && pmu_count_cores() > 1;
}

static int set_named_event(struct draft *draft, const char *name)
{
	const struct catalog_event *defined = catalog_find(name, draft->pmu);

	if (defined && !is_ambiguous(defined))
		return set_defined(draft, defined);

	char *path = alias_path(draft->pmu, name);
	int ret;

	if (path)
		ret = set_alias(draft, path);
	else if (defined)
		ret = event_fail(draft->err, -EINVAL,
				 "its file does not say which kind of core it is for; give it a Unit, such as '%s'",
				 draft->pmu->name);
	else
		ret = set_known_event(draft, name);
	free(path);
	return ret;
}

/* A bare word that is not a flag, and event=WORD, both name a whole event. */
static const char *event_named_by(struct draft *draft, const struct term *term)
{
	if (term->value)
		return !strcmp(term->name, "event") && !strchr("0123456789+-", *term->value) ?
		       term->value : NULL;

	char *format = term_format(draft->pmu, term->name);
	const char *name = format ? NULL : term->name;

	free(format);
	return name;
}

/* The named event goes first, wherever it stands, so that other terms change it. */
static int set_terms(struct draft *draft)
{
	const struct term *first = draft->typed->terms, *end = first + draft->typed->nr;
	const struct term *named = NULL;
	int ret = 0;

	for (const struct term *term = first; !ret && term < end; term++) {
		const char *name = event_named_by(draft, term);

		if (!name)
			continue;
		if (named)
			return event_fail(draft->err, -EINVAL,
					  "'%s' is not a term, and the event is already '%s'",
					  name, named->value ?: named->name);
		named = term;
		ret = set_named_event(draft, name);
	}
	for (const struct term *term = first; !ret && term < end; term++)
		if (term != named)
			ret = set_term(draft, term);
	return ret;
}

static int add_event(struct event_list *list, const struct pmu *pmu, const struct terms *terms,
		     struct event_error *err)
{
	if (pmu->uncore)
		return event_fail(err, -EOPNOTSUPP,
				  "the PMU '%s' is shared by several CPUs, so it cannot count by cgroup",
				  pmu->name);

	struct draft draft = { .pmu = pmu, .typed = terms, .event.type = pmu->type, .err = err };
	int ret = set_terms(&draft) ?: event_list_add(list, &draft.event, err);

	free(draft.event.unit);
	return ret;
}

static int unknown_pmu(const char *name, struct event_error *err)
{
	struct suggestion guess = { .typed = name };
	size_t count;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		suggestion_offer(&guess, pmu->name);
	return event_fail(err, -ENOENT, "this machine has no PMU '%s'%s", name,
			  suggestion_text(&guess, "; see 'cgperf status'"));
}

/* The first of @terms is the alias. */
static int add_on_each(struct event_list *list, const struct terms *terms, const char *modifiers,
		       struct event_error *err)
{
	const char *alias = terms->terms[0].name;
	const struct pmu *uncore = NULL;
	size_t count, first = list->nr;
	int ret = 0;

	for (const struct pmu *pmu = pmu_all(&count); !ret && count--; pmu++) {
		char *path = alias_path(pmu, alias);

		if (!path && !catalog_find(alias, pmu))
			continue;
		free(path);
		if (pmu->uncore) {
			uncore = uncore ?: pmu;
			continue;
		}
		ret = add_event(list, pmu, terms, err);
	}
	/* Arm's cores share names with their cluster. Refuse only what no other PMU has. */
	if (!ret && uncore && list->nr == first)
		return add_event(list, uncore, terms, err);
	/* Only several need to be told apart. */
	for (size_t i = first; list->nr > first + 1 && i < list->nr; i++) {
		struct event *event = &list->events[i];
		const struct pmu *pmu = event_core(event) ?: pmu_find_type(event->type);
		char *named = event->label;

		event->label = xasprintf("%s/%s/%s", pmu ? pmu->name : "", named ?: alias, modifiers);
		free(named);
	}
	return ret;
}

int pmu_alias_add(struct event_list *list, const char *alias, const char *modifiers,
		  struct event_error *err)
{
	const struct terms terms = { .terms = { { .name = alias } }, .nr = 1 };

	return add_on_each(list, &terms, modifiers, err);
}

int pmu_event_add(struct event_list *list, const char *name, char *text, struct event_error *err)
{
	const struct pmu *pmu = pmu_find(name);
	struct terms terms = { .terms = { { .name = name } }, .nr = !pmu };
	size_t first = list->nr;
	int ret = split_terms(text, &terms, err);

	if (ret || pmu)
		return ret ?: add_event(list, pmu, &terms, err);
	/* As in perf, an alias may stand in the PMU's place. */
	ret = add_on_each(list, &terms, "", err);
	return ret || list->nr > first ? ret : unknown_pmu(name, err);
}

static void visit_alias(const struct pmu *pmu, const char *path, event_name_fn visit, void *ctx)
{
	char *name = xasprintf("%s/%s/", pmu->name, basename(path));
	char *terms = read_line("%s", path);
	struct event generic;

	visit(ctx, &(struct event_name){
		.name = name,
		.alias = generic_find(basename(path), &generic) ? NULL : basename(path),
		.description = terms,
	});
	free(terms);
	free(name);
}

void pmu_alias_for_each(event_name_fn visit, void *ctx)
{
	size_t count;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++) {
		if (pmu->uncore)
			continue;

		glob_t files = sysfs_glob(SYSFS_PMUS "/%s/events/*", pmu->name);

		for (size_t i = 0; i < files.gl_pathc; i++)
			if (is_alias_file(files.gl_pathv[i]))
				visit_alias(pmu, files.gl_pathv[i], visit, ctx);
		globfree(&files);
	}
}

/* Where cores differ, the name says which kind it is for. */
static void visit_defined(const struct pmu *pmu, const struct catalog_event *defined,
			  event_name_fn visit, void *ctx)
{
	char *name = pmu_count_cores() > 1 ? xasprintf("%s/%s/", pmu->name, defined->name) :
					     xstrdup(defined->name);

	visit(ctx, &(struct event_name){ .name = name, .description = defined->description });
	free(name);
}

void pmu_catalog_for_each(event_name_fn visit, void *ctx)
{
	const struct catalog_event *defined;
	size_t count;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		for (size_t i = 0; !pmu->uncore && (defined = catalog_get(i)); i++)
			if (catalog_find(defined->name, pmu) == defined && !defined->fault &&
			    !is_ambiguous(defined))
				visit_defined(pmu, defined, visit, ctx);
}
