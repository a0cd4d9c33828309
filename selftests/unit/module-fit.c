// SPDX-License-Identifier: GPL-2.0
/* The module's fit and rotation, on a made-up PMU whose counters have constraints. */
#include "shim/world.h"
#include "groups/fit.c"
#include "groups/turns.c"

#define SEEDS	1500

static struct pmu {
	unsigned int nr_counters;
	unsigned int allowed[NR_HARDWARE];	/* the counters that each event may use */
	unsigned int on;			/* a bit for each event */
	unsigned int moves;
} pmu;

static unsigned int events_in(const unsigned long *set)
{
	unsigned int events = 0;

	for (unsigned int event = 0; event < NR_HARDWARE; event++)
		events |= test_bit(EVENT_ID(event), set) << event;
	expect(bitmap_weight(set, CGPERF_MAX_EVENTS) == (unsigned int)__builtin_popcount(events));
	return events;
}

static unsigned int events_of(const struct cgperf_group *group)
{
	unsigned int events = 0;

	for (unsigned int m = 0; m < group->attr->nr_members; m++)
		if (group->attr->members[m].hardware)
			events |= 1 << group->attr->members[m].id / EVENT_ID(1);
	return events;
}

static bool assignable(unsigned int events, unsigned int taken)
{
	if (!events)
		return true;
	for (unsigned int counter = 0; counter < pmu.nr_counters; counter++)
		if ((pmu.allowed[__builtin_ctz(events)] & ~taken) >> counter & 1 &&
		    assignable(events & (events - 1), taken | 1 << counter))
			return true;
	return false;
}

static bool fits(unsigned int events, unsigned int room)
{
	unsigned int nr = __builtin_popcount(events);

	return nr <= room && nr <= pmu.nr_counters && assignable(events, 0);
}

static bool add(void *room, const unsigned long *set)
{
	unsigned int events = events_in(set);

	expect(!(pmu.on & events));
	expect((unsigned int)__builtin_popcount(pmu.on | events) <= *(unsigned int *)room);
	pmu.moves++;
	if (!fits(pmu.on | events, UINT_MAX))
		return false;
	pmu.on |= events;
	return true;
}

static void take_off(void *room, const unsigned long *set)
{
	expect(!(events_in(set) & ~pmu.on));
	pmu.moves++;
	pmu.on &= ~events_in(set);
}

/* Fill the PMU for @kn, from whatever is on it, and return the events picked. */
static unsigned int fill(struct kernfs_node *kn, unsigned int room, unsigned int turn)
{
	static const struct cgperf_pmu_ops ops = { add, take_off };
	struct cgperf_fit fit = { .ops = &ops, .pmu = &room, .capacity = room };
	struct cgperf_merge merge;

	for (unsigned int event = 0; event < NR_HARDWARE; event++)
		if (pmu.on >> event & 1)
			__set_bit(EVENT_ID(event), fit.on);
	cgperf_merge_start(&merge, &world.view, kn);
	cgperf_fit_pinned(&fit, &merge);
	cgperf_fit_flexible(&fit, &merge, turn);
	cgperf_fit_finish(&fit);

	expect(events_in(fit.on) == pmu.on);
	expect(!(events_in(fit.picked) & ~pmu.on));
	expect(!fit.crowded || events_in(fit.picked) == pmu.on);
	return events_in(fit.picked);
}

/* Returns the budget. */
static unsigned int make_machine(unsigned int seed)
{
	make_world(seed, 30);
	pmu = (struct pmu){ .nr_counters = 1 + below(6) };
	for (unsigned int event = 0; event < NR_HARDWARE; event++)
		pmu.allowed[event] = below(4) ? UINT_MAX : 1 + below(63);
	return below(2) ? 64 : 1 + below(6);
}

/* The model: pinned groups, oldest first, each if it fits beside those before. */
static unsigned int pinned_events(const struct kernfs_node *kn, unsigned int room)
{
	unsigned int events = 0;

	for_each_group(group)
		if (applies(group, kn) && group->attr->pinned &&
		    fits(events | events_of(group), room))
			events |= events_of(group);
	return events;
}

static void plans_fit_and_hold_whole_groups(void **state)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		unsigned int room = make_machine(seed);

		for (unsigned int step = 0; step < 10; step++) {
			struct kernfs_node *kn = &world.cgroups[below(world.nr_cgroups)];
			unsigned int picked = fill(kn, room, below(100)), whole = 0;

			expect(fits(pmu.on, room));
			expect(!(pinned_events(kn, room) & ~picked));
			for_each_group(group)
				if (applies(group, kn) && !(events_of(group) & ~picked))
					whole |= events_of(group);
			expect(picked == whole);
		}
	}
}

static void no_group_that_could_fit_starves(void **state)
{
	unsigned int waited = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		unsigned int room = make_machine(seed), turns = 0, first = below(1000);
		struct kernfs_node *kn = &world.cgroups[world.nr_cgroups - 1];
		unsigned int pinned = pinned_events(kn, room), counted[MAX_GROUPS] = {};

		for_each_group(group)
			turns += applies(group, kn) && !group->attr->pinned && events_of(group);
		for (unsigned int turn = first; turn < first + turns; turn++) {
			unsigned int picked = fill(kn, room, turn);

			for_each_group(group)
				counted[group - world.groups] += !(events_of(group) & ~picked);
		}
		for_each_group(group) {
			if (!turns || !applies(group, kn) || group->attr->pinned ||
			    !fits(pinned | events_of(group), room))
				continue;
			expect(counted[group - world.groups]);
			waited += counted[group - world.groups] < turns;
		}
	}
	assert_true(waited > 500);
}

static void nothing_moves_while_everything_fits(void **state)
{
	unsigned int tried = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		unsigned int room = make_machine(seed), wanted = 0;
		struct kernfs_node *kn = &world.cgroups[world.nr_cgroups - 1];

		for_each_group(group)
			wanted |= applies(group, kn) ? events_of(group) : 0;
		if (!wanted || !fits(wanted, room))
			continue;
		expect(fill(kn, room, 0) == wanted);
		pmu.moves = 0;
		expect(fill(kn, room, 1) == wanted);
		expect(!pmu.moves);
		tried++;
	}
	assert_true(tried > 50);
}

/* Some cgroups run in every turn, short of counters unless they lead; the rest ran once. */
static void busy_cgroups_lead_equally_and_idle_ones_leave(void **state)
{
	for (unsigned int seed = 0; seed < 200; seed++) {
		unsigned int led[MAX_CGROUPS] = {}, busy;
		struct cgperf_turns turns = {};

		make_world(seed, 0);
		busy = 1 + below(world.nr_cgroups);
		turns.turn = UINT32_MAX - below(500);
		for (unsigned int i = 0; i < world.nr_cgroups; i++)
			cgperf_turns_note(&turns, &world.cgroups[i], true);

		for (unsigned int turn = 0; turn < 200 + 5 * busy; turn++) {
			for (unsigned int i = 0; i < busy; i++)
				cgperf_turns_note(&turns, &world.cgroups[i],
						  turns.queue[0].anchor != &world.cgroups[i]);
			cgperf_turns_advance(&turns);
			led[turns.queue[0].anchor - world.cgroups] += turn >= 200;
		}
		expect(turns.nr == busy);
		for (unsigned int i = 0; i < busy; i++)
			expect(led[i] == 5);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plans_fit_and_hold_whole_groups),
		cmocka_unit_test(no_group_that_could_fit_starves),
		cmocka_unit_test(nothing_moves_while_everything_fits),
		cmocka_unit_test(busy_cgroups_lead_equally_and_idle_ones_leave),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
