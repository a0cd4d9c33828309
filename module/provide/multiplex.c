// SPDX-License-Identifier: GPL-2.0
/*
 * Moving counters with the perf core's exported calls. Those sleep, so they are made under
 * the CPU's pmu_lock: when a session starts, and at the end of a turn by the CPU's worker.
 */
#include "base/params.h"
#include "count/slice.h"
#include "place/held.h"
#include "place/neighbours.h"
#include "provide/multiplex.h"

/* On the CPU, between slices: learn which counters the core has on. */
static void sync(struct cgperf_cpu *cpu, void *unused)
{
	unsigned int id;

	for (unsigned int i = cpu->place.nr_held; i--;)
		cgperf_still_on(cpu, cpu->place.held[i]);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS)
		if (!cpu->counters[id]->on && cgperf_is_active(cpu->counters[id]->event))
			cgperf_hold(cpu, cpu->counters[id]);
	cgperf_note_capacity(cpu);
}

/* Like sync(), when there is no more to enable. */
void cgperf_multiplex_finish(struct cgperf_cpu *cpu, void *unused)
{
	sync(cpu, NULL);
	cpu->place.enabling = false;
	cgperf_watch_youngest(cpu);
}

struct look {
	unsigned long *active;
	bool trials;
};

static void look_here(void *arg)
{
	const struct cgperf_cpu *cpu = this_cpu_ptr(cgperf_cpus);
	const struct look *look = arg;
	unsigned int id;

	bitmap_zero(look->active, CGPERF_MAX_EVENTS);
	for_each_set_bit(id, cpu->hardware, CGPERF_MAX_EVENTS) {
		const struct cgperf_counter *counter = cpu->counters[id];

		if (cgperf_is_active(look->trials ? counter->trial_event : counter->event))
			__set_bit(id, look->active);
	}
}

/* From another CPU, an event looks off whenever the core is in the middle of placing them. */
static void find_active(const struct cgperf_cpu *cpu, unsigned long *active, bool trials)
{
	smp_call_function_single(cpu->id, look_here, &(struct look){ active, trials }, true);
}

static void disable_all(const struct cgperf_cpu *cpu, const unsigned long *set)
{
	unsigned int id;

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		perf_event_disable(cpu->counters[id]->event);
}

static void enable_all(const struct cgperf_cpu *cpu, const unsigned long *set)
{
	unsigned int id;

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		perf_event_enable(cpu->counters[id]->event);
}

/* Afterwards the core has nothing to do with @set, whatever state it had them in. */
void cgperf_multiplex_take_off(struct cgperf_cpu *cpu, unsigned long *set)
{
	cgperf_slice_call(cpu, cgperf_let_go_of, set);
	disable_all(cpu, set);
}

static bool multiplex_keep_only(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	DECLARE_EVENT_SET(spare);

	find_active(cpu, spare, false);
	if (!bitmap_andnot(spare, spare, set, CGPERF_MAX_EVENTS))
		return false;
	cgperf_multiplex_take_off(cpu, spare);
	return true;
}

struct risk {
	const unsigned long *set;	/* what we are about to enable */
	bool could_evict;
	struct cgperf_counter *reserve;
};

static void prepare_to_enable(void *arg)
{
	struct cgperf_cpu *cpu = this_cpu_ptr(cgperf_cpus);
	struct risk *risk = arg;
	unsigned int id;

	cpu->place.enabling = true;
	cgperf_watch_youngest(cpu);
	for_each_set_bit(id, risk->set, CGPERF_MAX_EVENTS)
		risk->could_evict |= cgperf_could_evict(cpu->counters[id]->event);
	risk->reserve = cgperf_watchdog_reserve(cpu);
}

/* Whether enabling @set leaves other users' pinned events, and the watchdog, their room. */
static bool is_harmless(const struct cgperf_cpu *cpu, const unsigned long *set)
{
	struct risk risk = { .set = set };
	DECLARE_EVENT_SET(active);
	unsigned int id;
	bool fits;

	smp_call_function_single(cpu->id, prepare_to_enable, &risk, true);
	if (!risk.could_evict && !risk.reserve)
		return true;

	if (risk.reserve)
		perf_event_enable(risk.reserve->trial_event);
	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		perf_event_enable(cpu->counters[id]->trial_event);

	find_active(cpu, active, true);
	fits = bitmap_subset(set, active, CGPERF_MAX_EVENTS) &&
	       (!risk.reserve || cgperf_is_active(risk.reserve->trial_event));

	for_each_set_bit(id, set, CGPERF_MAX_EVENTS)
		perf_event_disable(cpu->counters[id]->trial_event);
	if (risk.reserve)
		perf_event_disable(risk.reserve->trial_event);
	return fits;
}

/* The CPU learns of what has come on at the next cgperf_multiplex_finish(). */
static bool multiplex_put_on(void *arg, const unsigned long *set)
{
	struct cgperf_cpu *cpu = arg;
	DECLARE_EVENT_SET(missing);
	DECLARE_EVENT_SET(before);
	DECLARE_EVENT_SET(after);
	unsigned int nr;

	find_active(cpu, before, false);
	if (!bitmap_andnot(missing, set, before, CGPERF_MAX_EVENTS))
		return true;
	nr = bitmap_weight(before, CGPERF_MAX_EVENTS) + bitmap_weight(missing, CGPERF_MAX_EVENTS);
	if (!bitmap_subset(missing, cpu->hardware, CGPERF_MAX_EVENTS) ||
	    nr > cpu->place.capacity.limit)
		return false;
	/* Each call to the core is costly, so in a turn have the fit make room before we try. */
	if (cgperf_is_crowded(cpu) && nr > cpu->place.capacity.most &&
	    !bitmap_subset(before, set, CGPERF_MAX_EVENTS))
		return false;
	if (!is_harmless(cpu, missing))
		return false;

	/* The core places pinned events oldest first, so one of ours can push another off. */
	enable_all(cpu, missing);
	find_active(cpu, after, false);
	if (bitmap_subset(before, after, CGPERF_MAX_EVENTS) &&
	    bitmap_subset(missing, after, CGPERF_MAX_EVENTS))
		return true;

	/* An event that was pushed off must be known to be, before it comes back. */
	disable_all(cpu, missing);
	cgperf_slice_call(cpu, sync, NULL);
	enable_all(cpu, before);
	return false;
}

const struct cgperf_pmu_ops cgperf_multiplex_ops = {
	.put_on = multiplex_put_on,
	.keep_only = multiplex_keep_only,
};

struct turn {
	struct cgperf_view view;	/* has no tree if there is nothing to do */
	struct cgperf_capacity capacity;
	bool probe_capacity;
};

static bool holds_all(const struct cgperf_cpu *cpu)
{
	return cpu->place.nr_held == bitmap_weight(cpu->hardware, CGPERF_MAX_EVENTS);
}

static void begin_turn(void *arg)
{
	struct cgperf_cpu *cpu = this_cpu_ptr(cgperf_cpus);
	struct turn *turn = arg;

	if (!cpu->slice.table || cgperf_is_swapping(cpu))
		return;
	/* The turn may have been asked for while the mode was being chosen. */
	if (!cgperf_is_crowded(cpu) && holds_all(cpu))
		return;
	cpu->place.mode = CGPERF_WAY_TIMER;
	cpu->worker.queue = cpu->turn.queue;
	turn->view = cpu->slice.table->view;
	turn->capacity = cpu->place.capacity;
	turn->probe_capacity = cpu->turn.probe_capacity;
}

/* Everyone's pinned groups, and then the flexible ones; each time the leader's first. */
static void fit_contenders(struct cgperf_cpu *cpu, const struct turn *turn)
{
	const struct cgperf_queue *queue = &cpu->worker.queue;
	const struct cgperf_demand *leader = queue->leader.demand ?: &cgperf_no_demand;
	struct cgperf_fit fit = {
		.ops = &cgperf_multiplex_ops,
		.pmu = cpu,
		.view = &turn->view,
		.capacity = &turn->capacity,
		.probe_capacity = turn->probe_capacity,
	};

	cgperf_fit_pinned(&fit, leader);
	for (unsigned int i = 0; i < queue->nr; i++)
		cgperf_fit_pinned(&fit, queue->others[i].demand);
	cgperf_fit_flexible(&fit, leader, queue->round);
	for (unsigned int i = 0; i < queue->nr; i++)
		cgperf_fit_flexible(&fit, queue->others[i].demand, queue->round);
	multiplex_keep_only(cpu, fit.picked);
}

static void finish_turn(struct cgperf_cpu *cpu, void *unused)
{
	cgperf_multiplex_finish(cpu, NULL);
	/* Whoever had taken counters has left. */
	if (holds_all(cpu))
		cpu->place.mode = CGPERF_WAY_FIXED;
	if (cpu->turn.queue.leader.demand == cpu->worker.queue.leader.demand)
		cgperf_queue_served(&cpu->turn.queue, cpu->turn.number);
}

/*
 * Where moving the counters takes a whole turn, as in a guest on an overloaded host, the next
 * move is due at once. The worker is a real-time thread, so it would then never leave its CPU.
 */
static void rest_after(s64 busy_us)
{
	ktime_t rest = min_t(s64, busy_us, 100 * USEC_PER_MSEC) * NSEC_PER_USEC;

	if (busy_us <= READ_ONCE(cgperf_params.rotate_us) / 2)
		return;
	/* A stop must end the rest, since a real-time hog can hold up the timer. */
	set_current_state(TASK_INTERRUPTIBLE);
	if (!kthread_should_stop())
		schedule_hrtimeout(&rest, HRTIMER_MODE_REL);
	__set_current_state(TASK_RUNNING);
}

void cgperf_multiplex_take_turn(struct kthread_work *work)
{
	struct cgperf_cpu *cpu = container_of(work, struct cgperf_cpu, worker.turn_work);
	ktime_t began = ktime_get();
	struct turn turn = {};

	mutex_lock(&cpu->pmu_lock);
	/* A CPU that is offline has no counters, and cannot be called. */
	if (!bitmap_empty(cpu->hardware, CGPERF_MAX_EVENTS))
		smp_call_function_single(cpu->id, begin_turn, &turn, true);
	if (turn.view.tree) {
		fit_contenders(cpu, &turn);
		cgperf_slice_call(cpu, finish_turn, NULL);
	}
	mutex_unlock(&cpu->pmu_lock);
	rest_after(ktime_us_delta(ktime_get(), began));
}
