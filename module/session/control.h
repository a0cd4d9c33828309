/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_CONTROL_H
#define CGPERF_CONTROL_H

struct cgperf_session;

int cgperf_control_start(struct cgperf_session *session);
void cgperf_control_stop(struct cgperf_session *session);
void cgperf_control_follow_cpus(void);

#endif /* CGPERF_CONTROL_H */
