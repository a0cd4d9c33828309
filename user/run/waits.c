// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "run/waits.h"

static void add_neighbour(struct waits *waits, u64 id, u64 time)
{
	size_t at = 0;

	for (size_t end = waits->nr_neighbours; at < end;) {
		size_t middle = (at + end) / 2;

		if (waits->neighbours[middle].id < id)
			at = middle + 1;
		else
			end = middle;
	}
	if (at == waits->nr_neighbours || waits->neighbours[at].id != id) {
		size_t later = waits->nr_neighbours - at;

		APPEND(waits->neighbours, waits->nr_neighbours);
		memmove(&waits->neighbours[at + 1], &waits->neighbours[at], later * sizeof(struct neighbour));
		waits->neighbours[at] = (struct neighbour){ .id = id };
	}
	waits->neighbours[at].time += time;
}

void waits_add_neighbours(struct waits *sum, const struct waits *waits)
{
	for (size_t i = 0; i < waits->nr_neighbours; i++)
		add_neighbour(sum, waits->neighbours[i].id, waits->neighbours[i].time);
}

void waits_add(struct waits *waits, const struct reply_waits *reply, bool with_neighbours)
{
	for (size_t i = 0; i < reply->histogram.count && i < CGPERF_WAIT_BUCKETS; i++)
		waits->histogram[i] += reply_value(&reply->histogram, i);

	for (size_t i = 0; i + 1 < reply->behind.count; i += 2) {
		s64 behind = reply_value(&reply->behind, i);
		u64 time = reply_value(&reply->behind, i + 1);

		if (behind == CGPERF_BEHIND_IDLE)
			waits->idle += time;
		else if (behind == CGPERF_BEHIND_THROTTLED)
			waits->throttled += time;
		else if (behind == CGPERF_BEHIND_UNSURE)
			waits->unsure += time;
		else if (behind > 0 && with_neighbours)
			add_neighbour(waits, behind, time);
	}
}

void waits_free(struct waits *waits)
{
	if (waits)
		free(waits->neighbours);
	free(waits);
}

static u64 bucket_start(size_t bucket)
{
	return CGPERF_WAIT_UNIT * (bucket < 4 ? bucket : (4 + bucket % 4ULL) << (bucket / 4 - 1));
}

u64 waits_count(const struct waits *waits, u64 ns)
{
	u64 count = 0;

	for (size_t i = 0; i < CGPERF_WAIT_BUCKETS && bucket_start(i) < ns; i++)
		count += waits->histogram[i];
	return count;
}

/* The waits of a bucket are taken to be spread evenly over it. */
u64 waits_quantile(const struct waits *waits, double share)
{
	double rank = share * waits_count(waits, ~0ULL);

	for (size_t i = 0; i < CGPERF_WAIT_BUCKETS; i++) {
		double count = waits->histogram[i];

		if (count && rank <= count)
			return bucket_start(i) + rank / count * (bucket_start(i + 1) - bucket_start(i));
		rank -= count;
	}
	return 0;
}
