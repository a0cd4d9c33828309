/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_SELFTEST_CHECKS_H
#define CGPERF_SELFTEST_CHECKS_H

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

/* Prints a line for each check, and the costs. Returns -1, after a message, if it cannot finish. */
int checks_run(struct selftest *test);

#endif
