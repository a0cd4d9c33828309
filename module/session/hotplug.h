/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_HOTPLUG_H
#define CGPERF_HOTPLUG_H

int cgperf_hotplug_init(void);
void cgperf_hotplug_exit(void);

#endif /* CGPERF_HOTPLUG_H */
