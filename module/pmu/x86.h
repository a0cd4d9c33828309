/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of Intel's and AMD's PMUs. Include registers.h, which explains them. */
#ifndef CGPERF_X86_H
#define CGPERF_X86_H

#include <asm/msr.h>
#include <asm/perf_event.h>

#include "base/compat.h"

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
 * Any user of the PMU can make the driver move the event, so never keep its index. The new
 * register goes on from the old one's value.
 */
struct cgperf_register {
	const struct hw_perf_event *hw;
};

static __always_inline struct cgperf_register cgperf_register_of(const struct perf_event *event)
{
	return (struct cgperf_register){ &event->hw };
}

/* For an erratum of Broadwell's, the driver rounds this event's register up when it moves it. */
static __always_inline bool cgperf_register_suffices(const struct perf_event *event)
{
	return (event->hw.config & INTEL_ARCH_EVENT_MASK) != 0x01c0;
}

static __always_inline u64 cgperf_register_raw(struct cgperf_register reg)
{
	return native_read_pmc(reg.hw->event_base_rdpmc);
}

/*
 * The driver stops an event that is on only to move it, with interrupts off, or to
 * throttle its samples, and ours take none.
 */
static __always_inline u64 cgperf_register_read(struct perf_event *event, u64 mask, u64 *raw)
{
	u64 count, start;

	/* An overflow comes as an NMI, and may move either. */
	do {
		count = local64_read(&event->count);
		start = local64_read(&event->hw.prev_count);
		*raw = cgperf_register_raw(cgperf_register_of(event));
	} while (unlikely(count != local64_read(&event->count) ||
			  start != local64_read(&event->hw.prev_count)));

	/* The driver keeps @start sign-extended. */
	return count + ((*raw - start) & mask);
}

/* AMD's event 3 takes two counters. */
static inline bool cgperf_takes_a_pair(const struct perf_event *event)
{
	return cgperf_is_amd() && (event->hw.config & AMD64_EVENTSEL_EVENT) == 3;
}

/* Event number 0 stands for those that only a fixed counter has. Some CPUs lack some of these. */
static inline u8 cgperf_fixed_counter(const struct perf_event *event)
{
	static const struct { u16 code, counter; } fixed[] = {
		{ 0x00c0, 0 }, { 0x01c0, 0 }, { 0x003c, 1 }, { 0x013c, 2 },
		{ 0x0073, 4 }, { 0x019c, 5 }, { 0x02c2, 6 },
	};
	u32 code = event->hw.config & X86_RAW_EVENT_MASK;

	if (cgperf_is_amd())
		return 0;
	if (!(code & ARCH_PERFMON_EVENTSEL_EVENT))
		return BIT(((code >> 8) - 1) % 8);
	for (unsigned int i = 0; i < ARRAY_SIZE(fixed); i++)
		if (code == fixed[i].code)
			return BIT(fixed[i].counter);
	return 0;
}

static inline bool cgperf_on_fixed_counter(const struct perf_event *event)
{
	return event->hw.idx >= INTEL_PMC_IDX_FIXED;
}

/* Where a CPU has this bit, the driver sets it for every event of ours. */
#define CGPERF_RDPMC_USER_DISABLE	BIT_ULL(37)

/* The driver's private flags and extra registers mark the events that it treats apart. */
static inline u8 cgperf_repoint_class(const struct perf_event *event)
{
	if (event->hw.flags & PERF_EVENT_FLAG_ARCH || event->hw.extra_reg.reg ||
	    cpu_feature_enabled(X86_FEATURE_XENPV))
		return 0;
	/* Before Zen, counters differ in the events that they have. */
	if (cgperf_is_amd())
		return boot_cpu_data.x86 >= 0x17 && !cgperf_takes_a_pair(event);

	/*
	 * Up to Haswell, an event's counters depend on what the core's other thread counts.
	 * A hybrid CPU does not tell how many counters a core really has.
	 */
	if ((boot_cpu_data.x86 == 6 && boot_cpu_data.x86_model <= 0x46) ||
	    boot_cpu_has(X86_FEATURE_HYBRID_CPU))
		return 0;
	if ((event->hw.config & ~CGPERF_RDPMC_USER_DISABLE) >> 32 ||
	    !(event->hw.config & ARCH_PERFMON_EVENTSEL_EVENT))
		return 0;
	/* Intel leaves out guests or the host by a mask of counters, not in the selector. */
	return 1 + event->attr.exclude_guest + 2 * event->attr.exclude_host;
}

static __always_inline u64 *cgperf_selector(struct perf_event *event)
{
	return &event->hw.config;
}

/* Retired branches. */
static inline u64 cgperf_placeholder(u64 selector)
{
	return (selector & ~AMD64_RAW_EVENT_MASK) | 0xc4;
}

/* Intel promises that of instructions and cycles. */
static inline bool cgperf_fits_everywhere(const struct perf_event *event)
{
	u32 code = event->hw.config & X86_RAW_EVENT_MASK;

	return cgperf_is_amd() || code == 0xc0 || code == 0x3c;
}

/* As for the driver, the newer leaf's mask of counters goes before the older's number. */
static inline unsigned int cgperf_general_counters(void)
{
	union cpuid10_eax leaf = { .full = cpuid_eax(0xa) };
	unsigned int mask, unused;

	if (boot_cpu_data.cpuid_level < 0x23 || !(cpuid_eax(0x23) & BIT(1)))
		return leaf.split.num_counters;
	cpuid_count(0x23, 1, &mask, &unused, &unused, &unused);
	return hweight32(mask);
}

static inline bool cgperf_selector_agrees(const struct perf_event *event)
{
	return !((native_read_msr(event->hw.config_base) ^ event->hw.config) & X86_RAW_EVENT_MASK);
}

/* While SVM is off, AMD's "host only" would count nothing, so the driver leaves it out. */
static __always_inline u64 cgperf_selector_mask(void)
{
	if (cpu_feature_enabled(X86_FEATURE_SVM) && cgperf_is_amd() &&
	    native_read_msr(MSR_EFER) & EFER_SVME)
		return U64_MAX;
	return ~AMD64_EVENTSEL_HOSTONLY;
}

/* The counter runs on: stopping it would take two more writes. */
static __always_inline unsigned long cgperf_select_begin(struct perf_event *event)
{
	return 0;
}

static __always_inline void cgperf_select(struct perf_event *event, u64 selector, u64 mask)
{
	WRITE_ONCE(event->hw.config, selector);
	native_wrmsrq(event->hw.config_base, (selector | ARCH_PERFMON_EVENTSEL_ENABLE) & mask);
}

static __always_inline void cgperf_select_end(unsigned long stopped)
{
}

#endif /* CGPERF_X86_H */
