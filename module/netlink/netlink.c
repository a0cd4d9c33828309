// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family checks each request and its sender, and passes it on. */
#include <linux/module.h>

#include "base/compat.h"
#include "base/locks.h"
#include "netlink/admit.h"
#include "netlink/dump.h"
#include "netlink/netlink.h"
#include "session/attach.h"
#include "session/close.h"
#include "session/control.h"
#include "session/session.h"

#define ALL_EXCLUDES	(CGPERF_EXCLUDE_GUEST * 2 - 1)
#define ALL_BREAKDOWNS	(CGPERF_BREAKDOWN_WAITS * 2 - 1)

static struct genl_family cgperf_family;

static const struct nla_policy event_policy[] = {
	[CGPERF_A_EVENT_TYPE]		= { .type = NLA_U32 },
	[CGPERF_A_EVENT_CONFIG]		= { .type = NLA_U64 },
	[CGPERF_A_EVENT_CONFIG1]	= { .type = NLA_U64 },
	[CGPERF_A_EVENT_CONFIG2]	= { .type = NLA_U64 },
	[CGPERF_A_EVENT_EXCLUDE]	= NLA_POLICY_MASK(NLA_U32, ALL_EXCLUDES),
};

static const struct nla_policy group_policy[] = {
	[CGPERF_A_GROUP_EVENTS]		= NLA_POLICY_MIN_LEN(sizeof(u32)),
	[CGPERF_A_GROUP_PINNED]		= { .type = NLA_FLAG },
};

static const struct nla_policy open_policy[] = {
	[CGPERF_A_CPUS]			= NLA_POLICY_MIN_LEN(sizeof(u32)),
	[CGPERF_A_MAX_OVERHEAD]		= { .type = NLA_U32 },
	[CGPERF_A_PERF_FD]		= { .type = NLA_U32 },
	[CGPERF_A_TURN_FACTOR]		= NLA_POLICY_RANGE(NLA_U32, 1, CGPERF_MAX_TURN_FACTOR),
};

static const struct nla_policy add_event_policy[] = {
	[CGPERF_A_EVENT]		= NLA_POLICY_NESTED(event_policy),
};

static const struct nla_policy attach_policy[] = {
	[CGPERF_A_CGROUPS]		= NLA_POLICY_MIN_LEN(sizeof(u64)),
	[CGPERF_A_BREAKDOWN]		= NLA_POLICY_MASK(NLA_U32, ALL_BREAKDOWNS),
	[CGPERF_A_GROUP]		= NLA_POLICY_NESTED(group_policy),
};

static const struct nla_policy status_policy[] = {
	[CGPERF_A_PERF_FD]		= { .type = NLA_U32 },
};

static const struct nla_policy ack_policy[] = {
	[CGPERF_A_SEQ]			= { .type = NLA_U64 },
};

/* A policy lets the last of several win, and the others would be dropped in silence. */
static int check_repeats(const struct nlattr *head, int length, int repeatable,
			 struct netlink_ext_ack *extack)
{
	const struct nlattr *attr;
	unsigned long seen = 0;
	int rest;

	BUILD_BUG_ON(CGPERF_A_MAX >= BITS_PER_LONG);

	nla_for_each_attr(attr, head, length, rest) {
		if (nla_type(attr) != repeatable && seen & BIT(nla_type(attr))) {
			NL_SET_ERR_MSG_ATTR(extack, attr, "this attribute may be given only once");
			return -EINVAL;
		}
		seen |= BIT(nla_type(attr));
	}
	return 0;
}

/* Every other operation needs a session, whose opener was admitted. */
static bool needs_admission(u8 cmd)
{
	return cmd == CGPERF_CMD_OPEN || cmd == CGPERF_CMD_GET_CPUS || cmd == CGPERF_CMD_GET_GROUPS;
}

/* The policy has passed the request, so its types are known and its nests whole. */
static int check_request(const struct sk_buff *request, const struct nlmsghdr *header,
			 struct netlink_ext_ack *extack)
{
	const struct genlmsghdr *generic = nlmsg_data(header);
	int err = cgperf_check_capable(request, extack), rest;
	const struct nlattr *attr;

	err = err ?: check_repeats(nlmsg_attrdata(header, GENL_HDRLEN),
				   nlmsg_attrlen(header, GENL_HDRLEN), CGPERF_A_GROUP, extack);
	nlmsg_for_each_attr(attr, header, GENL_HDRLEN, rest)
		if (!err && (nla_type(attr) == CGPERF_A_EVENT || nla_type(attr) == CGPERF_A_GROUP))
			err = check_repeats(nla_data(attr), nla_len(attr), 0, extack);
	if (err || !needs_admission(generic->cmd))
		return err;
	return cgperf_admit(request, nlmsg_find_attr(header, GENL_HDRLEN, CGPERF_A_PERF_FD), extack);
}

static struct cgperf_session *session_of(const struct sk_buff *request,
					 struct netlink_ext_ack *extack)
{
	struct cgperf_session *session = cgperf_session_find(NETLINK_CB(request).sk);

	if (!session)
		NL_SET_ERR_MSG(extack, "this socket has no session; open one first");
	return session;
}

static int open_doit(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *overhead = info->attrs[CGPERF_A_MAX_OVERHEAD];
	const struct nlattr *factor = info->attrs[CGPERF_A_TURN_FACTOR];
	int err = check_request(request, info->nlhdr, info->extack);

	if (err)
		return err;
	if (overhead && (!nla_get_u32(overhead) || nla_get_u32(overhead) > CGPERF_WHOLE_CPU)) {
		NL_SET_ERR_MSG_ATTR(info->extack, overhead, "an overhead is from 1 to 1000000");
		return -EINVAL;
	}
	if (mutex_lock_killable(&cgperf_config_lock))
		return CGPERF_KILLED;
	err = cgperf_session_open(NETLINK_CB(request).sk, info->snd_portid,
				  info->attrs[CGPERF_A_CPUS], overhead ? nla_get_u32(overhead) : 0,
				  factor ? nla_get_u32(factor) : 1, info->extack);
	mutex_unlock(&cgperf_config_lock);
	return err;
}

/* A step runs under cgperf_config_lock. @reply has room for its results, or is NULL. */
typedef int setup_fn(struct cgperf_session *session, const struct genl_info *info,
		     struct sk_buff *reply);

/* Run @step on the socket's session, which must not have started. */
static int set_up(struct sk_buff *request, struct genl_info *info, setup_fn *step,
		  struct sk_buff *reply)
{
	int result = check_request(request, info->nlhdr, info->extack);
	struct cgperf_session *session;

	if (result)
		return result;
	session = session_of(request, info->extack);
	if (!session)
		return -ENOTCONN;

	if (mutex_lock_killable(&cgperf_config_lock))
		return CGPERF_KILLED;
	if (session->started) {
		NL_SET_ERR_MSG(info->extack, "the session has started, and cannot be changed");
		result = -EBUSY;
	} else {
		result = step(session, info, reply);
	}
	mutex_unlock(&cgperf_config_lock);
	return result;
}

#define CPU_MASK_SIZE	(BITS_TO_LONGS(nr_cpu_ids) * sizeof(long))

/* Like set_up(), with a reply. That is allocated first, so no step is half done. */
static int set_up_and_reply(struct sk_buff *request, struct genl_info *info, setup_fn *step)
{
	struct sk_buff *reply = genlmsg_new(nla_total_size(sizeof(u32)) +
					    nla_total_size(CPU_MASK_SIZE), GFP_KERNEL);
	void *header;
	int err;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &cgperf_family, 0, info->genlhdr->cmd);
	err = header ? set_up(request, info, step, reply) : -EMSGSIZE;
	if (err) {
		nlmsg_free(reply);
		return err;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
}

static u64 u64_or_zero(const struct nlattr *nest, int type)
{
	const struct nlattr *attr = nla_find_nested(nest, type);

	return attr ? nla_get_u64(attr) : 0;
}

static int add_event(struct cgperf_session *session, const struct genl_info *info,
		     struct sk_buff *reply)
{
	static struct cpumask cpus;	/* under cgperf_config_lock */
	const struct nlattr *nest = info->attrs[CGPERF_A_EVENT], *type, *exclude;
	struct cgperf_event_key key;
	int id;

	type = nest ? nla_find_nested(nest, CGPERF_A_EVENT_TYPE) : NULL;
	if (!type) {
		NL_SET_ERR_MSG(info->extack, "an event with a type is needed");
		return -EINVAL;
	}
	exclude = nla_find_nested(nest, CGPERF_A_EVENT_EXCLUDE);
	key = (struct cgperf_event_key){
		.type = nla_get_u32(type),
		.config = u64_or_zero(nest, CGPERF_A_EVENT_CONFIG),
		.config1 = u64_or_zero(nest, CGPERF_A_EVENT_CONFIG1),
		.config2 = u64_or_zero(nest, CGPERF_A_EVENT_CONFIG2),
		.exclude = exclude ? nla_get_u32(exclude) : 0,
	};
	id = cgperf_session_add_event(session, &key, &cpus, info->extack);
	if (id < 0)
		return id;
	return nla_put_u32(reply, CGPERF_A_EVENT_ID, id) ?:
	       nla_put(reply, CGPERF_A_CPU_MASK, CPU_MASK_SIZE, cpumask_bits(&cpus));
}

static int add_event_doit(struct sk_buff *request, struct genl_info *info)
{
	return set_up_and_reply(request, info, add_event);
}

static int attach(struct cgperf_session *session, const struct genl_info *info,
		  struct sk_buff *reply)
{
	int first = cgperf_attach(session, info);

	return first < 0 ? first : nla_put_u32(reply, CGPERF_A_TARGET, first);
}

static int attach_doit(struct sk_buff *request, struct genl_info *info)
{
	return set_up_and_reply(request, info, attach);
}

static int start(struct cgperf_session *session, const struct genl_info *info,
		 struct sk_buff *reply)
{
	int err = cgperf_control_start(session);

	if (err)
		NL_SET_ERR_MSG(info->extack, "a CPU's counters or tables could not be set up");
	return err;
}

static int start_doit(struct sk_buff *request, struct genl_info *info)
{
	return set_up(request, info, start, NULL);
}

static int ack_doit(struct sk_buff *request, struct genl_info *info)
{
	const struct nlattr *seq = info->attrs[CGPERF_A_SEQ];
	int err = check_request(request, info->nlhdr, info->extack);
	struct cgperf_session *session;

	if (err)
		return err;
	session = session_of(request, info->extack);
	if (!session)
		return -ENOTCONN;

	if (rt_mutex_lock_killable(&cgperf_count_lock))
		return CGPERF_KILLED;
	if (!seq || !nla_get_u64(seq) || nla_get_u64(seq) > session->ledger.seq) {
		NL_SET_ERR_MSG(info->extack, "the number of a snapshot already taken is needed");
		err = -EINVAL;
	} else {
		cgperf_ledger_ack(&session->ledger, nla_get_u64(seq));
	}
	rt_mutex_unlock(&cgperf_count_lock);
	return err;
}

static int fill_dump(struct cgperf_dump *dump, const struct sk_buff *request,
		     struct netlink_ext_ack *extack)
{
	int err = cgperf_dump_check_room(dump, extack);
	struct cgperf_session *session;

	if (err)
		return err;
	if (dump->cmd == CGPERF_CMD_GET_CPUS)
		return cgperf_status_cpus(dump);
	if (dump->cmd == CGPERF_CMD_GET_GROUPS)
		return cgperf_status_groups(dump);
	session = session_of(request, extack);
	return session ? cgperf_snapshot(dump, session, extack) : -ENOTCONN;
}

static int dump_start(struct netlink_callback *cb)
{
	struct netlink_ext_ack extack = {};
	int err = check_request(cb->skb, cb->nlh, &extack);
	struct cgperf_dump *dump;

	if (!err) {
		dump = cgperf_dump_new(cb, &cgperf_family);
		err = dump ? fill_dump(dump, cb->skb, &extack) : -ENOMEM;
	}
	if (!err)
		return 0;
	cgperf_dump_done(cb);
	return cgperf_refuse_dump(cb, err, &extack);
}

#define POLICY(array)	.policy = (array), .maxattr = ARRAY_SIZE(array) - 1
#define DUMP		.start = dump_start, .dumpit = cgperf_dump_send, .done = cgperf_dump_done

static const struct genl_ops ops[] = {
	{ .cmd = CGPERF_CMD_OPEN,	.doit = open_doit,	POLICY(open_policy) },
	{ .cmd = CGPERF_CMD_ADD_EVENT,	.doit = add_event_doit,	POLICY(add_event_policy) },
	{ .cmd = CGPERF_CMD_ATTACH,	.doit = attach_doit,	POLICY(attach_policy) },
	{ .cmd = CGPERF_CMD_START,	.doit = start_doit },
	{ .cmd = CGPERF_CMD_SNAPSHOT,	DUMP },
	{ .cmd = CGPERF_CMD_ACK,	.doit = ack_doit,	POLICY(ack_policy) },
	{ .cmd = CGPERF_CMD_GET_CPUS,	DUMP,			POLICY(status_policy) },
	{ .cmd = CGPERF_CMD_GET_GROUPS,	DUMP,			POLICY(status_policy) },
	{ .cmd = CGPERF_CMD_GET_CHANGES, DUMP },
};

static struct genl_family cgperf_family __ro_after_init = {
	.name = CGPERF_FAMILY_NAME,
	.version = CGPERF_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = ops,
	.n_ops = ARRAY_SIZE(ops),
};

static int socket_event(struct notifier_block *block, unsigned long event, void *data)
{
	const struct netlink_notify *notify = data;

	if (event == NETLINK_URELEASE && notify->protocol == NETLINK_GENERIC)
		cgperf_socket_closed(notify->net, notify->portid);
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = { .notifier_call = socket_event };

int __init cgperf_netlink_init(void)
{
	int err = netlink_register_notifier(&socket_notifier);

	if (err)
		return err;
	err = genl_register_family(&cgperf_family);
	if (err)
		netlink_unregister_notifier(&socket_notifier);
	return err;
}

void cgperf_netlink_exit(void)
{
	genl_unregister_family(&cgperf_family);
	netlink_unregister_notifier(&socket_notifier);
	cgperf_orphans_flush();
}
