/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_WATCH_H
#define CGPERF_WATCH_H

#include <linux/types.h>

struct cgperf_watch;

int cgperf_watches_init(void);
struct cgperf_watch *cgperf_watch_create(u64 cgroup, unsigned int cpu);
void cgperf_watch_destroy(struct cgperf_watch *watch);
u64 cgperf_watch_read(struct cgperf_watch *watch);

#endif /* CGPERF_WATCH_H */
