// SPDX-License-Identifier: GPL-2.0
/*
 * The perf core does not tell us when another user wants a counter, or has left. So a CPU that
 * has hardware counters looks every tick or two. The timer is deferrable: it goes with the
 * scheduler's tick, adds no interrupt, and leaves an idle CPU asleep.
 */
#include <linux/sched/clock.h>

#include "count/cost.h"
#include "count/poll.h"
#include "count/slice.h"
#include "place/held.h"
#include "place/neighbours.h"
#include "place/turn.h"

#define POLL_MS		4
/* A lost counter spoils its whole slice, so none gets much longer than this. */
#define LONGEST_SLICE_NS	(100 * NSEC_PER_MSEC)

static void change_nothing(struct cgperf_cpu *cpu, void *unused)
{
}

/* On the CPU, with interrupts off. */
static void look(struct cgperf_cpu *cpu)
{
	bool was_resting = cpu->cost.resting;

	if (!cpu->slice.table || !cpu->place.core)
		return;

	cgperf_cost_count_reads(cpu, cpu->slice.slot->plan);
	if (cgperf_cost_settle(cpu) || cgperf_core_has_moved(cpu) ||
	    cpu->cost.settled_at - cpu->slice.began > LONGEST_SLICE_NS)
		cgperf_slice_change(cpu, change_nothing, NULL);
	/* A switch costs less than half as much during a rest. */
	if (cpu->cost.resting != was_resting)
		cgperf_slice_time_switch(cpu);

	if (!cpu->place.moving)
		cpu->place.others = cgperf_others(cpu->place.core, cpu->place.nr_held);
	if (cgperf_turn_is_over(cpu)) {
		cgperf_turn_set_pace(&cpu->turn, CGPERF_STOPPED);
		cgperf_slice_change(cpu, cgperf_turn_next, NULL);
	}
}

/* On the CPU, with interrupts off: run the timer as long as there are hardware counters. */
void cgperf_poll_update(struct cgperf_cpu *cpu)
{
	if (cpu->place.core)
		mod_timer(&cpu->poll, jiffies + msecs_to_jiffies(POLL_MS));
	else
		timer_delete(&cpu->poll);
}

/* A CPU loses its counters before it goes offline, so the timer never moves to another. */
static void poll(struct timer_list *timer)
{
	struct cgperf_cpu *cpu = container_of(timer, struct cgperf_cpu, poll);

	local_irq_disable();
	look(cpu);
	cgperf_poll_update(cpu);
	local_irq_enable();
}

void cgperf_poll_init(struct cgperf_cpu *cpu)
{
	timer_setup(&cpu->poll, poll, TIMER_DEFERRABLE | TIMER_PINNED);
}

/* The sched_process_exec probe. perf's events start here, for a command that may be brief. */
void cgperf_poll_exec(void *cpus, struct task_struct *task, pid_t old_pid,
		      struct linux_binprm *program)
{
	unsigned long flags;

	local_irq_save(flags);
	look(this_cpu_ptr(cgperf_cpus));
	local_irq_restore(flags);
}
