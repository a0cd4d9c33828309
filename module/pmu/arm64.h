/* SPDX-License-Identifier: GPL-2.0 */
/* The registers of Arm's PMUv3. Include registers.h, which explains them. */
#ifndef CGPERF_ARM64_H
#define CGPERF_ARM64_H

#include <linux/perf/arm_pmu.h>
#include <asm/virt.h>

#include "base/compat.h"

/* Whether the PMUv3 driver is behind @pmu. */
static inline bool cgperf_is_core_pmu(const struct pmu *pmu)
{
	return pmu->name &&
	       (str_has_prefix(pmu->name, "armv8_") || str_has_prefix(pmu->name, "armv9_"));
}

/*
 * The bits that @event's register has, or 0 if only the driver can read it: a 64-bit
 * event may be two chained counters.
 */
static inline u64 cgperf_register_mask(const struct perf_event *event)
{
#ifdef CONFIG_ARM_PMU
	if (!(event->hw.flags & ARMPMU_EVT_64BIT))
		return U32_MAX;
#endif
	return 0;
}

/* The driver gives an event another counter only when the perf core places it anew. */
struct cgperf_register {
	unsigned long number;
};

static __always_inline struct cgperf_register cgperf_register_of(const struct perf_event *event)
{
	return (struct cgperf_register){ cgperf_pmuv3_number(event->hw.idx) };
}

/* The fixed instruction counter is not in the table below. */
static __always_inline bool cgperf_register_suffices(const struct perf_event *event)
{
	return cgperf_register_of(event).number <= 31;
}

/*
 * The register is part of the opcode, so branch into a table of 16-byte entries,
 * each with a BTI landing pad. PMXEVCNTR_EL0 would need a barrier instead.
 */
static __always_inline u32 cgperf_register_raw(struct cgperf_register reg)
{
	u64 value;

	asm volatile("	adr	%0, 1f\n"
		     "	add	%0, %0, %1, lsl #4\n"
		     "	br	%0\n"
		     "1:\n"
		     "	.irp	n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
		     "	hint	#36\n"
		     "	mrs	%0, pmevcntr\\n\\()_el0\n"
		     "	b	2f\n"
		     "	nop\n"
		     "	.endr\n"
		     "	hint	#36\n"
		     "	mrs	%0, pmccntr_el0\n"
		     "2:\n"
		     : "=&r" (value) : "r" (reg.number) : "memory");
	return value;
}

/* @mask is always 32 bits. */
static __always_inline u64 cgperf_register_read(struct perf_event *event, u64 mask, u64 *raw)
{
	struct cgperf_register reg = cgperf_register_of(event);
	u64 count, start;

	if (unlikely(!cgperf_register_suffices(event)))
		return *raw = cgperf_driver_read(event);

	/* An overflow that comes as a pseudo-NMI moves both. */
	do {
		count = local64_read(&event->count);
		start = local64_read(&event->hw.prev_count);
		*raw = cgperf_register_raw(reg);
	} while (IS_ENABLED(CONFIG_ARM64_PSEUDO_NMI) &&
		 unlikely(count != local64_read(&event->count) ||
			  start != local64_read(&event->hw.prev_count)));

	return count + (u32)(*raw - start);
}

#define CGPERF_PMUV3_EVENT		0xffffUL
#define CGPERF_PMUV3_EXCLUDE_EL0	BIT(30)

/* Cycles always have a counter of their own, and on late cores so have instructions. */
static inline u8 cgperf_fixed_counter(const struct perf_event *event)
{
	unsigned long code = event->hw.config_base & CGPERF_PMUV3_EVENT;

	return code == 0x11 ? BIT(0) : code == 0x08 ? BIT(1) : 0;
}

static inline bool cgperf_on_fixed_counter(const struct perf_event *event)
{
	return cgperf_pmuv3_number(event->hw.idx) >= 31;
}

/*
 * config1 asks for 64 bits, a threshold or access from user space. KVM switches on a counter
 * that is for guests alone. Under VHE it edits the selector of one that is for the host alone,
 * unless user mode is left out.
 */
static inline u8 cgperf_repoint_class(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config1 || attr->exclude_host)
		return 0;
	return attr->exclude_guest ? 2 + (has_vhe() && attr->exclude_user) : 1;
}

static __always_inline u64 *cgperf_selector(struct perf_event *event)
{
	return (u64 *)&event->hw.config_base;
}

/* Software increment. */
static inline u64 cgperf_placeholder(u64 selector)
{
	return selector & ~CGPERF_PMUV3_EVENT;
}

static inline bool cgperf_fits_everywhere(const struct perf_event *event)
{
	return true;
}

static inline unsigned int cgperf_general_counters(void)
{
	return 0;
}

static inline bool cgperf_selector_agrees(const struct perf_event *event)
{
	write_sysreg(cgperf_pmuv3_number(event->hw.idx), pmselr_el0);
	isb();
	return !((read_sysreg(pmxevtyper_el0) ^ event->hw.config_base) & CGPERF_PMUV3_EVENT);
}

static __always_inline u64 cgperf_selector_mask(void)
{
	return U64_MAX;
}

/* As in the driver, this one counter is off while its selector changes. */
static __always_inline unsigned long cgperf_select_begin(struct perf_event *event)
{
	unsigned long number = cgperf_pmuv3_number(event->hw.idx);

	write_sysreg(BIT(number), pmcntenclr_el0);
	write_sysreg(number, pmselr_el0);
	isb();
	return BIT(number);
}

static __always_inline void cgperf_select(struct perf_event *event, u64 selector, u64 mask)
{
	event->hw.config_base = selector;
	/* While a guest is loaded, KVM has user mode left out of a counter that is for the host. */
	if (has_vhe() && event->attr.exclude_guest)
		selector |= read_sysreg(pmxevtyper_el0) & CGPERF_PMUV3_EXCLUDE_EL0;
	write_sysreg(selector, pmxevtyper_el0);
}

static __always_inline void cgperf_select_end(unsigned long stopped)
{
	isb();
	write_sysreg(stopped, pmcntenset_el0);
}

#endif /* CGPERF_ARM64_H */
