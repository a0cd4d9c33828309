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
#include "place/swap.h"

/* The PMU must be disabled. */
static void take_off(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	cgperf_let_go(cpu, counter);
	cpu->place.pmu->del(counter->event, 0);
}

static void take_one_off(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	cpu->place.pmu->pmu_disable(cpu->place.pmu);
	take_off(cpu, counter);
	cpu->place.pmu->pmu_enable(cpu->place.pmu);
}

static bool swap_keep_only(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	bool disabled = false;

	lockdep_assert_irqs_disabled();

	for (unsigned int i = cpu->place.nr_held; i--;) {
		if (test_bit(cpu->place.held[i]->id, set))
			continue;
		if (!disabled)
			cpu->place.pmu->pmu_disable(cpu->place.pmu);
		disabled = true;
		take_off(cpu, cpu->place.held[i]);
	}
	if (disabled)
		cpu->place.pmu->pmu_enable(cpu->place.pmu);
	return disabled;
}

/* Have the driver add all of @counters, or none. They must leave room for the watchdog. */
static bool add_events(struct cgperf_cpu *cpu, struct cgperf_counter **counters, unsigned int nr)
{
	struct cgperf_counter *reserve = cgperf_watchdog_reserve(cpu);
	struct pmu *pmu = cpu->place.pmu;
	bool reserved = false;
	unsigned int added = 0;

	pmu->start_txn(pmu, PERF_PMU_TXN_ADD);
	if (reserve && reserve->event->pmu == pmu)
		reserved = !pmu->add(reserve->event, 0);
	while (added < nr && !pmu->add(counters[added]->event, PERF_EF_START))
		added++;

	if (added < nr || pmu->commit_txn(pmu)) {
		/* Cancelling is all that x86 needs, but on Arm it undoes nothing. */
		while (added--)
			pmu->del(counters[added]->event, 0);
		if (reserved)
			pmu->del(reserve->event, 0);
		pmu->cancel_txn(pmu);
		return false;
	}
	if (reserved) {
		pmu->pmu_disable(pmu);
		pmu->del(reserve->event, 0);
		pmu->pmu_enable(pmu);
	}
	return true;
}

/* Put all of @counters on, or none. Those that can be re-pointed will be, if @pointed. */
static bool add_counters(struct cgperf_cpu *cpu, struct cgperf_counter **counters, unsigned int nr,
			 bool pointed)
{
	if (cpu->place.nr_held + nr > cpu->place.capacity.limit)
		return false;

	for (unsigned int i = 0; i < nr; i++) {
		struct cgperf_counter *counter = counters[i];

		counter->pointed = pointed && counter->repoint_class;
		if (counter->repoint_class)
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
		cgperf_hold(cpu, counter);
	}
	cgperf_note_capacity(cpu);
	return true;
}

/* Re-point to @counter a held counter that is not in @set. */
static bool take_over(struct cgperf_cpu *cpu, struct cgperf_counter *counter,
		      const unsigned long *set)
{
	for (unsigned int i = 0; i < cpu->place.nr_held; i++) {
		struct cgperf_counter *spare = cpu->place.held[i];

		if (!cgperf_can_repoint(spare, counter) || test_bit(spare->id, set))
			continue;
		cgperf_repoint(cpu, spare, counter, cgperf_selector_mask());
		if (!counter->checked) {
			cgperf_counter_check(counter);
			cgperf_counter_resume(counter, cgperf_counter_read(counter),
					      cpu->slice.number);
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

static bool move_to_fixed_counter(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	bool was_on = counter->on;

	if (was_on)
		take_one_off(cpu, counter);
	/* As for a new event. Otherwise x86 puts it back where it last was. */
	counter->event->hw.idx = -1;
	if (add_counters(cpu, &counter, 1, false)) {
		if (cgperf_on_fixed_counter(counter->event))
			return true;
		take_one_off(cpu, counter);
	}
	if (was_on)
		add_counters(cpu, &counter, 1, true);
	return false;
}

/* The general counters have run out. Returns whether some event of @set now needs none. */
static bool use_fixed_counters(struct cgperf_cpu *cpu, const unsigned long *set)
{
	bool moved = false;
	unsigned int id;
	u8 taken = cpu->turn.fixed_refused;

	for (unsigned int i = 0; i < cpu->place.nr_held; i++)
		if (cpu->place.held[i]->fixed_counter &&
		    cgperf_on_fixed_counter(cpu->place.held[i]->event))
			taken |= cpu->place.held[i]->fixed_counter;

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (!counter->repoint_class || !(counter->fixed_counter & ~taken))
			continue;
		taken |= counter->fixed_counter;
		if (move_to_fixed_counter(cpu, counter))
			moved = true;
		else
			cpu->turn.fixed_refused |= counter->fixed_counter;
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
	} while (use_fixed_counters(cpu, set));
	return false;
}

const struct cgperf_pmu_ops cgperf_swap_ops = {
	.put_on = swap_put_on,
	.keep_only = swap_keep_only,
};

/* Put on the counters of a plan. They have fitted before, so only another user can foil this. */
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
	struct pmu *pmu = cpu->place.pmu;
	unsigned int id, nr = 0;
	u64 given = 0;

	pmu->pmu_disable(pmu);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *lender = cpu->counters[id];

		if (!lender->unverified_class)
			continue;
		*cgperf_selector(lender->trial_event) = selector;
		if (nr == most || pmu->add(lender->trial_event, 0)) {
			*cgperf_selector(lender->trial_event) = lender->selector;
			break;
		}
		lenders[nr++] = lender;
	}
	pmu->pmu_enable(pmu);

	pmu->pmu_disable(pmu);
	while (nr--) {
		given |= BIT_ULL(lenders[nr]->trial_event->hw.idx);
		pmu->del(lenders[nr]->trial_event, 0);
		*cgperf_selector(lenders[nr]->trial_event) = lenders[nr]->selector;
	}
	pmu->pmu_enable(pmu);
	return given;
}

/*
 * The driver may move a placeholder to any general counter at any time, and Intel's do not
 * all have every event. Its tables are private, so allow re-pointing only to an event that
 * it is seen to put on each of them. We hold none just now; if others do, that fails too.
 */
void cgperf_swap_verify_class(struct cgperf_cpu *cpu, void *arg)
{
	unsigned int nr = cgperf_counters_to_try();
	struct cgperf_counter *counter = arg;

	/* One more copy, in case the first goes to a fixed counter. */
	if (!nr || (nr < CGPERF_MAX_COUNTERS &&
		    !(~counters_for(cpu, counter->selector, nr + 1) & GENMASK_ULL(nr - 1, 0))))
		counter->repoint_class = counter->unverified_class;
}

/* Take everything off, and leave each event fit for the perf core to put on. */
void cgperf_swap_end(struct cgperf_cpu *cpu)
{
	static const DECLARE_EVENT_SET(none);
	unsigned int id;

	swap_keep_only(cpu, none);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (counter->repoint_class)
			*cgperf_selector(counter->event) = counter->selector;
	}
	cpu->place.mode = CGPERF_WAY_TIMER;
}
