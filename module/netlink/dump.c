// SPDX-License-Identifier: GPL-2.0
/*
 * Dumps are written whole before any is sent. So each shows one moment, and a
 * reader that stalls holds no lock and no reference, only memory.
 */
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "base/params.h"
#include "netlink/dump.h"
#include "session/session.h"

/* Enough for a message's headers, and for all its numbers and flags. */
#define FIXED_PART	192

/* The memory of all unread status dumps. They need no session, so no session's limit has it. */
static atomic_long_t status_bytes;

static bool is_status(const struct cgperf_dump *dump)
{
	return dump->cmd == CGPERF_CMD_GET_CPUS || dump->cmd == CGPERF_CMD_GET_GROUPS;
}

/* The limit is looked at before a dump, so a single one may be of any size. */
int cgperf_dump_check_room(const struct cgperf_dump *dump, struct netlink_ext_ack *extack)
{
	if (!is_status(dump) ||
	    atomic_long_read(&status_bytes) / SZ_1M <= READ_ONCE(cgperf_params.session_mb))
		return 0;
	NL_SET_ERR_MSG(extack, "other sockets' unread dumps pass the limit of the parameter session_mb");
	return -ENOMEM;
}

static struct cgperf_dump **dump_of(struct netlink_callback *cb)
{
	return (struct cgperf_dump **)cb->ctx;
}

struct cgperf_dump *cgperf_dump_new(struct netlink_callback *cb,
				    const struct genl_family *family)
{
	const struct genlmsghdr *request = nlmsg_data(cb->nlh);
	struct cgperf_dump *dump = kzalloc(sizeof(*dump), GFP_KERNEL);

	if (dump) {
		dump->cb = cb;
		dump->family = family;
		dump->cmd = request->cmd;
		__skb_queue_head_init(&dump->chunks);
	}
	*dump_of(cb) = dump;
	return dump;
}

/* Begin a message and its nest, with room for @extra bytes of strings and arrays. */
struct sk_buff *cgperf_dump_begin(struct cgperf_dump *dump, int type, size_t extra)
{
	struct sk_buff *chunk = skb_peek_tail(&dump->chunks);
	struct netlink_callback *cb = dump->cb;
	size_t size = FIXED_PART + extra;

	if (!chunk || skb_tailroom(chunk) < size) {
		cond_resched();
		if (fatal_signal_pending(current))
			return NULL;
		/*
		 * Not charged to the reader's memory cgroup: at memory.high the reader would
		 * sleep here, under the global locks, and every other run with it.
		 */
		chunk = alloc_skb(max_t(size_t, size, NLMSG_GOODSIZE), GFP_KERNEL | __GFP_NOWARN);
		if (!chunk)
			return NULL;
		dump->bytes += chunk->truesize;
		if (is_status(dump))
			atomic_long_add(chunk->truesize, &status_bytes);
		__skb_queue_tail(&dump->chunks, chunk);
	}
	cb->min_dump_alloc = max_t(size_t, cb->min_dump_alloc, size);
	dump->header = genlmsg_put(chunk, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq,
				   dump->family, NLM_F_MULTI, dump->cmd);
	dump->nest = nla_nest_start(chunk, type);
	return chunk;
}

int cgperf_dump_end(struct cgperf_dump *dump, bool overran)
{
	struct sk_buff *chunk = skb_peek_tail(&dump->chunks);

	if (WARN_ON_ONCE(overran))
		return -EMSGSIZE;
	nla_nest_end(chunk, dump->nest);
	genlmsg_end(chunk, dump->header);
	return 0;
}

/* The length of as many whole messages of @chunk as fit in @room. */
static unsigned int fitting(const struct sk_buff *chunk, unsigned int room)
{
	unsigned int length = 0;

	if (chunk->len <= room)
		return chunk->len;
	for (;;) {
		const struct nlmsghdr *message = (const void *)(chunk->data + length);

		if (length + message->nlmsg_len > room)
			return length;
		length += message->nlmsg_len;
	}
}

int cgperf_dump_send(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct sk_buff_head *chunks = &(*dump_of(cb))->chunks;
	struct sk_buff *chunk;

	while ((chunk = skb_peek(chunks))) {
		unsigned int length = fitting(chunk, skb_tailroom(skb));

		skb_put_data(skb, chunk->data, length);
		skb_pull(chunk, length);
		if (chunk->len)
			break;
		consume_skb(__skb_dequeue(chunks));
	}
	return skb->len;
}

int cgperf_dump_done(struct netlink_callback *cb)
{
	struct cgperf_dump *dump = *dump_of(cb);

	if (dump && is_status(dump))
		atomic_long_sub(dump->bytes, &status_bytes);
	if (dump)
		__skb_queue_purge(&dump->chunks);
	kfree(dump);
	cgperf_session_dump_freed(NETLINK_CB(cb->skb).sk);
	return 0;
}
