/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SELFTEST_STATE_H
#define CGPERF_SELFTEST_STATE_H

#include "cmd/selftest/worker.h"
#include "event/sysfs.h"

enum verdict {
	PASS,
	FAIL,
	SKIP,
	VERDICTS
};

struct selftest {
	u32 cpu;
	const struct pmu *pmu;		/* that CPU's, or NULL */
	struct worker workers[2];	/* both on that CPU */
	int signals;			/* a signalfd */
	u32 repoint_ns;			/* 0 unless the module has timed that */
	unsigned int verdicts[VERDICTS];
};

#endif
