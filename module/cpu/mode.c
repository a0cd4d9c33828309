// SPDX-License-Identifier: GPL-2.0
/*
 * How a CPU's hardware counters move. While they all fit, they never do. Otherwise the CPU
 * is crowded, and they move at the switch (swap.c) if all may, or by timer (multiplex.c).
 */
#include "base/params.h"
#include "cpu/mode.h"
#include "cpu/multiplex.h"
#include "cpu/slice.h"
#include "cpu/swap.h"
#include "pmu/neighbours.h"

static void start_afresh(struct cgperf_cpu *cpu, void *unused)
{
	unsigned int limit = READ_ONCE(cgperf_params.max_counters);

	if (cpu->swapping)
		cgperf_swap_end(cpu);
	cpu->crowded = false;
	cpu->own_refused = 0;
	cpu->capacity = (struct cgperf_capacity){
		.limit = min_not_zero(limit, (unsigned int)CGPERF_MAX_COUNTERS),
	};
	cpu->had_watchdog = cpu->stand_in && cgperf_watchdog_is_on(cpu->stand_in);
}

static void become_crowded(struct cgperf_cpu *cpu, void *pmu)
{
	cpu->crowded = true;
	cpu->swapping = pmu;
}

/* The PMU of the CPU's hardware counters, if there is only one and all may be swapped. */
static struct pmu *swappable_pmu(const struct cgperf_cpu *cpu)
{
	struct pmu *pmu = NULL;
	unsigned int id;

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		const struct cgperf_counter *counter = cpu->counters[id];

		if (!counter->swappable || (pmu && counter->event->pmu != pmu))
			return NULL;
		pmu = counter->event->pmu;
	}
	return pmu;
}

/* Have the core put on as many as it can. Returns whether that is all of them. */
static bool fill_pmu(struct cgperf_cpu *cpu)
{
	bool all = true;
	unsigned int id;

	if (cpu->nr_held > cpu->capacity.limit)
		cgperf_multiplex_take_off(cpu, cpu->hardware);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		DECLARE_EVENT_SET(one) = {};

		__set_bit(id, one);
		all &= cgperf_multiplex_ops.put_on(cpu, one);
	}
	cgperf_slice_call(cpu, cgperf_multiplex_finish, NULL);
	return all;
}

/* The set of hardware counters has changed. Find out, by trying, whether it fits. */
void cgperf_mode_choose(struct cgperf_cpu *cpu)
{
	unsigned int id;

	lockdep_assert_held(&cpu->pmu_lock);

	cgperf_slice_call(cpu, start_afresh, NULL);
	if (fill_pmu(cpu)) {
		pr_debug("CPU %u: all %u hardware events fit\n", cpu->id, cpu->capacity.most);
		return;
	}

	/* From now on, a counter is held only for a cgroup that has asked for it. */
	cgperf_multiplex_take_off(cpu, cpu->hardware);
	cpu->pmu = swappable_pmu(cpu);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (cpu->pmu && counter->untried_kind && !counter->kind)
			cgperf_slice_call(cpu, cgperf_swap_try_kind, counter);
		if (cpu->pmu && !counter->kind)
			pr_debug("CPU %u: no counter can be re-pointed to event %u:%#llx\n", cpu->id,
				 counter->scout->attr.type, counter->scout->attr.config);
	}
	cgperf_slice_call(cpu, become_crowded, cpu->pmu);
	pr_debug("CPU %u: %u of %u hardware events fit; they move %s\n", cpu->id, cpu->capacity.most,
		 bitmap_weight(cpu->hardware, CGPERF_MAX_EVENTS),
		 cpu->swapping ? "at the switch" : "by timer");
}

/*
 * Every other turn, find the counters that no plan has used since the last time. Returns
 * whether there are any, and the others in @used.
 */
static bool holds_unused(struct cgperf_cpu *cpu, unsigned long *used)
{
	bool any = false;

	if (cpu->turn % 2)
		return false;
	bitmap_zero(used, CGPERF_MAX_EVENTS);
	for (unsigned int i = 0; i < cpu->nr_held; i++) {
		if (cpu->held[i]->read_in > cpu->unused_before)
			__set_bit(cpu->held[i]->id, used);
		else
			any = true;
	}
	cpu->unused_before = cpu->slice;
	return any;
}

/* The demand of the slice that has just closed, if it had every counter that it wanted. */
static const struct cgperf_demand *content_demand(const struct cgperf_cpu *cpu)
{
	return cpu->table && !cpu->slot->plan->partial ? cpu->owner->schedule->demand : NULL;
}

static void next_turn(struct cgperf_cpu *cpu, void *unused)
{
	bool awaits_leader = cgperf_queue_awaits_leader(&cpu->queue, cpu->turn);
	bool pass = !cpu->swapping &&
		    cgperf_queue_advance(&cpu->queue, content_demand(cpu), cpu->turn);
	DECLARE_EVENT_SET(used);
	bool give_back = holds_unused(cpu, used);

	cgperf_cpu_begin_turn(cpu);
	/* Either way, this turn is a leader's, and a waiting cgroup must not cut it short. */
	if (pass || awaits_leader)
		cpu->leader_done_at = cpu->now + cpu->turn_left;
	if (!cpu->swapping && (pass || give_back))
		kthread_queue_work(&cpu->worker, &cpu->turn_work);
	else if (give_back)
		cgperf_swap_ops.keep_only(cpu, used);
}

/* The slice that is opened afterwards starts the timer again, if need be. */
enum hrtimer_restart cgperf_end_turn(struct hrtimer *timer)
{
	struct cgperf_cpu *cpu = container_of(timer, struct cgperf_cpu, timer);

	cpu->pace = CGPERF_STOPPED;
	cgperf_slice_change(cpu, next_turn, NULL);
	return HRTIMER_NORESTART;
}
