/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading an Arm PMUv3 counter from its register. Unlike the driver's read, this
 * changes nothing in the event, so the two can be mixed freely.
 */
#ifndef CGPERF_FAST_READ_H
#define CGPERF_FAST_READ_H

#include "compat.h"
#include "event.h"

static inline u64 cgperf_driver_read(struct perf_event *event)
{
	event->pmu->read(event);
	return local64_read(&event->count);
}

#if defined(CONFIG_ARM64) && defined(CONFIG_ARM_PMU)
#include <linux/perf/arm_pmu.h>

/* A 64-bit event may be two chained counters, so those are left to the driver. */
static inline bool cgperf_fast_read_applies(const struct perf_event *event)
{
	return cgperf_is_pmuv3(event->pmu) && !(event->hw.flags & ARMPMU_EVT_64BIT);
}

/*
 * The register is part of the opcode, so branch into a table of 16-byte entries,
 * each with a BTI landing pad. PMXEVCNTR_EL0 would need a barrier instead.
 */
static __always_inline u32 cgperf_pmuv3_register(unsigned long number)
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
		     : "=&r" (value) : "r" (number) : "memory");
	return value;
}

/* Interrupts off, and @event on this CPU's PMU. The core may move it, so never keep hw.idx. */
static __always_inline u64 cgperf_fast_read(struct perf_event *event)
{
	unsigned int number = cgperf_pmuv3_number(event->hw.idx);
	u64 count, start;
	u32 now;

	/* The fixed instruction counter is not in the table. */
	if (unlikely(number > 31))
		return cgperf_driver_read(event);

	/* An overflow that comes as a pseudo-NMI moves both. */
	do {
		count = local64_read(&event->count);
		start = local64_read(&event->hw.prev_count);
		now = cgperf_pmuv3_register(number);
	} while (IS_ENABLED(CONFIG_ARM64_PSEUDO_NMI) &&
		 unlikely(count != local64_read(&event->count) ||
			  start != local64_read(&event->hw.prev_count)));

	return count + (u32)(now - start);
}
#else
static inline bool cgperf_fast_read_applies(const struct perf_event *event)
{
	return false;
}

static inline u64 cgperf_fast_read(struct perf_event *event)
{
	return cgperf_driver_read(event);
}
#endif

#endif /* CGPERF_FAST_READ_H */
