/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_ADMIT_H
#define CGPERF_ADMIT_H

#include <linux/netlink.h>

int cgperf_check_capable(const struct sk_buff *request, struct netlink_ext_ack *extack);
int cgperf_admit(const struct sk_buff *request, const struct nlattr *perf_fd,
		 struct netlink_ext_ack *extack);

#endif /* CGPERF_ADMIT_H */
