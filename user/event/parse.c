// SPDX-License-Identifier: GPL-2.0
/*
 * The syntax of -e:
 *
 *	list:	item [, item]...
 *	item:	event | [NAME]{event [, event]...}[:MODIFIERS]
 *	event:	NAME[:MODIFIERS] | SYSTEM:NAME[:MODIFIERS] | PMU/TERMS/[MODIFIERS]
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/catalog.h"
#include "event/names.h"
#include "event/parse.h"
#include "event/sources.h"

#define BLANKS		" \t\r\n"

/* Marks, in @exclude while an item is parsed, that G or H was given. */
#define SIDES_CHOSEN	(1U << 31)

struct parser {
	struct event_list *list;
	const char *at;
	struct event_error *err;
};

static int check_modifiers(const char *letters, struct event_error *err)
{
	for (const char *c = letters; *c; c++) {
		if (strchr(FOREIGN_MODIFIERS, *c))
			return event_fail(err, -EOPNOTSUPP,
					  "perf's modifier '%c' is not supported; use any of %s",
					  *c, MODIFIERS);
		if (!strchr(MODIFIERS, *c))
			return event_fail(err, -EINVAL, "'%s' are not modifiers; use any of %s",
					  letters, MODIFIERS);
		if (strchr(c + 1, *c))
			return event_fail(err, -EINVAL, "the modifier '%c' is repeated", *c);
	}
	return 0;
}

/* The exclusions that @letters lift. */
static u32 named_bits(const char *letters)
{
	return (strchr(letters, 'u') ? CGPERF_EXCLUDE_USER : 0) |
	       (strchr(letters, 'k') ? CGPERF_EXCLUDE_KERNEL : 0) |
	       (strchr(letters, 'h') ? CGPERF_EXCLUDE_HV : 0) |
	       (strchr(letters, 'G') ? CGPERF_EXCLUDE_GUEST : 0) |
	       (strchr(letters, 'H') ? CGPERF_EXCLUDE_HOST : 0);
}

/* Naming any of u, k and h excludes the rest, as does G or H. A group adds to its members. */
static void apply_modifiers(struct event *event, const char *letters)
{
	u32 named = named_bits(letters);

	if ((named & EXCLUDE_LEVELS) && !(event->exclude & EXCLUDE_LEVELS))
		event->exclude |= EXCLUDE_LEVELS;
	if ((named & CGPERF_EXCLUDE_USER) && !(event->exclude & SIDES_CHOSEN))
		event->exclude |= event_default_exclude(event->type);
	if ((named & EXCLUDE_SIDES) && !(event->exclude & SIDES_CHOSEN))
		event->exclude |= EXCLUDE_SIDES | SIDES_CHOSEN;
	event->exclude &= ~named;
	if (strchr(letters, 'I'))
		event->exclude |= CGPERF_EXCLUDE_IDLE;
	event->pinned |= !!strchr(letters, 'D');
	event->weak |= !!strchr(letters, 'W');
}

static bool looks_like_modifiers(const char *text)
{
	return *text && !text[strspn(text, MODIFIERS FOREIGN_MODIFIERS)];
}

/* libpfm4's EVENT:MASK is EVENT.MASK in perf's files, which come first. */
static int add_respelled(struct parser *p, const char *name, const char *modifiers)
{
	char *dotted = xstrdup(name);

	for (char *colon = dotted; (colon = strchr(colon, ':'));)
		*colon = '.';

	int ret = catalog_find(dotted, NULL) ? pmu_alias_add(p->list, dotted, modifiers, p->err) : 0;

	free(dotted);
	return ret;
}

/* A vendor's mask may look like modifiers, as in L2_LINES_IN:I. Then it is the mask. */
static int add_vendor_event(struct parser *p, char *name, const char **modifiers)
{
	char *colon = strrchr(name, ':');
	struct event event;

	*modifiers = "";
	if (colon && looks_like_modifiers(colon + 1)) {
		*colon = '\0';
		if (vendor_has_mask(name, colon + 1))
			*colon = ':';
		else
			*modifiers = colon + 1;
	}

	size_t first = p->list->nr;
	int ret = add_respelled(p, name, *modifiers);

	if (ret || p->list->nr > first)
		return ret;
	ret = catalog_find(name, NULL) ? -ENOENT : vendor_find(name, NULL, &event, p->err);
	if (ret == -ENOENT)
		return event_unknown(name, p->err);
	return ret ?: event_list_add(p->list, &event, p->err);
}

/* Try each source in turn; one that lacks the name adds nothing. */
static int add_named_event(struct parser *p, char *name, const char **modifiers)
{
	size_t first = p->list->nr;
	char *colon = strchrnul(name, ':');
	bool has_colon = *colon;
	struct event event;

	if (has_colon && !colon[1])
		return event_fail(p->err, -EINVAL, "nothing follows the colon");
	*colon = '\0';
	*modifiers = colon + has_colon;

	/* Some systems of tracepoints have an event's name, such as "branch". */
	if (has_colon && !looks_like_modifiers(*modifiers)) {
		char *end = strchrnul(colon + 1, ':'), separator = *end;

		*end = '\0';

		int ret = tracepoint_add(p->list, name, colon + 1, p->err);

		*end = separator;
		if (ret || p->list->nr > first) {
			*modifiers = end + !!separator;
			return ret;
		}
	}
	if (generic_find(name, &event))
		return event_list_add(p->list, &event, p->err);

	/* A vendor's name with a mask may begin with an alias, as INST_RETIRED:ANY does. */
	if (!has_colon || looks_like_modifiers(*modifiers)) {
		int ret = pmu_alias_add(p->list, name, *modifiers, p->err);

		if (ret || p->list->nr > first)
			return ret;
	}
	if (has_colon)
		*colon = ':';
	return add_vendor_event(p, name, modifiers);
}

/* Append what @text names, and point @modifiers into it. It is cut up in place. */
static int add_events(struct parser *p, char *text, const char **modifiers)
{
	size_t length = strcspn(text, "/");

	if (length > EVENT_MAX_NAME)
		return event_fail(p->err, -E2BIG, "a name is at most %d bytes", EVENT_MAX_NAME);
	if (!text[length])
		return add_named_event(p, text, modifiers);

	char *terms = text + length + 1, *end = strchr(terms, '/');

	if (!end)
		return event_fail(p->err, -EINVAL, "the closing '/' is missing");
	text[length] = *end = '\0';
	*modifiers = end + 1 + (end[1] == ':');
	return pmu_event_add(p->list, text, terms, p->err);
}

static int modify_events(struct parser *p, size_t first, const char *modifiers)
{
	u32 levels = named_bits(modifiers) & EXCLUDE_LEVELS;
	int ret = check_modifiers(modifiers, p->err);

	if (ret)
		return ret;
	if (strchr(modifiers, 'W'))
		return event_fail(p->err, -EINVAL, "the modifier 'W' is for a group: {...}:W");
	for (size_t i = first; i < p->list->nr; i++) {
		struct event *event = &p->list->events[i];

		/* As in perf 6.12, :k and :h take in guests, unless u or H is given too. */
		if (!levels)
			event->exclude |= event_default_exclude(event->type);
		apply_modifiers(event, modifiers);
	}
	return 0;
}

/* The length of the event at @text. Between slashes, commas belong to the terms. */
static size_t event_length(const char *text)
{
	size_t length = strcspn(text, ",{}/");

	if (text[length] == '/') {
		length += 1 + strcspn(text + length + 1, "/");
		length += strcspn(text + length, ",{}");
	}
	return length;
}

/* Step over @length bytes, and return them without the blanks around them. */
static char *take(struct parser *p, size_t length)
{
	const char *start = p->at + strspn(p->at, BLANKS);

	p->at += length;

	const char *end = p->at;

	while (end > start && strchr(BLANKS, end[-1]))
		end--;
	return xstrndup(start, end - start);
}

static int parse_event(struct parser *p)
{
	char *typed = take(p, event_length(p->at)), *text = xstrdup(typed);
	const char *modifiers = "";
	size_t first = p->list->nr;
	int ret;

	if (*typed) {
		ret = add_events(p, text, &modifiers) ?: modify_events(p, first, modifiers);
		if (ret)
			event_fail(p->err, ret, "event '%.100s': %s", typed, p->err->text);
	} else {
		ret = event_fail(p->err, -EINVAL, "an event's name is missing");
	}
	for (size_t i = first; i < p->list->nr; i++)
		if (!p->list->events[i].label)
			p->list->events[i].label = xstrdup(typed);
	free(text);
	free(typed);
	return ret;
}

/* A group counts on one CPU at a time, so an alias cannot bring in several kinds of core. */
static int parse_member(struct parser *p, size_t leader)
{
	if (p->at[event_length(p->at)] == '{')
		return event_fail(p->err, -EINVAL, "groups of events do not nest");

	size_t first = p->list->nr;
	int ret = parse_event(p);

	if (ret)
		return ret;

	const struct event *added = &p->list->events[first];

	if (first != leader && added->pinned)
		return event_fail(p->err, -EINVAL,
				  "event '%s': the modifier 'D' is for the whole group: {...}:D",
				  added->label);
	if (p->list->nr > first + 1 && added[0].type != added[1].type)
		return event_fail(p->err, -EINVAL, "a group needs one PMU: write '%s' or '%s'",
				  added[0].label, added[1].label);
	return 0;
}

static int join_group(struct parser *p, size_t leader, const char *suffix)
{
	if (*suffix && (*suffix++ != ':' || !*suffix))
		return event_fail(p->err, -EINVAL, "only ':' and modifiers may follow a group");

	int ret = check_modifiers(suffix, p->err);

	for (size_t i = leader; !ret && i < p->list->nr; i++) {
		struct event *event = &p->list->events[i];

		apply_modifiers(event, suffix);
		event->leader = leader;
		event->grouped = true;
		event->pinned = p->list->events[leader].pinned;
	}
	return ret;
}

static int parse_group(struct parser *p)
{
	size_t leader = p->list->nr;
	int ret;

	/* perf lets a group have a name, which nothing prints. */
	p->at = strchr(p->at, '{');
	do {
		p->at++;
		ret = parse_member(p, leader);
		if (ret)
			return ret;
	} while (*p->at == ',');
	if (*p->at != '}')
		return event_fail(p->err, -EINVAL, "a group's closing '}' is missing");
	p->at++;

	char *suffix = take(p, strcspn(p->at, ","));

	ret = join_group(p, leader, suffix);
	free(suffix);
	return ret;
}

static int parse_list(struct parser *p)
{
	do {
		int ret = p->at[strcspn(p->at, ",{}/:")] == '{' ? parse_group(p) : parse_event(p);

		if (ret)
			return ret;
		if (*p->at && *p->at != ',')
			return event_fail(p->err, -EINVAL, "stray '%c' among the events", *p->at);
	} while (*p->at++);
	return 0;
}

int event_list_parse(struct event_list *list, const char *text, struct event_error *err)
{
	if (strnlen(text, EVENT_MAX_TEXT + 1) > EVENT_MAX_TEXT)
		return event_fail(err, -E2BIG, "a list of events is at most %d bytes",
				  EVENT_MAX_TEXT);

	struct parser parser = { .list = list, .at = text, .err = err };
	size_t first = list->nr;
	int ret = parse_list(&parser);

	if (ret)
		event_list_truncate(list, first);
	for (size_t i = first; i < list->nr; i++)
		list->events[i].exclude &= ~SIDES_CHOSEN;
	return ret;
}

int event_list_add_defaults(struct event_list *list, struct event_error *err)
{
	bool frontend = sysfs_exists(SYSFS_PMUS "/cpu/events/stalled-cycles-frontend");
	bool backend = sysfs_exists(SYSFS_PMUS "/cpu/events/stalled-cycles-backend");
	char text[256];

	snprintf(text, sizeof(text), "%s,cycles,%s%sinstructions,branches,branch-misses",
		 "cpu-clock,context-switches,cpu-migrations,page-faults",
		 frontend ? "stalled-cycles-frontend," : "",
		 backend ? "stalled-cycles-backend," : "");
	return event_list_parse(list, text, err);
}

#define DETAIL_1 "L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses"
#define DETAIL_2 DETAIL_1 ",L1-icache-loads,L1-icache-load-misses,"	\
		 "dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses"
#define DETAIL_3 DETAIL_2 ",L1-dcache-prefetches,L1-dcache-prefetch-misses"

int event_list_add_detailed(struct event_list *list, int level, struct event_error *err)
{
	if (level < 1)
		return 0;
	return event_list_parse(list, level == 1 ? DETAIL_1 : level == 2 ? DETAIL_2 : DETAIL_3,
				err);
}
