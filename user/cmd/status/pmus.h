/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_STATUS_PMUS_H
#define CGPERF_STATUS_PMUS_H

/* Prints a table of the PMUs that can count by cgroup. It needs no module. */
void pmus_print(void);

#endif
