// SPDX-License-Identifier: GPL-2.0
/* libpfm4 4.13 gives a few events other codes than perf's and Intel's files do. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "event/remark.h"
#include "event/sources.h"

#define CODE_BITS	0x0000ffffULL
#define CMASK_BITS	0xff000000ULL

/* @pmus is an extended glob of libpfm4's names. The codes are those of perf 6.12. */
static const struct erratum {
	const char *pmus, *name;
	u64 config, config1;
} errata[] = {
	{ "snb*", "BR_INST_RETIRED:ALL_BRANCHES", 0xc4, 0 },
	{ "snb*", "BR_MISP_RETIRED:ALL_BRANCHES", 0xc5, 0 },
	{ "ivb_ep", "MEM_LOAD_UOPS_LLC_MISS_RETIRED:LOCAL_DRAM", 0x3d3, 0 },
	{ "ivb*", "MOVE_ELIMINATION:INT_ELIMINATED", 0x158, 0 },
	{ "ivb*", "MOVE_ELIMINATION:INT_NOT_ELIMINATED", 0x458, 0 },
	{ "@(hsw*|bdw*)", "L2_RQSTS:CODE_RD_HIT", 0xc424, 0 },
	{ "@(hsw*|bdw*)", "L2_RQSTS:DEMAND_DATA_RD_HIT", 0xc124, 0 },
	{ "@(hsw*|bdw*)", "L2_RQSTS:DEMAND_RFO_HIT", 0xc224, 0 },
	{ "@(hsw*|bdw*)", "L2_RQSTS:PF_HIT", 0xd024, 0 },
	{ "@(hsw*|bdw*)", "L2_RQSTS:PF_MISS", 0x3024, 0 },
	{ "@(hsw*|bdw*)", "UOPS_RETIRED:TOTAL_CYCLES", 0x100001c2, 0 },
	{ "@(sk[lx]|clx)", "UOPS_RETIRED:STALL_CYCLES", 0x10002c2, 0 },
	{ "@(sk[lx]|clx)", "UOPS_RETIRED:TOTAL_CYCLES", 0x100002c2, 0 },
	{ "ic[lx]", "MEM_LOAD_MISC_RETIRED:UC", 0x4d4, 0 },
	{ "@(ic[lx]|spr)", "INST_RETIRED:ANY", 0xc0, 0 },
	{ "@(ic[lx]|spr)", "TOPDOWN:BACKEND_BOUND_SLOTS", 0x2a4, 0 },
	{ "spr", "ARITH:IDIV_ACTIVE", 0x10008b0, 0 },
	{ "spr", "ARITH:INT_DIVIDER_ACTIVE", 0x10008b0, 0 },
	{ "spr", "CPU_CLK_UNHALTED:THREAD", 0x3c, 0 },
	{ "spr", "EXE:AMX_BUSY", 0x2b7, 0 },
	{ "spr", "INT_MISC:UNKNOWN_BRANCH_CYCLES", 0x40ad, 7 },
	{ "spr", "MEM_TRANS_RETIRED:STORE_SAMPLE", 0x2cd, 0 },
	{ "spr", "TOPDOWN:BAD_SPEC_SLOTS", 0x4a4, 0 },
	{ "spr", "TOPDOWN:BR_MISPREDICT_SLOTS", 0x8a4, 0 },
	{ "spr", "TOPDOWN:MEMORY_BOUND_SLOTS", 0x10a4, 0 },
	{ "spr", "UOPS_RETIRED:MS", 0x4c2, 8 },
	{ "glm", "CPU_CLK_UNHALTED:CORE", 0x3c, 0 },
	{ "glm", "CPU_CLK_UNHALTED:CORE_P", 0x3c, 0 },
	{ "@(glm|tmt)", "CPU_CLK_UNHALTED:REF", 0x300, 0 },
};

/* Whether @text is [PMU::]@name, with a dot or a colon, and then only settings such as :c=1. */
static bool spells(const char *text, const char *name)
{
	if (strstr(text, "::"))
		text = strstr(text, "::") + 2;
	for (; *name; name++, text++)
		if (toupper((u8)*text) != *name && !(*text == '.' && *name == ':'))
			return false;
	return !*text || (*text == ':' && text[1 + strcspn(text + 1, ":=")] == '=');
}

/* libpfm4 respells an alias, so the table may have the name in either form. */
static const struct erratum *find_erratum(const char *typed, const char *full)
{
	char *pmu = xstrndup(full, strcspn(full, ":"));
	const struct erratum *found = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(errata); i++)
		if ((spells(typed, errata[i].name) || spells(full, errata[i].name)) &&
		    !fnmatch(errata[i].pmus, pmu, FNM_EXTMATCH))
			found = &errata[i];
	free(pmu);
	return found;
}

void errata_apply(const char *typed, const char *full, struct event *event)
{
	const struct erratum *erratum = find_erratum(typed, full);

	if (!erratum)
		return;

	/* A counter mask that the user gave stays. */
	u64 bits = strcasestr(typed, ":c=") ? CODE_BITS : CODE_BITS | CMASK_BITS;
	u64 config = (event->config & ~bits) | (erratum->config & bits);

	if (config == event->config && erratum->config1 == event->config1)
		return;
	remark("libpfm4 has another code for '%s' than perf does, so perf's is used: config=%#llx,config1=%#llx",
	       typed, config, erratum->config1);
	event->config = config;
	event->config1 = erratum->config1;
}
