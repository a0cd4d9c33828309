/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What we do with the PMU's registers directly, on the drivers that we know. It all needs
 * interrupts off, and the event on this CPU's PMU.
 *
 * Reading a register changes nothing in the event, so it can be mixed with the driver's
 * own reads. Each architecture supplies:
 *
 *   cgperf_register_mask()	the bits of an event's register; 0 if it is not to be read
 *   cgperf_register_of()	what finds that register, until the perf core moves our events
 *   cgperf_register_raw()	what is in it
 *   cgperf_register_read()	the event's count, and what was in the register just then
 *   cgperf_register_suffices()	whether, between overflows, it gains just what the count does
 *
 * Re-pointing makes a running counter count something else, by writing its *selector*.
 * The driver writes that register too, whenever it likes, from its copy in the event; so
 * the copy is changed first. For that there are:
 *
 *   cgperf_fixed_counter()	which counter the PMU keeps for this event alone, as a bit
 *   cgperf_on_fixed_counter()	whether the driver has put the event there
 *   cgperf_repoint_class()	0 if the event cannot be re-pointed; else events of one class
 *				can take each other's place
 *   cgperf_selector()		the driver's copy
 *   cgperf_placeholder()	a selector that the driver will give a general counter
 *   cgperf_fits_everywhere()	whether every general counter is sure to have the event
 *   cgperf_general_counters()	how many there are, if some may lack an event
 *   cgperf_selector_agrees()	whether the register holds the driver's copy
 *   cgperf_selector_mask()	the bits of a selector that may be written just now
 *   cgperf_select()		the write, between cgperf_select_begin() and _end()
 */
#ifndef CGPERF_REGISTERS_H
#define CGPERF_REGISTERS_H

#include <linux/perf_event.h>

/* Every class is below this. */
#define CGPERF_REPOINT_CLASSES	5

static inline u64 cgperf_driver_read(struct perf_event *event)
{
	event->pmu->read(event);
	return local64_read(&event->count);
}

#ifdef CONFIG_X86
#include "pmu/x86.h"
#else
#include "pmu/arm64.h"
#endif

#endif /* CGPERF_REGISTERS_H */
