// SPDX-License-Identifier: GPL-2.0
/* The syntax of -e, on a made-up hybrid x86 machine. */
#include <errno.h>

#include "event/names.h"
#include "event/parse.h"
#include "event/sources.h"
#include "machine.h"

#define USER	CGPERF_EXCLUDE_USER
#define KERNEL	CGPERF_EXCLUDE_KERNEL
#define HV	CGPERF_EXCLUDE_HV
#define GUEST	CGPERF_EXCLUDE_GUEST

static const char *const hybrid[][2] = {
	{ PMU("cpu_core/type"), "4" },
	{ PMU("cpu_core/cpus"), "0-3" },
	{ PMU("cpu_core/format/event"), "config:0-7,32-35" },
	{ PMU("cpu_core/format/umask"), "config:8-15" },
	{ PMU("cpu_core/format/inv"), "config:23" },
	{ PMU("cpu_core/format/ldlat"), "config1:0-15" },
	{ PMU("cpu_core/events/mem-loads"), "event=0xcd,umask=0x1,ldlat=3" },
	{ PMU("cpu_core/events/slots"), "event=0x00,umask=0x4" },
	{ PMU("cpu_core/events/open"), "event=0x1,umask=?" },
	{ PMU("cpu_atom/type"), "10" },
	{ PMU("cpu_atom/cpus"), "4-7" },
	{ PMU("cpu_atom/format/event"), "config:0-7" },
	{ PMU("cpu_atom/events/mem-loads"), "event=0xd0" },
	{ PMU("msr/type"), "11" },
	{ PMU("msr/format/event"), "config:0-63" },
	{ PMU("msr/events/tsc"), "event=0x00" },
	{ PMU("msr/events/heat"), "event=0x07" },
	{ PMU("msr/events/heat.scale"), "0.5" },
	{ PMU("msr/events/heat.unit"), "C" },
	{ PMU("software/type"), "1" },
	{ PMU("tracepoint/type"), "2" },
	{ PMU("uncore_imc/type"), "12" },
	{ PMU("uncore_imc/cpumask"), "0" },
	{ PMU("uncore_imc/events/reads"), "config=1" },
	{ PMU("uncore_imc/events/bus_access"), "config=0x19" },
	{ PMU("cpu_core/events/bus_access"), "event=0x19" },
	{ "kernel/tracing/events/sched/sched_switch/id", "300" },
	{ "kernel/tracing/events/sched/sched_wakeup/id", "301" },
	{ "kernel/tracing/events/irq/softirq_entry/id", "40" },
};

static struct event_list list;
static struct event_error err;

static const struct event *parse(const char *text, size_t count)
{
	event_list_free(&list);
	if (event_list_parse(&list, text, &err))
		fail_msg("%s: %s", text, err.text);
	assert_int_equal(list.nr, count);
	return list.events;
}

static void check_event(const char *text, u32 type, u64 config, u64 config1, u32 exclude)
{
	const struct event *event = parse(text, 1);

	if (event->type != type || event->config != config || event->config1 != config1 ||
	    event->exclude != exclude)
		fail_msg("%s is type %u, config %#llx, config1 %#llx, exclude %#x", text,
			 event->type, event->config, event->config1, event->exclude);
}

static void check_refusal(const char *text, const char *reason)
{
	parse("cs", 1);
	if (!event_list_parse(&list, text, &err))
		fail_msg("'%.100s' was taken", text);
	assert_contains(err.text, reason);
	assert_int_equal(list.nr, 1);
}

static void test_generic_names(void **state)
{
	check_event("cycles", 0, 0, 0, GUEST);
	check_event("branch-instructions", 0, 4, 0, GUEST);
	check_event("faults", 1, 2, 0, GUEST);
	check_event("LLC-load-misses", 3, 0x10002, 0, GUEST);
	check_event("l1d-prefetches", 3, 0x200, 0, GUEST);
	check_event("dTLB-store-misses", 3, 0x10103, 0, GUEST);
	check_event("r1a8", 4, 0x1a8, 0, GUEST);
	assert_int_equal(parse("duration_time", 1)->tool, EVENT_TOOL_DURATION);
	assert_string_equal(parse("task-clock", 1)->unit, "msec");
	assert_true(list.events->scale == 1e-6);
}

static void test_modifiers(void **state)
{
	check_event("instructions:u", 0, 1, 0, KERNEL | HV | GUEST);
	check_event("instructions:k", 0, 1, 0, USER | HV);
	check_event("instructions:ukH", 0, 1, 0, HV | GUEST);
	check_event("instructions:G", 0, 1, 0, CGPERF_EXCLUDE_HOST);
	check_event("instructions:I", 0, 1, 0, CGPERF_EXCLUDE_IDLE | GUEST);
	assert_true(parse("cycles:D", 1)->pinned);
	assert_string_equal(list.events->label, "cycles:D");
}

static void test_groups(void **state)
{
	const struct event *events = parse("cs, {cycles:k,instructions}:uDW ,faults", 4);

	assert_int_equal(event_group_size(&list, 0), 1);
	assert_int_equal(event_group_size(&list, 1), 2);
	assert_int_equal(events[1].exclude & EXCLUDE_LEVELS, HV);
	assert_int_equal(events[2].exclude & EXCLUDE_LEVELS, KERNEL | HV);
	assert_string_equal(events[2].label, "instructions");
	assert_true(events[2].pinned && events[2].weak && events[2].grouped);
	assert_false(events[3].pinned || events[3].weak || events[3].grouped);
}

static void test_pmu_terms(void **state)
{
	check_event("cpu_core/event=0x13c,umask=2,inv/u", 4, 0x10080023c, 0, KERNEL | HV | GUEST);
	check_event("cpu_core/ldlat=30,mem-loads/", 4, 0x1cd, 30, GUEST);
	check_event("cpu_core/open,umask=010/", 4, 0xa01, 0, GUEST);
	check_event("msr/config=5,config1=6/", 11, 5, 6, 0);
	assert_int_equal(parse("msr/config2=7/", 1)->config2, 7);
	check_event("software/page-faults,name=pf/", 1, 2, 0, GUEST);
	check_event("slots/inv/", 4, 0x800400, 0, GUEST);
	assert_string_equal(list.events->label, "slots/inv/");
	check_event("TSC", 11, 0, 0, 0);
	assert_string_equal(parse("cs,msr/tsc,name='a,b'/,cs", 3)[1].label, "a,b");
	assert_string_equal(parse("msr/heat/", 1)->unit, "C");
	assert_true(list.events->scale == 0.5);
}

/* With no PMU in its config, the kernel gives a generic event to that of each CPU. */
static void test_hybrid(void **state)
{
	check_event("instructions", 0, 1, 0, GUEST);
	check_event("cpu_atom/instructions/", 0, 10ULL << 32 | 1, 0, GUEST);
	check_event("cpu_core/LLC-loads/", 3, 4ULL << 32 | 2, 0, GUEST);
	check_event("slots", 4, 0x400, 0, GUEST);

	const struct event *events = parse("mem-loads:u", 2);

	assert_string_equal(events[0].label, "cpu_atom/mem-loads/u");
	assert_string_equal(events[1].label, "cpu_core/mem-loads/u");
	assert_int_equal(events[0].config, 0xd0);
	assert_int_equal(events[1].config, 0x1cd);
	check_refusal("{mem-loads,cycles}", "a group needs one PMU");
}

/* On Arm, a cluster's PMU has some of the names that its cores have. */
static void test_an_alias_that_an_uncore_pmu_has_too(void **state)
{
	check_event("bus_access", 4, 0x19, 0, GUEST);
	assert_string_equal(list.events->label, "bus_access");
	check_refusal("uncore_imc/bus_access/", "cannot count by cgroup");
	check_refusal("reads", "'uncore_imc' is shared by several CPUs");
}

static void test_tracepoints(void **state)
{
	check_event("sched:sched_switch", 2, 300, 0, GUEST);
	check_event("sched:sched_switch:k", 2, 300, 0, USER | HV);
	assert_string_equal(parse("sched:*", 2)[1].label, "sched:sched_wakeup");
	assert_int_equal(parse("{*:*}", 3)[2].leader, 0);
}

static void test_vendor_names(void **state)
{
#ifndef __x86_64__
	print_message("libpfm4 has Intel's names only on x86\n");
	skip();
#endif
	check_event("BR_MISP_RETIRED.CONDITIONAL", 4, 0x1c5, 0, GUEST);
	check_event("br_misp_retired:conditional:u", 4, 0x1c5, 0, KERNEL | HV | GUEST);
	check_event("skl::UOPS_ISSUED:ANY:c=2", 4, 0x200010e, 0, GUEST);
	check_event("cpu_core/UOPS_ISSUED.ANY,inv/", 4, 0x80010e, 0, GUEST);
	check_event("INST_RETIRED.ANY:u", 4, 0xc0, 0, KERNEL | HV | GUEST);
	check_event("cpu_clk_unhalted.thread", 4, 0x3c, 0, GUEST);
	check_event("CPU_CLK_UNHALTED.THREAD_ANY", 4, 0x20003c, 0, GUEST);
	check_event("cpu_core/CPU_CLK_UNHALTED.REF_TSC/", 4, 0x300, 0, GUEST);
	check_event("IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE", 4, 0x400019c, 0, GUEST);
	check_refusal("cpu_atom/UOPS_ISSUED.ANY/", "libpfm4 has its code only for cpu_core");
	check_refusal("UOPS_ISUED.ANY", "did you mean 'UOPS_ISSUED.ANY'?");
}

static void test_suggestions(void **state)
{
	check_refusal("instrutcions", "did you mean 'instructions'?");
	check_refusal("cycels:u", "did you mean 'cycles'?");
	check_refusal("page_faults", "did you mean 'page-faults'?");
	check_refusal("sched:sched_swich", "did you mean 'sched:sched_switch'?");
	check_refusal("cpu_cor/event=1/", "did you mean 'cpu_core'?");
	check_refusal("cpu_core/umaks=1/", "did you mean 'umask'?");
	check_refusal("bananas", "see 'cgperf list'");
}

static void test_refusals(void **state)
{
	check_refusal("", "name is missing");
	check_refusal("cycles,", "name is missing");
	check_refusal("cycles:", "nothing follows the colon");
	check_refusal("cycles:pp", "perf's modifier 'p' is not supported");
	check_refusal("cycles:uu", "repeated");
	check_refusal("cycles:W", "for a group");
	check_refusal("{cs,cycles:D}", "for the whole group");
	check_refusal("{cycles", "'}' is missing");
	check_refusal("cycles}", "stray '}'");
	check_refusal("{cs,{cycles}}", "do not nest");
	check_refusal("msr/tsc", "closing '/'");
	check_refusal("cpu_core/umask=256/", "at most 255");
	check_refusal("cpu_core/umask=1,umask=2/", "'umask' has two values");
	check_refusal("msr/tsc,cpu=cpu_core/", "perf's term 'cpu' is not supported");
	check_refusal("software/cycles/", "has no term or event 'cycles'");
	check_refusal("cpu_core/umask=-1/", "needs a number");
	check_refusal("cpu_core/cycles,umask=1/", "a generic event has no term 'umask'");
	check_refusal("cpu_core/open/", "needs a value for 'umask'");
	check_refusal("uncore_imc/config=1/", "cannot count by cgroup");
}

static char *repeated(const char *before, const char *text, size_t times, const char *after)
{
	static char buffer[4 * EVENT_MAX_TEXT];
	char *end = stpcpy(buffer, before);

	while (times--)
		end = stpcpy(end, text);
	stpcpy(end, after);
	return buffer;
}

static void test_limits(void **state)
{
	parse(repeated("", "cs,", EVENT_MAX_LIST - 1, "cs"), EVENT_MAX_LIST);
	check_refusal(repeated("", "cs,", EVENT_MAX_LIST - 1, "cs"), "more than 16384 events");
	check_refusal(repeated("cs", " ", EVENT_MAX_TEXT, ""), "at most 65536 bytes");
	check_refusal(repeated("", "x", EVENT_MAX_NAME + 1, ""), "at most 255 bytes");
	check_refusal(repeated("cpu_core/", "inv,", 64, "inv/"), "more than 64 terms");
	check_refusal(repeated("", "{", 60000, ""), "do not nest");
}

static void check_round_trip(const struct event *event)
{
	struct event_list again = {};
	char text[512];

	event_describe(event, text, sizeof(text));
	if (event_list_parse(&again, text, &err) || again.nr != 1 ||
	    !event_same(event, again.events))
		fail_msg("'%s' is described as '%s', which is something else", event->label, text);
	event_list_free(&again);
}

static void check_name(void *count, const struct event_name *name)
{
	/* It leaves a term to the user. */
	if (!strcmp(name->name, "cpu_core/open/"))
		return;
	check_round_trip(parse(name->name, 1));
	++*(size_t *)count;
}

static void test_every_listed_name_parses(void **state)
{
	size_t count = 0;

	for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
		event_visit_names(kind, check_name, &count);
	assert_true(count > 60);
}

/* Writes a valid list, and the leader that each of its events should get. */
static size_t random_list(char *text, size_t *leaders)
{
	static const char *const names[][2] = {
		{ "cycles", ":" }, { "cs", ":" }, { "iTLB-loads", ":" }, { "r3c", ":" },
		{ "cpu_core/event=3,inv/", "" }, { "cpu_atom/cycles/", "" }, { "msr/tsc/", "" },
		{ "irq:softirq_entry", ":" }, { "slots", ":" },
	};
	static const char *const modifiers[] = { "u", "k", "uk", "h", "kH", "G", "uG", "I", "GH" };
	size_t count = 0;

	for (size_t items = 1 + chance(4); items--;) {
		size_t members = chance(4), leader = count;

		text = stpcpy(text, members ? "{" : "");
		for (size_t i = 0; i < (members ?: 1); i++) {
			const char *const *name = PICK(names);

			text += sprintf(text, "%s%s", i ? "," : "", name[0]);
			if (chance(2))
				text += sprintf(text, "%s%s", name[1], PICK(modifiers));
			leaders[count++] = leader;
		}
		text = stpcpy(text, members ? "}" : "");
		if (members && chance(2))
			text += sprintf(text, ":%s", PICK(modifiers));
		text = stpcpy(text, items ? "," : "");
	}
	return count;
}

static void test_random_lists_keep_their_groups_and_meaning(void **state)
{
	for (int round = 0; round < 500; round++) {
		size_t leaders[16];
		char text[1024];
		size_t count = random_list(text, leaders);
		const struct event *events = parse(text, count);

		for (size_t i = 0; i < count; i++) {
			assert_int_equal(events[i].leader, leaders[i]);
			check_round_trip(&events[i]);
		}
	}
}

static void test_damaged_lists_are_taken_or_refused_whole(void **state)
{
	size_t refused = 0, rounds = 500;

	for (size_t round = 0; round < rounds; round++) {
		size_t leaders[16];
		char text[1024];

		random_list(text, leaders);
		text[chance(strlen(text))] = PICK("{},/:=' uD\xff");
		parse("cs", 1);
		err.text[0] = '\0';
		if (event_list_parse(&list, text, &err)) {
			assert_true(list.nr == 1 && err.text[0]);
			refused++;
		}
		for (size_t i = 0; i < list.nr; i += event_group_size(&list, i))
			assert_true(list.events[i].leader == i && list.events[i].label[0]);
	}
	assert_in_range(refused, 1, rounds - 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_generic_names),
		cmocka_unit_test(test_modifiers),
		cmocka_unit_test(test_groups),
		cmocka_unit_test(test_pmu_terms),
		cmocka_unit_test(test_hybrid),
		cmocka_unit_test(test_an_alias_that_an_uncore_pmu_has_too),
		cmocka_unit_test(test_tracepoints),
		cmocka_unit_test(test_vendor_names),
		cmocka_unit_test(test_suggestions),
		cmocka_unit_test(test_refusals),
		cmocka_unit_test(test_limits),
		cmocka_unit_test(test_every_listed_name_parses),
		cmocka_unit_test(test_random_lists_keep_their_groups_and_meaning),
		cmocka_unit_test(test_damaged_lists_are_taken_or_refused_whole),
	};

	setenv("LIBPFM_FORCE_PMU", "skl", 1);
	machine_make(hybrid, ARRAY_SIZE(hybrid));
	return hide_remarks(cmocka_run_group_tests(tests, NULL, NULL));
}
