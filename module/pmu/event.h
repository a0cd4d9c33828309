/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_EVENT_H
#define CGPERF_EVENT_H

#include <linux/cgperf.h>
#include <linux/netlink.h>
#include <linux/perf_event.h>

/* All that user space may say about an event. */
struct cgperf_event_key {
	u64 config, config1, config2;
	u32 type;
	u32 exclude;			/* enum cgperf_exclude */
};

enum cgperf_source {
	/* Kept by the switch itself. */
	CGPERF_SOURCE_CLOCK,
	CGPERF_SOURCE_SWITCHES,
	CGPERF_SOURCE_CGROUP_SWITCHES,
	CGPERF_SOURCE_WAITS,
	CGPERF_SOURCE_NOTHING,
	/* Kept by a perf event on each CPU. */
	CGPERF_SOURCE_SOFTWARE,		/* whose count is always current */
	CGPERF_SOURCE_FREE_RUNNING,	/* which is read, but takes no counter */
	CGPERF_SOURCE_HARDWARE,
};

/* A distinct event, shared by all groups and sessions. Under cgperf_config_lock. */
struct cgperf_event {
	struct cgperf_event_key key;
	enum cgperf_source source;
	u16 id;
	u8 fixed_counter;		/* see cgperf_fixed_counter() */
	unsigned int users;
	/* Never enabled. Closing a tracepoint's last event waits for grace periods. */
	struct perf_event *tracepoint;
};

static inline bool cgperf_event_needs_perf(const struct cgperf_event *event)
{
	return event->source >= CGPERF_SOURCE_SOFTWARE;
}

/* Whether @err from opening an event says that the CPU has no such thing. */
static inline bool cgperf_event_is_absent(int err)
{
	return err == -ENOENT || err == -EOPNOTSUPP || err == -EINVAL || err == -ENXIO;
}

struct cgperf_event *cgperf_event_get(struct cgperf_event_key key, struct cpumask *cpus,
				      struct netlink_ext_ack *extack);
void cgperf_event_put(struct cgperf_event *event);
const struct cgperf_event *cgperf_event_of(unsigned int id);
struct perf_event *cgperf_event_open(const struct cgperf_event_key *key, unsigned int cpu);

#endif /* CGPERF_EVENT_H */
