/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_NETLINK_ADMISSION_H
#define CGPERF_NETLINK_ADMISSION_H

/*
 * Returns the descriptor that shows the module that perf_event_open() admits us, or -1 after
 * a message. The first call opens it, and it is kept, so it outlasts the right to open one.
 * The module takes it only from the thread that made that call.
 */
int admission_fd(void);

#endif
