/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink protocol of cgperf. Documentation/protocol.rst explains
 * it, and Documentation/netlink/cgperf.yaml describes it to YNL.
 *
 * Numbers here are kept for ever: add at the end, and never reuse one.
 */
#ifndef _UAPI_LINUX_CGPERF_H
#define _UAPI_LINUX_CGPERF_H

#define CGPERF_FAMILY_NAME		"cgperf"
#define CGPERF_FAMILY_VERSION		1

/* No message of a reply or a dump is larger. */
#define CGPERF_MAX_MESSAGE		32768

#define CGPERF_MAX_SESSIONS		1024
/* Distinct events in all sessions; also the events of one attach request. */
#define CGPERF_MAX_EVENTS		512
#define CGPERF_MAX_GROUP_EVENTS		256
/* Groups in all sessions, and the events of those that are on one cgroup. */
#define CGPERF_MAX_GROUPS		1048576
#define CGPERF_MAX_CGROUP_EVENTS	4096
/* Cgroups with groups on one path from the root, which is not one of them. */
#define CGPERF_MAX_NESTING		16

/* The unit of an overhead is a millionth of a CPU. */
#define CGPERF_WHOLE_CPU		1000000

#define CGPERF_MAX_TURN_FACTOR		16

/* The type of the one event that perf lacks: ns of waiting for a CPU. Its configs are 0. */
#define CGPERF_TYPE_RUNQUEUE_WAIT	0x80000000

/*
 * A histogram of waits. Bucket b begins at b units if b is below 4, and else at
 * (4 + b % 4) << (b / 4 - 1) units. The last has no end. The unit is in ns.
 */
#define CGPERF_WAIT_BUCKETS		104
#define CGPERF_WAIT_UNIT		256

/* Besides behind a cgroup, a task can wait on an idle CPU, or be held back by a limit. */
#define CGPERF_BEHIND_IDLE		(-1)
#define CGPERF_BEHIND_THROTTLED		(-2)
/* It may have been held back, or not. */
#define CGPERF_BEHIND_UNSURE		(-3)

/**
 * enum cgperf_cmd - operations; each needs CAP_PERFMON
 * @CGPERF_CMD_OPEN: begin this socket's session, which ends with the socket.
 *	Takes PERF_FD, CPUS, MAX_OVERHEAD and TURN_FACTOR.
 * @CGPERF_CMD_ADD_EVENT: takes EVENT and replies with EVENT_ID. An equal event
 *	gets the same id. The reply's CPU_MASK is the session's online CPUs that
 *	have the event. EOPNOTSUPP means that there is none.
 * @CGPERF_CMD_ATTACH: put every GROUP on each of CGROUPS, all or nothing. Each
 *	cgroup becomes a target; targets are numbered from 0 in the order given.
 *	Takes BREAKDOWN too, and replies with the first TARGET.
 * @CGPERF_CMD_START: begin counting. Nothing can be added afterwards.
 * @CGPERF_CMD_SNAPSHOT: dump one HEADER, each COUNTER, each THREAD, and then
 *	each CGROUP, parents first, followed by its ROWs. Any WAITS come last.
 * @CGPERF_CMD_ACK: forget the cgroups and threads that snapshot SEQ, or an
 *	earlier one, reported as GONE, and the WAITS of those snapshots.
 * @CGPERF_CMD_GET_CPUS: dump a CPU for each CPU that counts. Takes PERF_FD,
 *	and needs no session.
 * @CGPERF_CMD_GET_GROUPS: dump an ATTACHED for each group, of any session, on a
 *	cgroup that the caller can see. Takes PERF_FD, and needs no session.
 * @CGPERF_CMD_GET_CHANGES: like SNAPSHOT, and numbered along with those, but
 *	only with the THREADs, CGROUPs and ROWs that have changed since the last
 *	acknowledged one. A new CGROUP comes after its parent.
 *
 * PERF_FD is a dummy software event of a whole CPU, kernel included, which the
 * sending thread got from perf_event_open(). Only CAP_SYS_ADMIN may leave it out.
 */
enum cgperf_cmd {
	CGPERF_CMD_OPEN = 1,
	CGPERF_CMD_ADD_EVENT,
	CGPERF_CMD_ATTACH,
	CGPERF_CMD_START,
	CGPERF_CMD_SNAPSHOT,
	CGPERF_CMD_ACK,
	CGPERF_CMD_GET_CPUS,
	CGPERF_CMD_GET_GROUPS,
	CGPERF_CMD_GET_CHANGES,

	__CGPERF_CMD_MAX,
	CGPERF_CMD_MAX = __CGPERF_CMD_MAX - 1
};

/* What an event leaves out. */
enum cgperf_exclude {
	CGPERF_EXCLUDE_USER		= 1 << 0,
	CGPERF_EXCLUDE_KERNEL		= 1 << 1,
	CGPERF_EXCLUDE_HV		= 1 << 2,
	CGPERF_EXCLUDE_IDLE		= 1 << 3,
	CGPERF_EXCLUDE_HOST		= 1 << 4,
	CGPERF_EXCLUDE_GUEST		= 1 << 5,
};

/*
 * How a target's counts are split into rows. With none, it has one row. The last
 * adds no rows, but WAITS for each cgroup, and needs the first.
 */
enum cgperf_breakdown {
	CGPERF_BREAKDOWN_CGROUP		= 1 << 0,
	CGPERF_BREAKDOWN_CPU		= 1 << 1,
	CGPERF_BREAKDOWN_THREAD		= 1 << 2,
	CGPERF_BREAKDOWN_WAITS		= 1 << 3,
};

/**
 * enum cgperf_row_kind - whose counts a row holds; a target's rows never overlap
 * @CGPERF_ROW_KIND_OWN: the cgroup's; with its descendants', unless the target
 *	is split by cgroup. Split by thread, a row without a THREAD is for the
 *	threads that the caller's pid namespace has no number for, and for the last
 *	moments of any that is GONE already.
 * @CGPERF_ROW_KIND_OVERFLOW: what could not be split, as a limit was passed.
 *	It is on the target's own cgroup, and has no CPU or THREAD.
 * @CGPERF_ROW_KIND_REMOVED: the rows of acknowledged, removed descendants
 * @CGPERF_ROW_KIND_EXITED: the rows of acknowledged, exited threads
 */
enum cgperf_row_kind {
	CGPERF_ROW_KIND_OWN,
	CGPERF_ROW_KIND_OVERFLOW,
	CGPERF_ROW_KIND_REMOVED,
	CGPERF_ROW_KIND_EXITED,
};

/* How a CPU's hardware counters move. */
enum cgperf_way {
	CGPERF_WAY_FIXED,
	CGPERF_WAY_TIMER,
	CGPERF_WAY_SWITCH,
};

/* Top level. Each message of a dump holds exactly one of the nests. */
enum {
	CGPERF_A_PAD = 1,
	CGPERF_A_CPUS,			/* array of u32; absent: all, now and later */
	CGPERF_A_EVENT,			/* nest */
	CGPERF_A_EVENT_ID,		/* u32 */
	CGPERF_A_CGROUPS,		/* array of u64 ids; 0 is the whole system */
	CGPERF_A_BREAKDOWN,		/* u32, enum cgperf_breakdown */
	CGPERF_A_GROUP,			/* nest, repeated, oldest first */
	CGPERF_A_TARGET,		/* u32 */
	CGPERF_A_SEQ,			/* u64 */
	CGPERF_A_HEADER,		/* nest */
	CGPERF_A_COUNTER,		/* nest */
	CGPERF_A_THREAD,		/* nest */
	CGPERF_A_CGROUP,		/* nest */
	CGPERF_A_ROW,			/* nest */
	CGPERF_A_CPU,			/* nest */
	CGPERF_A_ATTACHED,		/* nest */
	CGPERF_A_WAITS,			/* nest */
	CGPERF_A_CPU_MASK,		/* array of u64; CPU n is bit n % 64 of word n / 64 */
	CGPERF_A_MAX_OVERHEAD,		/* u32, millionths of a CPU whose reads trap */
	CGPERF_A_PERF_FD,		/* u32, a descriptor of the sender */
	CGPERF_A_TURN_FACTOR,		/* u32, by which turns may be longer than rotate_us */

	__CGPERF_A_MAX,
	CGPERF_A_MAX = __CGPERF_A_MAX - 1
};

/* The first four are those of struct perf_event_attr. Only TYPE is required. */
enum {
	CGPERF_A_EVENT_PAD = 1,
	CGPERF_A_EVENT_TYPE,		/* u32 */
	CGPERF_A_EVENT_CONFIG,		/* u64 */
	CGPERF_A_EVENT_CONFIG1,		/* u64 */
	CGPERF_A_EVENT_CONFIG2,		/* u64 */
	CGPERF_A_EVENT_EXCLUDE,		/* u32, enum cgperf_exclude */

	__CGPERF_A_EVENT_MAX,
	CGPERF_A_EVENT_MAX = __CGPERF_A_EVENT_MAX - 1
};

enum {
	CGPERF_A_GROUP_EVENTS = 1,	/* array of u32 event ids */
	CGPERF_A_GROUP_PINNED,		/* flag */

	__CGPERF_A_GROUP_MAX,
	CGPERF_A_GROUP_MAX = __CGPERF_A_GROUP_MAX - 1
};

/* Each *_FULL says how often a limit has sent counts to an overflow row. */
enum {
	CGPERF_A_HEADER_PAD = 1,
	CGPERF_A_HEADER_SEQ,		/* u64, from 1 */
	CGPERF_A_HEADER_ELAPSED,	/* u64, ns since the start */
	CGPERF_A_HEADER_SLOTS_FULL,	/* u64; the parameter slot_kb */
	CGPERF_A_HEADER_NAMES_FULL,	/* u64; the parameter max_cgroups */
	CGPERF_A_HEADER_MEMORY_FULL,	/* u64; the parameter session_mb */
	CGPERF_A_HEADER_SPENT,		/* u64, ns that counting took of the session's CPUs */
	CGPERF_A_HEADER_READ_NS,	/* u32: a read of a counter, on the slowest of them */

	__CGPERF_A_HEADER_MAX,
	CGPERF_A_HEADER_MAX = __CGPERF_A_HEADER_MAX - 1
};

enum {
	CGPERF_A_COUNTER_PAD = 1,
	CGPERF_A_COUNTER_EVENT_ID,	/* u32 */
	CGPERF_A_COUNTER_ADVANCE,	/* u64, on the session's CPUs, whoever ran */

	__CGPERF_A_COUNTER_MAX,
	CGPERF_A_COUNTER_MAX = __CGPERF_A_COUNTER_MAX - 1
};

enum {
	CGPERF_A_THREAD_PAD = 1,
	CGPERF_A_THREAD_SERIAL,		/* u64, from 1, never reused */
	CGPERF_A_THREAD_TID,		/* u32, in the opener's pid namespace */
	CGPERF_A_THREAD_NAME,		/* string */
	CGPERF_A_THREAD_GONE,		/* flag: exited, and its rows are final */

	__CGPERF_A_THREAD_MAX,
	CGPERF_A_THREAD_MAX = __CGPERF_A_THREAD_MAX - 1
};

/*
 * PARENT and NAME are absent when the parent is not in the snapshot. A target's
 * own cgroup stays in every snapshot, even once it is GONE and acknowledged.
 */
enum {
	CGPERF_A_CGROUP_PAD = 1,
	CGPERF_A_CGROUP_ID,		/* u64; 0 is the whole system */
	CGPERF_A_CGROUP_PARENT,		/* u64 */
	CGPERF_A_CGROUP_NAME,		/* string */
	CGPERF_A_CGROUP_GONE,		/* flag: removed, and its rows are final */

	__CGPERF_A_CGROUP_MAX,
	CGPERF_A_CGROUP_MAX = __CGPERF_A_CGROUP_MAX - 1
};

/*
 * VALUES holds, for each group of the target in turn: ns enabled, ns running,
 * and the count of each event. All are raw, and cumulative since the start.
 * A row that a SNAPSHOT lacks is all zeros. VALUES is aligned to four bytes only.
 * IDLE is the part of VALUES that is the idle task's, in the same form.
 */
enum {
	CGPERF_A_ROW_PAD = 1,
	CGPERF_A_ROW_TARGET,		/* u32 */
	CGPERF_A_ROW_CGROUP,		/* u64 */
	CGPERF_A_ROW_KIND,		/* u32, enum cgperf_row_kind */
	CGPERF_A_ROW_CPU,		/* u32, if split by CPU */
	CGPERF_A_ROW_THREAD,		/* u64 serial, if split by thread */
	CGPERF_A_ROW_VALUES,		/* array of u64 */
	CGPERF_A_ROW_IDLE,		/* array of u64, only in rows of the root */

	__CGPERF_A_ROW_MAX,
	CGPERF_A_ROW_MAX = __CGPERF_A_ROW_MAX - 1
};

/*
 * The waiting for a CPU that one cgroup's own tasks did between snapshot SEQ and
 * the one before it. Unlike a ROW it never changes, and is sent until SEQ is
 * acknowledged. They come in order of SEQ, then of CGROUP, then of TARGET.
 * HISTOGRAM has the waits that ended. BEHIND holds pairs: a cgroup's id, which can
 * stand for small descendants too, or a CGPERF_BEHIND_* value; and ns. What they
 * leave of the event's count could not be told apart. They are gathered even while
 * that event is not running.
 */
enum {
	CGPERF_A_WAITS_PAD = 1,
	CGPERF_A_WAITS_SEQ,		/* u64 */
	CGPERF_A_WAITS_CGROUP,		/* u64 */
	CGPERF_A_WAITS_TARGET,		/* u32 */
	CGPERF_A_WAITS_HISTOGRAM,	/* array of u64, without the zeros at its end */
	CGPERF_A_WAITS_BEHIND,		/* array of u64 */

	__CGPERF_A_WAITS_MAX,
	CGPERF_A_WAITS_MAX = __CGPERF_A_WAITS_MAX - 1
};

/* The numbers are of hardware counters. Totals date from when the CPU began to count. */
enum {
	CGPERF_A_CPU_ID = 1,		/* u32 */
	CGPERF_A_CPU_WAY,		/* u32, enum cgperf_way */
	CGPERF_A_CPU_WANTED,		/* u32: distinct events of all sessions */
	CGPERF_A_CPU_ON,		/* u32: on the PMU now */
	CGPERF_A_CPU_ROOM,		/* u32: the most that were on at once */
	CGPERF_A_CPU_BUDGET,		/* u32: max_counters; absent if unlimited */
	CGPERF_A_CPU_FAST,		/* u32: read from their registers */
	CGPERF_A_CPU_TURNS,		/* u32: turns taken so far; wraps */
	CGPERF_A_CPU_OTHERS,		/* u32: held by other users of the PMU */
	CGPERF_A_CPU_SHARED,		/* u32: times that ours were lost or given up to them */
	CGPERF_A_CPU_READ_NS,		/* u32: one read; 0 until that has been timed */
	CGPERF_A_CPU_REPOINT_NS,	/* u32: the same for a change of a selector */
	CGPERF_A_CPU_TRAPS,		/* flag: reads are as slow as in a virtual machine */
	CGPERF_A_CPU_RESTS,		/* u32: times that reads were paused for a MAX_OVERHEAD */
	CGPERF_A_CPU_OVERHEAD,		/* u32, millionths of the CPU that counting has taken */

	__CGPERF_A_CPU_MAX,
	CGPERF_A_CPU_MAX = __CGPERF_A_CPU_MAX - 1
};

enum {
	CGPERF_A_ATTACHED_PAD = 1,
	CGPERF_A_ATTACHED_SESSION,	/* u64, from 1, never reused */
	CGPERF_A_ATTACHED_PID,		/* u32: the opener; 0 if not visible */
	CGPERF_A_ATTACHED_STARTED,	/* flag */
	CGPERF_A_ATTACHED_PATH,		/* string; absent for the whole system */
	CGPERF_A_ATTACHED_GONE,		/* flag: the cgroup was removed */
	CGPERF_A_ATTACHED_BREAKDOWN,	/* u32, enum cgperf_breakdown */
	CGPERF_A_ATTACHED_PINNED,	/* flag */
	CGPERF_A_ATTACHED_EVENT,	/* nest of CGPERF_A_EVENT_*, repeated */
	CGPERF_A_ATTACHED_HARDWARE,	/* u32: counters that it needs at once */
	CGPERF_A_ATTACHED_ENABLED,	/* u64, ns */
	CGPERF_A_ATTACHED_RUNNING,	/* u64, ns */
	CGPERF_A_ATTACHED_MAX_OVERHEAD,	/* u32: its session's; absent if that has none */

	__CGPERF_A_ATTACHED_MAX,
	CGPERF_A_ATTACHED_MAX = __CGPERF_A_ATTACHED_MAX - 1
};

#endif /* _UAPI_LINUX_CGPERF_H */
