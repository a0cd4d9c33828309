/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_NETLINK_H
#define CGPERF_NETLINK_H

int cgperf_netlink_init(void);
void cgperf_netlink_exit(void);

#endif /* CGPERF_NETLINK_H */
