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
#include "groups/turns.h"
#include "pmu/counter.h"

/* More than any PMU has. It bounds what moves at a switch. */
#define CGPERF_MAX_COUNTERS	64

/* No cgroup has this id. */
#define CGPERF_NOBODY	U64_MAX

/* Unless a comment names a lock, only the CPU itself writes a field, with interrupts off. */
struct cgperf_cpu {
	/* A switch whose plan is cached and unchanged touches these, and no others. */
	u64 switches;
	u64 same_owner;			/* a switch to this owner ends no slice */
	struct cgperf_table *table;	/* NULL while the CPU does not count */
	struct cgperf_slot *slot;	/* that of the open slice */
	const struct cgperf_plan *same_plan;	/* a switch to this plan needs no more work */
	u64 now;			/* when the open slice began */
	u64 generation;			/* of the cached plans */
	u64 cgroup_id;
	u64 cgroup_switches;
	bool by_thread;
	bool swapping;			/* counters move at the switch, not by timer */
	bool timer_armed;

	unsigned int id;
	DECLARE_EVENT_SET(on);		/* the counters that can be read */
	struct cgperf_table *retired;	/* by the last flip; then the drain's */
	unsigned int nr_lost;		/* counters that the perf core has taken off */
	unsigned int nr_lost_told;	/* by the drain */
	call_single_data_t moved_csd;

	/* Moving at the switch. */
	struct pmu *pmu;
	unsigned int nr_resident;
	struct cgperf_counter *resident[CGPERF_MAX_COUNTERS];

	/* Rotation. */
	unsigned int capacity;		/* the most hardware counters seen on at once */
	unsigned int max_counters;
	u32 jitter;
	u64 turn_began;
	u64 turn_left;			/* ns of running short, while the timer is not armed */
	struct hrtimer timer;
	struct cgperf_turns turns;

	/* Moving by timer. @pmu_lock is held to enable or disable an installed counter. */
	struct mutex pmu_lock;
	struct kthread_worker worker;
	struct kthread_work turn_work;
	struct cgperf_turns contenders;	/* the worker's copy of @turns */
	struct task_struct *thread;	/* written under both global locks */
	unsigned int thread_boot;	/* under cgperf_config_lock */

	/* Under cgperf_count_lock. */
	bool plugged;			/* by hotplug */
	bool online;			/* plugged, and no suspend or reboot has begun */
	unsigned int boots;		/* how often it has come online */
	struct cgperf_table *tables[2];
	struct cgperf_table *next_table;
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

void cgperf_cpu_begin_fit(struct cgperf_cpu *cpu, struct cgperf_fit *fit,
			  const struct cgperf_pmu_ops *ops);
void cgperf_cpu_note_capacity(struct cgperf_cpu *cpu);

#endif /* CGPERF_CPU_H */
