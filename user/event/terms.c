// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/catalog.h"
#include "event/terms.h"
#include "util/parse.h"
#include "util/suggest.h"

int split_terms(char *text, struct terms *terms, struct event_error *err)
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
		for (const struct term *earlier = terms->terms; earlier < term; earlier++)
			if (!strcmp(earlier->name, term->name) &&
			    strcmp(earlier->value ?: "", term->value ?: ""))
				return event_fail(err, -EINVAL, "the term '%s' has two values",
						  term->name);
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

bool is_alias_file(const char *name)
{
	const char *suffix = strrchr(name, '.') ?: "";

	return strcmp(suffix, ".scale") && strcmp(suffix, ".unit") &&
	       strcmp(suffix, ".per-pkg") && strcmp(suffix, ".snapshot");
}

int unknown_term(struct draft *draft, const char *name)
{
	glob_t known = sysfs_glob(SYSFS_PMUS "/%s/[ef]*/*", draft->pmu->name);
	struct suggestion guess = { .typed = name };

	for (size_t i = 0; i < known.gl_pathc; i++)
		if (is_alias_file(known.gl_pathv[i]))
			suggestion_offer(&guess, basename(known.gl_pathv[i]));
	globfree(&known);
	for (size_t i = 0; draft->pmu->core && catalog_get(i); i++)
		suggestion_offer(&guess, catalog_get(i)->name);
	return event_fail(draft->err, -ENOENT, "the PMU '%s' has no term or event '%s'%s",
			  draft->pmu->name, name, suggestion_text(&guess, ""));
}

char *term_format(const struct pmu *pmu, const char *name)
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

int set_term(struct draft *draft, const struct term *term)
{
	if (term->value && !strcmp(term->name, "name")) {
		draft->event.label = (char *)term->value;
		return 0;
	}

	char *format = term_format(draft->pmu, term->name);
	u64 value = 1;
	int ret;

	if (!format && !strcmp(term->name, "cpu"))
		ret = event_fail(draft->err, -EOPNOTSUPP,
				 "perf's term 'cpu' is not supported; -C chooses the CPUs of all events");
	else if (!format)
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

int set_alias_terms(struct draft *draft, const char *alias, char *text)
{
	struct terms terms = {};
	int ret = split_terms(text, &terms, draft->err);

	for (size_t i = 0; !ret && i < terms.nr; i++)
		ret = set_alias_term(draft, alias, &terms.terms[i]);
	return ret;
}
