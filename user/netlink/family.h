/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_NETLINK_FAMILY_H
#define CGPERF_NETLINK_FAMILY_H

/* The id of the module's generic netlink family, or -1 after a message. */
int family_find(void);

#endif
