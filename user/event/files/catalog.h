/* SPDX-License-Identifier: GPL-2.0 */
/* The catalog holds the events that perf's files define. There is one for the whole program. */
#ifndef CGPERF_EVENT_CATALOG_H
#define CGPERF_EVENT_CATALOG_H

#include "event/files/entry.h"
#include "event/sysfs.h"

/* This limits the events in all files together. */
#define CATALOG_MAX_EVENTS	65536

/**
 * struct catalog_event - one definition; absent strings are empty
 * @name: EventName
 * @unit: Unit, which names its PMU
 * @description: BriefDescription
 * @scale_unit: ScaleUnit
 * @terms: its code, such as "event=0xc2,umask=0x4"
 * @file: where it was read
 * @fault: why it cannot be used, or NULL if it can
 * @earlier: the previous definition of the name
 */
struct catalog_event {
	char *name;
	char *unit;
	char *description;
	char *scale_unit;
	char *terms;
	char *file;
	char *fault;
	struct catalog_event *earlier;
};

/*
 * A faulty entry is an error, but is added too, so that its name never means something
 * else. Only -ENOSPC says that the catalog is full.
 */
int catalog_add(const struct file_entry *entry, struct event_error *err);

/* Returns the latest definition for @pmu, or for any if that is NULL. Case does not matter. */
const struct catalog_event *catalog_find(const char *name, const struct pmu *pmu);

/* Returns every definition in the order of reading, from index 0, and NULL after the last. */
const struct catalog_event *catalog_get(size_t index);

void catalog_clear(void);

#endif
