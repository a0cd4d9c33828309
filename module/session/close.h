/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_CLOSE_H
#define CGPERF_CLOSE_H

#include <linux/types.h>

struct net;

void cgperf_socket_closed(const struct net *net, u32 portid);
void cgperf_orphans_flush(void);

#endif /* CGPERF_CLOSE_H */
