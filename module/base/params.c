// SPDX-License-Identifier: GPL-2.0
/* Documentation/module.rst explains these parameters. */
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/sysfs.h>

#include "base/params.h"

struct cgperf_params cgperf_params = {
	.swap = CGPERF_SWAP_AUTO,
	.fast_read = true,
	.rotate_us = 4000,
	.slot_kb = 2048,
	.max_cgroups = 131072,
	.session_mb = 256,
};

static const char *const swap_names[] = {
	[CGPERF_SWAP_AUTO] = "auto",
	[CGPERF_SWAP_ON] = "on",
	[CGPERF_SWAP_OFF] = "off",
};

static int set_swap(const char *text, const struct kernel_param *kp)
{
	int swap = sysfs_match_string(swap_names, text);

	if (swap < 0)
		return swap;
	WRITE_ONCE(cgperf_params.swap, swap);
	return 0;
}

static int get_swap(char *text, const struct kernel_param *kp)
{
	return sysfs_emit(text, "%s\n", swap_names[cgperf_params.swap]);
}

static const struct kernel_param_ops swap_ops = {
	.set = set_swap,
	.get = get_swap,
};

static int set_rotate_us(const char *text, const struct kernel_param *kp)
{
	return param_set_uint_minmax(text, kp, 500, 1000000);
}

static const struct kernel_param_ops rotate_us_ops = {
	.set = set_rotate_us,
	.get = param_get_uint,
};

static int set_slot_kb(const char *text, const struct kernel_param *kp)
{
	return param_set_uint_minmax(text, kp, 4, 262144);
}

static const struct kernel_param_ops slot_kb_ops = {
	.set = set_slot_kb,
	.get = param_get_uint,
};

module_param_cb(swap, &swap_ops, NULL, 0644);
MODULE_PARM_DESC(swap, "Re-point counters at the switch when they do not all fit: auto, on or off");

module_param_named(fast_read, cgperf_params.fast_read, bool, 0644);
MODULE_PARM_DESC(fast_read, "Read and re-point Arm, Intel and AMD counters in their registers (default Y)");

module_param_named(max_counters, cgperf_params.max_counters, uint, 0644);
MODULE_PARM_DESC(max_counters, "Most hardware counters to use on a CPU (default 0: all)");

module_param_cb(rotate_us, &rotate_us_ops, &cgperf_params.rotate_us, 0644);
MODULE_PARM_DESC(rotate_us, "Mean length of a turn, 500 to 1000000 microseconds (default 4000)");

module_param_cb(slot_kb, &slot_kb_ops, &cgperf_params.slot_kb, 0644);
MODULE_PARM_DESC(slot_kb, "Largest size of each of a CPU's two slot tables, 4 to 262144 KiB (default 2048)");

module_param_named(max_cgroups, cgperf_params.max_cgroups, uint, 0644);
MODULE_PARM_DESC(max_cgroups, "Most cgroups that a session remembers (default 131072)");

module_param_named(session_mb, cgperf_params.session_mb, uint, 0644);
MODULE_PARM_DESC(session_mb, "Most memory for a session's rows and threads, in MiB (default 256)");
