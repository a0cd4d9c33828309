/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_PROBES_H
#define CGPERF_PROBES_H

int cgperf_probes_init(void);
void cgperf_probes_exit(void);
unsigned long cgperf_cgroup_events(void);
int cgperf_probes_register(void);
void cgperf_probes_unregister(void);

#endif /* CGPERF_PROBES_H */
