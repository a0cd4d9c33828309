// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU that schedules as x86's does: add() only lists an event, and
 * pmu_enable() gives it a counter. Where x86 would be damaged in silence, this
 * one objects, and then goes on as x86 would, as far as that is safe.
 */
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "testpmu.h"

/* Only destroy() comes from another CPU; @lock is for its sake. */
struct test_cpu {
	raw_spinlock_t lock;
	struct list_head listed;
	unsigned int nr_listed;
	unsigned int nr_added;	/* since the PMU was disabled */
	unsigned int txn_flags;
	bool disabled;
	u64 disabled_at;
	u64 disabled_ns;	/* before that */
};

struct test_event {
	struct perf_event *event;
	struct test_cpu *cpu;	/* where it is listed, if anywhere */
	struct list_head node;
	bool in_txn;		/* listed by the transaction that is open */
	bool on;		/* it has a counter */
	bool stopped;
	bool forgiven;
	u64 folded_at;
	u32 thousandths;	/* of a count, left over from the last fold */
};

/* Events and their counters, found by augmenting paths. */
struct solver {
	unsigned int nr;
	u32 masks[TESTPMU_MAX_COUNTERS];
	u8 owners[TESTPMU_MAX_COUNTERS];	/* by counter: 1 + its event */
	u32 tried;
};

static DEFINE_PER_CPU(struct test_cpu, test_cpus);

/*
 * A transaction takes the perf core's counted disable, which is not exported.
 * The transaction stubs that the core gives a PMU do just that, so keep them.
 */
static void (*core_start_txn)(struct pmu *pmu, unsigned int flags);
static int (*core_commit_txn)(struct pmu *pmu);
static void (*core_cancel_txn)(struct pmu *pmu);
static bool registered;

/* Returns @wrong. */
static bool object_if(bool wrong, const struct test_event *t, const char *mistake)
{
	if (wrong) {
		WRITE_ONCE(testpmu_stats.last_violation, mistake);
		atomic_long_inc(&testpmu_stats.violations);
		WARN_ONCE(!t || !t->forgiven, "testpmu: %s\n", mistake);
	}
	return wrong;
}

void testpmu_forgive(struct perf_event *event)
{
	struct test_event *t = event->pmu_private;

	t->forgiven = true;
}

static struct test_cpu *lock_cpu(unsigned long *flags)
	__acquires(&cpu->lock)
{
	object_if(!irqs_disabled(), NULL, "interrupts_on");
	local_irq_save(*flags);

	struct test_cpu *cpu = this_cpu_ptr(&test_cpus);

	raw_spin_lock(&cpu->lock);
	return cpu;
}

static void unlock_cpu(struct test_cpu *cpu, unsigned long flags)
	__releases(&cpu->lock)
{
	raw_spin_unlock_irqrestore(&cpu->lock, flags);
}

static bool solver_place(struct solver *s, unsigned int event)
{
	for (unsigned int counter = 0; counter < testpmu_counters; counter++) {
		if (!(s->masks[event] & ~s->tried & BIT(counter)))
			continue;
		s->tried |= BIT(counter);
		if (!s->owners[counter] || solver_place(s, s->owners[counter] - 1)) {
			s->owners[counter] = event + 1;
			return true;
		}
	}
	return false;
}

static bool solver_add(struct solver *s, const struct perf_event *event)
{
	if (s->nr == testpmu_counters)
		return false;
	s->masks[s->nr] = event->attr.config1 ?: U32_MAX;
	s->tried = 0;
	return solver_place(s, s->nr++);
}

static bool listed_events_fit(struct test_cpu *cpu)
{
	struct solver solver = {};
	struct test_event *t;

	list_for_each_entry(t, &cpu->listed, node)
		if (!solver_add(&solver, t->event))
			return false;
	return true;
}

/* It stands still while the PMU is disabled. */
static u64 pmu_clock(const struct test_cpu *cpu)
{
	return (cpu->disabled ? cpu->disabled_at : local_clock()) - cpu->disabled_ns;
}

static void fold(struct test_event *t)
{
	u64 now = pmu_clock(t->cpu);

	if (t->on && !t->stopped) {
		u64 made = (now - t->folded_at) * t->event->attr.config + t->thousandths;

		local64_add(div_u64_rem(made, NSEC_PER_USEC, &t->thousandths), &t->event->count);
	}
	t->folded_at = now;
}

static void unlist(struct test_event *t)
{
	if (t->on)
		atomic_long_dec(&testpmu_stats.on);
	t->on = false;
	t->in_txn = false;
	list_del(&t->node);
	t->cpu->nr_listed--;
	WRITE_ONCE(t->cpu, NULL);
}

/* A flag, not a count. */
static void test_pmu_disable(struct pmu *pmu)
{
	unsigned long flags;
	struct test_cpu *cpu = lock_cpu(&flags);

	if (!cpu->disabled) {
		cpu->disabled = true;
		cpu->disabled_at = local_clock();
		cpu->nr_added = 0;
	}
	unlock_cpu(cpu, flags);
}

static void test_pmu_enable(struct pmu *pmu)
{
	unsigned long flags;
	struct test_cpu *cpu = lock_cpu(&flags);
	struct test_event *t;

	if (cpu->disabled) {
		object_if(cpu->txn_flags & PERF_PMU_TXN_ADD, NULL, "enable_in_txn");
		list_for_each_entry(t, &cpu->listed, node) {
			if (t->on || !cpu->nr_added)
				continue;
			fold(t);
			t->on = true;
			atomic_long_inc(&testpmu_stats.on);
		}
		cpu->disabled = false;
		cpu->disabled_ns += local_clock() - cpu->disabled_at;
	}
	unlock_cpu(cpu, flags);
}

static int list_event(struct test_cpu *cpu, struct test_event *t)
{
	if (object_if(t->cpu, t, "add_listed") || cpu->nr_listed == testpmu_counters)
		return -EINVAL;
	object_if(!cpu->disabled, t, "add_enabled");
	object_if(t->event->cpu >= 0 && t->event->cpu != smp_processor_id(), t, "add_elsewhere");

	WRITE_ONCE(t->cpu, cpu);
	list_add_tail(&t->node, &cpu->listed);
	cpu->nr_listed++;
	t->in_txn = cpu->txn_flags & PERF_PMU_TXN_ADD;
	if (!t->in_txn && !listed_events_fit(cpu)) {
		unlist(t);
		return -EINVAL;
	}
	cpu->nr_added++;
	return 0;
}

static int test_add(struct perf_event *event, int add_flags)
{
	struct test_event *t = event->pmu_private;
	unsigned long flags;
	struct test_cpu *cpu = lock_cpu(&flags);
	int ret = list_event(cpu, t);

	if (!ret) {
		t->stopped = !(add_flags & PERF_EF_START);
		atomic_long_inc(&testpmu_stats.adds);
	}
	unlock_cpu(cpu, flags);
	return ret;
}

static void remove_event(struct test_cpu *cpu, struct test_event *t)
{
	if (object_if(t->cpu != cpu, t, "del_unlisted"))
		return;
	/* x86 trusts cancel_txn() to cut the event off the list. */
	if (cpu->txn_flags & PERF_PMU_TXN_ADD) {
		object_if(!t->in_txn, t, "del_in_txn");
		return;
	}
	object_if(!cpu->disabled, t, "del_enabled");
	object_if(!t->on, t, "del_unprogrammed");
	fold(t);
	unlist(t);
}

static void test_del(struct perf_event *event, int del_flags)
{
	unsigned long flags;
	struct test_cpu *cpu = lock_cpu(&flags);

	atomic_long_inc(&testpmu_stats.dels);
	remove_event(cpu, event->pmu_private);
	unlock_cpu(cpu, flags);
}

static void test_read(struct perf_event *event)
{
	struct test_event *t = event->pmu_private;
	unsigned long flags;
	struct test_cpu *cpu = lock_cpu(&flags);

	atomic_long_inc(&testpmu_stats.reads);
	if (!object_if(t->cpu != cpu || !t->on, t, "read_off"))
		fold(t);
	unlock_cpu(cpu, flags);
}

static void set_stopped(struct test_event *t, bool stopped)
{
	unsigned long flags;
	struct test_cpu *cpu = lock_cpu(&flags);

	if (!object_if(t->cpu != cpu, t, "start_or_stop_unlisted")) {
		fold(t);
		t->stopped = stopped;
	}
	unlock_cpu(cpu, flags);
}

static void test_start(struct perf_event *event, int flags)
{
	set_stopped(event->pmu_private, false);
}

static void test_stop(struct perf_event *event, int flags)
{
	set_stopped(event->pmu_private, true);
}

static void test_start_txn(struct pmu *pmu, unsigned int txn_flags)
{
	if (object_if(__this_cpu_read(test_cpus.txn_flags), NULL, "txn_nested"))
		return;
	core_start_txn(pmu, txn_flags);
	__this_cpu_write(test_cpus.txn_flags, txn_flags);
}

/* Returns 0 if it has ended. One whose events do not fit cannot be committed. */
static int end_txn(bool commit)
{
	unsigned long flags;
	struct test_cpu *cpu = lock_cpu(&flags);
	struct test_event *t, *next;
	int ret = -EINVAL;

	if (object_if(!cpu->txn_flags, NULL, "txn_not_open") ||
	    (commit && !listed_events_fit(cpu)))
		goto unlock;
	list_for_each_entry_safe(t, next, &cpu->listed, node) {
		if (t->in_txn && !commit) {
			unlist(t);
			cpu->nr_added--;
		}
		t->in_txn = false;
	}
	cpu->txn_flags = 0;
	ret = 0;
unlock:
	unlock_cpu(cpu, flags);
	return ret;
}

static int test_commit_txn(struct pmu *pmu)
{
	return end_txn(true) ?: core_commit_txn(pmu);
}

static void test_cancel_txn(struct pmu *pmu)
{
	if (!end_txn(false))
		core_cancel_txn(pmu);
}

static void test_destroy(struct perf_event *event)
{
	struct test_event *t = event->pmu_private;
	struct test_cpu *cpu = READ_ONCE(t->cpu);
	unsigned long flags;

	if (object_if(cpu, t, "destroy_listed")) {
		raw_spin_lock_irqsave(&cpu->lock, flags);
		unlist(t);
		unlock_cpu(cpu, flags);
	}
	kfree(t);
}

static bool member_fits(struct solver *solver, struct perf_event *event)
{
	return event->pmu == &testpmu ? solver_add(solver, event) : is_software_event(event);
}

/* Whether @event and its group would fit an empty PMU. */
static bool group_fits(struct perf_event *event)
{
	struct perf_event *leader = event->group_leader, *sibling;
	struct solver solver = {};

	if (leader != event) {
		if (!member_fits(&solver, leader))
			return false;
		for_each_sibling_event(sibling, leader)
			if (sibling->state > PERF_EVENT_STATE_OFF && !member_fits(&solver, sibling))
				return false;
	}
	return solver_add(&solver, event);
}

bool testpmu_is_registered(void)
{
	/* Pairs with the release that follows the change of callbacks. */
	return smp_load_acquire(&registered);
}

static int test_event_init(struct perf_event *event)
{
	if (!testpmu_is_registered() || event->attr.type != testpmu.type)
		return -ENOENT;
	if (is_sampling_event(event))
		return -EOPNOTSUPP;
	if (event->attr.config > U16_MAX || event->attr.config1 > U32_MAX || !group_fits(event))
		return -EINVAL;

	struct test_event *t = kzalloc(sizeof(*t), GFP_KERNEL);

	if (!t)
		return -ENOMEM;
	t->event = event;
	event->pmu_private = t;
	event->destroy = test_destroy;
	return 0;
}

struct pmu testpmu = {
	.module		= THIS_MODULE,
	.task_ctx_nr	= perf_hw_context,
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
	/* Without it, 6.1 allows one hardware PMU in a boot, even after an unload. */
	.capabilities	= PERF_PMU_CAP_HETEROGENEOUS_CPUS,
#endif
	.event_init	= test_event_init,
	.pmu_disable	= test_pmu_disable,
	.pmu_enable	= test_pmu_enable,
	.add		= test_add,
	.del		= test_del,
	.start		= test_start,
	.stop		= test_stop,
	.read		= test_read,
};

int testpmu_register(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		raw_spin_lock_init(&per_cpu(test_cpus, cpu).lock);
		INIT_LIST_HEAD(&per_cpu(test_cpus, cpu).listed);
	}

	int ret = perf_pmu_register(&testpmu, "testpmu", -1);

	if (ret)
		return ret;
	core_start_txn = testpmu.start_txn;
	core_commit_txn = testpmu.commit_txn;
	core_cancel_txn = testpmu.cancel_txn;
	testpmu.start_txn = test_start_txn;
	testpmu.commit_txn = test_commit_txn;
	testpmu.cancel_txn = test_cancel_txn;
	/* No event can exist, so no transaction can begin, before this is seen. */
	smp_store_release(&registered, true);
	return 0;
}
