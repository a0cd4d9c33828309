// SPDX-License-Identifier: GPL-2.0
#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/log2.h>

#include "gauge/pids.h"

/* Slow samples would make the kernel lower its limit on everybody's sample rate. */
#define MAX_JUDGED	64

static unsigned int bucket_of(pid_t pid)
{
	return hash_32(pid, ilog2(CGPERF_PID_BUCKETS));
}

static bool bucket_has(const pid_t *bucket, pid_t pid)
{
	for (unsigned int i = 0; i < CGPERF_PIDS_IN_BUCKET; i++)
		if (READ_ONCE(bucket[i]) == pid)
			return true;
	return false;
}

static bool bucket_is_empty(const pid_t *bucket)
{
	for (unsigned int i = 0; i < CGPERF_PIDS_IN_BUCKET; i++)
		if (READ_ONCE(bucket[i]))
			return false;
	return true;
}

/* Returns false if there is no room. */
bool cgperf_pids_add(struct cgperf_pids *pids, pid_t pid)
{
	unsigned int number = bucket_of(pid);
	pid_t *bucket = pids->buckets[number];

	if (bucket_has(bucket, pid))
		return true;
	for (unsigned int i = 0; i < CGPERF_PIDS_IN_BUCKET; i++) {
		if (READ_ONCE(bucket[i]) || cmpxchg(&bucket[i], 0, pid))
			continue;
		/* The exchange is a barrier, which pairs with that in retire_bucket(). */
		if (!test_bit(number, pids->in_use))
			set_bit(number, pids->in_use);
		return true;
	}
	return false;
}

void cgperf_pids_remove(struct cgperf_pids *pids, pid_t pid)
{
	pid_t *bucket = pids->buckets[bucket_of(pid)];

	for (unsigned int i = 0; i < CGPERF_PIDS_IN_BUCKET; i++)
		if (READ_ONCE(bucket[i]) == pid)
			cmpxchg(&bucket[i], pid, 0);
}

static void retire_bucket(struct cgperf_pids *pids, unsigned int number)
{
	clear_bit(number, pids->in_use);
	/* Either we see a new pid, or whoever adds it sees the bit clear. */
	smp_mb__after_atomic();
	if (!bucket_is_empty(pids->buckets[number]))
		set_bit(number, pids->in_use);
}

static unsigned int size_of(const struct cgperf_pids *pids)
{
	unsigned int number, size = 0;

	for_each_set_bit(number, pids->in_use, CGPERF_PID_BUCKETS)
		for (unsigned int i = 0; i < CGPERF_PIDS_IN_BUCKET; i++)
			size += !!READ_ONCE(pids->buckets[number][i]);
	return size;
}

/*
 * Returns for how many of the pids @counts is true. It may remove them. In a large set, it is
 * asked only of every so many, and of others next time, so the result is right on average.
 */
unsigned int cgperf_pids_count(struct cgperf_pids *pids, bool (*counts)(void *data, pid_t pid),
			       void *data)
{
	unsigned int stride = size_of(pids) / MAX_JUDGED + 1, phase = pids->passes++ % stride;
	unsigned int number, size = 0, count = 0;

	for_each_set_bit(number, pids->in_use, CGPERF_PID_BUCKETS) {
		const pid_t *bucket = pids->buckets[number];

		for (unsigned int i = 0; i < CGPERF_PIDS_IN_BUCKET; i++) {
			pid_t pid = READ_ONCE(bucket[i]);

			if (pid && size++ % stride == phase && counts(data, pid))
				count += stride;
		}
		if (bucket_is_empty(bucket))
			retire_bucket(pids, number);
	}
	return count;
}
