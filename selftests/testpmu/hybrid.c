// SPDX-License-Identifier: GPL-2.0
/*
 * Two kinds of core, for a guest that has no PMU of its own: "big" is CPU 0, and "little" is
 * the rest. Event N counts N for each busy microsecond, on one of four counters, and a timer
 * samples it. As in Linux 6.1's Arm driver, a generic event cannot name its PMU.
 *
 * On 6.1 a task that has opened an event for itself points at the PMU until it exits, and
 * holds no reference. End such tasks before unloading.
 */
#include <linux/hrtimer.h>
#include <linux/kernel_stat.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <asm/irq_regs.h>

#include "../../module/base/compat.h"
#include "testpmu.h"

#define COUNTERS	4
#define SAMPLE_NS	NSEC_PER_MSEC

struct kind {
	struct pmu pmu;
	const char *name;
	struct cpumask cpus;
	u16 generic[PERF_COUNT_HW_MAX];	/* the event of each; 0 if it lacks it */
};

/* Both have cache references, but only big has their misses. */
static struct kind kinds[] = {
	{ .name = "big", .generic = { 30, 60, 8, 2 } },
	{ .name = "little", .generic = { 20, 10, 4 } },
};

struct sampler {
	struct hrtimer timer;
	struct perf_event *event;
};

static DEFINE_PER_CPU(unsigned int, counters_used);

/* Busy time moves only at this CPU's ticks, so a host's stall between two reads spoils no ratio. */
static void hybrid_read(struct perf_event *event)
{
	const u64 *times = kcpustat_this_cpu->cpustat;
	u64 now = div_u64(times[CPUTIME_USER] + times[CPUTIME_SYSTEM], NSEC_PER_USEC);
	u64 before = local64_xchg(&event->hw.prev_count, now);

	if (!event->hw.state)
		local64_add((now - before) * event->hw.config, &event->count);
}

/* Whatever period was asked for, there is a sample each millisecond. */
static enum hrtimer_restart take_sample(struct hrtimer *timer)
{
	struct perf_event *event = container_of(timer, struct sampler, timer)->event;
	struct pt_regs *regs = get_irq_regs();
	struct perf_sample_data data;

	perf_sample_data_init(&data, 0, event->hw.config * SAMPLE_NS / NSEC_PER_USEC);
	if (regs && !event->hw.state)
		READ_ONCE(event->overflow_handler)(event, &data, regs);
	hrtimer_forward_now(timer, SAMPLE_NS);
	return HRTIMER_RESTART;
}

static void hybrid_start(struct perf_event *event, int flags)
{
	hybrid_read(event);
	event->hw.state = 0;
}

static void hybrid_stop(struct perf_event *event, int flags)
{
	hybrid_read(event);
	event->hw.state = PERF_HES_STOPPED;
}

static int hybrid_add(struct perf_event *event, int flags)
{
	const struct kind *kind = container_of(event->pmu, struct kind, pmu);
	struct sampler *sampler = event->pmu_private;

	/* A task's event follows it onto the other kind of core. */
	if (!cpumask_test_cpu(smp_processor_id(), &kind->cpus))
		return -ENOENT;
	if (__this_cpu_read(counters_used) == COUNTERS)
		return -EAGAIN;
	__this_cpu_inc(counters_used);
	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		hybrid_start(event, flags);
	if (is_sampling_event(event))
		hrtimer_start(&sampler->timer, SAMPLE_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void hybrid_del(struct perf_event *event, int flags)
{
	struct sampler *sampler = event->pmu_private;

	hrtimer_cancel(&sampler->timer);
	hybrid_stop(event, flags);
	__this_cpu_dec(counters_used);
}

static void hybrid_destroy(struct perf_event *event)
{
	kfree(event->pmu_private);
}

static int hybrid_event_init(struct perf_event *event)
{
	const struct kind *kind = container_of(event->pmu, struct kind, pmu);
	u64 config = event->attr.config;

	if (event->cpu >= 0 && !cpumask_test_cpu(event->cpu, &kind->cpus))
		return -ENOENT;
	if (event->attr.type == PERF_TYPE_HARDWARE && config < PERF_COUNT_HW_MAX)
		config = kind->generic[config];
	else if (event->attr.type != kind->pmu.type)
		return -ENOENT;
	if (!config || config > U16_MAX)
		return -ENOENT;
	if (event->group_leader != event && event->group_leader->nr_siblings + 2 > COUNTERS)
		return -EINVAL;

	struct sampler *sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);

	if (!sampler)
		return -ENOMEM;
	sampler->event = event;
	hrtimer_setup(&sampler->timer, take_sample, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	event->hw.config = config;
	event->pmu_private = sampler;
	event->destroy = hybrid_destroy;
	return 0;
}

static struct kind *kind_of(struct device *dev)
{
	return container_of(dev_get_drvdata(dev), struct kind, pmu);
}

static ssize_t cpus_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%*pbl\n", cpumask_pr_args(&kind_of(dev)->cpus));
}
static DEVICE_ATTR_RO(cpus);

static ssize_t alias_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u64 id = container_of(attr, struct perf_pmu_events_attr, attr)->id;

	return sysfs_emit(buf, "event=%u\n", kind_of(dev)->generic[id]);
}

PMU_FORMAT_ATTR(event, "config:0-15");
PMU_EVENT_ATTR(cpu_cycles, alias_cycles, PERF_COUNT_HW_CPU_CYCLES, alias_show);
PMU_EVENT_ATTR(inst_retired, alias_instructions, PERF_COUNT_HW_INSTRUCTIONS, alias_show);

static struct attribute *own[] = { &dev_attr_cpus.attr, NULL };
static struct attribute *formats[] = { &format_attr_event.attr, NULL };
static struct attribute *aliases[] = { &alias_cycles.attr.attr, &alias_instructions.attr.attr, NULL };

static const struct attribute_group own_group = { .attrs = own };
static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group alias_group = { .name = "events", .attrs = aliases };
static const struct attribute_group *groups[] = { &own_group, &format_group, &alias_group, NULL };

static int register_kind(struct kind *kind)
{
	kind->pmu = (struct pmu){
		.module		= THIS_MODULE,
		.attr_groups	= groups,
		.task_ctx_nr	= perf_hw_context,
#ifdef PERF_PMU_CAP_HETEROGENEOUS_CPUS
		.capabilities	= PERF_PMU_CAP_HETEROGENEOUS_CPUS,
#endif
		.event_init	= hybrid_event_init,
		.add		= hybrid_add,
		.del		= hybrid_del,
		.start		= hybrid_start,
		.stop		= hybrid_stop,
		.read		= hybrid_read,
	};
	return perf_pmu_register(&kind->pmu, kind->name, -1);
}

int hybrid_register(void)
{
	cpumask_set_cpu(0, &kinds[0].cpus);
	cpumask_andnot(&kinds[1].cpus, cpu_possible_mask, &kinds[0].cpus);

	int ret = register_kind(&kinds[0]);

	if (ret)
		return ret;
	ret = register_kind(&kinds[1]);
	if (ret)
		perf_pmu_unregister(&kinds[0].pmu);
	return ret;
}

void hybrid_unregister(void)
{
	perf_pmu_unregister(&kinds[1].pmu);
	perf_pmu_unregister(&kinds[0].pmu);
}
