// SPDX-License-Identifier: GPL-2.0
/* Metrics of Intel's top-down register, worked out from general events. */
#include <math.h>

#include "event/parse.h"
#include "machine.h"
#include "metric/select.h"

static const char *const sapphire_rapids[][2] = {
	{ PMU("cpu/type"), "4" },
	{ PMU("cpu/format/event"), "config:0-7" },
	{ PMU("cpu/format/umask"), "config:8-15" },
	{ PMU("cpu/format/cmask"), "config:24-31" },
	{ PMU("cpu/events/slots"), "event=0x00,umask=0x4" },
	{ PMU("cpu/events/topdown-retiring"), "event=0x00,umask=0x80" },
	{ PMU("cpu/events/topdown-bad-spec"), "event=0x00,umask=0x81" },
	{ PMU("cpu/events/topdown-fe-bound"), "event=0x00,umask=0x82" },
	{ PMU("cpu/events/topdown-be-bound"), "event=0x00,umask=0x83" },
	{ PMU("cpu/events/topdown-heavy-ops"), "event=0x00,umask=0x84" },
	{ PMU("cpu/events/topdown-br-mispredict"), "event=0x00,umask=0x85" },
	{ PMU("cpu/events/topdown-fetch-lat"), "event=0x00,umask=0x86" },
	{ PMU("cpu/events/topdown-mem-bound"), "event=0x00,umask=0x87" },
};

static const struct {
	const char *name;
	u64 config;
	double count;
} events[] = {
	{ "TOPDOWN.SLOTS", 0x400, 1000 },
	{ "UOPS_RETIRED.SLOTS", 0x2c2, 400 },
	{ "IDQ_UOPS_NOT_DELIVERED.CORE", 0x19c, 200 },
	{ "TOPDOWN.BACKEND_BOUND_SLOTS", 0x2a4, 300 },
	{ "UOPS_RETIRED.HEAVY", 0x1c2, 40 },
	{ "TOPDOWN.BR_MISPREDICT_SLOTS", 0x8a4, 70 },
	{ "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", 0x600019c, 25 },
	{ "TOPDOWN.MEMORY_BOUND_SLOTS", 0x10a4, 110 },
};

static struct metric_list list;
/* Multiplexing can make the parts add up to more than the slots. */
static double slots_error = 1;

static double count_of(void *metric, size_t index)
{
	u64 config = ((struct metric *)metric)->events.events[index].config;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].config == config)
			return events[i].count * (i ? 1 : slots_error);
	return NAN;
}

static double value_of(const char *expr)
{
	struct metric_table *table = metric_table_new();
	struct event_error err;
	char json[4096], *end = json;

	end += sprintf(end, "[{\"MetricName\": \"m\", \"MetricExpr\": \"%s\"}", expr);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		end += sprintf(end, ",{\"EventName\": \"%s\", \"ConfigCode\": %llu}", events[i].name,
			       events[i].config);
	stpcpy(end, "]");
	metric_list_free(&list);
	if (metric_table_load(table, machine_write("my.json", json), &err) ||
	    metric_list_select(&list, table, "m", NULL, &err))
		fail_msg("%s", err.text);
	metric_table_free(table);
	return metric_eval(list.metrics, count_of, list.metrics);
}

static void test_each_part_has_its_slots(void **state)
{
	assert_true(value_of("topdown\\\\-retiring") == 400);
	assert_true(value_of("topdown\\\\-fe\\\\-bound") == 200);
	assert_true(value_of("topdown\\\\-be\\\\-bound") == 300);
	assert_true(value_of("cpu@topdown-bad-spec@") == 100);
	assert_true(value_of("cpu@topdown-heavy-ops@") == 40);
	assert_true(value_of("cpu@topdown-br-mispredict@") == 70);
	assert_true(value_of("cpu@topdown-fetch-lat@") == 150);
	assert_true(value_of("cpu@topdown-mem-bound@") == 110);
	assert_true(value_of("has_event(cpu@topdown-retiring@)") == 1);
}

static void test_bad_speculation_is_never_negative(void **state)
{
	slots_error = 0.8;
	assert_true(value_of("cpu@topdown-bad-spec@") == 0);
	slots_error = 1;
}

static void test_modifiers_reach_every_general_event(void **state)
{
	assert_true(value_of("cpu@topdown-bad-spec@u + cpu@topdown-retiring@u") == 500);
	assert_int_equal(list.metrics->events.nr, 4);
	for (size_t i = 0; i < 4; i++)
		assert_true(list.metrics->events.events[i].exclude & CGPERF_EXCLUDE_KERNEL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_part_has_its_slots),
		cmocka_unit_test(test_bad_speculation_is_never_negative),
		cmocka_unit_test(test_modifiers_reach_every_general_event),
	};

	/* Its tables lack these names, whatever the host's CPU is. */
	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	machine_make(sapphire_rapids, ARRAY_SIZE(sapphire_rapids));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
