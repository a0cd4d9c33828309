/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's replies as plain structs; <linux/cgperf.h> explains each field.
 * An absent attribute is 0, NULL or false unless a comment says otherwise.
 * Pointers lead into the receive buffer, and last until the callback returns.
 */
#ifndef CGPERF_NETLINK_REPLY_H
#define CGPERF_NETLINK_REPLY_H

#include <string.h>
#include <linux/cgperf.h>

#include "util/util.h"

#define REPLY_ABSENT	(~0U)

struct reply_header {
	u64 seq, elapsed, slots_full, names_full, memory_full, spent;
	u32 read_ns;
};

struct reply_counter {
	u32 event_id;
	u64 advance;
};

struct reply_thread {
	u64 serial;
	u32 tid;
	const char *name;
	bool gone;
};

struct reply_cgroup {
	u64 id, parent;
	const char *name;
	bool gone;
};

/* The values may be unaligned, so read them with reply_value(). */
struct reply_values {
	const void *bytes;
	size_t count;
};

struct reply_row {
	u32 target, kind;
	u32 cpu;		/* or REPLY_ABSENT */
	u64 cgroup, thread;
	struct reply_values values;
	struct reply_values idle;	/* the idle task's part of them; may be empty */
};

struct reply_waits {
	u64 seq, cgroup;
	u32 target;
	struct reply_values histogram;
	struct reply_values behind;	/* pairs: who, and ns */
};

struct reply_cpu {
	u32 id, way, wanted, on, room, fast, turns;
	u32 budget;		/* or REPLY_ABSENT */
	u32 others, shared, read_ns, repoint_ns, rests, overhead;
	bool traps;
};

struct reply_event {
	u32 type, exclude;
	u64 config, config1, config2;
};

struct reply_attached {
	u64 session, enabled, running;
	u32 pid, breakdown, hardware, max_overhead;
	const char *path;
	bool started, gone, pinned;
	const struct reply_event *events;
	size_t nr_events;
};

struct reply {
	u16 type;		/* CGPERF_A_*, which picks the member */
	union {
		u32 number;	/* EVENT_ID, TARGET */
		struct reply_values cpu_mask;
		struct reply_header header;
		struct reply_counter counter;
		struct reply_thread thread;
		struct reply_cgroup cgroup;
		struct reply_row row;
		struct reply_waits waits;
		struct reply_cpu cpu;
		struct reply_attached attached;
	};
};

/* Returns 0, or -1 after a message. */
typedef int reply_fn(void *ctx, const struct reply *reply);

/* This tracks the answer to one request, which may come in many buffers. */
struct reply_stream {
	u32 seq;
	reply_fn *handle;	/* may be NULL */
	void *ctx;

	bool done;
	bool rejected;		/* @handle failed, and has seen nothing since */
	int error;		/* the kernel's errno, or EBADMSG for nonsense */
	char reason[256];	/* the extended ack, if any */
};

/* Parses one buffer, which must be aligned to four bytes. Its content is not trusted. */
void reply_parse(struct reply_stream *stream, const void *buffer, size_t length);

static inline u64 reply_value(const struct reply_values *values, size_t index)
{
	u64 value = 0;

	memcpy(&value, (const char *)values->bytes + index * sizeof(value), sizeof(value));
	return value;
}

#endif
