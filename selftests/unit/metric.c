// SPDX-License-Identifier: GPL-2.0
/* Metrics and derived stats, on a made-up big.LITTLE machine. */
#include <math.h>

#include "event/files/catalog.h"
#include "event/files/files.h"
#include "event/parse.h"
#include "machine.h"
#include "metric/derived.h"
#include "metric/select.h"

#define SIBLINGS(cpu, level)	SYSFS_CPUS "/cpu" #cpu "/topology/" #level "_cpus_list"

static const char *const big_little[][2] = {
	{ PMU("big/type"), "8" },
	{ PMU("big/cpus"), "0-1" },
	{ PMU("big/caps/slots"), "0x00000005" },
	{ PMU("big/format/event"), "config:0-15" },
	{ PMU("big/events/op_spec"), "event=0x3b" },
	{ PMU("big/events/cpu_cycles"), "event=0x11" },
	{ PMU("little/type"), "9" },
	{ PMU("little/cpus"), "2-3" },
	{ PMU("little/format/event"), "config:0-15" },
	{ PMU("little/events/op_spec"), "event=0x3b" },
	{ PMU("software/type"), "1" },
	{ SYSFS_CPUS "/present", "0-3" },
	{ SYSFS_CPUS "/online", "0-2" },
	{ SYSFS_CPUS "/smt/active", "1" },
	{ SYSFS_CPUS "/cpu0/regs/identification/midr_el1", "0x00000000410fd492" },
	{ SIBLINGS(0, core), "0-1" }, { SIBLINGS(1, core), "0-1" }, { SIBLINGS(2, core), "2" },
	{ SIBLINGS(0, package), "0-2" }, { SIBLINGS(1, package), "0-2" },
};

static struct metric_table *table;
static struct metric_list list;
static struct event_error err;

/* JSON is written with ' for ". */
static int load(const char *json)
{
	char *text = xstrdup(json);

	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	metric_list_free(&list);
	metric_table_free(table);
	catalog_clear();
	table = metric_table_new();

	int ret = metric_table_load(table, machine_write("my.json", text), &err);

	free(text);
	return ret;
}

static const struct metric *choose(const char *names, const char *cpus)
{
	metric_list_free(&list);
	if (metric_list_select(&list, table, names, cpus, &err))
		fail_msg("%s", err.text);
	return list.metrics;
}

static const struct metric *compile(const char *expr, const char *cpus)
{
	char json[512];

	snprintf(json, sizeof(json), "[{'MetricName':'m','MetricExpr':'%s'}]", expr);
	assert_int_equal(load(json), 0);
	return choose("m", cpus);
}

static double count_at(void *counts, size_t index)
{
	return ((double *)counts)[index];
}

#define EVAL(metric, ...)	metric_eval(metric, count_at, (double[]){ __VA_ARGS__ })
#define assert_close(a, b)	assert_true(fabs((a) - (b)) < 1e-9)

static void check_refusal(const char *json, const char *reason)
{
	assert_true(load(json) || metric_list_select(&list, table, "m", NULL, &err));
	assert_contains(err.text, reason);
	assert_int_equal(list.nr, 0);
}

static void test_builtins(void **state)
{
	compile("1", NULL);
	assert_close(EVAL(choose("INSN_PER_CYCLE", NULL), 6e9, 4e9), 1.5);
	assert_string_equal(list.metrics->unit, "instructions  insn_per_cycle");
	assert_true(list.metrics->events.events[1].weak);
	assert_true(isnan(EVAL(list.metrics, 6e9, NAN)) && isnan(EVAL(list.metrics, 0, 0)));
	assert_close(EVAL(choose("branch_miss_rate", NULL), 5, 200), 2.5);
	assert_close(EVAL(choose("CPUs_utilized", NULL), 3e9, 2e9), 1.5);
	assert_close(EVAL(choose("page_faults_per_second", NULL), 100, 5e8), 200);
	assert_close(EVAL(choose("branch_frequency", NULL), 2e6, 1e9), 2);
	choose("l1d_miss_rate,Default,Default2,default3,Default4", NULL);
	assert_int_equal(list.nr, 17);
	assert_true(metric_list_select(&list, table, "m,ins_per_cycle", NULL, &err));
	assert_contains(err.text, "did you mean 'insn_per_cycle'?");
	assert_int_equal(list.nr, 17);
}

static void test_literals(void **state)
{
	static const struct {
		const char *expr, *cpus;
		double value;
	} cases[] = {
		{ "#num_cpus", NULL, 4 }, { "#num_cpus_online", NULL, 3 },
		{ "#num_cores", NULL, 2 }, { "#num_dies + #num_packages", NULL, 2 },
		{ "#SMT_on", NULL, 1 }, { "#slots", NULL, 5 }, { "#has_pmem", NULL, 0 },
		{ "#core_wide", NULL, 1 }, { "#core_wide", "0-1", 1 }, { "#core_wide", "1,2", 0 },
		{ "strcmp_cpuid_str(0x410fd490)", NULL, 1 },
		{ "strcmp_cpuid_str(0x410fd493)", NULL, 0 },
		{ "strcmp_cpuid_str(0x410fd400)", NULL, 0 },
		{ "source_count(op_spec)", NULL, 2 },
		{ "has_event(cs) + 2 * has_event(nonesuch)", NULL, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_close(EVAL(compile(cases[i].expr, cases[i].cpus), NAN), cases[i].value);
		assert_string_equal(list.metrics->events.events->label, "duration_time");
	}
}

static void test_only_needed_events_are_counted_and_each_once(void **state)
{
	compile("(nonesuch if #smt_on < 1 else cs / duration_time) + faults * cs + (0 & x)", NULL);
	assert_int_equal(list.metrics->events.nr, 3);
	assert_int_equal(event_group_size(&list.metrics->events, 0), 2);
	assert_close(EVAL(list.metrics, 10, 3, 2e9), 35);
}

static void test_an_alias_counts_on_each_kind_of_core(void **state)
{
	const struct event_list *events = &compile("OP_SPEC / cycles", NULL)->events;

	assert_int_equal(events->nr, 3);
	assert_true(events->events[0].type == 8 && events->events[1].type == 9);
	assert_int_equal(events->events[2].config, 0);
	assert_int_equal(event_group_size(events, 0), 1);
	assert_close(EVAL(list.metrics, 30, 10, 20), 2);
}

static void test_one_name_on_two_kinds_of_core(void **state)
{
	assert_int_equal(load("[{'MetricName':'m','MetricExpr':'2 * n','Unit':'big'},\n"
			      "{'MetricName':'m','MetricExpr':'3 * n','Unit':'little'},\n"
			      "{'MetricName':'n','MetricExpr':'cycles:u','Unit':'big'},\n"
			      "{'MetricName':'n','MetricExpr':'cycles','Unit':'little'}]"), 0);

	const struct metric *metrics = choose("m", NULL);

	assert_int_equal(list.nr, 2);
	assert_string_equal(metrics[1].name, "m [little]");
	assert_int_equal(metrics[0].events.events->type, 8);
	assert_int_equal(metrics[0].events.events->config, 0x11);
	assert_int_equal(metrics[1].events.events->config, 9ULL << 32);
	assert_close(EVAL(&metrics[1], 5), 15);
}

static void test_a_file_hides_a_builtin(void **state)
{
	assert_int_equal(load("[{'Unit':null},{'MetricName':'insn_per_cycle',\n"
			      "'MetricExpr':'cs / faults','ScaleUnit':'1e2%',\n"
			      "'MetricConstraint':'NO_GROUP_EVENTS'}]"), 0);
	assert_close(EVAL(choose("insn_per_cycle", NULL), 1, 4), 25);
	assert_int_equal(list.nr, 1);
	assert_string_equal(list.metrics->unit, "%  insn_per_cycle");
	assert_int_equal(event_group_size(&list.metrics->events, 0), 1);
}

static void test_errors_name_the_file_metric_and_column(void **state)
{
	check_refusal("[{'MetricName':'m','MetricExpr':'1 +* 2'}]",
		      "my.json: metric 'm': column 4: expected a value");
	check_refusal("[{'MetricName':'m','MetricExpr':'1 + n'},\n"
		      "{'MetricName':'n','MetricExpr':'cs / cycels'}]",
		      "my.json: metric 'n': column 6: event 'cycels': no such event; did you");
	check_refusal("[{'MetricName':'m','MetricExpr':'n'},{'MetricName':'n','MetricExpr':'1+m'}]",
		      "metric 'n': column 3: 'm' is defined by itself");
	check_refusal("[{'MetricName':'m','MetricExpr':'aggr_nr(cs)'}]", "column 9: aggr_nr()");
	check_refusal("[{'MetricName':'m'}]", "metric 'm': MetricExpr is missing");
	check_refusal("[{},{'MetricExpr':'1'}]", "entry 2: MetricName is missing");
	check_refusal("[{'MetricName':1}]", "entry 1: MetricName is not a string");
	check_refusal("{}", "expected an array");
	check_refusal("[\n{,", "my.json: line 2, column 2");
}

/* Loads m with those fields, beside a good metric of the group Memory. */
static void load_fields(const char *fields)
{
	char *json = xasprintf("[{'MetricName':'m','MetricExpr':'faults',%s},\n"
			       "{'MetricName':'good','MetricExpr':'7','MetricGroup':'Memory'}]",
			       fields);

	assert_int_equal(load(json), 0);
	free(json);
}

static void test_a_near_miss_gives_the_clean_result(void **state)
{
	static const char *const variants[] = {
		"'MetricGroup':'Sched;Memory','ScaleUnit':'0.001k'",
		"'metricgroup':'Sched; memory ','scaleUnit':' 1e-3k '",
		"'MetricGroup':'Sched,Memory','SCALEUNIT':'.001k','Unit':'faults'",
		"'MetricGroup':'Sched Memory','ScaleUnit':'0.001k','PublicDescrition':'x'",
	};

	for (size_t i = 0; i < ARRAY_SIZE(variants); i++) {
		load_fields(variants[i]);
		assert_close(EVAL(choose(" Memory, m", NULL), 1000), 1);
		assert_string_equal(list.metrics->unit, "k  m");
		assert_int_equal(list.nr, 2);
	}
}

static void test_a_bad_metric_costs_only_itself(void **state)
{
	static const char *const faults[][2] = {
		{ "'ScaleUnit':'0,001k'", "ScaleUnit '0,001k' must be one number" },
		{ "'ScaleUnit':'1,5k'", "must be one number" },
		{ "'ScaleUnit':'1/1000k'", "must be one number" },
		{ "'ScaleUnit':'1 000k'", "must be one number" },
		{ "'ScaleUnit':'1x10^3k'", "must be one number" },
		{ "'ScaleUnit':'%'", "must be one number" },
		{ "'ScaleUnit':0.001", "ScaleUnit is not a string" },
		{ "'Scale_Unit':'2k'", "did you mean 'ScaleUnit'?" },
		{ "'ScaleUnit':'2k','scaleunit':'3k'", "ScaleUnit is given twice" },
		{ "'Unit':'Big'", "did you mean 'big'?" },
		{ "'Unit':'cpu_atom'", "is no kind of core on this machine" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		char *fields = xasprintf("'MetricGroup':'Memory',%s", faults[i][0]);

		load_fields(fields);
		free(fields);
		assert_true(metric_list_select(&list, table, "m", NULL, &err));
		assert_contains(err.text, faults[i][1]);
		assert_close(EVAL(choose("Memory", NULL), NAN), 7);
		assert_int_equal(list.nr, 1);
	}
}

/* m is m1 + m1, which is m2 + m2, and so on down to an event. */
static char *chain(int length)
{
	static char json[1 << 20];
	char *end = stpcpy(json, "[");

	for (int i = 1; i < length; i++)
		end += sprintf(end, "{'MetricName':'m%.0d','MetricExpr':'m%d+m%d'},", i - 1, i, i);
	sprintf(end, "{'MetricName':'m%d','MetricExpr':'cs'}]", length - 1);
	return json;
}

static void test_limits(void **state)
{
	assert_int_equal(load(chain(METRIC_MAX_DEPTH)), 0);
	assert_true(EVAL(choose("m", NULL), 1) == 0x1p63);
	check_refusal(chain(METRIC_MAX_DEPTH + 1), "more than 64 deep");
	check_refusal(chain(METRIC_MAX_COUNT + 1), "more than 8192 metrics");

	char *huge = xasprintf("[%*s]", FILES_MAX_SIZE, "");

	check_refusal(huge, "larger than 16777216 bytes");
	free(huge);
}

static struct derived *derived;

static void derive_from(const char *text)
{
	struct event_list events = {};

	assert_int_equal(event_list_parse(&events, text, &err), 0);
	derived_free(derived);
	derived = derived_new(&events);
	event_list_free(&events);
}

/* Each row's stats, over two seconds, as perf would print them. */
static void check_rows(const char *events, const double *counts, size_t nr, const char *expected)
{
	struct derived_stat stats[DERIVED_MAX];
	struct derived_scope scope = { 1, 0 };
	char text[512], *end = text;

	derive_from(events);
	for (size_t i = 0; i < nr; i++)
		derived_put(derived, scope, i, counts[i]);
	for (size_t i = 0; i < nr; i++) {
		size_t count = derived_get(derived, scope, i, counts[i], 2e9, stats);

		for (size_t j = 0; j < count; j++)
			end += isnan(stats[j].value) ? sprintf(end, "-;") :
			       sprintf(end, "%g %s;", stats[j].value, stats[j].unit);
	}
	assert_string_equal(text, expected);
}

#define CHECK_ROWS(events, expected, ...) check_rows(events, (double[]){ __VA_ARGS__ }, \
	ARRAY_SIZE(((double[]){ __VA_ARGS__ })), expected)

static void test_derived_formulas(void **state)
{
	CHECK_ROWS("task-clock,cycles,cs,faults,branches",
		   "0.5 CPUs utilized;3 GHz;1000 /sec;1.001 K/sec;2 G/sec;",
		   1e9, 3e9, 1000, 1001, 2e9);
	CHECK_ROWS("instructions,cycles,idle-cycles-frontend,idle-cycles-backend",
		   "2 insn per cycle;0.15 stalled cycles per insn;-;10 frontend cycles idle;30 backend cycles idle;",
		   200, 100, 10, 30);
	CHECK_ROWS("branch-misses,branches,cache-misses,cache-references",
		   "1 of all branches;-;50 of all cache refs;-;", 1, 100, 2, 4);
	CHECK_ROWS("L1-dcache-load-misses,L1-dcache-loads,L1-icache-load-misses,L1-icache-loads",
		   "10 of all L1-dcache accesses;-;5 of all L1-icache accesses;-;", 1, 10, 1, 20);
	CHECK_ROWS("LLC-load-misses,LLC-loads,dTLB-load-misses,dTLB-loads,iTLB-misses,iTLB-loads",
		   "25 of all LL-cache accesses;-;20 of all dTLB cache accesses;-;50 of all iTLB cache accesses;-;",
		   1, 4, 1, 5, 1, 2);
}

static void test_derived_partners_share_context_group_and_core(void **state)
{
	CHECK_ROWS("cycles:k,cycles:u,instructions:u,instructions", "-;-;3 insn per cycle;-;",
		   1, 2, 6, 6);
	CHECK_ROWS("cycles,{cycles,instructions},{instructions,cs}", "-;-;3 insn per cycle;-;-;",
		   1, 2, 6, 6, 1);
	CHECK_ROWS("{cycles,cs},instructions", "-;-;3 insn per cycle;", 2, 1, 6);
	CHECK_ROWS("big/cycles/,little/cycles/,little/instructions/", "-;-;3 insn per cycle;",
		   1, 2, 6);
	CHECK_ROWS("cycles,big/cycles/,big/instructions/", "-;-;3 insn per cycle;", 1, 2, 6);
	CHECK_ROWS("cycles,instructions", "-;-;", NAN, 6);
	CHECK_ROWS("cycles,instructions", "-;-;", 2, NAN);
}

static void test_derived_scopes_never_mix(void **state)
{
	struct derived_stat stats[DERIVED_MAX];

	derive_from("instructions,cycles");
	for (u64 i = 0; i < 1000; i++)
		derived_put(derived, (struct derived_scope){ i % 100, i / 100 }, 1, i + 1);
	for (int round = 0; round < 1000; round++) {
		u64 i = chance(1000);

		derived_get(derived, (struct derived_scope){ i % 100, i / 100 }, 0, 1, 1, stats);
		assert_close(1 / stats[0].value, i + 1);
	}
	derived_clear(derived);
	derived_get(derived, (struct derived_scope){}, 0, 1, 1, stats);
	assert_true(isnan(stats[0].value));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_builtins),
		cmocka_unit_test(test_literals),
		cmocka_unit_test(test_only_needed_events_are_counted_and_each_once),
		cmocka_unit_test(test_an_alias_counts_on_each_kind_of_core),
		cmocka_unit_test(test_one_name_on_two_kinds_of_core),
		cmocka_unit_test(test_a_file_hides_a_builtin),
		cmocka_unit_test(test_errors_name_the_file_metric_and_column),
		cmocka_unit_test(test_a_near_miss_gives_the_clean_result),
		cmocka_unit_test(test_a_bad_metric_costs_only_itself),
		cmocka_unit_test(test_limits),
		cmocka_unit_test(test_derived_formulas),
		cmocka_unit_test(test_derived_partners_share_context_group_and_core),
		cmocka_unit_test(test_derived_scopes_never_mix),
	};

	machine_make(big_little, ARRAY_SIZE(big_little));
	return hide_remarks(cmocka_run_group_tests(tests, NULL, NULL));
}
