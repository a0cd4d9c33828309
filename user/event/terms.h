/* SPDX-License-Identifier: GPL-2.0 */
/* Turns TERM=VALUE,... into an event's bits, through the formats that a PMU has in sysfs. */
#ifndef CGPERF_EVENT_TERMS_H
#define CGPERF_EVENT_TERMS_H

#include "event/event.h"
#include "event/sysfs.h"

#define MAX_TERMS	64

struct term {
	const char *name;
	const char *value;	/* NULL if it is bare */
};

struct terms {
	struct term terms[MAX_TERMS];
	size_t nr;
};

/* An event that is being parsed. The draft owns event.unit; event.label is in the user's text. */
struct draft {
	const struct pmu *pmu;
	const struct terms *typed;
	struct event event;
	struct event_error *err;
};

/* Cut @text at each comma that is not inside 'quotes', and append the parts. */
int split_terms(char *text, struct terms *terms, struct event_error *err);

/* The format of a term, to be freed; NULL if the PMU has no such term. */
char *term_format(const struct pmu *pmu, const char *name);

int set_term(struct draft *draft, const struct term *term);
/* Set the terms that @alias stands for. @text is cut up in place. */
int set_alias_terms(struct draft *draft, const char *alias, char *text);

/* Fails, with a guess at the term or event that was meant. */
int unknown_term(struct draft *draft, const char *name);

/* Files such as NAME.scale only say more about the alias NAME. */
bool is_alias_file(const char *name);

#endif
