// SPDX-License-Identifier: GPL-2.0
#include "event/sysfs.h"
#include "event/topdown.h"

/* The register's events have the event number 0, and unit masks from this one up. */
#define FIRST_UMASK	0x80

#define RETIRING	"UOPS_RETIRED.SLOTS"
#define BACKEND		"TOPDOWN.BACKEND_BOUND_SLOTS"
#define FRONTEND	"(IDQ_BUBBLES.CORE if has_event(IDQ_BUBBLES.CORE) else "	\
			"IDQ_UOPS_NOT_DELIVERED.CORE)"
/* Cores that lack the first event are six slots wide. */
#define FETCH_LATENCY	"IDQ_BUBBLES.FETCH_LATENCY if has_event(IDQ_BUBBLES.FETCH_LATENCY) " \
			"else 6 * IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE"

/* The formulas are in the order of the unit masks. */
static const char *const formulas[] = {
	RETIRING,
	/* Bad speculation is what remains. Ice Lake has no event for it. */
	"max(slots - " RETIRING " - " FRONTEND " - " BACKEND ", 0)",
	FRONTEND,
	BACKEND,
	"UOPS_RETIRED.HEAVY",
	"TOPDOWN.BR_MISPREDICT_SLOTS",
	FETCH_LATENCY,
	"TOPDOWN.MEMORY_BOUND_SLOTS",
};

const char *topdown_formula(u32 type, u64 config)
{
	u64 index = (config >> 8) - FIRST_UMASK;

	if (type != PERF_TYPE_RAW || config & 0xff || index >= ARRAY_SIZE(formulas))
		return NULL;

	const struct pmu *pmu = pmu_find_type(type);

	return pmu && sysfs_exists(SYSFS_PMUS "/%s/events/slots", pmu->name) ? formulas[index] :
									       NULL;
}
