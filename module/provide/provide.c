// SPDX-License-Identifier: GPL-2.0
/* A CPU is given its counters and its worker thread here, and they are taken away here. */
#include <linux/random.h>

#include "base/locks.h"
#include "base/worker.h"
#include "count/poll.h"
#include "count/resize.h"
#include "count/slice.h"
#include "place/held.h"
#include "place/turn.h"
#include "provide/mode.h"
#include "provide/provide.h"

/* Counters that no CPU uses any more, until they can be released. Under cgperf_count_lock. */
static LIST_HEAD(dropped);

int __init cgperf_cpus_init(void)
{
	unsigned int id;

	cgperf_cpus = alloc_percpu(struct cgperf_cpu);
	if (!cgperf_cpus)
		return -ENOMEM;

	for_each_possible_cpu(id) {
		struct cgperf_cpu *cpu = cgperf_cpu(id);

		cpu->id = id;
		cpu->slice.same_owner = CGPERF_NOBODY;
		cpu->place.generation = 1;
		cpu->slice.number = 1;
		INIT_CSD(&cpu->moved_csd, cgperf_slice_recheck, cpu);
		mutex_init(&cpu->pmu_lock);
		kthread_init_worker(&cpu->worker.kthread);
		kthread_init_work(&cpu->worker.turn_work, cgperf_mode_work);
		hrtimer_setup(&cpu->turn.timer, cgperf_end_turn, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
		prandom_seed_state(&cpu->turn.random, get_random_u64());
		cgperf_turn_begin(&cpu->turn, 1);
		cgperf_watch_held(cpu);
		cgperf_poll_init(cpu);
	}
	return 0;
}

void cgperf_cpus_exit(void)
{
	unsigned int id;

	for_each_possible_cpu(id)
		timer_delete_sync(&cgperf_cpu(id)->poll);
	free_percpu(cgperf_cpus);
}

static void replace_worker(struct cgperf_cpu *cpu, struct task_struct *thread)
{
	rt_mutex_lock(&cgperf_count_lock);
	swap(cpu->worker.task, thread);
	rt_mutex_unlock(&cgperf_count_lock);
	if (thread)
		cgperf_worker_stop(thread);
}

/* A thread loses its CPU when that goes offline, so each boot gets a new one. */
static int start_worker(struct cgperf_cpu *cpu, unsigned int boot)
{
	struct task_struct *thread;

	if (cpu->worker.task && cpu->worker.boot == boot)
		return 0;
	replace_worker(cpu, NULL);

	thread = kthread_create_on_cpu(kthread_worker_fn, &cpu->worker.kthread, cpu->id,
				       "cgperf/%u");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	/* A turn may be queued already, so lock_pmu() must know of it before it runs. */
	replace_worker(cpu, thread);
	cgperf_worker_start(thread);
	cpu->worker.boot = boot;
	return 0;
}

/* The worker may have been preempted in mid-turn. It can finish the turn from any CPU. */
static void lock_pmu(struct cgperf_cpu *cpu)
{
	bool rescue = cpu->worker.task && cpu->plugged;

	lockdep_assert_held(&cgperf_count_lock);

	if (mutex_trylock(&cpu->pmu_lock))
		return;
	if (rescue)
		cgperf_worker_rescue(cpu->worker.task);
	mutex_lock(&cpu->pmu_lock);
	if (rescue)
		cgperf_worker_send_back(cpu->worker.task, cpu->id);
}

static struct cgperf_counter *create_counter(struct cgperf_cpu *cpu,
					     const struct cgperf_event *event)
{
	static const u64 nothing;
	const u64 *kept_by_switch[] = {
		[CGPERF_SOURCE_CLOCK] = &cpu->slice.began,
		[CGPERF_SOURCE_SWITCHES] = &cpu->slice.switches,
		[CGPERF_SOURCE_CGROUP_SWITCHES] = &cpu->slice.cgroup_switches,
		[CGPERF_SOURCE_WAITS] = &cpu->wait.total,
		[CGPERF_SOURCE_NOTHING] = &nothing,
	};
	struct cgperf_counter *counter = cgperf_counter_create(event, cpu->id);

	if (IS_ERR(counter))
		pr_debug("CPU %u: no counter for event %u:%#llx: %pe\n", cpu->id, event->key.type,
			 event->key.config, counter);
	else if (!cgperf_event_needs_perf(event))
		counter->source = kept_by_switch[event->source];
	return counter;
}

/* Create a counter for each of @missing, and leave in it the events that the CPU lacks. */
static int create_counters(struct cgperf_cpu *cpu, unsigned int boot, unsigned long *missing,
			   struct list_head *created)
{
	int first_err = 0;
	unsigned int id;

	for_each_set_bit(id, missing, CGPERF_MAX_EVENTS) {
		const struct cgperf_event *event = cgperf_event_of(id);
		int err = event->source == CGPERF_SOURCE_HARDWARE ? start_worker(cpu, boot) : 0;
		struct cgperf_counter *counter = err ? ERR_PTR(err) : create_counter(cpu, event);

		if (!IS_ERR(counter))
			list_add_tail(&counter->link, created);
		else if (cgperf_event_is_absent(PTR_ERR(counter)))
			continue;
		else
			first_err = first_err ?: PTR_ERR(counter);
		__clear_bit(id, missing);
	}
	return first_err;
}

static void install(struct cgperf_cpu *cpu, void *created)
{
	struct cgperf_counter *counter;

	list_for_each_entry(counter, (struct list_head *)created, link) {
		cpu->counters[counter->id] = counter;
		__set_bit(counter->id, cpu->installed);
		if (counter->hardware) {
			__set_bit(counter->id, cpu->hardware);
			/* A new counter may not suit the pool. The mode is chosen next. */
			cpu->place.mode = CGPERF_WAY_TIMER;
		} else {
			cgperf_counter_resume(counter, cgperf_counter_read(counter),
					      cpu->slice.number);
		}
	}
}

static void uninstall(struct cgperf_cpu *cpu, void *unwanted)
{
	cgperf_let_go_of(cpu, unwanted);
	bitmap_andnot(cpu->hardware, cpu->hardware, unwanted, CGPERF_MAX_EVENTS);
	bitmap_andnot(cpu->installed, cpu->installed, unwanted, CGPERF_MAX_EVENTS);
}

/*
 * Give the CPU a counter for each of @events, which @tree wants. Where one cannot be made, its
 * groups are enabled there but do not run, so coverage shows the gap.
 */
int cgperf_cpu_provide(struct cgperf_cpu *cpu, const struct cgperf_tree *tree,
		       const unsigned long *events)
{
	unsigned int boot, nr_hardware;
	DECLARE_EVENT_SET(missing);
	LIST_HEAD(created);
	bool needed;
	int err;

	rt_mutex_lock(&cgperf_count_lock);
	boot = cpu->boots;
	bitmap_andnot(missing, events, cpu->unsupported, CGPERF_MAX_EVENTS);
	needed = bitmap_andnot(missing, missing, cpu->installed, CGPERF_MAX_EVENTS) && cpu->online;
	rt_mutex_unlock(&cgperf_count_lock);
	if (!needed)
		return 0;

	err = create_counters(cpu, boot, missing, &created);

	rt_mutex_lock(&cgperf_count_lock);
	if (!cpu->online || cpu->boots != boot) {
		/* Going offline has killed them. The CPU's return brings us back here. */
		list_splice(&created, &dropped);
		err = 0;
	} else {
		lock_pmu(cpu);
		nr_hardware = bitmap_weight(cpu->hardware, CGPERF_MAX_EVENTS);
		bitmap_or(cpu->unsupported, cpu->unsupported, missing, CGPERF_MAX_EVENTS);
		cgperf_slice_call(cpu, install, &created);
		if (bitmap_weight(cpu->hardware, CGPERF_MAX_EVENTS) != nr_hardware)
			cgperf_mode_choose(cpu, tree);
		mutex_unlock(&cpu->pmu_lock);
	}
	rt_mutex_unlock(&cgperf_count_lock);
	return err;
}

/*
 * The one way by which a counter leaves a CPU, be it for a session's end, for
 * going offline, for suspend or for reboot. No slot may refer to those that go:
 * the caller has drained since the CPU stopped, or since they were last wanted.
 *
 * @tree wants the @kept, and is NULL only if there are none.
 *
 * Taking @pmu_lock also waits out a turn that began with the previous tree.
 */
void cgperf_cpu_drop(struct cgperf_cpu *cpu, const struct cgperf_tree *tree,
		     const unsigned long *kept)
{
	DECLARE_EVENT_SET(unwanted);
	unsigned int id;
	bool frees_pmu;

	lockdep_assert_held(&cgperf_count_lock);

	lock_pmu(cpu);
	frees_pmu = !bitmap_subset(cpu->hardware, kept, CGPERF_MAX_EVENTS);
	if (bitmap_andnot(unwanted, cpu->installed, kept, CGPERF_MAX_EVENTS))
		cgperf_slice_call(cpu, uninstall, unwanted);
	for_each_set_bit(id, unwanted, CGPERF_MAX_EVENTS) {
		struct cgperf_counter *counter = cpu->counters[id];

		if (counter->hardware)
			perf_event_disable(counter->event);
		list_add_tail(&counter->link, &dropped);
		cpu->counters[id] = NULL;
	}
	/* With the same counters, other groups may still need another pool. */
	if (frees_pmu || (cgperf_is_crowded(cpu) && cpu->place.chosen_tree != tree->serial))
		cgperf_mode_choose(cpu, tree);
	mutex_unlock(&cpu->pmu_lock);
}

/* Free what the CPU has beyond @events, and its tables too unless it is @counted. */
void cgperf_cpu_trim(struct cgperf_cpu *cpu, const struct cgperf_tree *tree,
		     const unsigned long *events, bool counted)
{
	LIST_HEAD(unused);
	bool needs_thread;

	rt_mutex_lock(&cgperf_count_lock);
	cgperf_cpu_drop(cpu, tree, events);
	bitmap_and(cpu->unsupported, cpu->unsupported, events, CGPERF_MAX_EVENTS);
	if (!counted)
		cgperf_tables_free(cpu);
	needs_thread = !bitmap_empty(cpu->hardware, CGPERF_MAX_EVENTS);
	list_splice_init(&dropped, &unused);
	rt_mutex_unlock(&cgperf_count_lock);

	if (!needs_thread)
		replace_worker(cpu, NULL);
	cgperf_counters_release(&unused);
}
