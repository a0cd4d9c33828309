/* SPDX-License-Identifier: GPL-2.0 */
/* Reading an Intel or AMD counter with RDPMC. Include read.h, not this. */
#ifndef CGPERF_READ_X86_H
#define CGPERF_READ_X86_H

#include <asm/msr.h>
#include <asm/perf_event.h>

static inline bool cgperf_is_amd(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_AMD ||
	       boot_cpu_data.x86_vendor == X86_VENDOR_HYGON;
}

/* Whether Intel's architectural driver, or AMD's, is behind @pmu. */
static inline bool cgperf_is_core_pmu(const struct pmu *pmu)
{
	bool intel = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL &&
		     boot_cpu_has(X86_FEATURE_ARCH_PERFMON);

	/* A hybrid CPU has a "cpu_" PMU for each kind of core. */
	return (intel || cgperf_is_amd()) && pmu->name &&
	       (!strcmp(pmu->name, "cpu") || str_has_prefix(pmu->name, "cpu_"));
}

/*
 * The bits that @event's register has, or 0 if only the driver can read it: it has
 * no register, or one that an aborted transaction sets back. Call it on the event's
 * CPU, with the event on.
 */
static inline u64 cgperf_register_mask(const struct perf_event *event)
{
	union cpuid10_eax leaf;

	if (!event->hw.event_base || cpu_feature_enabled(X86_FEATURE_XENPV))
		return 0;
	if (cgperf_is_amd())
		return GENMASK_ULL(47, 0);
	if (event->hw.config & HSW_IN_TX_CHECKPOINTED)
		return 0;
	leaf.full = cpuid_eax(0xa);
	return leaf.split.bit_width ? GENMASK_ULL(leaf.split.bit_width - 1, 0) : 0;
}

/*
 * Any user of the PMU can make the driver move the event, so never keep its index.
 * The driver stops an event that is on only to move it, with interrupts off, or to
 * throttle its samples, and ours take none.
 */
static __always_inline u64 cgperf_register_read(struct perf_event *event, u64 mask)
{
	u64 count, start, now;

	/* An overflow comes as an NMI, and may move either. */
	do {
		count = local64_read(&event->count);
		start = local64_read(&event->hw.prev_count);
		now = native_read_pmc(event->hw.event_base_rdpmc);
	} while (unlikely(count != local64_read(&event->count) ||
			  start != local64_read(&event->hw.prev_count)));

	/* The driver keeps @start sign-extended. */
	return count + ((now - start) & mask);
}

#endif /* CGPERF_READ_X86_H */
