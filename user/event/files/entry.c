// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/entry.h"
#include "event/remark.h"
#include "util/suggest.h"

#define BLANKS	" \t\r\n"

static const char *const text_keys[] = {
	"EventName", "MetricName", "MetricExpr", "MetricGroup", "MetricConstraint", "ScaleUnit",
	"Unit", "ArchStdEvent", "Filter", "BriefDescription", NULL
};

/* These make an event's code. They may also be JSON's own integers. */
static const char *const number_keys[] = {
	"EventCode", "UMask", "UMaskExt", "ExtSel", "ConfigCode", "CounterMask", "Invert",
	"EdgeDetect", "AnyThread", "Equal", "MSRIndex", "MSRValue", NULL
};

/* None of these changes what a core event counts, or what a metric is. */
static const char *const ignored_keys[] = {
	/* perf's */
	"Counter", "SampleAfterValue", "PEBS", "Data_LA", "Errata", "Deprecated", "Experimental",
	"MetricThreshold", "MetricgroupNoGroup", "DefaultMetricgroupName", "DefaultShowEvents",
	"RetirementLatencyMin", "RetirementLatencyMean", "RetirementLatencyMax",
	"CountersNumFixed", "CountersNumGeneric", "LegacyConfigCode", "LegacyCacheCode",
	/* perf's, for uncore events */
	"PerPkg", "Compat", "AggregationMode", "EventidCode", "NodeType", "PortMask", "FCMask",
	"RdWrMask", "EnAllCores", "EnAllSlices", "SliceId", "ThreadMask",
	/* Intel's */
	"CollectPEBSRecord", "CounterHTOff", "CounterType", "ELLC", "L1_Hit_Indication", "Offcore",
	"PDIR_COUNTER", "PDISTCounter", "PEBScounters", "PRECISE_STORE", "Precise", "Speculative",
	"TakenAlone", NULL
};

static const char *find_key(const char *const *keys, const char *typed)
{
	while (*keys && strcasecmp(*keys, typed))
		keys++;
	return *keys;
}

const char *entry_text(const struct file_entry *entry, const char *key)
{
	return json_string_value(json_object_get(entry->fields, key)) ?: "";
}

static json_t *trimmed(const char *text)
{
	text += strspn(text, BLANKS);

	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	return xcheck(json_stringn_nocheck(text, length));
}

static void set_field(struct file_entry *entry, const char *key, json_t *value, bool number)
{
	json_t *earlier = json_object_get(entry->fields, key), *text;

	if (number && json_is_integer(value)) {
		text = xcheck(json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value)));
	} else if (json_is_string(value)) {
		/* An error in an expression gives its column. */
		text = strcmp(key, "MetricExpr") ? trimmed(json_string_value(value)) :
						   json_incref(value);
	} else {
		event_fail(&entry->fault, 0, "%s is not a string", key);
		return;
	}
	if (earlier && !json_equal(earlier, text))
		event_fail(&entry->fault, 0, "%s is given twice", key);
	json_object_set_new(entry->fields, key, text);
}

static void offer_absent(struct suggestion *guess, const struct file_entry *entry,
			 const char *const *keys)
{
	for (; *keys; keys++)
		if (!json_object_get(entry->fields, *keys))
			suggestion_offer(guess, *keys);
}

static bool could_be_code(json_t *value)
{
	return json_is_true(value) || json_number_value(value) != 0 ||
	       strtoull(json_string_value(value) ?: "", NULL, 16);
}

/* A key that is not understood may have been meant to change the result. */
static void judge_unknown(struct file_entry *entry, const char *key, json_t *value)
{
	bool event = *entry_text(entry, "EventName");
	struct suggestion guess = { .typed = key };

	offer_absent(&guess, entry, text_keys);
	if (event)
		offer_absent(&guess, entry, number_keys);
	if (guess.text[0] || (event && could_be_code(value)))
		event_fail(&entry->fault, 0, "the key '%.100s' is unknown%s", key, guess.text);
	else
		remark("%s: the key '%.100s' is unknown, and is ignored", entry->file, key);
}

/* perf's own files misspell "Description" in several ways. */
static bool is_prose(const char *key)
{
	return strcasestr(key, "desc") || strcasestr(key, "comment");
}

void entry_read(struct file_entry *entry, json_t *object, const char *file)
{
	json_t *unknown = xcheck(json_object()), *value;
	const char *typed;

	*entry = (struct file_entry){ .fields = xcheck(json_object()), .file = file };
	if (!json_is_object(object))
		event_fail(&entry->fault, 0, "it is not an object");
	json_object_foreach(object, typed, value) {
		const char *text = find_key(text_keys, typed);
		const char *key = text ?: find_key(number_keys, typed);

		if (json_is_null(value))
			continue;
		if (key)
			set_field(entry, key, value, !text);
		else if (!is_prose(typed) && !find_key(ignored_keys, typed))
			json_object_set(unknown, typed, value);
	}
	json_object_foreach(unknown, typed, value)
		judge_unknown(entry, typed, value);
	json_decref(unknown);
}

/* Whether a number goes on in @rest, as it does after the 0 of "0,001" or the 1 of "1x10^3". */
static bool number_goes_on(const char *rest)
{
	while (*rest && !isdigit((u8)*rest) && (!isalpha((u8)*rest) || strchr("eExX", *rest)))
		rest++;
	return isdigit((u8)*rest);
}

int scale_unit_parse(const char *text, double *scale, const char **unit, struct event_error *err)
{
	char *end;

	*scale = strtod(text, &end);
	*unit = end;
	if (!*text)
		*scale = 1;
	else if (!isnormal(*scale) || number_goes_on(end))
		return event_fail(err, -EINVAL,
				  "ScaleUnit '%.100s' must be one number and then text, as in '100%%' or '0.001ms'",
				  text);
	return 0;
}

bool unit_is_default(const char *unit)
{
	static const char *const names[] = { "", "cpu", "core", "default_core", NULL };

	return find_key(names, unit);
}
