// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU for tests. testpmu/event=N/ counts N a microsecond, whatever it
 * excludes; mask= is the set of counters that it may use, and 0 is any.
 */
#include <linux/module.h>

#include "testpmu.h"

unsigned int testpmu_counters = 4;
module_param_named(counters, testpmu_counters, uint, 0444);
MODULE_PARM_DESC(counters, "Counters on each CPU, from 1 to 32");

static bool hybrid;
module_param(hybrid, bool, 0444);
MODULE_PARM_DESC(hybrid, "Make the PMUs big and little instead, for CPU 0 and for the others");

struct testpmu_stats testpmu_stats = { .last_violation = "none" };

static int refuse_to_set(const char *text, const struct kernel_param *param)
{
	return -EPERM;
}

static int get_number(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%ld\n", atomic_long_read(param->arg));
}

static int get_last_violation(char *buf, const struct kernel_param *param)
{
	return sysfs_emit(buf, "%s\n", READ_ONCE(testpmu_stats.last_violation));
}

static const struct kernel_param_ops number_ops = { .set = refuse_to_set, .get = get_number };
static const struct kernel_param_ops name_ops = { .set = refuse_to_set, .get = get_last_violation };

module_param_cb(adds, &number_ops, &testpmu_stats.adds, 0444);
MODULE_PARM_DESC(adds, "Calls of add() that succeeded");
module_param_cb(dels, &number_ops, &testpmu_stats.dels, 0444);
MODULE_PARM_DESC(dels, "Calls of del()");
module_param_cb(reads, &number_ops, &testpmu_stats.reads, 0444);
MODULE_PARM_DESC(reads, "Calls of read()");
module_param_cb(on, &number_ops, &testpmu_stats.on, 0444);
MODULE_PARM_DESC(on, "Events that have a counter now, on all CPUs");
module_param_cb(violations, &number_ops, &testpmu_stats.violations, 0444);
MODULE_PARM_DESC(violations, "Calls that broke a rule");
module_param_cb(last_violation, &name_ops, NULL, 0444);
MODULE_PARM_DESC(last_violation, "The name of the latest mistake");

PMU_FORMAT_ATTR(event, "config:0-15");
PMU_FORMAT_ATTR(mask, "config1:0-31");

static struct attribute *formats[] = { &format_attr_event.attr, &format_attr_mask.attr, NULL };

PMU_EVENT_ATTR_STRING(one, alias_one, "event=1");
PMU_EVENT_ATTR_STRING(ten, alias_ten, "event=10");
PMU_EVENT_ATTR_STRING(picky, alias_picky, "event=7,mask=0x1");
PMU_EVENT_ATTR_STRING(uptime, alias_uptime, "event=4");
PMU_EVENT_ATTR_STRING(uptime.scale, alias_uptime_scale, "2.5e-4");
PMU_EVENT_ATTR_STRING(uptime.unit, alias_uptime_unit, "msec");

static struct attribute *aliases[] = {
	&alias_one.attr.attr,
	&alias_ten.attr.attr,
	&alias_picky.attr.attr,
	&alias_uptime.attr.attr,
	&alias_uptime_scale.attr.attr,
	&alias_uptime_unit.attr.attr,
	NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = formats };
static const struct attribute_group alias_group = { .name = "events", .attrs = aliases };
static const struct attribute_group *groups[] = { &format_group, &alias_group, NULL };

static int __init testpmu_init(void)
{
	if (!testpmu_counters || testpmu_counters > TESTPMU_MAX_COUNTERS)
		return -EINVAL;
	testpmu.attr_groups = groups;
	return hybrid ? hybrid_register() : testpmu_register();
}
module_init(testpmu_init);

static void __exit testpmu_exit(void)
{
	if (hybrid)
		hybrid_unregister();
	else
		perf_pmu_unregister(&testpmu);
}
module_exit(testpmu_exit);

MODULE_DESCRIPTION("A PMU with known rates that enforces x86's scheduling rules");
MODULE_LICENSE("GPL");
