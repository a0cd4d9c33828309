// SPDX-License-Identifier: GPL-2.0
/*
 * Moving counters at the switch, behind the back of the perf core, to which these events
 * stay disabled. It all runs on the CPU concerned, with interrupts off.
 *
 * Where it can, a counter that we hold is re-pointed, which disturbs nobody. For that it
 * is added as a placeholder, which the driver may put on any general counter and on no
 * other. Otherwise events are deleted and added, and the whole PMU stops meanwhile.
 *
 * The x86 driver makes three demands that others forgive:
 *  - a counter that is on is never deleted inside a transaction;
 *  - outside a transaction, one is added only while the PMU is disabled;
 *  - one so added is not deleted before the PMU has been enabled again.
 */
#include "cpu/swap.h"

/* The PMU must be disabled. */
static void take_off(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	cgperf_cpu_let_go(cpu, counter);
	cpu->pmu->del(counter->event, 0);
}

static void take_one_off(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	cpu->pmu->pmu_disable(cpu->pmu);
	take_off(cpu, counter);
	cpu->pmu->pmu_enable(cpu->pmu);
}

static bool swap_keep_only(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	bool disabled = false;

	lockdep_assert_irqs_disabled();

	for (unsigned int i = cpu->nr_held; i--;) {
		if (test_bit(cpu->held[i]->id, set))
			continue;
		if (!disabled)
			cpu->pmu->pmu_disable(cpu->pmu);
		disabled = true;
		take_off(cpu, cpu->held[i]);
	}
	if (disabled)
		cpu->pmu->pmu_enable(cpu->pmu);
	return disabled;
}

/* Have the driver add all of @counters, or none. They must leave room for the watchdog. */
static bool add_events(struct cgperf_cpu *cpu, struct cgperf_counter **counters, unsigned int nr)
{
	struct cgperf_counter *stand_in = cgperf_cpu_stand_in(cpu);
	struct pmu *pmu = cpu->pmu;
	bool standing_in = false;
	unsigned int added = 0;

	pmu->start_txn(pmu, PERF_PMU_TXN_ADD);
	if (stand_in && stand_in->event->pmu == pmu)
		standing_in = !pmu->add(stand_in->event, 0);
	while (added < nr && !pmu->add(counters[added]->event, PERF_EF_START))
		added++;

	if (added < nr || pmu->commit_txn(pmu)) {
		/* Cancelling is all that x86 needs, but on Arm it undoes nothing. */
		while (added--)
			pmu->del(counters[added]->event, 0);
		if (standing_in)
			pmu->del(stand_in->event, 0);
		pmu->cancel_txn(pmu);
		return false;
	}
	if (standing_in) {
		pmu->pmu_disable(pmu);
		pmu->del(stand_in->event, 0);
		pmu->pmu_enable(pmu);
	}
	return true;
}

/* Put all of @counters on, or none. Those that can be re-pointed will be, if @pointed. */
static bool add_counters(struct cgperf_cpu *cpu, struct cgperf_counter **counters, unsigned int nr,
			 bool pointed)
{
	if (cpu->nr_held + nr > cpu->capacity.limit)
		return false;

	for (unsigned int i = 0; i < nr; i++) {
		struct cgperf_counter *counter = counters[i];

		counter->pointed = pointed && counter->kind;
		if (counter->kind)
			*cgperf_selector(counter->event) =
				pointed ? cgperf_placeholder(counter->selector) : counter->selector;
	}
	if (!add_events(cpu, counters, nr))
		return false;

	for (unsigned int i = 0; i < nr; i++) {
		struct cgperf_counter *counter = counters[i];

		if (counter->pointed) {
			unsigned long stopped = cgperf_select_begin(counter->event);

			cgperf_select(counter->event, counter->selector, cgperf_selector_mask());
			cgperf_select_end(stopped);
		}
		cgperf_cpu_hold(cpu, counter);
	}
	cgperf_cpu_note_capacity(cpu);
	return true;
}

/* Re-point to @counter one that we hold and that is not in @set. */
static bool take_over(struct cgperf_cpu *cpu, struct cgperf_counter *counter,
		      const unsigned long *set)
{
	for (unsigned int i = 0; i < cpu->nr_held; i++) {
		struct cgperf_counter *spare = cpu->held[i];

		if (!cgperf_can_repoint(spare, counter) || test_bit(spare->id, set))
			continue;
		cgperf_repoint(cpu, spare, counter, cgperf_selector_mask());
		if (!counter->checked) {
			cgperf_counter_check(counter);
			cgperf_counter_resume(counter, cgperf_counter_read(counter), cpu->slice);
		}
		return true;
	}
	return false;
}

struct missing {
	unsigned int nr;
	struct cgperf_counter *counters[CGPERF_MAX_COUNTERS];
};

/* Re-point what can be for @set, and list the rest. Fails if the CPU lacks one of them. */
static bool find_missing(struct cgperf_cpu *cpu, const unsigned long *set, struct missing *missing)
{
	unsigned int id;

	missing->nr = 0;
	for_each_set_bit(id, set, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (!test_bit(id, cpu->installed) || missing->nr == ARRAY_SIZE(missing->counters))
			return false;
		if (!counter->on && !take_over(cpu, counter, set))
			missing->counters[missing->nr++] = counter;
	}
	return true;
}

static bool move_to_own_counter(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	bool was_on = counter->on;

	if (was_on)
		take_one_off(cpu, counter);
	/* As for a new event. Otherwise x86 puts it back where it last was. */
	counter->event->hw.idx = -1;
	if (add_counters(cpu, &counter, 1, false)) {
		if (cgperf_on_own_counter(counter->event))
			return true;
		take_one_off(cpu, counter);
	}
	if (was_on)
		add_counters(cpu, &counter, 1, true);
	return false;
}

/* The general counters have run out. Returns whether some event of @set now needs none. */
static bool use_own_counters(struct cgperf_cpu *cpu, const unsigned long *set)
{
	bool moved = false;
	unsigned int id;
	u8 taken = cpu->own_refused;

	for (unsigned int i = 0; i < cpu->nr_held; i++)
		if (cpu->held[i]->own_counter && cgperf_on_own_counter(cpu->held[i]->event))
			taken |= cpu->held[i]->own_counter;

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (!counter->kind || !(counter->own_counter & ~taken))
			continue;
		taken |= counter->own_counter;
		if (move_to_own_counter(cpu, counter))
			moved = true;
		else
			cpu->own_refused |= counter->own_counter;
	}
	return moved;
}

static bool swap_put_on(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	struct missing missing;

	lockdep_assert_irqs_disabled();

	do {
		if (!find_missing(cpu, set, &missing))
			return false;
		if (!missing.nr || add_counters(cpu, missing.counters, missing.nr, true))
			return true;
	} while (use_own_counters(cpu, set));
	return false;
}

const struct cgperf_pmu_ops cgperf_swap_ops = {
	.put_on = swap_put_on,
	.keep_only = swap_keep_only,
};

/* Put on the counters of a plan. It has fitted, so this fails only if another user has come. */
bool cgperf_swap_to(struct cgperf_cpu *cpu, const unsigned long *set)
{
	struct missing missing;

	if (!find_missing(cpu, set, &missing))
		return false;
	if (!missing.nr)
		return true;
	swap_keep_only(cpu, set);
	return swap_put_on(cpu, set);
}

/* Which counters the driver gives to as many copies of @selector as it will take. */
static u64 counters_for(struct cgperf_cpu *cpu, u64 selector, unsigned int most)
{
	struct cgperf_counter *lenders[CGPERF_MAX_COUNTERS];
	struct pmu *pmu = cpu->pmu;
	unsigned int id, nr = 0;
	u64 given = 0;

	pmu->pmu_disable(pmu);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *lender = cpu->counters[id];

		if (!lender->untried_kind)
			continue;
		*cgperf_selector(lender->scout) = selector;
		if (nr == most || pmu->add(lender->scout, 0)) {
			*cgperf_selector(lender->scout) = lender->selector;
			break;
		}
		lenders[nr++] = lender;
	}
	pmu->pmu_enable(pmu);

	pmu->pmu_disable(pmu);
	while (nr--) {
		given |= BIT_ULL(lenders[nr]->scout->hw.idx);
		pmu->del(lenders[nr]->scout, 0);
		*cgperf_selector(lenders[nr]->scout) = lenders[nr]->selector;
	}
	pmu->pmu_enable(pmu);
	return given;
}

/*
 * The driver may move a placeholder to any general counter at any time, and Intel's do not
 * all have every event. Its tables are private, so allow re-pointing only to an event that
 * it is seen to put on each of them. We hold none just now; if others do, that fails too.
 */
void cgperf_swap_try_kind(struct cgperf_cpu *cpu, void *arg)
{
	unsigned int nr = cgperf_counters_to_try();
	struct cgperf_counter *counter = arg;

	/* One more copy, in case the first goes to a fixed counter. */
	if (!nr || (nr < CGPERF_MAX_COUNTERS &&
		    !(~counters_for(cpu, counter->selector, nr + 1) & GENMASK_ULL(nr - 1, 0))))
		counter->kind = counter->untried_kind;
}

/* Take everything off, and leave each event fit for the perf core to put on. */
void cgperf_swap_end(struct cgperf_cpu *cpu)
{
	static const DECLARE_EVENT_SET(none);
	unsigned int id;

	swap_keep_only(cpu, none);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (counter->kind)
			*cgperf_selector(counter->event) = counter->selector;
	}
	cpu->swapping = false;
}
