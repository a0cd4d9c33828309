// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "event/files/cpuid.h"
#include "event/sysfs.h"
#include "metric/machine.h"
#include "util/parse.h"
#include "util/suggest.h"

static struct cpu_list siblings(u32 cpu, const char *level)
{
	return sysfs_read_cpus(SYSFS_CPUS "/cpu%u/topology/%s_cpus_list", cpu, level);
}

static double count_cpus(const char *which)
{
	struct cpu_list list = sysfs_read_cpus(SYSFS_CPUS "/%s", which);

	free(list.cpus);
	return list.count ? (double)list.count : NAN;
}

/* Each core, die or package has exactly one first CPU. */
static double count_units(const char *level)
{
	struct cpu_list online = sysfs_read_cpus(SYSFS_CPUS "/online");
	size_t count = 0;

	for (size_t i = 0; i < online.count; i++) {
		struct cpu_list unit = siblings(online.cpus[i], level);

		count += unit.count && unit.cpus[0] == online.cpus[i];
		free(unit.cpus);
	}
	free(online.cpus);
	return count ? (double)count : NAN;
}

/* Arm has no dies. */
static double count_dies(const char *unused)
{
	return fmax(count_units("die"), count_units("package"));
}

static double core_wide(const char *cpus)
{
	struct cpu_list chosen;
	bool whole = true;

	parse_cpu_list(cpus ?: "", &chosen);
	for (size_t i = 0; i < chosen.count; i++) {
		struct cpu_list core = siblings(chosen.cpus[i], "core");

		for (size_t j = 0; j < core.count; j++)
			whole &= cpu_list_has(&chosen, core.cpus[j]);
		free(core.cpus);
	}
	free(chosen.cpus);
	return whole;
}

static double smt_on(const char *unused)
{
	u64 active = 0;

	return sysfs_read_u64(&active, SYSFS_CPUS "/smt/active") && active;
}

static double has_file(const char *path)
{
	return sysfs_exists("%s", path);
}

static double issue_width(const char *unused)
{
	size_t count;
	u64 value;

	for (const struct pmu *pmu = pmu_all(&count); count--; pmu++)
		if (sysfs_read_u64(&value, SYSFS_PMUS "/%s/caps/slots", pmu->name) && value)
			return value;
	return NAN;
}

static double always(const char *unused)
{
	return 1;
}

static double tsc_frequency(const char *unused)
{
#ifdef __x86_64__
	unsigned int a, b, c, d;

	/* The crystal's frequency and a ratio; failing that, the base frequency in MHz. */
	if (__get_cpuid(0x15, &a, &b, &c, &d) && a && b && c)
		return (double)c * b / a;
	return __get_cpuid(0x16, &a, &b, &c, &d) && a ? a * 1e6 : NAN;
#else
	return NAN;
#endif
}

double machine_is_cpu(const char *pattern)
{
	struct cpu_id id = cpu_id_read(0);

	return cpu_id_matches(&id, pattern);
}

/* Without an @argument of its own, @value gets the text of -C. */
static const struct literal {
	const char *name;
	double (*value)(const char *argument);
	const char *argument;
} literals[] = {
	{ "#core_wide",		core_wide,	NULL },
	{ "#has_pmem",		has_file,	"firmware/acpi/tables/NFIT" },
	{ "#num_cores",		count_units,	"core" },
	{ "#num_cpus",		count_cpus,	"present" },
	{ "#num_cpus_online",	count_cpus,	"online" },
	{ "#num_dies",		count_dies,	NULL },
	{ "#num_packages",	count_units,	"package" },
	{ "#slots",		issue_width,	NULL },
	{ "#smt_on",		smt_on,		NULL },
	{ "#system_tsc_freq",	tsc_frequency,	NULL },
	{ "#target_cpu",	always,		NULL },
};

static const struct literal *find_literal(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(literals); i++)
		if (!strcasecmp(name, literals[i].name))
			return &literals[i];
	return NULL;
}

int machine_check_literal(const char *name, struct event_error *err)
{
	struct suggestion guess = { .typed = name };

	if (find_literal(name))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(literals); i++)
		suggestion_offer(&guess, literals[i].name);
	return event_fail(err, -ENOENT, "no literal '%.100s'%s", name, suggestion_text(&guess, ""));
}

double machine_literal(const char *name, const char *cpus)
{
	const struct literal *literal = find_literal(name);

	return literal ? literal->value(literal->argument ?: cpus) : NAN;
}
