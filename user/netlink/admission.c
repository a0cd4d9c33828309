// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <linux/perf_event.h>

#include "netlink/admission.h"
#include "util/rights.h"
#include "util/util.h"

/* The CPU can go offline between the two calls. Later, that does no harm. */
#define MAX_TRIES	3

int admission_fd(void)
{
	static int fd = -1;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};

	for (int tries = 1; fd < 0; tries++) {
		fd = syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
			     PERF_FLAG_FD_CLOEXEC);
		if (fd < 0 && (errno != ENODEV || tries == MAX_TRIES))
			return pr_err("cannot count: %s", rights_explain(errno));
	}
	return fd;
}
