// SPDX-License-Identifier: GPL-2.0
/*
 * Moving counters by timer, with the perf core's exported calls. Those sleep, so
 * a thread on each CPU makes them, under that CPU's pmu_lock.
 */
#include "cpu/multiplex.h"
#include "cpu/slice.h"
#include "cpu/timer.h"

/* On the CPU, between slices: learn which counters the core has put on. */
void cgperf_multiplex_sync(struct cgperf_cpu *cpu, void *unused)
{
	unsigned int id;

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (!cgperf_counter_active(counter)) {
			__clear_bit(id, cpu->on);
		} else if (!__test_and_set_bit(id, cpu->on)) {
			cgperf_counter_check_fast(counter);
			cgperf_counter_resume(counter, cgperf_counter_read(counter));
		}
	}
	cgperf_cpu_note_capacity(cpu);
}

static void multiplex_remove(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	unsigned int id;

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		perf_event_disable(cpu->counters[id]->event);
	cgperf_slice_call(cpu, cgperf_multiplex_sync, NULL);
}

static bool all_active(const struct cgperf_cpu *cpu, const unsigned long *set)
{
	unsigned int id;

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		if (!cgperf_counter_active(cpu->counters[id]))
			return false;
	return true;
}

static bool enable_all(const struct cgperf_cpu *cpu, const unsigned long *set)
{
	unsigned int id;

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS) {
		perf_event_enable(cpu->counters[id]->event);
		if (!cgperf_counter_active(cpu->counters[id]))
			return false;
	}
	return all_active(cpu, set);
}

/* The core places pinned events oldest first, so one that comes on can push another off. */
static bool multiplex_add(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	DECLARE_EVENT_SET(before) = {};
	unsigned int id;

	if (!bitmap_subset(set, cpu->hardware, CGPERF_MAX_EVENTS))
		return false;

	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS)
		if (cgperf_counter_active(cpu->counters[id]))
			__set_bit(id, before);

	if (enable_all(cpu, set) && all_active(cpu, before))
		return true;

	multiplex_remove(cpu, set);
	enable_all(cpu, before);
	return false;
}

const struct cgperf_pmu_ops cgperf_multiplex_ops = {
	.add = multiplex_add,
	.remove = multiplex_remove,
};

struct turn {
	struct cgperf_view view;	/* has no tree if there is nothing to do */
	struct cgperf_fit fit;
};

static void begin_turn(struct cgperf_cpu *cpu, void *arg)
{
	struct turn *turn = arg;

	if (!cpu->table || cpu->swapping)
		return;
	cgperf_turns_advance(&cpu->turns);
	cpu->contenders = cpu->turns;
	turn->view = cpu->table->view;
	cgperf_cpu_begin_fit(cpu, &turn->fit, &cgperf_multiplex_ops);
}

/* Everyone's pinned groups, and then the flexible ones, the leader's first. */
static void fit_contenders(struct turn *turn, const struct cgperf_turns *contenders)
{
	struct cgperf_merge merge;

	for (unsigned int i = 0; i < contenders->nr; i++) {
		cgperf_merge_start(&merge, &turn->view, contenders->queue[i].anchor);
		cgperf_fit_pinned(&turn->fit, &merge);
	}
	for (unsigned int i = 0; i < contenders->nr; i++) {
		cgperf_merge_start(&merge, &turn->view, contenders->queue[i].anchor);
		cgperf_fit_flexible(&turn->fit, &merge, contenders->queue[i].led);
	}
	cgperf_fit_finish(&turn->fit);
}

void cgperf_multiplex_take_turn(struct kthread_work *work)
{
	struct cgperf_cpu *cpu = container_of(work, struct cgperf_cpu, turn_work);
	struct turn turn = {};

	mutex_lock(&cpu->pmu_lock);
	/* A CPU that is offline has no counters, and cannot be called. */
	if (!bitmap_empty(cpu->hardware, CGPERF_MAX_EVENTS))
		cgperf_slice_call(cpu, begin_turn, &turn);
	if (turn.view.tree) {
		fit_contenders(&turn, &cpu->contenders);
		cgperf_slice_call(cpu, cgperf_multiplex_sync, NULL);
	}
	mutex_unlock(&cpu->pmu_lock);
}

static void next_turn(struct cgperf_cpu *cpu, void *unused)
{
	cpu->turns.turn++;
}

enum hrtimer_restart cgperf_end_turn(struct hrtimer *timer)
{
	struct cgperf_cpu *cpu = container_of(timer, struct cgperf_cpu, timer);

	cgperf_timer_next_period(cpu);
	/* In either mode a slice is opened, and that arms the timer again if need be. */
	if (cpu->swapping)
		cgperf_slice_change(cpu, next_turn, NULL);
	else
		kthread_queue_work(&cpu->worker, &cpu->turn_work);
	return HRTIMER_NORESTART;
}
