// SPDX-License-Identifier: GPL-2.0
/* The module is loaded and unloaded here. Documentation/design.rst is the guide to the rest. */
#include <linux/module.h>

#include "base/alloc.h"
#include "cgperf-version.h"
#include "count/probes.h"
#include "netlink/netlink.h"
#include "provide/provide.h"
#include "session/drain.h"
#include "session/hotplug.h"
#include "gauge/gauge.h"

static int __init cgperf_init(void)
{
	int err = cgperf_probes_init();

	if (err) {
		pr_err("this kernel lacks a scheduler or cgroup tracepoint\n");
		return err;
	}
	err = cgperf_alloc_init();
	if (err)
		return err;
	err = cgperf_cpus_init();
	if (err)
		goto err_alloc;
	err = cgperf_drain_init();
	if (err)
		goto err_cpus;
	err = cgperf_hotplug_init();
	if (err)
		goto err_drain;
	err = cgperf_gauge_init();
	if (err)
		goto err_hotplug;
	err = cgperf_netlink_init();
	if (err)
		goto err_gauge;
	return 0;

err_gauge:
	cgperf_gauge_exit();
err_hotplug:
	cgperf_hotplug_exit();
err_drain:
	cgperf_drain_exit();
err_cpus:
	cgperf_cpus_exit();
err_alloc:
	cgperf_alloc_exit();
	return err;
}
module_init(cgperf_init);

/* A session pins the module, as does an event of the gauge, so nothing is counting by now. */
static void __exit cgperf_exit(void)
{
	cgperf_netlink_exit();
	cgperf_gauge_exit();
	cgperf_hotplug_exit();
	cgperf_probes_exit();
	cgperf_drain_exit();
	cgperf_cpus_exit();
	cgperf_alloc_exit();
}
module_exit(cgperf_exit);

MODULE_DESCRIPTION("Count CPU events for every cgroup");
MODULE_LICENSE("GPL");
MODULE_VERSION(CGPERF_VERSION);
