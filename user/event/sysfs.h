/* SPDX-License-Identifier: GPL-2.0 */
/* Reads what the kernel says of the machine. Paths are printf formats, below sysfs_root. */
#ifndef CGPERF_EVENT_SYSFS_H
#define CGPERF_EVENT_SYSFS_H

#include <glob.h>

#include "util/parse.h"

#define SYSFS_PMUS	"bus/event_source/devices"
#define SYSFS_CPUS	"devices/system/cpu"

/* Tests set this to make up a machine. If it is NULL, the root is $SYSFS_PATH or /sys. */
extern const char *sysfs_root;

/* Returns a file's first line, to be freed; or NULL, and sets errno. */
char *sysfs_read(const char *format, ...) __printf(1, 2);
bool sysfs_read_u64(u64 *value, const char *format, ...) __printf(2, 3);
/* The list is empty if the file is missing. */
struct cpu_list sysfs_read_cpus(const char *format, ...) __printf(1, 2);
bool sysfs_exists(const char *format, ...) __printf(1, 2);

/* Returns the full paths that match, sorted. The caller must call globfree(). */
glob_t sysfs_glob(const char *format, ...) __printf(1, 2);

struct pmu {
	char *name;
	u32 type;
	bool core;	/* a CPU's own, which takes the generic events */
	bool uncore;	/* shared by CPUs, so it cannot tell cgroups apart */
	struct cpu_list cpus;	/* of its kind of core; empty if it does not say */
};

/* Both return NULL if there is no such PMU. */
const struct pmu *pmu_find(const char *name);
const struct pmu *pmu_find_type(u32 type);

/* Returns the PMU of that CPU's kind of core, or NULL if it has none. */
const struct pmu *pmu_of_cpu(u32 cpu);

/* Counts the kinds of core that have a PMU. A hybrid machine has more than one. */
size_t pmu_count_cores(void);

/* Returns every PMU, sorted by name. The list is read only once. */
const struct pmu *pmu_all(size_t *count);

/* Whether the NMI watchdog keeps one of each CPU's counters, and what to say if it does. */
bool watchdog_holds_counter(void);
#define WATCHDOG_ADVICE \
	"the NMI watchdog holds a counter; 'echo 0 >/proc/sys/kernel/nmi_watchdog' frees it"

/* Returns the loaded module's version, or words that say it has none. The caller frees it. */
char *module_version(void);

#endif /* CGPERF_EVENT_SYSFS_H */
