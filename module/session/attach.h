/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_ATTACH_H
#define CGPERF_ATTACH_H

struct cgperf_session;
struct genl_info;

int cgperf_attach(struct cgperf_session *session, const struct genl_info *info);
void cgperf_detach_all(struct cgperf_session *session);

#endif /* CGPERF_ATTACH_H */
