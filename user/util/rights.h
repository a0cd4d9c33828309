/* SPDX-License-Identifier: GPL-2.0 */
/* What this process may do. */
#ifndef CGPERF_UTIL_RIGHTS_H
#define CGPERF_UTIL_RIGHTS_H

/*
 * Says who made perf_event_open() refuse an event of a whole CPU with @error, and what
 * would help. The text lasts until the next call.
 */
const char *rights_explain(int error);

/*
 * Gives up CAP_SYS_ADMIN for good, and keeps CAP_PERFMON. Capabilities are each thread's
 * own, so call it before there is a second. Returns -1 after a message.
 */
int rights_drop_admin(void);

#endif
