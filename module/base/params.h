/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_PARAMS_H
#define CGPERF_PARAMS_H

#include <linux/types.h>

enum cgperf_swap {
	CGPERF_SWAP_AUTO,
	CGPERF_SWAP_ON,
	CGPERF_SWAP_OFF,
};

/* Any of them can be written at any time: use READ_ONCE(), and once. */
struct cgperf_params {
	enum cgperf_swap swap;
	bool fast_read;
	unsigned int max_counters;
	unsigned int rotate_us;
	unsigned int slot_kb;
	unsigned int max_cgroups;
	unsigned int session_mb;
};

extern struct cgperf_params cgperf_params;

#endif /* CGPERF_PARAMS_H */
