// SPDX-License-Identifier: GPL-2.0
/*
 * Waiting for a CPU. The scheduler adds up each task's waits in its run_delay, just after
 * the switch that ends one. So a wait is charged a little later: when the task leaves the
 * CPU again, or when something else ends its slice.
 *
 * The probes run under a runqueue lock, and must not allocate, sleep, wake a task or print.
 */
#include <linux/cgroup.h>
#include <linux/irq_work.h>
#include <linux/random.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "base/locks.h"
#include "wait/history.h"
#include "wait/wait.h"

/*
 * A migration adds the wait so far to run_delay, so we must remember how much of that we
 * have charged. A module can store nothing in a task, so this goes in a table of notes, by
 * pid. It has no lock: a task whose note another has taken loses what it has waited on
 * other CPUs since it last ran.
 */
struct note {
	u64 check;			/* the task's address XOR @charged, which shows a torn note */
	u64 charged;
	u64 elsewhere;			/* what it has since waited on CPUs that it has left */
	s64 behind;			/* who ran there, at one random moment of that */
};

struct notes {
	struct rcu_head rcu;
	unsigned long mask;
	u64 made_at;
	struct note all[] ____cacheline_aligned;
};

#define NOTES_PER_CPU	2048
#define MIN_NOTES	16384

/* Written under cgperf_config_lock, like each CPU's history. */
static struct notes __rcu *published_notes;
DEFINE_STATIC_KEY_FALSE(cgperf_counts_waits);

/* An odd factor keeps neighbouring pids in different notes, and out of one cache line. */
static __always_inline struct note *note_for(struct notes *notes, const struct task_struct *task)
{
	return &notes->all[task->pid * 5UL & notes->mask];
}

static __always_inline void write_note(struct note *note, const struct task_struct *task, u64 charged)
{
	*note = (struct note){ .check = (unsigned long)task ^ charged, .charged = charged };
}

/* A task that has no note is new, or was last seen before the notes were made. */
static noinline u64 charged_without_note(const struct notes *notes, const struct task_struct *task)
{
	u64 queued_at = cgperf_sched_info(task, last_queued);

	if (queued_at && queued_at < notes->made_at)
		return cgperf_sched_info(task, run_delay) + notes->made_at - queued_at;
	return cgperf_sched_info(task, pcount) ? cgperf_sched_info(task, run_delay) : 0;
}

static __always_inline struct note read_note(struct notes *notes, const struct task_struct *task)
{
	const struct note *note = note_for(notes, task);
	struct note copy = {
		.charged = READ_ONCE(note->charged),
		.elsewhere = READ_ONCE(note->elsewhere),
		.behind = READ_ONCE(note->behind),
	};

	if (likely((READ_ONCE(note->check) ^ copy.charged) == (unsigned long)task))
		return copy;
	return (struct note){ .charged = charged_without_note(notes, task) };
}

static __always_inline s64 owner_of(struct task_struct *task)
{
	return is_idle_task(task) ? CGPERF_BEHIND_IDLE : cgroup_id(task_dfl_cgroup(task));
}

/* There are four buckets to each doubling; see <linux/cgperf.h>. */
static __always_inline unsigned int bucket_of(u64 ns)
{
	u64 units = ns / CGPERF_WAIT_UNIT;
	unsigned int shift = __fls(units | 4) - 2;

	return min_t(u64, 4 * shift + (units >> shift), CGPERF_WAIT_BUCKETS - 1);
}

/* The current task has waited for @length in all, and came onto this CPU at @arrived. */
static __always_inline void explain(struct cgperf_cpu *cpu, struct cgperf_history *history,
				    u64 length, u64 arrived)
{
	const struct cgperf_wait *wait = &cpu->wait;
	struct cgperf_waits *waits = cpu->slice.owner->waits;
	u64 here = min(arrived - wait->queued_at, length);

	/* The total of a slice in the spare slot goes to an overflow row, which has no details. */
	if (unlikely(cpu->slice.slot == cpu->slice.table->spare_slot))
		return;
	if (unlikely(!waits)) {
		waits = cgperf_waits_get(cpu->slice.table, cpu->slice.owner);
		if (!waits)
			return;
	}
	/* Ask for a drain long before the bucket wraps. */
	if (unlikely(++waits->histogram[bucket_of(length)] > S32_MAX))
		irq_work_queue(cpu->slice.table->half_full);

	if (unlikely(length > here))
		cgperf_blame(waits, wait->behind, length - here);
	cgperf_history_blame(history, waits, arrived - here, arrived, wait->unsure);
}

/* Charge the wait that ended when @task, the current one, came onto the CPU. */
static __always_inline void settle(struct cgperf_cpu *cpu, struct cgperf_history *history,
				   const struct task_struct *task)
{
	struct cgperf_wait *wait = &cpu->wait;
	u64 length, arrived;

	if (wait->settled)
		return;
	length = max_t(s64, cgperf_sched_info(task, run_delay) - wait->charged, 0);
	wait->total += length;
	if (!history)
		return;
	if (unlikely(!cpu->slice.table)) {
		cgperf_history_add(history, CGPERF_BEHIND_UNKNOWN, cpu->slice.began);
		return;
	}

	/* The scheduler notes an arrival only after a wait. Our own clock is a little later. */
	arrived = cpu->slice.began;
	if (wait->queued_at) {
		arrived = cgperf_sched_info(task, last_arrival);
		explain(cpu, history, length, arrived);
	}
	cgperf_history_add(history, wait->owner, arrived);
}

/* The open slice is about to end, though not at a switch. Interrupts are off. */
void cgperf_wait_settle(struct cgperf_cpu *cpu)
{
	struct cgperf_history *history = rcu_dereference_sched(cpu->wait.history);

	if (rcu_access_pointer(published_notes))
		settle(cpu, history, current);
	cpu->wait.settled = true;
	/* The task may have been moved to another cgroup. */
	if (history)
		cgperf_history_add(history, owner_of(current), local_clock());
}

/* What only blame needs of a switch. */
static __always_inline void follow_switch(struct cgperf_wait *wait, struct cgperf_history *history,
					  struct task_struct *prev, struct task_struct *next)
{
	struct cgperf_throttles *throttles = &history->throttles;

	cgperf_throttle_watch(throttles, prev);
	if (unlikely(throttles->nr_open) && next->se.on_rq)
		cgperf_throttle_close(throttles, next);

	wait->owner = owner_of(next);
	wait->queued_at = cgperf_sched_info(next, last_queued);
	/* No probe sees a task that migrates onto a throttled queue. */
	wait->unsure = unlikely(wait->charged != cgperf_sched_info(next, run_delay) ||
				wait->queued_at <= throttles->blind_until) &&
		       next->se.on_rq && cgperf_was_ever_throttled(next);
}

/* At a switch, before the slice ends. */
void cgperf_wait_switch(struct cgperf_cpu *cpu, struct task_struct *next)
{
	struct cgperf_history *history = rcu_dereference_sched(cpu->wait.history);
	struct notes *notes = rcu_dereference_sched(published_notes);
	struct cgperf_wait *wait = &cpu->wait;
	struct task_struct *prev = current;
	struct note note = {};

	if (unlikely(!notes))
		return;

	settle(cpu, history, prev);
	/* All idle tasks have one pid. A dead task's address and pid may both be used again. */
	if (prev->pid)
		write_note(note_for(notes, prev), READ_ONCE(prev->__state) == TASK_DEAD ? NULL : prev,
			   cgperf_sched_info(prev, run_delay));

	if (next->pid)
		note = read_note(notes, next);
	wait->settled = false;
	wait->charged = note.charged;
	wait->behind = note.behind;
	if (history) {
		follow_switch(wait, history, prev, next);
	} else {
		wait->queued_at = 0;
		wait->owner = CGPERF_BEHIND_UNKNOWN;
	}
}

/*
 * The sched_waking probe. Newer kernels can leave a sleeper on its queue for a while. If
 * it migrates meanwhile, they take it to be waiting from then on. Write off that time.
 */
void cgperf_wait_waking(void *cpus, struct task_struct *task)
{
	u64 queued_at = cgperf_sched_info(task, last_queued);
	struct notes *notes;

	if (likely(!queued_at))
		return;
	rcu_read_lock();
	notes = rcu_dereference(published_notes);
	if (notes)
		write_note(note_for(notes, task), task, cgperf_sched_info(task, run_delay) +
			   max_t(s64, cpu_clock(task_cpu(task)) - queued_at, 0));
	rcu_read_unlock();
}

/* The sched_wakeup probe. The task's runqueue is locked, unless the task has woken itself. */
void cgperf_wait_woken(void *cpus, struct task_struct *task)
{
	struct cgperf_history *history;

	if (task == current)
		return;
	history = rcu_dereference_sched(cgperf_cpu(task_cpu(task))->wait.history);
	if (history)
		cgperf_throttle_watch(&history->throttles, task);
}

/* Who had @cpu, which @task is leaving, at @time. */
static s64 behind_at(const struct cgperf_cpu *cpu, struct cgperf_history *history,
		     const struct task_struct *task, u64 time, bool unsure)
{
	u64 from = time, to = time + 1;

	if (cgperf_throttle_find(&history->throttles, task, &from, &to))
		return CGPERF_BEHIND_THROTTLED;
	if ((unsure || time <= history->throttles.blind_until) && cgperf_was_ever_throttled(task))
		return CGPERF_BEHIND_UNSURE;
	if (!READ_ONCE(cpu->slice.table))
		return CGPERF_BEHIND_UNKNOWN;
	/* The present run is not in the history yet. */
	if (!READ_ONCE(cpu->wait.settled) && time >= READ_ONCE(cpu->slice.began))
		return cpu->wait.owner;
	return cgperf_history_owner_at(history, time);
}

/*
 * The sched_migrate_task probe. If the task is queued, the runqueue that it leaves is
 * locked, and its wait there has just been added to its run_delay.
 */
void cgperf_wait_migrate(void *cpus, struct task_struct *task, int destination)
{
	const struct cgperf_cpu *cpu = cgperf_cpu(task_cpu(task));
	struct cgperf_history *history;
	struct note *place, note;
	struct notes *notes;
	s64 length;

	if (!task->on_rq)
		return;
	history = rcu_dereference_sched(cpu->wait.history);
	notes = rcu_dereference_sched(published_notes);
	if (!notes)
		return;

	place = note_for(notes, task);
	/* With no note, whatever a sleeper's run_delay gains from now on is written off. */
	if (!task_is_running(task)) {
		write_note(place, NULL, 0);
		return;
	}
	if (!history)
		return;

	note = read_note(notes, task);
	length = cgperf_sched_info(task, run_delay) - note.charged - note.elsewhere;
	if (length <= 0)
		return;

	cgperf_throttle_close(&history->throttles, task);
	if (cgperf_history_draw(history, note.elsewhere + length) < length)
		note.behind = behind_at(cpu, history, task,
					cpu_clock(cpu->id) - cgperf_history_draw(history, length),
					note.elsewhere);
	/* It may have been forced off a queue that is still throttled. */
	cgperf_throttle_watch(&history->throttles, task);
	write_note(place, task, note.charged);
	place->elsewhere = note.elsewhere + length;
	place->behind = note.behind;
}

static int provide_notes(void)
{
	size_t nr = roundup_pow_of_two(max_t(size_t, NOTES_PER_CPU * num_present_cpus(), MIN_NOTES));
	struct notes *notes;

	if (rcu_access_pointer(published_notes))
		return 0;
	notes = kvzalloc(struct_size(notes, all, nr), GFP_KERNEL | __GFP_NOWARN);
	if (!notes)
		return -ENOMEM;
	notes->mask = nr - 1;
	static_branch_enable(&cgperf_counts_waits);
	notes->made_at = local_clock();
	rcu_assign_pointer(published_notes, notes);
	return 0;
}

static int provide_history(struct cgperf_cpu *cpu)
{
	struct cgperf_history *history;

	if (rcu_access_pointer(cpu->wait.history))
		return 0;
	history = kvzalloc_node(sizeof(*history), GFP_KERNEL | __GFP_NOWARN, cpu_to_node(cpu->id));
	if (!history)
		return -ENOMEM;
	prandom_seed_state(&history->random, get_random_u64());
	history->throttles.blind_until = local_clock();
	rcu_assign_pointer(cpu->wait.history, history);
	return 0;
}

/* Make what @level needs on @cpus. Its probes must be registered, or they would miss a part. */
int cgperf_waits_provide(enum cgperf_level level, const struct cpumask *cpus)
{
	int err = level >= CGPERF_LEVEL_WAITS ? provide_notes() : 0;
	unsigned int id;

	lockdep_assert_held(&cgperf_config_lock);

	if (level >= CGPERF_LEVEL_BLAME)
		for_each_cpu_and(id, cpus, cpu_online_mask)
			err = err ?: provide_history(cgperf_cpu(id));
	return err;
}

/* Free what @level does not need. */
void cgperf_waits_trim(enum cgperf_level level)
{
	struct cgperf_history *history;
	struct notes *notes;
	unsigned int id;

	lockdep_assert_held(&cgperf_config_lock);

	if (level >= CGPERF_LEVEL_BLAME)
		return;
	for_each_possible_cpu(id) {
		history = rcu_replace_pointer(cgperf_cpu(id)->wait.history, NULL, true);
		kvfree_rcu(history, rcu);
	}
	if (level >= CGPERF_LEVEL_WAITS)
		return;
	notes = rcu_replace_pointer(published_notes, NULL, true);
	if (notes)
		static_branch_disable(&cgperf_counts_waits);
	kvfree_rcu(notes, rcu);
}
