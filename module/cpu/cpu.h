/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU keeps. Every part names the code that writes it. Unless a comment names a
 * lock, only the CPU itself does so, with interrupts off.
 */
#ifndef CGPERF_CPU_H
#define CGPERF_CPU_H

#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/prandom.h>
#include <linux/smp.h>

#include "cpu/table.h"
#include "groups/fit.h"
#include "groups/queue.h"
#include "pmu/counter.h"

/* More than any PMU has. It bounds what moves at a switch. */
#define CGPERF_MAX_COUNTERS	64

/* No cgroup has this id. */
#define CGPERF_NOBODY	U64_MAX

/* count/slice.c: the open slice. A switch that keeps the plan writes nothing else of the CPU. */
struct cgperf_slice {
	u64 switches;
	u64 same_owner;			/* a switch to this key ends no slice */
	struct cgperf_table *table;	/* NULL while the CPU does not count */
	const struct cgperf_plan *same_plan;	/* a switch to this plan needs no more work */
	struct cgperf_owner *owner;
	struct cgperf_slot *slot;
	u64 began;
	u64 cgroup_id;
	u64 cgroup_switches;
	u64 number;			/* grows whenever the plan may change */
};

/* place/ and provide/mode.c: which hardware counters are on, and how they move. */
struct cgperf_placement {
	/* Active unless a counter may have been lost: see cgperf_watch_youngest(). */
	const enum perf_event_state *youngest_state;
	u64 generation;			/* plans that were made in an earlier one are void */
	enum cgperf_way mode;
	unsigned int nr_held;
	struct cgperf_counter *held[CGPERF_MAX_COUNTERS];
	struct cgperf_capacity capacity;
	struct pmu *pmu;		/* while counters move at the switch */
	bool enabling;			/* the core has counters on that we may not know of */
	bool had_watchdog;		/* when the mode was chosen */
	struct cgperf_counter *watchdog_reserve;	/* or NULL */
	unsigned int nr_lost;		/* counters that the perf core has taken off */
};

/*
 * The factor by which a turn is stretched; 0 stops the timer. Turns go on in idle, or its
 * counts would all be one group's; but slowly, so as to wake the CPU less.
 */
enum cgperf_pace {
	CGPERF_STOPPED = 0,
	CGPERF_PACE_BUSY = 1,
	CGPERF_PACE_IDLE = 32,
};

/* place/turn.c: the present turn, and the timer that ends it. */
struct cgperf_turn {
	u32 number;
	enum cgperf_pace pace;
	bool probe_capacity;		/* try for more counters than have fitted so far */
	u8 fixed_refused;		/* fixed counters that other users had */
	u64 left;			/* ns at the busy pace, while the timer is stopped */
	u64 unused_before;		/* a counter last read in an earlier slice is given up */
	u64 leader_done_at;		/* when the queue's leader will have had a turn's worth */
	struct hrtimer timer;
	struct rnd_state random;
	struct cgperf_queue queue;
};

/* provide/: the thread that moves counters by timer. */
struct cgperf_worker {
	struct kthread_worker kthread;
	struct kthread_work turn_work;
	struct cgperf_queue queue;	/* a copy of the turn's, under pmu_lock */
	struct task_struct *task;	/* written under both global locks */
	unsigned int boot;		/* the CPU's, when @task began; under cgperf_config_lock */
};

/* wait/: the wait for a CPU that ended with the last switch. Kept only while it is wanted. */
struct cgperf_wait {
	u64 total;			/* of all settled waits; the event's count */
	u64 charged;			/* the part of the task's run_delay that is older */
	u64 queued_at;			/* on this CPU; 0 if the wait is not to be explained */
	s64 behind;			/* whom the task was behind before it migrated here */
	s64 owner;			/* of the run that the switch began */
	bool settled;
	bool unsure;			/* the task may have been throttled unseen */
	struct cgperf_history __rcu *history;	/* written under cgperf_config_lock */
};

/* count/resize.c and the drain, under cgperf_count_lock. */
struct cgperf_tables {
	struct cgperf_table *sides[2];
	struct cgperf_table *next;	/* for the coming flip */
	struct cgperf_table *retired;	/* by the last flip */
	size_t size;			/* that both are to have */
	unsigned long needed_at;	/* jiffies, when a table was last well used */
	unsigned int nr_lost_logged;
};

struct cgperf_cpu {
	struct cgperf_slice slice;
	struct cgperf_placement place;
	struct cgperf_wait wait;
	struct cgperf_turn turn;
	struct cgperf_worker worker;
	struct cgperf_tables tables;

	unsigned int id;
	call_single_data_t moved_csd;	/* calls cgperf_slice_recheck() */

	/* session/hotplug.c, under cgperf_count_lock. */
	bool plugged;			/* by hotplug */
	bool online;			/* plugged, and no suspend or reboot has begun */
	unsigned int boots;		/* how often the CPU has come online */

	/*
	 * provide/provide.c, while it holds cgperf_count_lock and @pmu_lock. The latter is
	 * also held to enable or disable an installed counter.
	 */
	struct mutex pmu_lock;
	DECLARE_EVENT_SET(unsupported);	/* events that this kind of core lacks */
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

/* Whether the CPU's hardware counters do not all fit, and so have to move. */
static __always_inline bool cgperf_is_crowded(const struct cgperf_cpu *cpu)
{
	return cpu->place.mode != CGPERF_WAY_FIXED;
}

static __always_inline bool cgperf_is_swapping(const struct cgperf_cpu *cpu)
{
	return cpu->place.mode == CGPERF_WAY_SWITCH;
}

#endif /* CGPERF_CPU_H */
