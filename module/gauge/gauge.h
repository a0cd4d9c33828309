/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_GAUGE_H
#define CGPERF_GAUGE_H

int cgperf_gauge_init(void);
void cgperf_gauge_exit(void);

#endif /* CGPERF_GAUGE_H */
