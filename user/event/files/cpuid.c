// SPDX-License-Identifier: GPL-2.0
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "event/files/cpuid.h"
#include "event/sysfs.h"
#include "util/parse.h"

/* These bits of the MIDR are the variant and the revision. */
#define MIDR_VERSION	0xf0000fULL

static void read_x86(struct cpu_id *id)
{
#ifdef __x86_64__
	unsigned int vendor[3], a, b, c, d;

	__cpuid(0, a, vendor[0], vendor[2], vendor[1]);
	__cpuid(1, a, b, c, d);

	unsigned int family = a >> 8 & 0xf;

	snprintf(id->text, sizeof(id->text), "%.12s-%u-%X-%X", (char *)vendor,
		 family + (family == 0xf ? a >> 20 & 0xff : 0),
		 (a >> 4 & 0xf) | (family >= 6 ? a >> 12 & 0xf0 : 0), a & 0xf);
#endif
}

struct cpu_id cpu_id_read(u32 cpu)
{
	char *midr = sysfs_read(SYSFS_CPUS "/cpu%u/regs/identification/midr_el1", cpu);
	const char *text = secure_getenv("PERF_CPUID") ?: midr;
	struct cpu_id id = {};

	if (text)
		snprintf(id.text, sizeof(id.text), "%s", text);
	else
		read_x86(&id);
	id.arm = !strncmp(id.text, "0x", 2);
	free(midr);
	return id;
}

static bool arm_matches(const char *id, const char *pattern)
{
	u64 midr, wanted;

	return parse_u64(id, 16, &midr) && parse_u64(pattern, 16, &wanted) &&
	       (midr & ~MIDR_VERSION) == (wanted & ~MIDR_VERSION) &&
	       (midr & MIDR_VERSION) >= (wanted & MIDR_VERSION);
}

static bool x86_matches(const char *id, const char *pattern)
{
	char *whole = xasprintf("^(%s)(-[[:xdigit:]])?$", pattern);
	bool matches = false;
	regex_t regex;

	if (!regcomp(&regex, whole, REG_EXTENDED | REG_NOSUB)) {
		matches = !regexec(&regex, id, 0, NULL, 0);
		regfree(&regex);
	}
	free(whole);
	return matches;
}

bool cpu_id_matches(const struct cpu_id *id, const char *pattern)
{
	return id->arm ? arm_matches(id->text, pattern) : x86_matches(id->text, pattern);
}
