// SPDX-License-Identifier: GPL-2.0
/*
 * The distinct events: which may be asked for, and what counts each. Creating a
 * kernel counter skips the checks of perf_event_open(), so they are made here.
 */
#include <linux/slab.h>

#include "base/compat.h"
#include "base/locks.h"
#include "pmu/event.h"
#include "pmu/registers.h"

static struct cgperf_event *events[CGPERF_MAX_EVENTS];

/*
 * The event starts disabled. It is flexible, so the perf core takes its counter for any pinned
 * event, whenever that comes.
 */
struct perf_event *cgperf_event_open(const struct cgperf_event_key *key, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = key->type,
		.config = key->config,
		.config1 = key->config1,
		.config2 = key->config2,
		.disabled = 1,
		.exclude_user = !!(key->exclude & CGPERF_EXCLUDE_USER),
		.exclude_kernel = !!(key->exclude & CGPERF_EXCLUDE_KERNEL),
		.exclude_hv = !!(key->exclude & CGPERF_EXCLUDE_HV),
		.exclude_host = !!(key->exclude & CGPERF_EXCLUDE_HOST),
		.exclude_guest = !!(key->exclude & CGPERF_EXCLUDE_GUEST),
	};

	cgperf_assert_may_open_events();
	return perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
}

/* The msr PMU's counters run freely, but its thermal margin is a gauge. */
static bool is_msr_counter(const struct perf_event *perf)
{
#ifdef CONFIG_X86
	return perf->pmu->name && !strcmp(perf->pmu->name, "msr") &&
	       perf->hw.event_base != MSR_IA32_THERM_STATUS;
#else
	return false;
#endif
}

static int classify(struct cgperf_event *event, struct perf_event *perf)
{
	if (is_sampling_event(perf))
		return -EOPNOTSUPP;

	if (event->key.type == PERF_TYPE_SOFTWARE || event->key.type == PERF_TYPE_TRACEPOINT)
		event->source = CGPERF_SOURCE_SOFTWARE;
	else if (perf->pmu->task_ctx_nr == perf_hw_context)
		event->source = CGPERF_SOURCE_HARDWARE;
	else if (is_msr_counter(perf))
		event->source = CGPERF_SOURCE_FREE_RUNNING;
	else
		return -EOPNOTSUPP;
	return 0;
}

/*
 * Open @key on each of @cpus, and leave in that mask those that have it: on a hybrid machine
 * only some may. Returns the first event, which keeps the driver set up meanwhile.
 */
static struct perf_event *open_everywhere(const struct cgperf_event_key *key, struct cpumask *cpus)
{
	struct perf_event *first = NULL;
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		struct perf_event *perf = cgperf_event_open(key, cpu);
		int err = PTR_ERR_OR_ZERO(perf);

		if (cgperf_event_is_absent(err) || err == -ENODEV) {
			__cpumask_clear_cpu(cpu, cpus);
		} else if (err) {
			if (first)
				perf_event_release_kernel(first);
			return perf;
		} else if (first) {
			perf_event_release_kernel(perf);
		} else if (perf->pmu->task_ctx_nr == perf_hw_context) {
			first = perf;
		} else {
			/* Only hardware differs from CPU to CPU. */
			return perf;
		}
	}
	return first ?: ERR_PTR(-EOPNOTSUPP);
}

static int try_key(struct cgperf_event *event, const struct cgperf_event_key *key,
		   struct cpumask *cpus)
{
	static struct cpumask found;	/* under cgperf_config_lock */
	struct perf_event *perf;
	int err;

	cpumask_copy(&found, cpus);
	perf = open_everywhere(key, &found);
	if (IS_ERR(perf))
		return PTR_ERR(perf);
	err = classify(event, perf);
	if (cgperf_is_core_pmu(perf->pmu))
		event->fixed_counter = cgperf_fixed_counter(perf);
	if (!err)
		cpumask_copy(cpus, &found);

	if (!err && key->type == PERF_TYPE_TRACEPOINT)
		event->tracepoint = perf;
	else
		perf_event_release_kernel(perf);
	return err;
}

static int try_event(struct cgperf_event *event, struct cpumask *cpus)
{
	struct cgperf_event_key bare = event->key;
	int err = 0;

	/*
	 * To the kprobe and uprobe PMUs these two are addresses, and only an
	 * open event tells whose type this is. So first ask without them.
	 */
	if (bare.type >= PERF_TYPE_MAX && (bare.config1 || bare.config2)) {
		bare.config1 = 0;
		bare.config2 = 0;
		err = try_key(event, &bare, cpus);
	}
	return err ?: try_key(event, &event->key, cpus);
}

/*
 * The core counts a switch after our probe has run, which would charge it to
 * the incoming cgroup; and the clocks are ours already.
 */
static enum cgperf_source software_source(const struct cgperf_event_key *key)
{
	bool in_kernel = !(key->exclude & CGPERF_EXCLUDE_KERNEL);

	switch (key->config) {
	case PERF_COUNT_SW_CPU_CLOCK:
	case PERF_COUNT_SW_TASK_CLOCK:
		return CGPERF_SOURCE_CLOCK;
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
		return in_kernel ? CGPERF_SOURCE_SWITCHES : CGPERF_SOURCE_NOTHING;
	case PERF_COUNT_SW_CGROUP_SWITCHES:
		return in_kernel ? CGPERF_SOURCE_CGROUP_SWITCHES : CGPERF_SOURCE_NOTHING;
	default:
		return CGPERF_SOURCE_SOFTWARE;
	}
}

/* Fill in what counts @event. */
static int examine(struct cgperf_event *event, struct cpumask *cpus)
{
	int err;

	if (event->key.type == CGPERF_TYPE_RUNQUEUE_WAIT) {
		event->source = CGPERF_SOURCE_WAITS;
		return CGPERF_HAS_WAITS && !(event->key.config | event->key.config1 |
					     event->key.config2) ? 0 : -EOPNOTSUPP;
	}
	if (event->key.type == PERF_TYPE_SOFTWARE) {
		event->source = software_source(&event->key);
		if (!cgperf_event_needs_perf(event))
			return 0;
	}

	err = try_event(event, cpus);
	/* Some PMUs take no exclusions, not even the one that perf sets unasked. */
	if (err == -EOPNOTSUPP && event->key.exclude == CGPERF_EXCLUDE_GUEST) {
		event->key.exclude = 0;
		err = try_event(event, cpus);
	}
	return err;
}

static void event_free(struct cgperf_event *event)
{
	if (event->tracepoint)
		perf_event_release_kernel(event->tracepoint);
	kfree(event);
}

/* Returns the event that equals @event, which may be itself, or NULL if there is no id left. */
static struct cgperf_event *share(struct cgperf_event *event)
{
	int unused = -1;

	for (int id = CGPERF_MAX_EVENTS - 1; id >= 0; id--) {
		if (!events[id])
			unused = id;
		else if (!memcmp(&events[id]->key, &event->key, sizeof(event->key)))
			return events[id];
	}
	if (unused < 0)
		return NULL;
	event->id = unused;
	events[unused] = event;
	return event;
}

/*
 * Leaves in @cpus, which must be online, those that have the event. The drain leaves out idle
 * time, so that exclusion is no part of the event.
 */
struct cgperf_event *cgperf_event_get(struct cgperf_event_key key, struct cpumask *cpus,
				      struct netlink_ext_ack *extack)
{
	struct cgperf_event *event, *shared;
	int err;

	if (key.type == PERF_TYPE_BREAKPOINT) {
		NL_SET_ERR_MSG(extack, "breakpoints carry addresses, and cannot be counted");
		return ERR_PTR(-EINVAL);
	}

	event = kzalloc(sizeof(*event), GFP_KERNEL);
	if (!event)
		return ERR_PTR(-ENOMEM);
	event->key = key;
	event->key.exclude &= ~CGPERF_EXCLUDE_IDLE;

	err = examine(event, cpus);
	if (err) {
		if (err == -EOPNOTSUPP)
			NL_SET_ERR_MSG(extack, "no chosen CPU can count this event by cgroup");
		else
			NL_SET_ERR_MSG(extack, "the kernel could not open this event");
		event_free(event);
		return ERR_PTR(err);
	}

	shared = share(event);
	if (shared != event)
		event_free(event);
	if (!shared) {
		NL_SET_ERR_MSG(extack, "the limit is " __stringify(CGPERF_MAX_EVENTS)
			       " distinct events, in all sessions together");
		return ERR_PTR(-E2BIG);
	}
	shared->users++;
	return shared;
}

void cgperf_event_put(struct cgperf_event *event)
{
	lockdep_assert_held(&cgperf_config_lock);

	if (--event->users)
		return;
	events[event->id] = NULL;
	event_free(event);
}

const struct cgperf_event *cgperf_event_of(unsigned int id)
{
	lockdep_assert_held(&cgperf_config_lock);
	return events[id];
}
