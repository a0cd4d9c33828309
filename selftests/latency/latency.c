// SPDX-License-Identifier: GPL-2.0
/*
 * How long interrupts stay off, on the CPU that loads this. A timer is due every few
 * microseconds, so the longest gap between two of its calls is an upper bound.
 */
#include <linux/module.h>

#include "../../module/base/compat.h"

#define PERIOD_NS	5000

static unsigned long longest_ns;
module_param(longest_ns, ulong, 0444);

static struct hrtimer timer;
static u64 last_call;

static enum hrtimer_restart measure(struct hrtimer *unused)
{
	u64 now = ktime_get_ns();

	if (last_call)
		longest_ns = max_t(u64, longest_ns, now - last_call);
	last_call = now;
	/* On a fixed grid it could be due again at once, and the kernel would call that a hang. */
	hrtimer_set_expires(&timer, ktime_get() + PERIOD_NS);
	return HRTIMER_RESTART;
}

static int __init latency_init(void)
{
	hrtimer_setup(&timer, measure, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, PERIOD_NS, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}
module_init(latency_init);

static void __exit latency_exit(void)
{
	hrtimer_cancel(&timer);
}
module_exit(latency_exit);

MODULE_DESCRIPTION("Measure how long interrupts stay off");
MODULE_LICENSE("GPL");
