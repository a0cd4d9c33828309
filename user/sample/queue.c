// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "sample/queue.h"

struct pending {
	u64 time;
	u64 serial;
	struct perf_event_header *record;
};

static void add(struct record_queue *queue, struct pending pending)
{
	*APPEND(queue->records, queue->count) = pending;
	queue->bytes += pending.record->size;
	if (pending.time > queue->latest)
		queue->latest = pending.time;
}

void queue_drain(struct record_queue *queue, struct perf_event_mmap_page *ring)
{
	const char *data = (char *)ring + ring->data_offset;
	u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	u64 tail = ring->data_tail;

	while (tail != head) {
		size_t at = tail & (ring->data_size - 1);
		size_t size = ((const struct perf_event_header *)(data + at))->size;
		size_t room = ring->data_size - at;
		size_t first = size < room ? size : room;
		struct perf_event_header *record = xmalloc(size);

		memcpy(mempcpy(record, data + at, first), data, size - first);
		tail += size;
		add(queue, (struct pending){ record_time(record), queue->serial++, record });
	}
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

struct record_queue queue_take(struct record_queue *queue, u64 time)
{
	struct record_queue taken = *queue;

	*queue = (struct record_queue){ .latest = taken.latest, .serial = taken.serial };
	for (size_t i = taken.count; i--;) {
		if (taken.records[i].time > time) {
			add(queue, taken.records[i]);
			taken.records[i] = taken.records[--taken.count];
		}
	}
	return taken;
}

static int by_time(const void *left, const void *right)
{
	const struct pending *a = left;
	const struct pending *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->serial, b->serial);
}

void queue_handle(struct record_queue *queue, record_handler *handle, void *data)
{
	if (queue->count)
		qsort(queue->records, queue->count, sizeof(*queue->records), by_time);
	for (size_t i = 0; i < queue->count; i++)
		handle(queue->records[i].record, data);
	queue_free(queue);
}

void queue_free(struct record_queue *queue)
{
	for (size_t i = 0; i < queue->count; i++)
		free(queue->records[i].record);
	free(queue->records);
}
