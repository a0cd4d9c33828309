// SPDX-License-Identifier: GPL-2.0
/* A CPU fills these with interrupts off. The drain reads them once their table is retired. */
#include <linux/hash.h>

#include "wait/blame.h"

/* A mix lasts this long for each of its owners and each waiter. That bounds the drain's work. */
#define MIX_NS	(2 * NSEC_PER_MSEC)

static void *take(struct cgperf_table *table, size_t size)
{
	void *memory = cgperf_table_take(table, size);

	table->lost_waits |= !memory;
	return memory;
}

/* @owner must not be the table's spare. */
struct cgperf_waits *cgperf_waits_make(struct cgperf_table *table, struct cgperf_owner *owner)
{
	owner->waits = take(table, sizeof(*owner->waits));
	if (!owner->waits)
		return NULL;
	owner->waits->owner = owner;
	owner->waits->as_neighbour = owner->key == CGPERF_IDLE ? CGPERF_BEHIND_IDLE : (s64)owner->kn->id;
	return owner->waits;
}

bool cgperf_histogram_make(struct cgperf_table *table, struct cgperf_waits *waits)
{
	waits->histogram = take(table, CGPERF_WAIT_BUCKETS * sizeof(*waits->histogram));
	return waits->histogram;
}

void cgperf_blame_another(struct cgperf_table *table, struct cgperf_waits *waits, s64 behind,
			  u64 time)
{
	struct cgperf_share old = waits->latest;
	struct cgperf_pair **bucket, *pair;

	waits->latest = (struct cgperf_share){ behind, time };
	if (!old.time)
		return;

	bucket = &waits->pairs[hash_64(old.behind, ilog2(ARRAY_SIZE(waits->pairs)))];
	for (pair = *bucket; pair; pair = pair->next) {
		if (pair->share.behind == old.behind) {
			pair->share.time += old.time;
			return;
		}
	}
	pair = take(table, sizeof(*pair));
	if (pair) {
		*pair = (struct cgperf_pair){ old, *bucket };
		*bucket = pair;
	}
}

/* If there is no room, the old mix goes on. */
void cgperf_mix_begin(struct cgperf_table *table, u64 now, unsigned int nr_waiters)
{
	struct cgperf_mix *mix = take(table, sizeof(*mix));

	if (mix) {
		mix->next = table->mixes;
		table->mixes = mix;
	}
	if (table->mixes)
		table->mixes->ends = now + (u64)nr_waiters * MIX_NS;
}

struct cgperf_mixed *cgperf_mix_join(struct cgperf_table *table, struct cgperf_waits *waits)
{
	struct cgperf_mixed *mixed = take(table, sizeof(*mixed));
	struct cgperf_mix *mix = table->mixes;

	if (!mixed)
		return NULL;
	*mixed = (struct cgperf_mixed){
		.ran.behind = waits->as_neighbour,
		.owner = waits->owner,
		.next = mix->owners,
	};
	mix->owners = mixed;
	mix->ends += MIX_NS;
	waits->mix = mix;
	waits->mixed = mixed;
	return mixed;
}

/* Add all of @waits to @report, but for its parts in mixes. */
void cgperf_waits_credit(const struct cgperf_ledger *ledger, struct cgperf_wait_report *report,
			 const struct cgperf_waits *waits)
{
	cgperf_shares_add(ledger, &report->shares, waits->latest);
	for (unsigned int i = 0; i < ARRAY_SIZE(waits->pairs); i++)
		for (const struct cgperf_pair *pair = waits->pairs[i]; pair; pair = pair->next)
			cgperf_shares_add(ledger, &report->shares, pair->share);
	for (unsigned int i = 0; waits->histogram && i < CGPERF_WAIT_BUCKETS; i++)
		report->histogram[i] += waits->histogram[i];
}

/* Set @runs to who ran in @mix, and return for how long they all did. */
u64 cgperf_mix_runs(const struct cgperf_ledger *ledger, const struct cgperf_mix *mix,
		    struct cgperf_shares *runs)
{
	unsigned int nr_owners = 0;
	u64 all_ran = 0;

	runs->nr = 0;
	for (const struct cgperf_mixed *mixed = mix->owners; mixed; mixed = mixed->next) {
		cgperf_shares_add(ledger, runs, mixed->ran);
		all_ran += mixed->ran.time;
		nr_owners++;
		cond_resched();
	}
	/* With so many, room is made once here, or else again in the report of each who has waited. */
	if (nr_owners > ARRAY_SIZE(runs->all))
		cgperf_shares_make_room(ledger, runs);
	return all_ran;
}
