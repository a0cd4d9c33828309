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
#include <linux/timer.h>

#include "base/compat.h"
#include "cpu/table.h"
#include "groups/fit.h"
#include "groups/queue.h"
#include "pmu/counter.h"

/* More than any PMU has. It bounds what moves at a switch. */
#define CGPERF_MAX_COUNTERS	64

/* No owner has this key. */
#define CGPERF_NOBODY	U64_MAX

/* place/held.c: these differ once the perf core has moved our events. */
struct cgperf_stamp {
	const u64 *now;
	u64 known;
};

/* wait/: waits for this CPU. They are followed only while that is wanted. */
struct cgperf_wait {
	u64 total;			/* that slices have been charged; the event's count */
	struct cgperf_waiters __rcu *waiters;	/* written under both global locks */
};

/* count/slice.c: the open slice. */
struct cgperf_slice {
	u64 switches;
	u64 free_switches;		/* those that ended no slice */
	u64 same_owner;			/* a switch to this key is one of those */
	struct cgperf_table *table;	/* NULL while the CPU does not count */
	const struct cgperf_plan *same_plan;	/* a switch to this plan needs no more work */
	struct cgperf_owner *owner;
	struct cgperf_slot *slot;
	u64 began;
	u64 cgroup;			/* the key of the running task's */
	u64 cgroup_switches;
	u64 number;			/* grows whenever the plan may change */
};

/* count/meters.h: one for each counter of the plan in force, in its order. */
struct cgperf_meters {
	u32 longest;			/* ns of a slice that they can measure; 0 while out of use */
	u16 nr, nr_registers;
	struct cgperf_meter {
		u64 last;
		union {
			struct cgperf_register reg;	/* for the first @nr_registers */
			const u64 *source;
		};
	} all[CGPERF_MAX_EVENTS];
};

/* place/ and provide/: which hardware counters are on, and how they move. */
struct cgperf_placement {
	u64 generation;			/* plans that were made in an earlier one are void */
	enum cgperf_way mode;
	unsigned int nr_held;
	struct cgperf_counter *held[CGPERF_MAX_COUNTERS];
	u64 time_off[CGPERF_MAX_COUNTERS];	/* of each held event, by the core's account */
	struct cgperf_capacity capacity;

	const struct cgperf_core *core;	/* NULL while the CPU has no hardware counters */
	ktime_t known_rotation;		/* a rotation of the core's that our own moves began */
	bool moving;			/* we are enabling and disabling events just now */
	bool disturbed;			/* the core has cost us a counter since we last did */
	unsigned int others;		/* counters that other users held at the last look */
	unsigned int nr_shared;		/* times that they have made us move */

	/* The last choice of the mode. */
	bool stale;			/* something has changed since */
	unsigned int chosen_others;
	u64 chosen_tree;		/* its serial */
	unsigned long next_choice;	/* jiffies, before which the worker makes no other */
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
	u32 factor;			/* by which it is longer than usual */
	enum cgperf_pace pace;
	bool yielding;			/* the whole PMU is left to others */
	bool displacing;		/* we have tried to take counters from others */
	u64 left;			/* ns at the busy pace, while the timer is stopped */
	u64 leader_done_at;		/* when the queue's leader will have had a turn's worth */
	struct hrtimer timer;
	struct rnd_state random;
	struct cgperf_queue queue;
};

/* count/cost.c: what counting takes of the CPU. Times are in ns. */
struct cgperf_cost {
	/* Since the last settling. */
	u64 reads, repoints;
	u64 timed;			/* in timers, drains and the worker */

	u64 switches_read;		/* that ended a slice, as far as they are in @reads */
	bool rationed;			/* reads trap, and some session has a limit */
	bool resting;			/* such sessions' counters are not read for now */
	u32 read_ns, repoint_ns;	/* 0 until they have been timed */
	u32 switch_ns;			/* without its reads */
	u64 switches_settled;
	u64 settled_at, began;
	s64 debt;			/* what reading has taken beyond the limit */
	s64 rest_until;			/* the debt at which the rest ends */
	unsigned int nr_rests;
	u64 spent;			/* since @began */
	u64 spent_at_flip;
};

/* provide/: the thread that enables and disables the CPU's events. */
struct cgperf_worker {
	struct kthread_worker kthread;
	struct kthread_work turn_work;
	struct cgperf_queue queue;	/* a copy of the turn's, under pmu_lock */
	struct task_struct *task;	/* written under both global locks */
	unsigned int boot;		/* the CPU's, when @task began; under cgperf_config_lock */
};

/* count/resize.c and the drain, under cgperf_count_lock. */
struct cgperf_tables {
	struct cgperf_table *sides[2];
	struct cgperf_table *next;	/* for the coming flip */
	struct cgperf_table *retired;	/* by the last flip */
	size_t size;			/* that both are to have */
	unsigned long needed_at;	/* jiffies, when a table was last well used */
	u64 spent_reported;
};

struct cgperf_cpu {
	/* A switch that keeps the plan touches only these. With four events, they fill 3 lines. */
	struct cgperf_stamp stamp;
	struct cgperf_wait wait;
	struct cgperf_slice slice;
	struct cgperf_meters meters;

	struct cgperf_placement place;
	struct cgperf_turn turn;
	struct cgperf_cost cost;
	struct cgperf_worker worker;
	struct cgperf_tables tables;

	unsigned int id;
	struct timer_list poll;		/* count/poll.c */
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

/* The groups that want counters just now. The CPU must have a table. */
static inline struct cgperf_view cgperf_present_view(const struct cgperf_cpu *cpu)
{
	struct cgperf_view view = cpu->slice.table->view;

	view.resting = cpu->cost.resting;
	return view;
}

#endif /* CGPERF_CPU_H */
