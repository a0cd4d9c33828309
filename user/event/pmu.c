// SPDX-License-Identifier: GPL-2.0
/* PMU/TERM=VALUE,.../, through the formats and aliases that a PMU has in sysfs. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/sources.h"
#include "util/parse.h"
#include "util/suggest.h"

#define MAX_TERMS	64

struct term {
	const char *name;
	const char *value;	/* NULL if it is bare */
};

struct terms {
	struct term terms[MAX_TERMS];
	size_t nr;
};

/* An event in the making. It owns event.unit; event.label is in the user's text. */
struct draft {
	const struct pmu *pmu;
	const struct terms *typed;
	struct event event;
	struct event_error *err;
};

/* Cut @text at each comma that is not inside 'quotes'. */
static int split_terms(char *text, struct terms *terms, struct event_error *err)
{
	for (bool more = *text; more; text++) {
		if (terms->nr == MAX_TERMS)
			return event_fail(err, -E2BIG, "more than %d terms", MAX_TERMS);

		struct term *term = &terms->terms[terms->nr++];

		text += strspn(text, " ");
		*term = (struct term){ .name = text };
		text += strcspn(text, ",=");
		if (*text == '=') {
			*text++ = '\0';

			bool quoted = *text == '\'';

			term->value = text += quoted;
			text += strcspn(text, quoted ? "'" : ",");
			if (quoted && (!text[0] || (text[1] && text[1] != ',')))
				return event_fail(err, -EINVAL, "stray quote in the term '%s'",
						  term->name);
			if (quoted)
				*text++ = '\0';
		}
		more = *text;
		*text = '\0';
		if (!*term->name || (term->value && !*term->value))
			return event_fail(err, -EINVAL, "a term or its value is empty");
		if (strlen(term->name) > EVENT_MAX_NAME ||
		    strlen(term->value ?: "") > EVENT_MAX_NAME)
			return event_fail(err, -E2BIG, "a term is longer than %d bytes",
					  EVENT_MAX_NAME);
	}
	return 0;
}

static __u64 *config_word(struct event *event, const char *name)
{
	if (!strcmp(name, "config"))
		return &event->config;
	if (!strcmp(name, "config1"))
		return &event->config1;
	return strcmp(name, "config2") ? NULL : &event->config2;
}

/* A format is such as "config:0-7,32-35". The value fills its bits from the lowest. */
static int set_bits(struct draft *draft, const char *name, char *format, u64 value)
{
	__u64 *word = config_word(&draft->event, strsep(&format, ":"));
	struct cpu_list bits = {};
	int ret = 0;

	if (draft->event.type != draft->pmu->type) {
		ret = event_fail(draft->err, -EINVAL,
				 "a generic event has no term '%s'; use the PMU's own event", name);
	} else if (!word || !format || !parse_cpu_list(format, &bits) || !bits.count ||
	    bits.cpus[bits.count - 1] > 63) {
		ret = event_fail(draft->err, -EOPNOTSUPP,
				 "the term '%s' is not in config, config1 or config2", name);
	} else if (bits.count < 64 && value >> bits.count) {
		ret = event_fail(draft->err, -ERANGE, "the term '%s' is at most %llu", name,
				 (1ULL << bits.count) - 1);
	} else {
		for (size_t i = 0; i < bits.count; i++) {
			*word &= ~(1ULL << bits.cpus[i]);
			*word |= (value >> i & 1) << bits.cpus[i];
		}
	}
	free(bits.cpus);
	return ret;
}

/* Files such as NAME.scale only say more about the alias NAME. */
static bool is_alias_file(const char *name)
{
	const char *suffix = strrchr(name, '.') ?: "";

	return strcmp(suffix, ".scale") && strcmp(suffix, ".unit") &&
	       strcmp(suffix, ".per-pkg") && strcmp(suffix, ".snapshot");
}

static int unknown_term(struct draft *draft, const char *name)
{
	glob_t known = sysfs_glob(SYSFS_PMUS "/%s/[ef]*/*", draft->pmu->name);
	struct suggestion guess = { .typed = name };

	for (size_t i = 0; i < known.gl_pathc; i++)
		if (is_alias_file(known.gl_pathv[i]))
			suggestion_offer(&guess, basename(known.gl_pathv[i]));
	globfree(&known);
	return event_fail(draft->err, -ENOENT, "the PMU '%s' has no term or event '%s'%s",
			  draft->pmu->name, name, suggestion_text(&guess, ""));
}

/* The format of a term, to be freed; NULL if the PMU has no such term. */
static char *term_format(const struct pmu *pmu, const char *name)
{
	if (config_word(&(struct event){}, name))
		return xasprintf("%s:0-63", name);
	return sysfs_read(SYSFS_PMUS "/%s/format/%s", pmu->name, name);
}

/* Decimal or 0x: in perf, a leading zero does not mean octal. */
static bool parse_value(const char *text, u64 *value)
{
	return parse_u64(text, strncmp(text, "0x", 2) ? 10 : 16, value);
}

static int set_term(struct draft *draft, const struct term *term)
{
	if (term->value && !strcmp(term->name, "name")) {
		draft->event.label = (char *)term->value;
		return 0;
	}

	char *format = term_format(draft->pmu, term->name);
	u64 value = 1;
	int ret;

	if (!format)
		ret = unknown_term(draft, term->name);
	else if (term->value && !parse_value(term->value, &value))
		ret = event_fail(draft->err, -EINVAL, "the term '%s' needs a number, not '%s'",
				 term->name, term->value);
	else
		ret = set_bits(draft, term->name, format, value);
	free(format);
	return ret;
}

static bool was_typed(const struct draft *draft, const char *name)
{
	for (size_t i = 0; i < draft->typed->nr; i++)
		if (!strcmp(draft->typed->terms[i].name, name))
			return true;
	return false;
}

/* An alias leaves a term to the user by giving it the value "?". */
static int set_alias_term(struct draft *draft, const char *alias, const struct term *term)
{
	/* Counting has no period, and an alias's name is the one that was typed. */
	if (!strcmp(term->name, "period") || !strcmp(term->name, "name"))
		return 0;
	if (!term->value || strcmp(term->value, "?"))
		return set_term(draft, term);
	if (was_typed(draft, term->name))
		return 0;
	return event_fail(draft->err, -EINVAL, "'%s' needs a value for '%s': write %s/%s,%s=N/",
			  alias, term->name, draft->pmu->name, alias, term->name);
}

static int set_alias(struct draft *draft, const char *path)
{
	char *text = read_line("%s", path);
	char *scale = read_line("%s.scale", path);
	struct terms terms = {};
	int ret = text ? split_terms(text, &terms, draft->err) :
			 event_fail(draft->err, -EIO, "cannot read %s", path);

	for (size_t i = 0; !ret && i < terms.nr; i++)
		ret = set_alias_term(draft, basename(path), &terms.terms[i]);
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

/* A raw, generic or vendor event, on this PMU alone. */
static int set_known_event(struct draft *draft, const char *name)
{
	struct event *event = &draft->event, known;
	bool generic = generic_find(name, &known);

	if (generic && known.type == PERF_TYPE_RAW) {
		event->config = known.config;
		return 0;
	}
	if (!draft->pmu->core)
		return unknown_term(draft, name);
	if (generic && !event_is_software(&known)) {
		event->type = known.type;
		event->config = known.config;
		if (pmu_count_cores() > 1)
			event->config |= (u64)draft->pmu->type << PERF_PMU_TYPE_SHIFT;
		return 0;
	}

	int ret = generic ? -ENOENT : vendor_find(name, &known, draft->err);

	if (ret == -ENOENT || (!ret && known.type != PERF_TYPE_RAW && known.type != event->type))
		return unknown_term(draft, name);
	if (ret)
		return ret;
	event->config = known.config;
	event->config1 = known.config1;
	event->config2 = known.config2;
	event->exclude = known.exclude;
	return 0;
}

static int set_named_event(struct draft *draft, const char *name)
{
	char *path = alias_path(draft->pmu, name);
	int ret = path ? set_alias(draft, path) : set_known_event(draft, name);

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

int pmu_event_add(struct event_list *list, const char *pmu_name, char *text,
		  struct event_error *err)
{
	const struct pmu *pmu = pmu_find(pmu_name);
	struct terms terms = {};

	if (!pmu)
		return unknown_pmu(pmu_name, err);
	return split_terms(text, &terms, err) ?: add_event(list, pmu, &terms, err);
}

int pmu_alias_add(struct event_list *list, const char *alias, const char *modifiers,
		  struct event_error *err)
{
	const struct terms terms = { .terms = { { .name = alias } }, .nr = 1 };
	const struct pmu *uncore = NULL;
	size_t count, first = list->nr;
	int ret = 0;

	for (const struct pmu *pmu = pmu_all(&count); !ret && count--; pmu++) {
		char *path = alias_path(pmu, alias);

		if (!path)
			continue;
		free(path);
		if (pmu->uncore) {
			uncore = uncore ?: pmu;
			continue;
		}
		ret = add_event(list, pmu, &terms, err);
		if (!ret)
			list->events[list->nr - 1].label =
				xasprintf("%s/%s/%s", pmu->name, alias, modifiers);
	}
	/* Arm's cores share names with their cluster. Refuse only what no other PMU has. */
	if (!ret && uncore && list->nr == first)
		return add_event(list, uncore, &terms, err);
	/* Only several need to be told apart. */
	if (list->nr == first + 1) {
		free(list->events[first].label);
		list->events[first].label = NULL;
	}
	return ret;
}

static void visit_alias(const struct pmu *pmu, const char *path, event_name_fn visit, void *ctx)
{
	char *name = xasprintf("%s/%s/", pmu->name, basename(path));
	char *terms = read_line("%s", path);
	struct event generic;

	visit(ctx, &(struct event_name){
		.kind = EVENT_KIND_PMU,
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
