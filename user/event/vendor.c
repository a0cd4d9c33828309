// SPDX-License-Identifier: GPL-2.0
/* The names in the CPU vendors' manuals, through libpfm4. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "event/files/catalog.h"
#include "event/sources.h"

/* Keep out its copy of the kernel's header, which clashes with the real one. */
#define __PERFMON_PERF_EVENT_H__
#include <perfmon/pfmlib_perf_event.h>

/* Only the first call does any work, and it is too slow to make for every run. */
static bool ready(void)
{
	return pfm_initialize() == PFM_SUCCESS;
}

static bool pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t){ .size = sizeof(*info) };
	return pfm_get_pmu_info(pmu, info) == PFM_SUCCESS && info->is_present;
}

static bool event_info(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t){ .size = sizeof(*info) };
	return pfm_get_event_info(index, PFM_OS_PERF_EVENT, info) == PFM_SUCCESS;
}

static bool mask_info(int index, int attr, pfm_event_attr_info_t *info)
{
	*info = (pfm_event_attr_info_t){ .size = sizeof(*info) };
	return pfm_get_event_attr_info(index, attr, PFM_OS_PERF_EVENT, info) == PFM_SUCCESS &&
	       info->type == PFM_ATTR_UMASK;
}

static bool is_uncore(int index)
{
	pfm_event_info_t event;
	pfm_pmu_info_t pmu;

	return event_info(index, &event) && pmu_info(event.pmu, &pmu) &&
	       pmu.type == PFM_PMU_TYPE_UNCORE;
}

/* Intel's files name the fixed counters, which libpfm4 knows by their architectural names. */
static const char *libpfm_name(const char *name)
{
	static const char *const fixed[][2] = {
		{ "INST_RETIRED.ANY",		"INSTRUCTION_RETIRED" },
		{ "CPU_CLK_UNHALTED.THREAD",	"UNHALTED_CORE_CYCLES" },
		{ "CPU_CLK_UNHALTED.CORE",	"UNHALTED_CORE_CYCLES" },
		{ "CPU_CLK_UNHALTED.THREAD_ANY", "UNHALTED_CORE_CYCLES:t" },
		{ "CPU_CLK_UNHALTED.REF_TSC",	"UNHALTED_REFERENCE_CYCLES" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fixed); i++)
		if (!strcasecmp(name, fixed[i][0]) && pfm_find_event(name) < 0)
			return fixed[i][1];
	return name;
}

static int encode(const char *name, pfm_perf_encode_arg_t *arg)
{
	*arg->attr = (struct perf_event_attr){ .size = sizeof(*arg->attr) };
	return pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, PFM_OS_PERF_EVENT,
					 arg);
}

/* perf's A.B.C is A.B_C here. To libpfm4, a second dot begins another mask. */
static int encode_respelled(const char *name, pfm_perf_encode_arg_t *arg)
{
	int ret = encode(libpfm_name(name), arg);

	if (ret != PFM_ERR_ATTR || strchr(name, '.') == strrchr(name, '.'))
		return ret;

	char *joined = xstrdup(name);

	for (char *dot = strchr(joined, '.') + 1; (dot = strchr(dot, '.'));)
		*dot = '_';
	ret = encode(joined, arg);
	free(joined);
	return ret;
}

/*
 * Where cores differ, libpfm4 may still know only one kind. On x86 its raw events go to
 * the P-cores. On Arm it describes the first CPU, but raw events would go to all.
 */
static u32 own_type(u32 type)
{
	const struct pmu *first = pmu_count_cores() > 1 ? pmu_of_cpu(0) : NULL;

	return type == PERF_TYPE_RAW && first && !pmu_find_type(type) ? first->type : type;
}

static int check_kind(const struct pmu *pmu, u32 type, struct event_error *err)
{
	const struct pmu *owner = pmu_find_type(type);

	if (!pmu || pmu == owner || (type == PERF_TYPE_RAW && pmu_count_cores() == 1))
		return 0;
	if (!owner || !owner->core)
		return -ENOENT;
	return event_fail(err, -EINVAL,
			  "libpfm4 has its code only for %s; perf's files have each core's own, through --metric-file",
			  owner->name);
}

int vendor_find(const char *name, const struct pmu *pmu, struct event *event,
		struct event_error *err)
{
	struct perf_event_attr attr;
	char *full = NULL;
	pfm_perf_encode_arg_t arg = { .attr = &attr, .fstr = &full, .size = sizeof(arg) };

	if (!ready())
		return -ENOENT;

	int ret = encode_respelled(name, &arg);

	/* A mask that it does not know is a mistyped name like any other. */
	if (ret == PFM_ERR_NOTFOUND || ret == PFM_ERR_ATTR || ret == PFM_ERR_INVAL)
		return -ENOENT;
	if (ret != PFM_SUCCESS)
		return event_fail(err, -EINVAL, "libpfm4 says: %s", pfm_strerror(ret));

	*event = (struct event){
		.type = own_type(attr.type),
		.config = attr.config,
		.config1 = attr.config1,
		.config2 = attr.config2,
	};
	errata_apply(name, full ?: "", event);
	free(full);
	if (is_uncore(arg.idx))
		return event_fail(err, -EOPNOTSUPP, "an uncore event cannot count by cgroup");

	/* libpfm4 has a :u and a :k of its own, which may stand among the masks. */
	if (attr.exclude_user || attr.exclude_kernel)
		event->exclude = CGPERF_EXCLUDE_HV |
				 (attr.exclude_user ? CGPERF_EXCLUDE_USER : 0) |
				 (attr.exclude_kernel ? CGPERF_EXCLUDE_KERNEL : 0);
	return check_kind(pmu, event->type, err);
}

bool vendor_has_mask(const char *name, const char *mask)
{
	int index = ready() ? pfm_find_event(name) : -1;
	pfm_event_attr_info_t info;
	pfm_event_info_t event;

	if (index < 0 || !event_info(index, &event))
		return false;
	for (int attr = 0; attr < event.nattrs; attr++)
		if (mask_info(index, attr, &info) && !strcmp(info.name, mask))
			return true;
	return false;
}

/* A bare name is the first PMU's, so the others' names begin with @pmu. */
static void visit_event(const pfm_event_info_t *event, const char *pmu, event_name_fn visit,
			void *ctx)
{
	char name[EVENT_MAX_NAME];
	int length = snprintf(name, sizeof(name), "%s%s%s", pmu ?: "", pmu ? "::" : "",
			      event->name);
	pfm_event_attr_info_t mask;
	bool masked = false;

	for (int attr = 0; attr < event->nattrs; attr++) {
		if (!mask_info(event->idx, attr, &mask))
			continue;
		snprintf(name + length, sizeof(name) - length, ".%s", mask.name);
		if (!catalog_find(name, NULL))
			visit(ctx, &(struct event_name){ .name = name, .description = mask.desc });
		masked = true;
	}
	if (!masked && !catalog_find(name, NULL))
		visit(ctx, &(struct event_name){ .name = name, .description = event->desc });
}

void vendor_for_each(event_name_fn visit, void *ctx)
{
	pfm_event_info_t event;
	pfm_pmu_info_t pmu;
	bool first = true;

	for (pfm_pmu_t id = PFM_PMU_NONE; ready() && id < PFM_PMU_MAX; id++) {
		if (!pmu_info(id, &pmu) || pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int i = pmu.first_event; i >= 0; i = pfm_get_event_next(i))
			if (event_info(i, &event))
				visit_event(&event, first ? NULL : pmu.name, visit, ctx);
		first = false;
	}
}
