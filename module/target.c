// SPDX-License-Identifier: GPL-2.0
/* Attaching groups to cgroups, a batch at a time and all or nothing. */
#include <linux/cgroup.h>
#include <net/genetlink.h>

#include "control.h"
#include "nesting.h"
#include "session.h"
#include "target.h"

/* Under cgperf_config_lock. */
static u64 next_index;
static unsigned int nr_groups;

/* The request's next GROUP after @attr, or NULL. Its policy has checked every length. */
static const struct nlattr *next_group(const struct genl_info *info, const struct nlattr *attr)
{
	int rest = (void *)info->nlhdr + info->nlhdr->nlmsg_len - (void *)attr;

	attr = nla_next(attr, &rest);
	return nla_find(attr, rest, CGPERF_A_GROUP);
}

#define for_each_group_attr(attr, info) \
	for ((attr) = nlmsg_find_attr((info)->nlhdr, GENL_HDRLEN, CGPERF_A_GROUP); (attr); \
	     (attr) = next_group(info, attr))

static int refuse_memory(struct netlink_ext_ack *extack)
{
	NL_SET_ERR_MSG(extack, "out of memory, or past the limit of the parameter session_mb");
	return -ENOMEM;
}

static int measure_group(struct cgperf_batch *shape, const struct nlattr *group,
			 struct netlink_ext_ack *extack)
{
	const struct nlattr *events = nla_find_nested(group, CGPERF_A_GROUP_EVENTS);

	if (!events || nla_len(events) % sizeof(u32)) {
		NL_SET_ERR_MSG_ATTR(extack, group, "a group needs an array of 32-bit event ids");
		return -EINVAL;
	}
	if (nla_len(events) / sizeof(u32) > CGPERF_MAX_GROUP_EVENTS) {
		NL_SET_ERR_MSG_ATTR(extack, group, "the limit is "
				    __stringify(CGPERF_MAX_GROUP_EVENTS) " events in a group");
		return -E2BIG;
	}
	shape->nr_recipes++;
	shape->nr_members += nla_len(events) / sizeof(u32);
	if (shape->nr_members > CGPERF_MAX_EVENTS) {
		NL_SET_ERR_MSG(extack, "the limit is " __stringify(CGPERF_MAX_EVENTS)
			       " events in one request");
		return -E2BIG;
	}
	return 0;
}

/* Fill in how many of each thing the request has. */
static int measure(struct cgperf_batch *shape, const struct genl_info *info)
{
	const struct nlattr *cgroups = info->attrs[CGPERF_A_CGROUPS], *attr;

	if (!cgroups || nla_len(cgroups) % sizeof(u64) || !info->attrs[CGPERF_A_GROUP]) {
		NL_SET_ERR_MSG(info->extack, "a group and an array of 64-bit cgroup ids are needed");
		return -EINVAL;
	}
	shape->nr_targets = nla_len(cgroups) / sizeof(u64);

	for_each_group_attr(attr, info) {
		int err = measure_group(shape, attr, info->extack);

		if (err)
			return err;
	}
	shape->nr_values = shape->nr_recipes * CGPERF_COUNTS + shape->nr_members;

	if (shape->nr_targets * shape->nr_recipes > CGPERF_MAX_GROUPS - nr_groups) {
		NL_SET_ERR_MSG(info->extack, "the limit is " __stringify(CGPERF_MAX_GROUPS)
			       " groups, in all sessions together");
		return -E2BIG;
	}
	return 0;
}

static struct cgperf_batch *alloc_batch(struct cgperf_session *session,
					const struct cgperf_batch *shape)
{
	size_t nr_spills = (size_t)shape->nr_targets * 2 * shape->nr_values;
	size_t size = sizeof(*shape) + shape->nr_targets * sizeof(*shape->targets) +
		      nr_spills * sizeof(*shape->spills) +
		      shape->nr_recipes * sizeof(*shape->recipes) +
		      shape->nr_members * sizeof(*shape->members);
	struct cgperf_batch *batch = cgperf_ledger_alloc(&session->ledger, size);

	if (!batch)
		return NULL;
	*batch = *shape;
	batch->session = session;
	batch->size = size;
	batch->targets = (void *)(batch + 1);
	batch->spills = (void *)(batch->targets + shape->nr_targets);
	batch->recipes = (void *)(batch->spills + nr_spills);
	batch->members = (void *)(batch->recipes + shape->nr_recipes);
	return batch;
}

static int read_recipes(struct cgperf_batch *batch, const struct genl_info *info)
{
	const struct cgperf_session *session = batch->session;
	struct cgperf_recipe *recipe = batch->recipes;
	struct cgperf_member *member = batch->members;
	const struct nlattr *attr;
	unsigned int offset = 0;

	for_each_group_attr(attr, info) {
		const struct nlattr *events = nla_find_nested(attr, CGPERF_A_GROUP_EVENTS);
		const u32 *ids = nla_data(events);

		recipe->cpus = cpumask_bits(&session->cpus);
		recipe->members = member;
		recipe->nr_members = nla_len(events) / sizeof(*ids);
		recipe->pinned = nla_find_nested(attr, CGPERF_A_GROUP_PINNED);
		recipe->offset = offset;
		offset += CGPERF_COUNTS + recipe->nr_members;

		for (unsigned int i = 0; i < recipe->nr_members; i++, member++) {
			const struct cgperf_choice *choice;

			if (ids[i] >= session->nr_choices) {
				NL_SET_ERR_MSG_ATTR(info->extack, events,
						    "this session has no event with that id");
				return -EINVAL;
			}
			choice = &session->choices[ids[i]];
			member->id = choice->event->id;
			member->hardware = choice->event->source == CGPERF_SOURCE_HARDWARE;
			member->exclude_idle = choice->exclude_idle;
			recipe->nr_hardware += member->hardware;
		}
		recipe++;
	}
	return 0;
}

static void leave_node(struct cgperf_target *target)
{
	struct cgperf_ledger *ledger = &target->batch->session->ledger;

	if (target->fallback)
		cgperf_account_remove(ledger, target->node, target->fallback);
	if (!--target->node->nr_targets && RB_EMPTY_ROOT(&target->node->accounts))
		cgperf_node_remove(ledger, target->node);
}

/* @cgrp is NULL for the whole system. */
static int place_target(struct cgperf_target *target, struct cgroup *cgrp,
			struct netlink_ext_ack *extack)
{
	struct cgperf_batch *batch = target->batch;
	struct cgperf_ledger *ledger = &batch->session->ledger;
	struct cgperf_account_key key = {
		.target = target,
		.cpu = CGPERF_ALL_CPUS,
		.kind = batch->breakdown ? CGPERF_ROW_KIND_OVERFLOW : CGPERF_ROW_KIND_OWN,
	};
	int level = cgrp ? cgrp->level : 0, err;

	target->node = cgperf_node_get(ledger, cgrp ? cgrp->kn : NULL);
	if (!target->node)
		return refuse_memory(extack);
	target->node->nr_targets++;
	batch->depth = max(batch->depth, level);

	target->fallback = cgperf_account_get(ledger, target->node, &key);
	if (target->fallback)
		err = cgperf_nesting_add(cgperf_target_anchor(target), level, batch->nr_members,
					 extack);
	else
		err = refuse_memory(extack);
	if (err)
		leave_node(target);
	return err;
}

/* In the requester's context, so that its cgroup namespace bounds the look-up. */
static int add_target(struct cgperf_target *target, u64 id, struct netlink_ext_ack *extack)
{
	struct cgroup *cgrp;
	int err;

	if (id == CGPERF_SYSTEM_WIDE) {
		if (!(target->batch->breakdown & ~CGPERF_BREAKDOWN_CPU))
			return place_target(target, NULL, extack);
		NL_SET_ERR_MSG(extack, "the whole system can be split by CPU only; name a cgroup");
		return -EINVAL;
	}

	cgrp = cgroup_get_from_id(id);
	if (IS_ERR(cgrp)) {
		NL_SET_ERR_MSG(extack, "no such cgroup: it was removed, or is outside this namespace");
		return -ENOENT;
	}
	err = place_target(target, cgrp, extack);
	cgroup_put(cgrp);
	return err;
}

static void remove_targets(struct cgperf_batch *batch, unsigned int nr)
{
	for (struct cgperf_target *target = batch->targets; nr--; target++) {
		cgperf_nesting_remove(cgperf_target_anchor(target), batch->nr_members);
		leave_node(target);
		cond_resched();
	}
}

static int add_targets(struct cgperf_batch *batch, const struct genl_info *info)
{
	const char *ids = nla_data(info->attrs[CGPERF_A_CGROUPS]);
	unsigned int nr;
	int err = 0;

	for (nr = 0; nr < batch->nr_targets; nr++) {
		struct cgperf_target *target = &batch->targets[nr];
		u64 id;

		memcpy(&id, ids + nr * sizeof(id), sizeof(id));
		target->batch = batch;
		target->number = batch->session->nr_targets + nr;
		err = add_target(target, id, info->extack);
		if (err)
			break;
		cond_resched();
	}
	err = err ?: cgperf_nesting_check(info->extack);
	if (err)
		remove_targets(batch, nr);
	return err;
}

/* Returns the number of the first new target. */
int cgperf_attach(struct cgperf_session *session, const struct genl_info *info)
{
	struct cgperf_batch shape = {}, *batch;
	int err = measure(&shape, info);
	unsigned int added;

	lockdep_assert_held(&cgperf_config_lock);

	if (err)
		return err;
	if (info->attrs[CGPERF_A_BREAKDOWN])
		shape.breakdown = nla_get_u32(info->attrs[CGPERF_A_BREAKDOWN]);
	batch = alloc_batch(session, &shape);
	if (!batch)
		return refuse_memory(info->extack);

	err = read_recipes(batch, info) ?: add_targets(batch, info);
	if (err) {
		cgperf_ledger_free(&session->ledger, batch, batch->size);
		return err;
	}

	added = batch->nr_targets * batch->nr_recipes;
	batch->first_index = next_index;
	batch->first_group = session->nr_groups;
	next_index += added;
	nr_groups += added;
	session->nr_groups += added;
	for (unsigned int i = 0; i < batch->nr_members; i++)
		__set_bit(batch->members[i].id, session->used);
	session->breakdowns |= batch->breakdown;
	session->nr_targets += batch->nr_targets;
	list_add_tail(&batch->link, &session->batches);
	return batch->targets[0].number;
}

/* The session has stopped, or never started. This empties its ledger too. */
void cgperf_detach_all(struct cgperf_session *session)
{
	struct cgperf_batch *batch, *next;

	lockdep_assert_held(&cgperf_config_lock);

	list_for_each_entry(batch, &session->batches, link)
		remove_targets(batch, batch->nr_targets);
	nr_groups -= session->nr_groups;
	cgperf_ledger_destroy(&session->ledger);
	list_for_each_entry_safe(batch, next, &session->batches, link)
		cgperf_ledger_free(&session->ledger, batch, batch->size);
}
