// SPDX-License-Identifier: GPL-2.0
/* The numbers in stat's rows: ratios, scaling, repeats and order. */
#include "fake/module.h"

#define IPC	"-x, -e {instructions,cycles} --timeout 10 "

static void three_cgroups(void)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a");
	row("p/a", 10, 10, 6000000000, 4000000000);
	cgroup("p/b");
	row("p/b", 10, 10, 500000, 1000000);
	cgroup("p/c");
	row("p/c", 10, 10, 2000000000, 4000000000);
}

static void each_cgroup_has_its_own_ratio_and_the_parent_that_of_sums(void **state)
{
	three_cgroups();
	assert_string_equal(run_stat(IPC "--tree p"),
			    "8000500000,,instructions,p,30,100.00,1.00,insn per cycle\n"
			    "8001000000,,cycles,p,30,100.00,,\n"
			    "6000000000,,instructions,p/a,10,100.00,1.50,insn per cycle\n"
			    "4000000000,,cycles,p/a,10,100.00,,\n"
			    "500000,,instructions,p/b,10,100.00,0.50,insn per cycle\n"
			    "1000000,,cycles,p/b,10,100.00,,\n"
			    "2000000000,,instructions,p/c,10,100.00,0.50,insn per cycle\n"
			    "4000000000,,cycles,p/c,10,100.00,,\n");
	assert_string_equal(run_stat(IPC "--tree p --metric-only"),
			    "cgroup,insn per cycle,\np,1.00,\np/a,1.50,\np/b,0.50,\np/c,0.50,\n");
	assert_string_equal(run_stat(IPC "--tree p --metric-only --self"),
			    "cgroup,insn per cycle,\np,,\np/a,1.50,\np/b,0.50,\np/c,0.50,\n");
	assert_string_equal(run_stat("-x, --timeout 10 --tree p --metric-only -M insn_per_cycle"),
			    "cgroup,instructions  insn_per_cycle,\n"
			    "p,1.0,\np/a,1.5,\np/b,0.5,\np/c,0.5,\n");
}

static void listed_cgroups_have_their_own_ratios(void **state)
{
	snapshot(SECOND);
	row("a", 1, 1, 30, 20)->target = 0;
	row("b", 1, 1, 10, 20)->target = 1;

	const char *rows = "30,,instructions,a,1,100.00,1.50,insn per cycle\n"
			   "20,,cycles,a,1,100.00,,\n"
			   "10,,instructions,b,1,100.00,0.50,insn per cycle\n"
			   "20,,cycles,b,1,100.00,,\n";

	assert_string_equal(run_stat(IPC "--for-each-cgroup a,b,a"), rows);
	assert_string_equal(fake.attached, "2:2 ");
	assert_string_equal(run_stat(IPC "-e {instructions,cycles} -G a,a,b,b"), rows);
}

static void no_ratio_is_made_across_cgroups(void **state)
{
	snapshot(SECOND);
	row("a", 1, 1, 30, 1, 1, 7)->target = 0;
	row("b", 1, 1, 20)->target = 1;
	row("", 1, 1, 5)->target = 2;
	assert_string_equal(run_stat("-x, --timeout 10 -e instructions,cycles,cs,cycles -G a,b,a"),
			    "30,,instructions,a,1,100.00,,\n"
			    "20,,cycles,b,1,100.00,,\n"
			    "7,,cs,a,1,100.00,,\n"
			    "5,,cycles,,1,100.00,,\n");
}

static void places_have_their_own_ratios(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a");
	row("p/a", 1, 1, 30, 10)->cpu = 0;
	row("p/a", 1, 1, 10, 40)->cpu = 1;
	cgroup("p/b");
	row("p/b", 1, 1, 10, 20)->cpu = 0;
	row("p/b", 1, 1, 20, 10)->cpu = 2;

#define PLACES IPC "--tree p -C 0-2 --metric-only "
	assert_string_equal(run_stat(PLACES "-A"),
			    "cpu,cgroup,insn per cycle,\n"
			    "CPU0,p,1.33,\nCPU1,p,0.25,\nCPU2,p,2.00,\n"
			    "CPU0,p/a,3.00,\nCPU1,p/a,0.25,\nCPU2,p/a,,\n"
			    "CPU0,p/b,0.50,\nCPU1,p/b,,\nCPU2,p/b,2.00,\n");
	assert_string_equal(run_stat(PLACES "--per-core"),
			    "core,cpus,cgroup,insn per cycle,\n"
			    "S0-D0-C3,2,p,1.50,\nS1-D0-C3,1,p,0.25,\n"
			    "S0-D0-C3,2,p/a,3.00,\nS1-D0-C3,1,p/a,0.25,\n"
			    "S0-D0-C3,2,p/b,1.00,\nS1-D0-C3,1,p/b,,\n");
	assert_contains(run_stat(PLACES "--per-die"), "S0-D0,2,p,1.50,\nS1-D0,1,p,0.25,\n");
	assert_contains(run_stat(PLACES "--per-cluster"), "S0-D0-CLS0,2,p,1.50,\n");
	assert_contains(run_stat(PLACES "--per-socket"), "S0,2,p,1.50,\nS1,1,p,0.25,\n");
	assert_contains(run_stat(PLACES "--per-node"), "N0,2,p,1.50,\nN1,1,p,0.25,\n");

	/* An idle CPU reads 0, and voids nothing. */
	assert_contains(run_stat(IPC "--tree p -C 0-2 -A"),
			"CPU1,10,,instructions,p/a,1,100.00,0.25,insn per cycle\n"
			"CPU2,0,,instructions,p/a,0,100.00,,\n"
			"CPU0,10,,cycles,p/a,");
	assert_contains(run_stat(IPC "--tree p -C 0-2 --per-socket"),
			"S0,2,30,,instructions,p/a,1,100.00,3.00,insn per cycle\n"
			"S0,2,10,,cycles,p/a,1,100.00,,\n"
			"S1,1,10,,instructions,p/a,");
}

static void threads_have_their_own_ratios_in_each_cgroup(void **state)
{
	snapshot(SECOND);
	thread(1, 70, "fast");
	thread(2, 71, "slow");
	cgroup("p");
	cgroup("p/a");
	row("p/a", 1, 1, 10, 40)->thread = 2;
	row("p/a", 1, 1, 30, 10)->thread = 1;
	cgroup("p/b");
	row("p/b", 1, 1, 20, 10)->thread = 1;
	assert_string_equal(run_stat(IPC "--tree p --per-thread --metric-only"),
			    "comm-pid,cgroup,insn per cycle,\n"
			    "fast-70,p/a,3.00,\nslow-71,p/a,0.25,\nfast-70,p/b,2.00,\n");
	assert_string_equal(run_stat(IPC "--tree p --per-thread --sort cycles --top 1"),
			    "slow-71,10,,instructions,p/a,1,100.00,0.25,insn per cycle\n"
			    "slow-71,40,,cycles,p/a,1,100.00,,\n");
}

static void idle_is_zero_and_no_counter_is_not_counted(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/idle");
	cgroup("p/starved");
	row("p/starved", 500, 0, 0, 0);
	assert_string_equal(run_stat(IPC "-e bus-cycles --tree p --self --sort cgroup --top 3"),
			    "0,,instructions,p,0,100.00,,\n"
			    "0,,cycles,p,0,100.00,,\n"
			    "<not supported>,,bus-cycles,p,0,100.00,,\n"
			    "0,,instructions,p/idle,0,100.00,,\n"
			    "0,,cycles,p/idle,0,100.00,,\n"
			    "<not supported>,,bus-cycles,p/idle,0,100.00,,\n"
			    "<not counted>,,instructions,p/starved,0,0.00,,\n"
			    "<not counted>,,cycles,p/starved,0,0.00,,\n"
			    "<not supported>,,bus-cycles,p/starved,0,100.00,,\n");
	assert_contains(fake.err, "the group of 'instructions' was not counted");
}

static void the_module_gets_a_limit_only_if_there_is_one(void **state)
{
	snapshot(SECOND);
	row("", 1, 1, 9);
	run_stat("--timeout 10 -e cycles --max-overhead 0.57");
	assert_int_equal(fake.max_overhead, 5700);
	run_stat("--timeout 10 -e cycles --max-overhead 100");
	assert_int_equal(fake.max_overhead, 0);
	run_stat("--timeout 10 -e cycles");
	assert_int_equal(fake.max_overhead, 0);
}

static void only_a_run_that_is_seldom_read_allows_long_turns(void **state)
{
	snapshot(SECOND);
	row("", 1, 1, 9);
	run_stat("--timeout 10 -e cycles");
	assert_int_equal(fake.turn_factor, 1);
	run_stat("-a -e cycles -I 60000 -- true");
	assert_int_equal(fake.turn_factor, 5);
}

static void only_a_run_with_a_limit_is_said_to_rest(void **state)
{
	snapshot(SECOND);
	row("", 500, 0, 0);
	fake.cpu.rests = 3;
	run_stat("--timeout 10 -e cycles --max-overhead 0.5");
	assert_contains(fake.err, "this run rests: reads trap, and --max-overhead keeps them within 0.5%");
	run_stat("--timeout 10 -e cycles");
	assert_contains(fake.err, "'cycles' was not counted");
	assert_null(strstr(fake.err, "rests"));
}

static void a_group_counts_without_its_unsupported_leader(void **state)
{
	snapshot(SECOND);
	row("", 1, 1, 9);
	assert_string_equal(run_stat("-x, --timeout 10 -e {bus-cycles,cycles}"),
			    "<not supported>,,bus-cycles,0,100.00,,\n9,,cycles,1,100.00,,\n");
}

static void each_event_is_scaled_by_its_own_coverage(void **state)
{
	snapshot(SECOND);
	row("a", 300, 300, 1000, 300, 75, 1000, 300, 200, 1000, 1000000, 999999, 1ULL << 62);

#define FOUR "-x, --timeout 10 -e r1,r2,r3,r4 -G a"
	assert_string_equal(run_stat(FOUR),
			    "1000,,r1,a,300,100.00,,\n4000,,r2,a,75,25.00,,\n"
			    "1500,,r3,a,200,66.67,,\n4611690630118018022,,r4,a,999999,99.99,,\n");
	assert_contains(run_stat(FOUR " --no-scale"), "\n1000,,r2,a,75,25.00,,\n");
}

#define MS	NSEC_PER_MSEC

/* Scaling the totals would give p/a -100 in the second interval. */
static void intervals_are_scaled_alone_and_a_parent_is_the_sum(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a");
	row("p/a", 500 * MS, 50 * MS, 100);
	cgroup("p/b");
	row("p/b", 500 * MS, 500 * MS, 100);
	snapshot(3 * SECOND);
	cgroup("p");
	cgroup("p/a");
	row("p/a", 1000 * MS, 550 * MS, 495);
	cgroup("p/b");
	row("p/b", 500 * MS, 500 * MS, 100);
	assert_string_equal(run_stat("-x, -I 1 --interval-count 2 -e r1 --tree p"),
			    "1.000000000,1100,,r1,p,550000000,55.00,,\n"
			    "1.000000000,1000,,r1,p/a,50000000,10.00,,\n"
			    "1.000000000,100,,r1,p/b,500000000,100.00,,\n"
			    "3.000000000,395,,r1,p,500000000,100.00,,\n"
			    "3.000000000,395,,r1,p/a,500000000,100.00,,\n"
			    "3.000000000,0,,r1,p/b,0,100.00,,\n");
}

static void an_interval_without_a_counter_has_a_count_but_no_ratio(void **state)
{
	snapshot(SECOND);
	row("a", 10 * MS, 10 * MS, 300, 100);
	snapshot(2 * SECOND);
	row("a", 15 * MS, 10 * MS, 300, 100);
	snapshot(4 * SECOND);
	row("a", 2000 * MS, 10 * MS, 300, 100);

#define BURSTS "-x, -I 1 --interval-count 3 -e {instructions,cycles} --for-each-cgroup a"
	assert_contains(run_stat(BURSTS), "2.000000000,150,,instructions,a,0,0.00,,\n"
					  "2.000000000,50,,cycles,a,0,0.00,,\n"
					  "4.000000000,<not counted>,,instructions,a,0,0.00,,\n");
	assert_contains(run_stat(BURSTS " --no-scale"), "2.000000000,<not counted>,,cycles,a,");
}

static void a_brief_thread_is_estimated_from_the_others(void **state)
{
	snapshot(SECOND);
	thread(1, 70, "seen");
	thread(2, 71, "unseen");
	row("a", MS, MS, 300)->thread = 1;
	row("a", 2 * MS, 0, 0)->thread = 2;
	assert_contains(run_stat("-x, -I 1 --interval-count 1 -e r1 --per-thread --for-each-cgroup a"),
			",unseen-71,600,,r1,a,0,0.00,");
}

static void intervals_are_as_long_as_they_were_measured(void **state)
{
	snapshot(SECOND);
	row("", SECOND, SECOND, SECOND);
	snapshot(5 * SECOND);
	row("", 2 * SECOND, 2 * SECOND, 2 * SECOND);
	run_stat("-x, -I 1 --interval-count 2 -e cpu-clock,duration_time --summary");
	assert_contains(fake.out, "5.000000000,1000.00,msec,cpu-clock,1000000000,100.00,0.250,CPUs");
	assert_contains(fake.out, "5.000000000,4000000000,ns,duration_time,");
	assert_contains(fake.out, "summary,2000.00,msec,cpu-clock,2000000000,100.00,0.400,CPUs");
}

/* 10, 20 and 30, with 1000 between the runs: the standard error is 5.77, of a mean of 20. */
static void repeats_give_the_mean_and_its_error(void **state)
{
	static const u64 totals[] = { 1000, 1010, 2010, 2030, 3030, 3060 };

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++) {
		snapshot(i * SECOND);
		row("a", 7 * i, 7 * i, totals[i]);
	}
	assert_string_equal(run_stat("-x, -a -r 3 -e r1 -G a true"), "20,,r1,a,28.87%,7,100.00,,\n");
	assert_contains(run_stat("-a -r 3 -e r1 -G a true"), "( +- 28.87% )\n");
	assert_contains(fake.out, "(3 runs):");
}

/* Each run makes a cgroup, which uses one CPU throughout it. */
static void a_cgroup_made_in_a_later_repeat_has_the_same_duration(void **state)
{
	for (u64 i = 0; i < 4; i++) {
		snapshot(i * SECOND);
		cgroup("p");
		for (u64 job = 0; job < (i + 1) / 2; job++) {
			cgroup(job ? "p/b" : "p/a");
			row(job ? "p/b" : "p/a", SECOND, SECOND, SECOND);
		}
	}
	assert_string_equal(run_stat("-x, -r 2 --tree p --metric-only -M CPUs_utilized true"),
			    "cgroup,CPUs  CPUs_utilized,\np,1.0,\np/a,0.5,\np/b,0.5,\n");
}

static void the_order_does_not_depend_on_the_snapshot(void **state)
{
	static const char *const paths[] = { "p/a", "p/b", "p/c", "p/d", "p/e" };

	for (size_t step = 1; step < ARRAY_SIZE(paths); step++) {
		fake.nr_replies = 0;
		snapshot(SECOND);
		cgroup("p");
		for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
			size_t at = (i + 1) * step % ARRAY_SIZE(paths);

			cgroup(paths[at]);
			row(paths[at], 1, 1, 10 * (at % 2 + 1), 10);
		}
		assert_string_equal(run_stat(IPC "--tree p --metric-only"),
				    "cgroup,insn per cycle,\np,1.40,\n"
				    "p/a,1.00,\np/b,2.00,\np/c,1.00,\np/d,2.00,\np/e,1.00,\n");
		assert_string_equal(run_stat(IPC "--tree p --metric-only --self --top 3"),
				    "cgroup,insn per cycle,\np/b,2.00,\np/d,2.00,\np/a,1.00,\n");
	}
}

static void cgroups_can_be_sorted_by_a_metric(void **state)
{
	three_cgroups();
	assert_contains(run_stat("-x, --timeout 10 --tree p --self --metric-only -M insn_per_cycle --sort insn_per_cycle"),
			",\np/a,1.5,\np/b,0.5,\np/c,0.5,\np,,\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FAKE_TEST(each_cgroup_has_its_own_ratio_and_the_parent_that_of_sums),
		FAKE_TEST(listed_cgroups_have_their_own_ratios),
		FAKE_TEST(no_ratio_is_made_across_cgroups),
		FAKE_TEST(places_have_their_own_ratios),
		FAKE_TEST(threads_have_their_own_ratios_in_each_cgroup),
		FAKE_TEST(idle_is_zero_and_no_counter_is_not_counted),
		FAKE_TEST(the_module_gets_a_limit_only_if_there_is_one),
		FAKE_TEST(only_a_run_that_is_seldom_read_allows_long_turns),
		FAKE_TEST(only_a_run_with_a_limit_is_said_to_rest),
		FAKE_TEST(a_group_counts_without_its_unsupported_leader),
		FAKE_TEST(each_event_is_scaled_by_its_own_coverage),
		FAKE_TEST(intervals_are_scaled_alone_and_a_parent_is_the_sum),
		FAKE_TEST(an_interval_without_a_counter_has_a_count_but_no_ratio),
		FAKE_TEST(a_brief_thread_is_estimated_from_the_others),
		FAKE_TEST(intervals_are_as_long_as_they_were_measured),
		FAKE_TEST(repeats_give_the_mean_and_its_error),
		FAKE_TEST(a_cgroup_made_in_a_later_repeat_has_the_same_duration),
		FAKE_TEST(the_order_does_not_depend_on_the_snapshot),
		FAKE_TEST(cgroups_can_be_sorted_by_a_metric),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
