// SPDX-License-Identifier: GPL-2.0
/*
 * Moving counters at the switch, through the PMU driver and behind the back of
 * the perf core, to which these events stay disabled. On the CPU, interrupts off.
 *
 * The x86 driver makes three demands that others forgive:
 *  - a counter that is on is never deleted inside a transaction;
 *  - outside a transaction, one is added only while the PMU is disabled;
 *  - one so added is not deleted before the PMU has been enabled again.
 */
#include "cpu/swap.h"

static __always_inline void take_off(struct cgperf_cpu *cpu, const unsigned long *set, bool in_set)
{
	struct pmu *pmu = cpu->pmu;
	unsigned int kept = 0;

	for (unsigned int i = 0, nr = cpu->nr_resident; i < nr; i++) {
		struct cgperf_counter *counter = cpu->resident[i];

		if (test_bit(counter->id, set) == in_set) {
			__clear_bit(counter->id, cpu->on);
			pmu->del(counter->event, 0);
		} else {
			cpu->resident[kept++] = counter;
		}
	}
	cpu->nr_resident = kept;
}

/* Deleting it brought its count up to date, and adding it has not moved that. */
static __always_inline void note_resident(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	__set_bit(counter->id, cpu->on);
	cpu->resident[cpu->nr_resident++] = counter;
	cgperf_counter_resume(counter, local64_read(&counter->event->count));
}

/*
 * Leave exactly the counters of a cached plan on, touching only those that
 * differ. It fitted before, so it fails only if another user has come since.
 */
bool cgperf_swap_to(struct cgperf_cpu *cpu, const struct cgperf_plan *plan)
{
	struct cgperf_counter *const *next = cgperf_plan_hardware(plan);
	struct cgperf_counter *const *end = next + plan->nr_hardware;
	struct pmu *pmu = cpu->pmu;

	pmu->pmu_disable(pmu);
	take_off(cpu, plan->set, false);
	for (; next < end; next++) {
		struct cgperf_counter *counter = *next;

		if (test_bit(counter->id, cpu->on))
			continue;
		if (unlikely(pmu->add(counter->event, PERF_EF_START)))
			break;
		note_resident(cpu, counter);
	}
	pmu->pmu_enable(pmu);
	return next == end;
}

static void swap_remove(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;

	lockdep_assert_irqs_disabled();

	cpu->pmu->pmu_disable(cpu->pmu);
	take_off(cpu, set, true);
	cpu->pmu->pmu_enable(cpu->pmu);
}

static bool swap_add(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	struct pmu *pmu = cpu->pmu;
	unsigned int id, failed;

	lockdep_assert_irqs_disabled();

	if (!bitmap_subset(set, cpu->hardware, CGPERF_MAX_EVENTS))
		return false;

	pmu->start_txn(pmu, PERF_PMU_TXN_ADD);
	for_each_set_bit(failed, set, CGPERF_MAX_EVENTS)
		if (pmu->add(cpu->counters[failed]->event, PERF_EF_START))
			break;

	if (failed < CGPERF_MAX_EVENTS || pmu->commit_txn(pmu)) {
		/* Cancelling is all that x86 needs, but on Arm it undoes nothing. */
		for_each_set_bit(id, set, failed)
			pmu->del(cpu->counters[id]->event, 0);
		pmu->cancel_txn(pmu);
		return false;
	}

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS) {
		note_resident(cpu, cpu->counters[id]);
		cgperf_counter_check_fast(cpu->counters[id]);
	}
	return true;
}

const struct cgperf_pmu_ops cgperf_swap_ops = {
	.add = swap_add,
	.remove = swap_remove,
};
