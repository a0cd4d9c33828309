// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/perf_event.h>

#include "event/sysfs.h"
#include "util/parse.h"

const char *sysfs_root;

static const char *find_root(void)
{
	return sysfs_root ?: secure_getenv("SYSFS_PATH") ?: "/sys";
}

/* Names are at most EVENT_MAX_NAME long, so a path is never cut short. */
#define FORMAT_PATH(path, format) do {						\
	int root = snprintf(path, sizeof(path), "%.2048s/", find_root());	\
	va_list args;								\
										\
	va_start(args, format);							\
	vsnprintf(&(path)[root], sizeof(path) - root, format, args);		\
	va_end(args);								\
} while (0)

char *sysfs_read(const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return read_line("%s", path);
}

bool sysfs_read_u64(u64 *value, const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);

	char *line = read_line("%s", path);
	bool valid = line && parse_u64(line, 0, value);

	free(line);
	return valid;
}

struct cpu_list sysfs_read_cpus(const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);

	char *line = read_line("%s", path);
	struct cpu_list cpus;

	parse_cpu_list(line ?: "", &cpus);
	free(line);
	return cpus;
}

bool sysfs_exists(const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return !access(path, F_OK);
}

glob_t sysfs_glob(const char *format, ...)
{
	char path[PATH_MAX];
	glob_t found = {};

	FORMAT_PATH(path, format);
	if (glob(path, 0, NULL, &found) == GLOB_NOSPACE)
		xcheck(NULL);
	return found;
}

const struct pmu *pmu_all(size_t *count)
{
	static struct pmu *pmus;
	static size_t nr;

	if (!pmus) {
		glob_t found = sysfs_glob(SYSFS_PMUS "/*");

		pmus = xcalloc(found.gl_pathc + 1, sizeof(*pmus));
		for (size_t i = 0; i < found.gl_pathc; i++) {
			const char *name = basename(found.gl_pathv[i]);
			u64 type;

			if (!sysfs_read_u64(&type, SYSFS_PMUS "/%s/type", name))
				continue;
			pmus[nr++] = (struct pmu){
				.name = xstrdup(name),
				.type = type,
				.core = type == PERF_TYPE_RAW ||
					sysfs_exists(SYSFS_PMUS "/%s/cpus", name),
				.uncore = sysfs_exists(SYSFS_PMUS "/%s/cpumask", name),
				.cpus = sysfs_read_cpus(SYSFS_PMUS "/%s/cpus", name),
			};
		}
		globfree(&found);
	}
	*count = nr;
	return pmus;
}

const struct pmu *pmu_find(const char *name)
{
	size_t count;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		if (!strcmp(pmu->name, name))
			return pmu;
	return NULL;
}

const struct pmu *pmu_find_type(u32 type)
{
	size_t count;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		if (pmu->type == type)
			return pmu;
	return NULL;
}

const struct pmu *pmu_of_cpu(u32 cpu)
{
	size_t count;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		if (cpu_list_has(&pmu->cpus, cpu) ||
		    (pmu->core && !sysfs_exists(SYSFS_PMUS "/%s/cpus", pmu->name)))
			return pmu;
	return NULL;
}

size_t pmu_count_cores(void)
{
	size_t count, cores = 0;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		cores += pmu->core;
	return cores;
}

bool watchdog_holds_counter(void)
{
	char *setting = read_line("/proc/sys/kernel/nmi_watchdog");
	bool on = setting && !strcmp(setting, "1");

	free(setting);
	return on && pmu_count_cores();
}

char *module_version(void)
{
	return sysfs_read("module/cgperf/version") ?:
	       xstrdup("unknown (this module is too old to have a version)");
}
