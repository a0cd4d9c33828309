/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_TRACEPOINTS_H
#define CGPERF_TRACEPOINTS_H

#include <linux/tracepoint.h>

/* A list of these ends with an empty one. Whoever owns the list serializes the calls. */
struct cgperf_probe {
	const char *name;		/* of the tracepoint */
	void *function;
	struct tracepoint *tracepoint;
	bool attached;
};

int cgperf_tracepoints_find(struct cgperf_probe *probes);
int cgperf_tracepoints_attach(struct cgperf_probe *probes);
void cgperf_tracepoints_detach(struct cgperf_probe *probes);

#endif /* CGPERF_TRACEPOINTS_H */
