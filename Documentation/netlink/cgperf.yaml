# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note
---
name: cgperf
protocol: genetlink
uapi-header: linux/cgperf.h

doc: |
  Counts of CPU events by cgroup. Every operation needs CAP_PERFMON in the
  initial user namespace. Only CAP_SYS_ADMIN may leave out
  perf-fd. Documentation/protocol.rst explains them.

definitions:
  - name: max-message
    type: const
    value: 32768
  - name: max-sessions
    type: const
    value: 1024
  - name: max-events
    type: const
    value: 512
  - name: max-group-events
    type: const
    value: 256
  - name: max-groups
    type: const
    value: 1048576
  - name: max-cgroup-events
    type: const
    value: 4096
  - name: max-nesting
    type: const
    value: 16
  - name: whole-cpu
    type: const
    value: 1000000
  - name: max-turn-factor
    type: const
    value: 16
  - name: type-runqueue-wait
    type: const
    value: 0x80000000
  - name: wait-buckets
    type: const
    value: 104
  - name: wait-unit
    type: const
    value: 256
  - name: behind-idle
    type: const
    value: -1
  - name: behind-throttled
    type: const
    value: -2
  - name: behind-unsure
    type: const
    value: -3
  - name: exclude
    type: flags
    doc: What an event leaves out.
    entries: [user, kernel, hv, idle, host, guest]
  - name: breakdown
    type: flags
    doc: How a target's counts are split into rows.
    entries: [cgroup, cpu, thread, waits]
  - name: row-kind
    type: enum
    doc: Whose counts a row holds.
    entries: [own, overflow, removed, exited]
  - name: way
    type: enum
    doc: How a CPU's hardware counters move.
    entries: [fixed, timer, switch]

attribute-sets:
  - name: cgperf
    attributes:
      - name: pad
        type: pad
      - name: cpus
        type: binary
        sub-type: u32
        doc: The CPUs to count on. Absent means all, now and later.
      - name: event
        type: nest
        nested-attributes: event
      - name: event-id
        type: u32
      - name: cgroups
        type: binary
        sub-type: u64
        doc: Cgroup ids; 0 is the whole system.
      - name: breakdown
        type: u32
        enum: breakdown
      - name: group
        type: nest
        nested-attributes: group
        multi-attr: true
        doc: Oldest first.
      - name: target
        type: u32
      - name: seq
        type: u64
      - name: header
        type: nest
        nested-attributes: header
      - name: counter
        type: nest
        nested-attributes: counter
      - name: thread
        type: nest
        nested-attributes: thread
      - name: cgroup
        type: nest
        nested-attributes: cgroup
      - name: row
        type: nest
        nested-attributes: row
      - name: cpu
        type: nest
        nested-attributes: cpu
      - name: attached
        type: nest
        nested-attributes: attached
      - name: waits
        type: nest
        nested-attributes: waits
      - name: cpu-mask
        type: binary
        sub-type: u64
        doc: CPU n is bit n % 64 of word n / 64.
      - name: max-overhead
        type: u32
        doc: Millionths of a CPU that reads may take, where they trap. Absent means no limit.
      - name: perf-fd
        type: u32
        doc: A dummy perf event of a whole CPU, kernel included, that the sending thread opened.
      - name: turn-factor
        type: u32
        doc: How many times rotate_us a turn may last. Absent means 1.
        checks:
          min: 1
          max: 16

  - name: event
    attributes:
      - name: pad
        type: pad
      - name: type
        type: u32
        doc: As in struct perf_event_attr, like the three configs.
      - name: config
        type: u64
      - name: config1
        type: u64
      - name: config2
        type: u64
      - name: exclude
        type: u32
        enum: exclude

  - name: group
    attributes:
      - name: events
        type: binary
        sub-type: u32
        doc: Event ids.
      - name: pinned
        type: flag

  - name: header
    attributes:
      - name: pad
        type: pad
      - name: seq
        type: u64
      - name: elapsed
        type: u64
        doc: Nanoseconds since the start.
      - name: slots-full
        type: u64
        doc: How often the limit slot_kb sent counts to an overflow row.
      - name: names-full
        type: u64
        doc: The same for max_cgroups.
      - name: memory-full
        type: u64
        doc: The same for session_mb.
      - name: spent
        type: u64
        doc: Nanoseconds that counting has taken of the session's CPUs.
      - name: read-ns
        type: u32
        doc: One read of a counter, on the slowest of them.

  - name: counter
    attributes:
      - name: pad
        type: pad
      - name: event-id
        type: u32
      - name: advance
        type: u64
        doc: On the session's CPUs, whoever ran.

  - name: thread
    attributes:
      - name: pad
        type: pad
      - name: serial
        type: u64
        doc: From 1, and never reused.
      - name: tid
        type: u32
        doc: In the opener's pid namespace.
      - name: name
        type: string
      - name: gone
        type: flag
        doc: It has exited, and its rows are final.

  - name: cgroup
    attributes:
      - name: pad
        type: pad
      - name: id
        type: u64
      - name: parent
        type: u64
        doc: Absent, like the name, if the parent is not in the snapshot.
      - name: name
        type: string
      - name: gone
        type: flag
        doc: It was removed, and its rows are final.

  - name: row
    attributes:
      - name: pad
        type: pad
      - name: target
        type: u32
      - name: cgroup
        type: u64
      - name: kind
        type: u32
        enum: row-kind
      - name: cpu
        type: u32
      - name: thread
        type: u64
        doc: A thread's serial.
      - name: values
        type: binary
        sub-type: u64
        doc: For each group, ns enabled, ns running and the count of each event.
      - name: idle
        type: binary
        sub-type: u64
        doc: The part of the values that is the idle task's. Only rows of the root have it.

  - name: waits
    attributes:
      - name: pad
        type: pad
      - name: seq
        type: u64
        doc: This waiting was done between that snapshot and the one before it.
      - name: cgroup
        type: u64
      - name: target
        type: u32
      - name: histogram
        type: binary
        sub-type: u64
        doc: The number of ended waits in each bucket, without the zeros at the end.
      - name: behind
        type: binary
        sub-type: u64
        doc: Pairs of a cgroup's id, or one of the behind constants, and ns.

  - name: cpu
    attributes:
      - name: id
        type: u32
      - name: way
        type: u32
        enum: way
      - name: wanted
        type: u32
        doc: Distinct hardware events of all sessions.
      - name: "on"
        type: u32
        doc: Those on the PMU now.
      - name: room
        type: u32
        doc: The most that were on at once.
      - name: budget
        type: u32
        doc: The parameter max_counters; absent if unlimited.
      - name: fast
        type: u32
        doc: Those read from their registers.
      - name: turns
        type: u32
        doc: Turns taken so far; it wraps.
      - name: others
        type: u32
        doc: Counters held by other users of the PMU.
      - name: shared
        type: u32
        doc: Times that ours were lost or given up to them.
      - name: read-ns
        type: u32
        doc: One read of a counter; 0 until that has been timed.
      - name: repoint-ns
        type: u32
        doc: The same for a change of a selector.
      - name: traps
        type: flag
        doc: Reads are as slow as in a virtual machine.
      - name: rests
        type: u32
        doc: Times that reads were paused for a session's max-overhead.
      - name: overhead
        type: u32
        doc: Millionths of the CPU that counting has taken.

  - name: attached
    attributes:
      - name: pad
        type: pad
      - name: session
        type: u64
        doc: From 1, and never reused.
      - name: pid
        type: u32
        doc: The opener; 0 if the caller cannot see it.
      - name: started
        type: flag
      - name: path
        type: string
        doc: Absent for the whole system.
      - name: gone
        type: flag
      - name: breakdown
        type: u32
        enum: breakdown
      - name: pinned
        type: flag
      - name: event
        type: nest
        nested-attributes: event
        multi-attr: true
      - name: hardware
        type: u32
        doc: Hardware counters that the group needs at once.
      - name: enabled
        type: u64
      - name: running
        type: u64
      - name: max-overhead
        type: u32
        doc: Its session's; absent if that has none.

operations:
  list:
    - name: open
      doc: Begin this socket's session, which ends with the socket.
      attribute-set: cgperf
      do:
        request:
          attributes: [cpus, max-overhead, perf-fd, turn-factor]
    - name: add-event
      doc: Name an event, and learn which online CPUs have it. An equal event gets the same id.
      attribute-set: cgperf
      do:
        request:
          attributes: [event]
        reply:
          attributes: [event-id, cpu-mask]
    - name: attach
      doc: Put every group on each cgroup, all or nothing.
      attribute-set: cgperf
      do:
        request:
          attributes: [cgroups, breakdown, group]
        reply:
          attributes: [target]
    - name: start
      doc: Begin counting. Nothing can be added afterwards.
      attribute-set: cgperf
      do: {}
    - name: snapshot
      doc: Read the raw counts since the start. It consumes nothing.
      attribute-set: cgperf
      dump:
        reply:
          attributes: [header, counter, thread, cgroup, row, waits]
    - name: ack
      doc: Forget what that snapshot, or an earlier one, reported as gone, and its waits.
      attribute-set: cgperf
      do:
        request:
          attributes: [seq]
    - name: get-cpus
      doc: List the CPUs that count. It needs no session.
      attribute-set: cgperf
      dump:
        request:
          attributes: [perf-fd]
        reply:
          attributes: [cpu]
    - name: get-groups
      doc: List the groups of all sessions. It needs no session.
      attribute-set: cgperf
      dump:
        request:
          attributes: [perf-fd]
        reply:
          attributes: [attached]
    - name: get-changes
      doc: Read only what has changed since the last acknowledged snapshot.
      attribute-set: cgperf
      dump:
        reply:
          attributes: [header, counter, thread, cgroup, row, waits]
