// SPDX-License-Identifier: GPL-2.0
/* Cgroups and threads that come and go, and counts that could not be placed. */
#include "fake/module.h"

#define EVERY	"-x, -e r1 -I 1 --interval-count "
#define ONCE	"-x, -e r1 --timeout 10 "

/* p/a/x and p/a go with 5 and 2; then 1 more arrives late. */
static void removal(void)
{
	snapshot(SECOND);
	cgroup("p");
	row("p", 1, 1, 100);
	cgroup("p/a")->gone = true;
	row("p/a", 1, 1, 2);
	cgroup("p/a/x")->gone = true;
	row("p/a/x", 1, 1, 5);
	for (u64 late = 0; late < 2; late++) {
		snapshot((2 + late) * SECOND);
		cgroup("p");
		row("p", 1, 1, 100);
		row("p", 2 + late, 2 + late, 7 + late)->kind = CGPERF_ROW_KIND_REMOVED;
	}
}

static void a_removed_cgroup_is_printed_once_and_its_parent_keeps_the_counts(void **state)
{
	removal();
	assert_string_equal(run_stat(EVERY "3 --tree p --summary"),
			    "1.000000000,107,,r1,p,3,100.00,,\n"
			    "1.000000000,7,,r1,p/a,2,100.00,,\n"
			    "1.000000000,5,,r1,p/a/x,1,100.00,,\n"
			    "2.000000000,0,,r1,p,0,100.00,,\n"
			    "3.000000000,1,,r1,p,1,100.00,,\n"
			    "summary,108,,r1,p,4,100.00,,\n");
	assert_int_equal(fake.acks, 2);
}

static void own_counts_add_up_across_a_removal(void **state)
{
	removal();
	assert_string_equal(run_stat(EVERY "3 --tree p --summary --self"),
			    "1.000000000,100,,r1,p,1,100.00,,\n"
			    "1.000000000,2,,r1,p/a,1,100.00,,\n"
			    "1.000000000,5,,r1,p/a/x,1,100.00,,\n"
			    "2.000000000,0,,r1,p,0,100.00,,\n"
			    "3.000000000,0,,r1,p,0,100.00,,\n"
			    "3.000000000,1,,r1,p/[removed],1,100.00,,\n"
			    "summary,100,,r1,p,1,100.00,,\n"
			    "summary,8,,r1,p/[removed],3,100.00,,\n");
}

static void a_last_row_is_marked(void **state)
{
	removal();

	char *marked = xasprintf("\"cgroup\" : \"p/a\", \"cgroup-id\" : %llu, \"removed\" : true, ",
				 id_of("p/a"));
	char *live = xasprintf("\"cgroup\" : \"p\", \"cgroup-id\" : %llu, \"event-", id_of("p"));

	assert_contains(run_stat("-j -e r1 --timeout 10 --tree p"), marked);
	assert_contains(fake.out, live);
	assert_contains(run_stat("-e r1 --timeout 10 --tree p"), "      x (removed)\n");
	free(live);
	free(marked);
}

static void the_run_ends_with_its_last_cgroup(void **state)
{
	snapshot(SECOND);
	cgroup("job")->gone = true;
	row("job", 1, 1, 3);
	assert_string_equal(run_stat("-x, -e r1 -I 1 --tree job"),
			    "1.000000000,3,,r1,job,1,100.00,,\n");
	assert_string_equal(run_stat("-x, -e r1 -I 1 -G job"),
			    "1.000000000,3,,r1,job,1,100.00,,\n");
	assert_contains(fake.err, "cgroup 'job' was removed");
}

static void a_removed_tree_has_no_more_rows(void **state)
{
	for (u64 i = 1; i <= 2; i++) {
		snapshot(i * SECOND);
		cgroup("job")->gone = true;
		row("job", 1, 1, 3);
		cgroup("stays");
	}
	assert_string_equal(run_stat(EVERY "2 --tree job --tree stays"),
			    "1.000000000,3,,r1,job,1,100.00,,\n"
			    "1.000000000,0,,r1,stays,0,100.00,,\n"
			    "2.000000000,0,,r1,stays,0,100.00,,\n");
}

static void a_name_used_again_is_another_cgroup(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a")->gone = true;
	row("p/a", 1, 1, 3);
	cgroup("p/a")->id = ~0U;
	row("p/a", 1, 1, 4)->cgroup = ~0U;
	assert_string_equal(run_stat(ONCE "--tree p"),
			    "7,,r1,p,2,100.00,,\n3,,r1,p/a,1,100.00,,\n4,,r1,p/a,1,100.00,,\n");
}

static void depth_limits_the_rows_and_not_the_counts(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a");
	cgroup("p/a/x");
	cgroup("p/a/x/y");
	row("p/a/x/y", 1, 1, 9);
	assert_string_equal(run_stat(ONCE "--tree p --depth 1"),
			    "9,,r1,p,1,100.00,,\n9,,r1,p/a,1,100.00,,\n");
	assert_string_equal(run_stat(ONCE "--tree p/a/x --tree /p/ --tree p --depth 0"),
			    "9,,r1,p,1,100.00,,\n9,,r1,p/a/x,1,100.00,,\n");
	assert_string_equal(fake.attached, "1:1 ");
}

static void exited_threads_are_printed_once_and_still_add_up(void **state)
{
	snapshot(SECOND);
	thread(1, 70, "old")->gone = true;
	thread(2, 70, "new");
	cgroup("p");
	row("p", 1, 1, 6)->thread = 1;
	row("p", 1, 1, 2)->thread = 2;
	snapshot(2 * SECOND);
	thread(2, 70, "renamed");
	cgroup("p");
	row("p", 1, 1, 6)->kind = CGPERF_ROW_KIND_EXITED;
	row("p", 2, 2, 5)->thread = 2;
	row("p", 1, 1, 4);

	const char *rows = "1.000000000,old-70,6,,r1,p,1,100.00,,\n"
			   "1.000000000,new-70,2,,r1,p,1,100.00,,\n"
			   "2.000000000,renamed-70,3,,r1,p,1,100.00,,\n"
			   "2.000000000,[hidden],4,,r1,p,1,100.00,,\n"
			   "summary,renamed-70,5,,r1,p,2,100.00,,\n"
			   "summary,[hidden],4,,r1,p,1,100.00,,\n"
			   "summary,[exited],6,,r1,p,1,100.00,,\n";

	assert_string_equal(run_stat(EVERY "2 --tree p --per-thread --summary"), rows);
	assert_string_equal(run_stat(EVERY "2 -G p --per-thread --summary"), rows);
}

/* CPUs 0 and 2 are one core, so its part is the sum of a row that comes and one that does not. */
static void what_is_left_out_is_unchanged(void **state)
{
	for (u64 i = 1; i <= 2; i++) {
		snapshot(i * SECOND);
		cgroup("p");
		cgroup("p/a");
		row("p/a", 1, 1, 100)->cpu = 0;
		row("p/a", i, i, 10 * i)->cpu = 2;
		cgroup("p/b");
		row("p/b", 1, 1, 3)->cpu = 0;
	}
	assert_contains(run_stat(EVERY "2 --tree p --summary -C 0,2 --per-core"),
			"2.000000000,S0-D0-C3,2,10,,r1,p,1,100.00,,\n"
			"2.000000000,S0-D0-C3,2,10,,r1,p/a,1,100.00,,\n"
			"2.000000000,S0-D0-C3,2,0,,r1,p/b,0,100.00,,\n"
			"summary,S0-D0-C3,2,123,,r1,p,4,100.00,,\n"
			"summary,S0-D0-C3,2,120,,r1,p/a,3,100.00,,\n"
			"summary,S0-D0-C3,2,3,,r1,p/b,1,100.00,,\n");
	assert_int_equal(fake.left_out, 5);
}

static void a_removed_cgroup_counts_once_on_its_cpu(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	cgroup("p/a")->gone = true;
	row("p/a", 1, 1, 5)->cpu = 0;
	snapshot(2 * SECOND);
	cgroup("p");

	struct reply_row *removed = row("p", 2, 2, 6);

	removed->kind = CGPERF_ROW_KIND_REMOVED;
	removed->cpu = 0;
	assert_contains(run_stat(EVERY "2 --tree p --summary -C 0 -A"),
			"2.000000000,CPU0,1,,r1,p,1,100.00,,\nsummary,CPU0,6,,r1,p,2,100.00,,\n");
}

static void an_exited_thread_counts_once_in_its_cgroup(void **state)
{
	snapshot(SECOND);
	thread(1, 70, "old")->gone = true;
	cgroup("p");
	row("p", 1, 1, 6)->thread = 1;
	snapshot(2 * SECOND);
	cgroup("p");
	row("p", 1, 1, 6)->kind = CGPERF_ROW_KIND_EXITED;
	assert_string_equal(run_stat(EVERY "2 --tree p --per-thread --audit"),
			    "1.000000000,old-70,6,,r1,p,1,100.00,,\n"
			    "# audit r1 rows=6 advance=0\n# audit r1 rows=6 advance=0\n");
}

static void overflow_is_labelled_counted_and_warned_of(void **state)
{
	snapshot(SECOND)->names_full = 1;
	add_reply(CGPERF_A_COUNTER)->counter.advance = 60;
	cgroup("p");
	row("p", 1, 1, 50)->kind = CGPERF_ROW_KIND_OVERFLOW;
	cgroup("p/a");
	row("p/a", 1, 1, 5)->cpu = 0;
	assert_string_equal(run_stat(ONCE "--tree p --audit"),
			    "55,,r1,p,2,100.00,,\n5,,r1,p/a,1,100.00,,\n"
			    "50,,r1,p/[overflow],1,100.00,,\n"
			    "# audit r1 rows=55 advance=60\n");
	assert_contains(fake.err, "max_cgroups");
	assert_contains(run_stat("--timeout 10 -e r1 -j --tree p --audit"),
			"}\n{\"audit\" : \"r1\", \"rows\" : 55, \"advance\" : 60}\n");
	assert_string_equal(run_stat(ONCE "--tree p --self --top 1"),
			    "5,,r1,p/a,1,100.00,,\n50,,r1,p/[overflow],1,100.00,,\n");
	assert_string_equal(run_stat(ONCE "-G p -C 0 -A"),
			    "CPU0,5,,r1,p,1,100.00,,\n[overflow],50,,r1,p,1,100.00,,\n");
}

static void a_row_of_an_unnamed_cgroup_is_overflow_on_any_cpu(void **state)
{
	snapshot(SECOND);
	cgroup("p");
	row("p/a", 1, 1, 5)->cpu = 0;
	assert_contains(run_stat("-j -e r1 --timeout 10 --tree p -C 0 -A"),
			"{\"cpu\" : \"[overflow]\", \"counter-value\" : \"5.000000\"");
}

static void a_row_that_does_not_fit_the_request_is_an_error(void **state)
{
	snapshot(SECOND);
	row("p", 1, 1, 5, 5);
	assert_int_equal(stat_status(ONCE "-G p"), 255);
	assert_contains(fake.err, "a row of the wrong length");
	assert_string_equal(fake.out, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		FAKE_TEST(a_removed_cgroup_is_printed_once_and_its_parent_keeps_the_counts),
		FAKE_TEST(own_counts_add_up_across_a_removal),
		FAKE_TEST(a_last_row_is_marked),
		FAKE_TEST(the_run_ends_with_its_last_cgroup),
		FAKE_TEST(a_removed_tree_has_no_more_rows),
		FAKE_TEST(a_name_used_again_is_another_cgroup),
		FAKE_TEST(depth_limits_the_rows_and_not_the_counts),
		FAKE_TEST(exited_threads_are_printed_once_and_still_add_up),
		FAKE_TEST(what_is_left_out_is_unchanged),
		FAKE_TEST(a_removed_cgroup_counts_once_on_its_cpu),
		FAKE_TEST(an_exited_thread_counts_once_in_its_cgroup),
		FAKE_TEST(overflow_is_labelled_counted_and_warned_of),
		FAKE_TEST(a_row_of_an_unnamed_cgroup_is_overflow_on_any_cpu),
		FAKE_TEST(a_row_that_does_not_fit_the_request_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
