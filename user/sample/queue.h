/* SPDX-License-Identifier: GPL-2.0 */
/* A queue holds copies of the records from several rings, until they can be put in order. */
#ifndef CGPERF_SAMPLE_QUEUE_H
#define CGPERF_SAMPLE_QUEUE_H

#include "sample/records.h"

/* A zeroed queue is empty. */
struct record_queue {
	char *bytes;
	size_t used;
	size_t room;
	struct pending *records;
	size_t count;
	u64 latest;	/* the time of the newest record that it ever held */
};

typedef void record_handler(const struct perf_event_header *record, void *data);

/* Moves all the records of a ring to the queue. */
void queue_drain(struct record_queue *queue, struct perf_event_mmap_page *ring);
/* Moves the records that are no newer than @time to @ready, which must be empty. */
void queue_take(struct record_queue *queue, u64 time, struct record_queue *ready);
/* Handles all the records, oldest first, and leaves the queue empty. */
void queue_handle(struct record_queue *queue, record_handler *handle, void *data);
void queue_free(struct record_queue *queue);

#endif
