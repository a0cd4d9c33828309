// SPDX-License-Identifier: GPL-2.0
/*
 * Deciding which counters the next slice is charged for, and getting them ready. This runs
 * between two slices, on the CPU concerned and with interrupts off.
 */
#include "cpu/plan.h"
#include "cpu/swap.h"

/* Whether a counter is on, and the perf core has not taken it off behind our back. */
bool cgperf_still_on(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	if (!counter->on || !counter->hardware || cpu->swapping || cgperf_is_active(counter->event))
		return counter->on;
	cgperf_cpu_let_go(cpu, counter);
	cpu->generation++;
	cpu->nr_lost++;
	return false;
}

/* Pass over what a counter has counted for nobody. Returns false if it is off. */
bool cgperf_catch_up(struct cgperf_cpu *cpu, struct cgperf_counter *counter)
{
	if (counter->read_in == cpu->slice)
		return true;
	if (!cgperf_still_on(cpu, counter))
		return false;

	/* One that is kept on in case a later plan wants it counts as off meanwhile. */
	if (counter->hardware && cpu->swapping)
		cgperf_counter_resume(counter, cgperf_counter_read(counter), cpu->slice);
	else
		counter->last = cgperf_counter_read(counter);
	counter->read_in = cpu->slice;
	return true;
}

static bool catch_up_plan(struct cgperf_cpu *cpu, const struct cgperf_plan *plan)
{
	bool all_on = true;

	for (unsigned int i = 0; i < plan->nr; i++)
		if (plan->counters[i]->read_in != cpu->slice)
			all_on &= cgperf_catch_up(cpu, plan->counters[i]);
	return all_on;
}

/* Put on as many groups of @demand as fit, and take the others' counters out of @set. */
static void swap_in(struct cgperf_cpu *cpu, const struct cgperf_demand *demand, unsigned long *set)
{
	struct cgperf_fit fit = {
		.ops = &cgperf_swap_ops,
		.pmu = cpu,
		.view = &cpu->table->view,
		.capacity = &cpu->capacity,
		.hopeful = cpu->hopeful,
	};

	cgperf_fit_pinned(&fit, demand);
	cgperf_fit_flexible(&fit, demand, cpu->turn);
	bitmap_andnot(set, set, cpu->hardware, CGPERF_MAX_EVENTS);
	bitmap_or(set, set, fit.picked, CGPERF_MAX_EVENTS);
}

/* By timer, a cgroup can only ask. If the leader has had a turn's worth, end that now. */
static void ask_for_a_turn(struct cgperf_cpu *cpu, const struct cgperf_demand *demand, bool waiting)
{
	if (cgperf_queue_note(&cpu->queue, demand, waiting, cpu->turn) &&
	    (s64)(cpu->now - cpu->leader_done_at) > 0) {
		cgperf_cpu_set_pace(cpu, CGPERF_STOPPED);
		cpu->turn_left = 0;
	}
}

static noinline const struct cgperf_plan *make_plan(struct cgperf_cpu *cpu,
						    struct cgperf_schedule *schedule)
{
	struct cgperf_table *table = cpu->table;
	DECLARE_EVENT_SET(wanted);
	DECLARE_EVENT_SET(set);
	unsigned int id;
	bool partial;

	cgperf_demand_events(schedule->demand, &table->view, wanted);
	bitmap_and(set, wanted, cpu->installed, CGPERF_MAX_EVENTS);
	if (cpu->swapping)
		swap_in(cpu, schedule->demand, set);
	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		if (!cgperf_catch_up(cpu, cpu->counters[id]))
			__clear_bit(id, set);

	partial = !bitmap_equal(set, wanted, CGPERF_MAX_EVENTS);
	if (!cpu->swapping && bitmap_intersects(wanted, cpu->hardware, CGPERF_MAX_EVENTS))
		ask_for_a_turn(cpu, schedule->demand, partial);

	/* Where turns matter, a switch to another schedule must not look like no change. */
	schedule->plan = cgperf_plan_get(table, partial || cpu->crowded ? schedule : NULL, set,
					 partial, cpu->counters);
	schedule->generation = schedule->plan == table->spare_plan ? 0 : cpu->generation;
	schedule->turn = cpu->turn;
	return schedule->plan;
}

/* The plan for @schedule, with each of its counters on and freshly read. */
const struct cgperf_plan *cgperf_plan_load(struct cgperf_cpu *cpu, struct cgperf_schedule *schedule)
{
	const struct cgperf_plan *plan = cgperf_plan_cached(cpu, schedule);

	if (plan && (catch_up_plan(cpu, plan) ||
		     (cpu->swapping && cgperf_swap_to(cpu, plan->set) && catch_up_plan(cpu, plan))))
		return plan;
	return make_plan(cpu, schedule);
}
