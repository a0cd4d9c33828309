// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "sample/queue.h"

#define MIN_ROOM	(1 << 20)

struct pending {
	u64 time;
	size_t at;	/* in the queue's bytes */
};

/* The pages come without faults. Each fault could be a sample, which would need more pages. */
static void resize(struct record_queue *queue, size_t room)
{
	char *bytes = mmap(NULL, room, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	xcheck(bytes == MAP_FAILED ? NULL : bytes);
	if (queue->bytes) {
		memcpy(bytes, queue->bytes, queue->used);
		munmap(queue->bytes, queue->room);
	}
	queue->bytes = bytes;
	queue->room = room;
}

static struct perf_event_header *record_at(const struct record_queue *queue, size_t at)
{
	return (void *)(queue->bytes + at);
}

/* The record's first @first bytes are at @start, and the others at @rest. */
static void add(struct record_queue *queue, const void *start, size_t first, const void *rest)
{
	size_t size = ((const struct perf_event_header *)start)->size;

	if (queue->room - queue->used < size)
		resize(queue, 2 * queue->room ?: MIN_ROOM);
	first = first < size ? first : size;
	memcpy(mempcpy(queue->bytes + queue->used, start, first), rest, size - first);

	u64 time = record_time(record_at(queue, queue->used));

	*APPEND(queue->records, queue->count) = (struct pending){ time, queue->used };
	queue->used += size;
	if (time > queue->latest)
		queue->latest = time;
}

void queue_drain(struct record_queue *queue, struct perf_event_mmap_page *ring)
{
	const char *data = (char *)ring + ring->data_offset;
	u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->data_tail;

	while (tail != head) {
		size_t at = tail & (ring->data_size - 1);

		add(queue, data + at, ring->data_size - at, data);
		tail += ((const struct perf_event_header *)(data + at))->size;
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

/* The two trade their memory, and the few newer records are copied back. */
void queue_take(struct record_queue *queue, u64 time, struct record_queue *ready)
{
	struct record_queue all = *queue;

	*queue = *ready;
	queue->latest = all.latest;
	*ready = all;
	ready->count = 0;
	for (size_t i = 0; i < all.count; i++) {
		const struct perf_event_header *record = record_at(&all, all.records[i].at);

		if (all.records[i].time > time)
			add(queue, record, record->size, record);
		else
			ready->records[ready->count++] = all.records[i];
	}
}

static int by_time(const void *left, const void *right)
{
	const struct pending *a = left;
	const struct pending *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->at, b->at);
}

void queue_handle(struct record_queue *queue, record_handler *handle, void *data)
{
	bool is_too_large = queue->room > MIN_ROOM && queue->used < queue->room / 8;

	if (queue->count)
		qsort(queue->records, queue->count, sizeof(*queue->records), by_time);
	for (size_t i = 0; i < queue->count; i++)
		handle(record_at(queue, queue->records[i].at), data);
	queue->count = 0;
	queue->used = 0;
	if (is_too_large) {
		queue->room /= 2;
		munmap(queue->bytes + queue->room, queue->room);
	}
}

void queue_free(struct record_queue *queue)
{
	if (queue->bytes)
		munmap(queue->bytes, queue->room);
	free(queue->records);
}
