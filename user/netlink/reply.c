// SPDX-License-Identifier: GPL-2.0
/* Decodes replies by table. Unknown attributes are a newer module's, and skipped. */
#include <errno.h>
#include <stdio.h>
#include <libmnl/libmnl.h>
#include <linux/genetlink.h>

#include "netlink/reply.h"

enum field_type { FIELD_UNKNOWN, FIELD_U32, FIELD_U64, FIELD_STRING, FIELD_FLAG, FIELD_VALUES };

struct field {
	u8 type;
	u8 offset;
};

struct nest {
	const struct field *fields;
	u16 count;
	u32 required;
};

#define FIELD(name, member) {							\
	_Generic(((struct reply_##name *)NULL)->member,				\
		 u32 : FIELD_U32, u64 : FIELD_U64, const char * : FIELD_STRING,	\
		 bool : FIELD_FLAG, struct reply_values : FIELD_VALUES),	\
	offsetof(struct reply_##name, member) }
#define NEST(fields, required)		{ fields, ARRAY_SIZE(fields), required }
#define HAS(attribute)			(1U << CGPERF_A_##attribute)

static const struct field header_fields[] = {
	[CGPERF_A_HEADER_SEQ]		= FIELD(header, seq),
	[CGPERF_A_HEADER_ELAPSED]	= FIELD(header, elapsed),
	[CGPERF_A_HEADER_SLOTS_FULL]	= FIELD(header, slots_full),
	[CGPERF_A_HEADER_NAMES_FULL]	= FIELD(header, names_full),
	[CGPERF_A_HEADER_MEMORY_FULL]	= FIELD(header, memory_full),
	[CGPERF_A_HEADER_SPENT]		= FIELD(header, spent),
	[CGPERF_A_HEADER_READ_NS]	= FIELD(header, read_ns),
};

static const struct field counter_fields[] = {
	[CGPERF_A_COUNTER_EVENT_ID]	= FIELD(counter, event_id),
	[CGPERF_A_COUNTER_ADVANCE]	= FIELD(counter, advance),
};

static const struct field thread_fields[] = {
	[CGPERF_A_THREAD_SERIAL]	= FIELD(thread, serial),
	[CGPERF_A_THREAD_TID]		= FIELD(thread, tid),
	[CGPERF_A_THREAD_NAME]		= FIELD(thread, name),
	[CGPERF_A_THREAD_GONE]		= FIELD(thread, gone),
};

static const struct field cgroup_fields[] = {
	[CGPERF_A_CGROUP_ID]		= FIELD(cgroup, id),
	[CGPERF_A_CGROUP_PARENT]	= FIELD(cgroup, parent),
	[CGPERF_A_CGROUP_NAME]		= FIELD(cgroup, name),
	[CGPERF_A_CGROUP_GONE]		= FIELD(cgroup, gone),
};

static const struct field row_fields[] = {
	[CGPERF_A_ROW_TARGET]		= FIELD(row, target),
	[CGPERF_A_ROW_CGROUP]		= FIELD(row, cgroup),
	[CGPERF_A_ROW_KIND]		= FIELD(row, kind),
	[CGPERF_A_ROW_CPU]		= FIELD(row, cpu),
	[CGPERF_A_ROW_THREAD]		= FIELD(row, thread),
	[CGPERF_A_ROW_VALUES]		= FIELD(row, values),
	[CGPERF_A_ROW_IDLE]		= FIELD(row, idle),
};

static const struct field waits_fields[] = {
	[CGPERF_A_WAITS_SEQ]		= FIELD(waits, seq),
	[CGPERF_A_WAITS_CGROUP]		= FIELD(waits, cgroup),
	[CGPERF_A_WAITS_TARGET]		= FIELD(waits, target),
	[CGPERF_A_WAITS_HISTOGRAM]	= FIELD(waits, histogram),
	[CGPERF_A_WAITS_BEHIND]		= FIELD(waits, behind),
};

static const struct field cpu_fields[] = {
	[CGPERF_A_CPU_ID]		= FIELD(cpu, id),
	[CGPERF_A_CPU_WAY]		= FIELD(cpu, way),
	[CGPERF_A_CPU_WANTED]		= FIELD(cpu, wanted),
	[CGPERF_A_CPU_ON]		= FIELD(cpu, on),
	[CGPERF_A_CPU_ROOM]		= FIELD(cpu, room),
	[CGPERF_A_CPU_BUDGET]		= FIELD(cpu, budget),
	[CGPERF_A_CPU_FAST]		= FIELD(cpu, fast),
	[CGPERF_A_CPU_TURNS]		= FIELD(cpu, turns),
	[CGPERF_A_CPU_OTHERS]		= FIELD(cpu, others),
	[CGPERF_A_CPU_SHARED]		= FIELD(cpu, shared),
	[CGPERF_A_CPU_READ_NS]		= FIELD(cpu, read_ns),
	[CGPERF_A_CPU_REPOINT_NS]	= FIELD(cpu, repoint_ns),
	[CGPERF_A_CPU_TRAPS]		= FIELD(cpu, traps),
	[CGPERF_A_CPU_RESTS]		= FIELD(cpu, rests),
	[CGPERF_A_CPU_OVERHEAD]		= FIELD(cpu, overhead),
};

static const struct field attached_fields[] = {
	[CGPERF_A_ATTACHED_SESSION]	= FIELD(attached, session),
	[CGPERF_A_ATTACHED_PID]		= FIELD(attached, pid),
	[CGPERF_A_ATTACHED_STARTED]	= FIELD(attached, started),
	[CGPERF_A_ATTACHED_PATH]	= FIELD(attached, path),
	[CGPERF_A_ATTACHED_GONE]	= FIELD(attached, gone),
	[CGPERF_A_ATTACHED_BREAKDOWN]	= FIELD(attached, breakdown),
	[CGPERF_A_ATTACHED_PINNED]	= FIELD(attached, pinned),
	[CGPERF_A_ATTACHED_HARDWARE]	= FIELD(attached, hardware),
	[CGPERF_A_ATTACHED_ENABLED]	= FIELD(attached, enabled),
	[CGPERF_A_ATTACHED_RUNNING]	= FIELD(attached, running),
	[CGPERF_A_ATTACHED_MAX_OVERHEAD] = FIELD(attached, max_overhead),
};

static const struct field event_fields[] = {
	[CGPERF_A_EVENT_TYPE]		= FIELD(event, type),
	[CGPERF_A_EVENT_CONFIG]		= FIELD(event, config),
	[CGPERF_A_EVENT_CONFIG1]	= FIELD(event, config1),
	[CGPERF_A_EVENT_CONFIG2]	= FIELD(event, config2),
	[CGPERF_A_EVENT_EXCLUDE]	= FIELD(event, exclude),
};

static const struct nest event_nest = NEST(event_fields, HAS(EVENT_TYPE));

static const struct nest nests[] = {
	[CGPERF_A_HEADER]	= NEST(header_fields, HAS(HEADER_SEQ) | HAS(HEADER_ELAPSED)),
	[CGPERF_A_COUNTER]	= NEST(counter_fields, HAS(COUNTER_EVENT_ID)),
	[CGPERF_A_THREAD]	= NEST(thread_fields, HAS(THREAD_SERIAL) | HAS(THREAD_NAME)),
	[CGPERF_A_CGROUP]	= NEST(cgroup_fields, HAS(CGROUP_ID)),
	[CGPERF_A_ROW]		= NEST(row_fields, HAS(ROW_TARGET) | HAS(ROW_VALUES)),
	[CGPERF_A_CPU]		= NEST(cpu_fields, HAS(CPU_ID)),
	[CGPERF_A_ATTACHED]	= NEST(attached_fields, HAS(ATTACHED_SESSION)),
	[CGPERF_A_WAITS]	= NEST(waits_fields, HAS(WAITS_SEQ) | HAS(WAITS_CGROUP)),
};

/* A run of attributes. libmnl's iterators make four calls for each, which is most of a read. */
struct attrs {
	const char *bytes;
	size_t length;
};

struct attr {
	u16 type;
	struct attrs payload;
};

/* False at the end, where anything left in @attrs is damage. */
static bool next_attr(struct attrs *attrs, struct attr *attr)
{
	const struct nlattr *header = (const void *)attrs->bytes;

	if (attrs->length < sizeof(*header) || header->nla_len < sizeof(*header) ||
	    header->nla_len > attrs->length)
		return false;

	size_t padded = NLA_ALIGN(header->nla_len);
	size_t step = padded < attrs->length ? padded : attrs->length;

	attr->type = header->nla_type & NLA_TYPE_MASK;
	attr->payload = (struct attrs){ attrs->bytes + NLA_HDRLEN, header->nla_len - NLA_HDRLEN };
	attrs->bytes += step;
	attrs->length -= step;
	return true;
}

static bool decode_field(enum field_type type, struct attrs payload, void *to)
{
	switch (type) {
	case FIELD_U32:
		return payload.length == sizeof(u32) && memcpy(to, payload.bytes, sizeof(u32));
	case FIELD_U64:
		return payload.length == sizeof(u64) && memcpy(to, payload.bytes, sizeof(u64));
	case FIELD_STRING:
		*(const char **)to = payload.bytes;
		return payload.length && !payload.bytes[payload.length - 1];
	case FIELD_FLAG:
		*(bool *)to = true;
		return true;
	case FIELD_VALUES:
		*(struct reply_values *)to =
			(struct reply_values){ payload.bytes, payload.length / sizeof(u64) };
		return payload.length % sizeof(u64) == 0;
	default:
		return true;
	}
}

static bool decode_nest(const struct nest *nest, struct attrs attrs, void *to)
{
	struct attr attr;
	u32 present = 0;

	while (next_attr(&attrs, &attr)) {
		if (attr.type >= nest->count)
			continue;

		const struct field *field = &nest->fields[attr.type];

		if (!decode_field(field->type, attr.payload, (char *)to + field->offset))
			return false;
		present |= 1U << attr.type;
	}
	return !attrs.length && (present & nest->required) == nest->required;
}

static bool deliver(struct reply_stream *stream, const struct reply *reply)
{
	if (stream->handle && !stream->rejected)
		stream->rejected = stream->handle(stream->ctx, reply);
	return true;
}

static bool deliver_attached(struct reply_stream *stream, struct reply *reply, struct attrs attrs)
{
	struct reply_event events[CGPERF_MAX_EVENTS] = {};
	size_t count = 0;
	struct attr attr;

	while (next_attr(&attrs, &attr))
		if (attr.type == CGPERF_A_ATTACHED_EVENT &&
		    (count == ARRAY_SIZE(events) ||
		     !decode_nest(&event_nest, attr.payload, &events[count++])))
			return false;
	reply->attached.events = events;
	reply->attached.nr_events = count;
	return deliver(stream, reply);
}

static bool take_attr(struct reply_stream *stream, const struct attr *attr)
{
	struct reply reply;

	memset(&reply, 0, sizeof(reply));
	reply.type = attr->type;
	switch (attr->type) {
	case CGPERF_A_EVENT_ID:
	case CGPERF_A_TARGET:
		return decode_field(FIELD_U32, attr->payload, &reply.number) &&
		       deliver(stream, &reply);
	case CGPERF_A_CPU_MASK:
		return decode_field(FIELD_VALUES, attr->payload, &reply.cpu_mask) &&
		       deliver(stream, &reply);
	case CGPERF_A_ROW:
		reply.row.cpu = REPLY_ABSENT;
		break;
	case CGPERF_A_CPU:
		reply.cpu.budget = REPLY_ABSENT;
		break;
	}
	if (attr->type >= ARRAY_SIZE(nests) || !nests[attr->type].fields)
		return true;
	/* Every member of the union begins where @number does. */
	if (!decode_nest(&nests[attr->type], attr->payload, &reply.number))
		return false;
	if (attr->type == CGPERF_A_ATTACHED)
		return deliver_attached(stream, &reply, attr->payload);
	return deliver(stream, &reply);
}

/* The attributes that follow the first @skip bytes of a message's payload. */
static bool attrs_after(const struct nlmsghdr *message, size_t skip, struct attrs *attrs)
{
	size_t start = NLMSG_HDRLEN + skip;

	if (start > message->nlmsg_len)
		return false;
	*attrs = (struct attrs){ (const char *)message + start, message->nlmsg_len - start };
	return true;
}

static bool take_data(struct reply_stream *stream, const struct nlmsghdr *message)
{
	struct attrs attrs;
	struct attr attr;

	if (!attrs_after(message, GENL_HDRLEN, &attrs))
		return false;
	while (next_attr(&attrs, &attr))
		if (!take_attr(stream, &attr))
			return false;
	return !attrs.length;
}

/* An ack and a dump's end both begin with an errno. The client asks for capped acks. */
static bool take_end(struct reply_stream *stream, const struct nlmsghdr *message)
{
	size_t fixed = message->nlmsg_type == NLMSG_DONE ? sizeof(int) : sizeof(struct nlmsgerr);
	const int *error = mnl_nlmsg_get_payload(message);
	struct attrs attrs;
	struct attr attr;

	if (!attrs_after(message, fixed, &attrs) || *error > 0 || *error < -4095)
		return false;
	stream->done = true;
	stream->error = -*error;
	while (message->nlmsg_flags & NLM_F_ACK_TLVS && next_attr(&attrs, &attr))
		if (attr.type == NLMSGERR_ATTR_MSG)
			snprintf(stream->reason, sizeof(stream->reason), "%.*s",
				 (int)attr.payload.length, attr.payload.bytes);
	return true;
}

static bool take_message(struct reply_stream *stream, const struct nlmsghdr *message)
{
	if (message->nlmsg_seq != stream->seq)
		return true;
	if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
		return take_end(stream, message);
	return message->nlmsg_type < NLMSG_MIN_TYPE || take_data(stream, message);
}

void reply_parse(struct reply_stream *stream, const void *buffer, size_t length)
{
	const struct nlmsghdr *message = buffer;
	int left = length;

	while (left > 0 && !stream->done) {
		if (left < NLMSG_HDRLEN || message->nlmsg_len < NLMSG_HDRLEN ||
		    message->nlmsg_len > (u32)left || !take_message(stream, message)) {
			stream->done = true;
			stream->error = EBADMSG;
			return;
		}
		message = mnl_nlmsg_next(message, &left);
	}
}
