/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_NESTING_H
#define CGPERF_NESTING_H

#include <linux/netlink.h>

struct kernfs_node;

int cgperf_nesting_add(struct kernfs_node *kn, int level, unsigned int nr_events,
		       struct netlink_ext_ack *extack);
void cgperf_nesting_remove(struct kernfs_node *kn, unsigned int nr_events);
int cgperf_nesting_check(struct netlink_ext_ack *extack);

#endif /* CGPERF_NESTING_H */
