/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_CPU_H
#define CGPERF_CPU_H

#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "cpu/slot.h"
#include "groups/fit.h"
#include "groups/queue.h"
#include "pmu/counter.h"

/* More than any PMU has. It bounds what moves at a switch. */
#define CGPERF_MAX_COUNTERS	64

/* No cgroup has this id. */
#define CGPERF_NOBODY	U64_MAX

/*
 * How many ns make one of a turn. Turns go on in idle, or its counts would all be one
 * group's; but slowly, so as to wake the CPU less.
 */
enum cgperf_pace {
	CGPERF_STOPPED = 0,
	CGPERF_PACE_BUSY = 1,
	CGPERF_PACE_IDLE = 32,
};

/* The wait for a CPU that ended with the last switch. It is kept only while it is wanted. */
struct cgperf_wait {
	u64 total;			/* of all that have been settled; the event's count */
	u64 charged;			/* the part of the task's run_delay that is older */
	u64 queued_at;			/* on this CPU; 0 if it is not to be explained */
	s64 behind;			/* whom it was behind before it migrated here */
	s64 owner;			/* of the run that the switch began */
	bool settled;
	bool unsure;			/* it may have been throttled without our seeing it */
};

struct cgperf_history;

/* Unless a comment names a lock, only the CPU itself writes a field, with interrupts off. */
struct cgperf_cpu {
	/* A switch that leaves the plan as it is touches these, and no others. */
	u64 switches;
	u64 same_owner;			/* a switch to this key ends no slice */
	struct cgperf_table *table;	/* NULL while the CPU does not count */
	const struct cgperf_plan *same_plan;	/* a switch to this plan needs no more work */
	struct cgperf_owner *owner;	/* of the open slice */
	struct cgperf_slot *slot;	/* and its slot */
	u64 now;			/* when it began */
	u64 cgroup_id;
	u64 cgroup_switches;
	const enum perf_event_state *sentinel;	/* active unless a counter may have been lost */

	u64 slice;			/* a number that grows whenever the plan may change */
	u64 generation;			/* plans that were made in an earlier one are void */
	u32 turn;
	bool crowded;			/* its hardware counters do not all fit */
	bool swapping;			/* they move at the switch, not by timer */
	bool hopeful;			/* in this turn, try for more than @capacity */
	u8 own_refused;			/* own counters that others had, in this turn */
	enum cgperf_pace pace;		/* of the timer */
	unsigned int nr_held;
	struct cgperf_counter *held[CGPERF_MAX_COUNTERS];	/* the hardware ones that are on */
	struct cgperf_capacity capacity;
	struct pmu *pmu;		/* while @swapping */

	struct cgperf_wait wait;
	struct cgperf_history __rcu *history;	/* written under cgperf_config_lock */

	unsigned int id;
	struct cgperf_table *retired;	/* by the last flip; then the drain's */
	unsigned int nr_lost;		/* counters that the perf core has taken off */
	unsigned int nr_lost_told;	/* by the drain */
	call_single_data_t moved_csd;
	struct cgperf_counter *stand_in;	/* for the NMI watchdog, or NULL */
	bool had_watchdog;		/* when the mode was chosen */

	/* The timer that ends a turn. */
	struct hrtimer timer;
	u32 random;
	u64 turn_left;			/* ns at the busy pace, while it is stopped */
	u64 unused_before;		/* a counter last read in an earlier slice is given up */

	/* Moving by timer. @pmu_lock is held to enable or disable an installed counter. */
	struct mutex pmu_lock;
	struct kthread_worker worker;
	struct kthread_work turn_work;
	bool enabling;			/* the core has counters on that we may not know of */
	u64 leader_done_at;		/* when the leader will have had a turn's worth */
	struct cgperf_queue queue;
	struct cgperf_queue workers_queue;	/* a copy, under @pmu_lock */
	struct task_struct *thread;	/* written under both global locks */
	unsigned int thread_boot;	/* under cgperf_config_lock */

	/* Under cgperf_count_lock. */
	bool plugged;			/* by hotplug */
	bool online;			/* plugged, and no suspend or reboot has begun */
	unsigned int boots;		/* how often it has come online */
	struct cgperf_table *tables[2];
	struct cgperf_table *next_table;
	size_t table_size;		/* that both are to have */
	unsigned long table_needed_at;	/* jiffies, when one was last well used */
	DECLARE_EVENT_SET(unsupported);	/* events that this kind of core lacks */

	/* Written by the CPU, while the caller holds cgperf_count_lock and @pmu_lock. */
	DECLARE_EVENT_SET(installed);
	DECLARE_EVENT_SET(hardware);	/* the part of @installed that needs the PMU */
	struct cgperf_counter *counters[CGPERF_MAX_EVENTS];
} ____cacheline_aligned;

extern struct cgperf_cpu __percpu *cgperf_cpus;
/* The CPUs that some session counts, online or not. Written under both global locks. */
extern struct cpumask cgperf_counted;

static inline struct cgperf_cpu *cgperf_cpu(unsigned int id)
{
	return per_cpu_ptr(cgperf_cpus, id);
}

void cgperf_cpu_post_sentinel(struct cgperf_cpu *cpu);
void cgperf_cpu_hold(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
void cgperf_cpu_let_go(struct cgperf_cpu *cpu, struct cgperf_counter *counter);
void cgperf_cpu_let_go_of(struct cgperf_cpu *cpu, void *set);
void cgperf_cpu_note_capacity(struct cgperf_cpu *cpu);
struct cgperf_counter *cgperf_cpu_stand_in(const struct cgperf_cpu *cpu);
void cgperf_cpu_begin_turn(struct cgperf_cpu *cpu);
void cgperf_cpu_set_pace(struct cgperf_cpu *cpu, enum cgperf_pace pace);

#endif /* CGPERF_CPU_H */
