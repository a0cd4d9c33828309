/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TESTS_H
#define TESTS_H

/* Each test, and how many numbers it takes. */
#define FOR_EACH_TEST(test)								\
	/* malformed.c */								\
	test(truncated, 0) test(oversized, 0) test(repeated, 0) test(unknown, 0)	\
	test(bad_values, 0)								\
	/* lifetime.c */								\
	test(out_of_order, 0) test(other_socket, 0) test(reused_port, 0)		\
	test(all_or_nothing, 0) test(gone_until_acknowledged, 0) test(pinned, 0)	\
	/* dumps.c; the races take a number of rounds */				\
	test(abandoned_dump, 0) test(tiny_buffer, 0) test(dump_and_close, 1)		\
	test(dump_and_unload, 1)							\
	/* privilege.c; probes takes a PMU's type and a kernel address */		\
	test(no_capability, 0) test(perfmon_alone, 0) test(user_namespace, 0)		\
	test(network_namespace, 0) test(breakpoint, 0) test(probes, 2)			\
	/* limits.c */									\
	test(max_sessions, 0) test(max_events, 0) test(max_group_events, 0)		\
	test(max_groups, 0) test(max_nesting, 0) test(max_memory, 0)			\
	/* allocation.c */								\
	test(fail_load, 0) test(fail_setup, 0) test(fail_start, 0)			\
	test(fail_snapshot, 0) test(fail_status, 0) test(fail_cgroup, 0)		\
	test(fail_close, 0)								\
	/* random.c: a seed, and how many messages */					\
	test(random, 2)									\
	/* audit.c: a seed, snapshots, the longest stall in ms, a type and a config */	\
	test(audit, 5)

#define DECLARE_TEST(name, nr_args)	void run_##name(const long *args);

FOR_EACH_TEST(DECLARE_TEST)

#endif
