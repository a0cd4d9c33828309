/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CGPERF_DUMP_H
#define CGPERF_DUMP_H

#include <net/genetlink.h>

struct cgperf_session;

/* A whole dump, written when it is asked for and then sent at the reader's pace. */
struct cgperf_dump {
	struct netlink_callback *cb;
	const struct genl_family *family;
	u8 cmd;
	struct sk_buff_head chunks;
	size_t bytes;			/* of all chunks, sent or not */
	void *header;			/* of the message being written */
	struct nlattr *nest;
};

struct cgperf_dump *cgperf_dump_new(struct netlink_callback *cb,
				    const struct genl_family *family);
int cgperf_dump_check_room(const struct cgperf_dump *dump, struct netlink_ext_ack *extack);
struct sk_buff *cgperf_dump_begin(struct cgperf_dump *dump, int type, size_t extra);
int cgperf_dump_end(struct cgperf_dump *dump, bool overran);
int cgperf_dump_send(struct sk_buff *skb, struct netlink_callback *cb);
int cgperf_dump_done(struct netlink_callback *cb);

/* Every nest that has 64-bit numbers has its padding at 1. */
static inline int cgperf_put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, 1);
}

/* What fills a dump: snapshot.c and status.c. */
int cgperf_snapshot(struct cgperf_dump *dump, struct cgperf_session *session,
		    struct netlink_ext_ack *extack);
int cgperf_status_cpus(struct cgperf_dump *dump);
int cgperf_status_groups(struct cgperf_dump *dump);

#endif /* CGPERF_DUMP_H */
