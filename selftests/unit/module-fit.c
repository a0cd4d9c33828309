// SPDX-License-Identifier: GPL-2.0
/* The module's fit and queue, on a made-up PMU whose counters have constraints. */
#include "shim/world.h"
#include "groups/fit.c"
#include "groups/queue.c"

#define SEEDS	1500

static struct pmu {
	unsigned int nr_counters;
	unsigned int allowed[NR_HARDWARE];	/* the counters that each event may use */
	unsigned int on;			/* a bit for each event */
	unsigned int moves, refusals;
	struct cgperf_capacity capacity;
} pmu;

static unsigned int events_in(const unsigned long *set)
{
	unsigned int events = 0;

	for (unsigned int event = 0; event < NR_HARDWARE; event++)
		events |= test_bit(EVENT_ID(event), set) << event;
	expect(bitmap_weight(set, CGPERF_MAX_EVENTS) == (unsigned int)__builtin_popcount(events));
	return events;
}

static unsigned int events_of(const struct cgperf_group_list *group)
{
	unsigned int events = 0;

	for (unsigned int m = 0; m < group->groups->nr_members; m++)
		if (group->groups->members[m].hardware)
			events |= 1 << group->groups->members[m].id / EVENT_ID(1);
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

static bool put_on(void *unused, const unsigned long *set)
{
	unsigned int events = pmu.on | events_in(set), nr = __builtin_popcount(events);

	if (events == pmu.on)
		return true;
	pmu.moves++;
	if (!fits(events, pmu.capacity.limit)) {
		pmu.refusals++;
		return false;
	}
	pmu.on = events;
	if (nr > pmu.capacity.general)
		pmu.capacity.general = nr;
	return true;
}

static bool keep_only(void *unused, const unsigned long *set)
{
	bool any = pmu.on & ~events_in(set);

	pmu.moves += any;
	pmu.on &= events_in(set);
	return any;
}

/* Fill the PMU for @kn, from whatever is on it, and return the events picked. */
static unsigned int fill(struct kernfs_node *kn, unsigned int turn, bool probe_capacity)
{
	static const struct cgperf_pmu_ops ops = { put_on, keep_only };
	struct cgperf_fit fit = {
		.ops = &ops,
		.view = &world.view,
		.capacity = &pmu.capacity,
		.probe_capacity = probe_capacity,
	};

	cgperf_fit_pinned(&fit, demand_for(kn));
	cgperf_fit_flexible(&fit, demand_for(kn), turn);
	expect(!(events_in(fit.picked) & ~pmu.on));
	return events_in(fit.picked);
}

/* Returns max_counters. */
static unsigned int make_machine(unsigned int seed)
{
	make_world(seed, 30);
	pmu = (struct pmu){ .nr_counters = 1 + below(6) };
	for (unsigned int event = 0; event < NR_HARDWARE; event++)
		pmu.allowed[event] = below(4) ? UINT_MAX : 1 + below(63);
	pmu.capacity.limit = below(2) ? 64 : 1 + below(6);
	pmu.capacity.general = pmu.nr_counters;
	return pmu.capacity.limit;
}

/* The model: pinned groups, oldest first, each if it fits beside those before. */
static unsigned int pinned_events(const struct kernfs_node *kn, unsigned int room)
{
	unsigned int events = 0;

	for_each_group(group)
		if (applies(group, kn) && group->groups->pinned &&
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
			unsigned int picked = fill(kn, below(100), !below(4)), whole = 0;

			expect(fits(pmu.on, room));
			expect(!(pinned_events(kn, room) & ~picked));
			for_each_group(group)
				if (applies(group, kn) && !(events_of(group) & ~picked))
					whole |= events_of(group);
			expect(picked == whole);
		}
	}
}

static unsigned int flexible_groups(struct kernfs_node *kn)
{
	const struct cgperf_demand *demand = demand_for(kn);
	unsigned int nr = 0;

	for (unsigned int i = 0; i < demand->nr; i++)
		nr += !demand->groups[i]->pinned && demand->groups[i]->nr_hardware &&
		      cgperf_in_view(&world.view, demand->groups[i]);
	return nr;
}

/* Of N groups, each that could fit counts in each round of N turns. Returns how many had to wait. */
static unsigned int check_shares(struct kernfs_node *kn, unsigned int room)
{
	unsigned int turns = flexible_groups(kn), first = below(1000) * turns, waited = 0;
	unsigned int counted[MAX_GROUPS] = {}, pinned = pinned_events(kn, room);

	for (unsigned int turn = first; turn < first + turns; turn++) {
		unsigned int picked = fill(kn, turn, false);

		for_each_group(group)
			counted[group - world.groups] += !(events_of(group) & ~picked);
	}
	for_each_group(group) {
		if (!turns || !applies(group, kn) || group->groups->pinned ||
		    !fits(pinned | events_of(group), room))
			continue;
		expect(counted[group - world.groups]);
		waited += counted[group - world.groups] < turns;
	}
	return waited;
}

static void no_group_that_could_fit_starves(void **state)
{
	unsigned int waited = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		unsigned int room = make_machine(seed);

		waited += check_shares(&world.cgroups[world.nr_cgroups - 1], room);
	}
	assert_true(waited > 500);
}

/* Other users take counters and give them back, and no turn probes the capacity. */
static void shares_follow_the_room_that_others_leave(void **state)
{
	unsigned int waited = 0;

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		unsigned int room = make_machine(seed);
		struct kernfs_node *kn = &world.cgroups[world.nr_cgroups - 1];

		pmu.nr_counters = 6;
		if (pinned_events(kn, room))
			continue;
		pmu.capacity.general = 0;
		for (unsigned int change = 0; change < 6; change++) {
			pmu.nr_counters = below(7);
			pmu.on = 0;
			waited += check_shares(kn, room);
		}
	}
	assert_true(waited > 500);
}

/* As on Intel: three more counters, which serve none of these events. */
static void counters_kept_for_other_events_are_not_tried(void **state)
{
	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		make_machine(seed);
		memset(pmu.allowed, 0xff, sizeof(pmu.allowed));
		pmu.capacity.fixed_counters = 7;
		for (unsigned int turn = 0; turn < 10; turn++) {
			pmu.refusals = 0;
			pmu.on = 0;
			fill(&world.cgroups[world.nr_cgroups - 1], turn, false);
			/* Only the group that leads may be too large. */
			expect(pmu.refusals <= 1);
		}
	}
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
		expect(fill(kn, 0, false) == wanted);
		pmu.moves = 0;
		expect(fill(kn, 1, false) == wanted);
		expect(!pmu.moves);
		tried++;
	}
	assert_true(tried > 50);
}

#define MAX_DEMANDS	500

/* One demand for each cgroup, as far as the queue can tell. */
static struct cgperf_demand *numbered(unsigned int number)
{
	static _Alignas(struct cgperf_demand) char all[MAX_DEMANDS][sizeof(struct cgperf_demand)];
	struct cgperf_demand *demand = (struct cgperf_demand *)all[number];

	demand->number = number + 1;
	return demand;
}

/*
 * Some cgroups run in every turn, in any order. Of those, some are short of counters unless
 * they lead, and the others never are. The rest ran once.
 */
static void check_queue(unsigned int nr_short, unsigned int nr_busy, unsigned int nr)
{
	unsigned int led[MAX_DEMANDS] = {}, rounds[MAX_DEMANDS] = {}, settled = 2 * nr + 10;
	struct cgperf_queue queue = {};
	u32 turn = UINT32_MAX - below(500);

	for (unsigned int i = 0; i < nr; i++)
		cgperf_queue_note(&queue, numbered(i), true, turn);

	for (unsigned int n = 0; n < settled + 3 * nr_short; n++) {
		unsigned int first = below(nr_busy), leader;

		for (unsigned int i = 0; i < nr_busy; i++) {
			unsigned int runs = (first + i) % nr_busy;

			cgperf_queue_note(&queue, numbered(runs), runs < nr_short &&
					  queue.leader.demand != numbered(runs), turn);
		}
		cgperf_queue_advance(&queue, NULL, turn++);
		if (n < settled)
			continue;
		leader = queue.leader.demand->number - 1;
		led[leader]++;
		rounds[leader] |= 1 << queue.round % 3;
	}
	for (unsigned int i = 0; i < queue.nr; i++)
		expect(queue.others[i].demand->number <= nr_busy);
	/* Each leads equally often, and each time with the next of its own groups. */
	for (unsigned int i = 0; i < nr_short; i++)
		expect(led[i] == 3 && rounds[i] == 7);
}

/* Both run and one waits, so only the leader's use of its counters can hold the lead. */
static void a_leader_that_is_running_keeps_the_lead_once(void **state)
{
	struct cgperf_demand *first = numbered(0), *second = numbered(1);
	struct cgperf_queue queue = {};

	cgperf_queue_note(&queue, first, true, 0);
	assert_true(cgperf_queue_advance(&queue, NULL, 0));
	for (u32 turn = 1; turn <= 2; turn++) {
		cgperf_queue_note(&queue, second, true, turn);
		cgperf_queue_note(&queue, first, false, turn);
		assert_int_equal(cgperf_queue_advance(&queue, first, turn), turn == 2);
	}
	assert_ptr_equal(queue.leader.demand, second);
}

static void hundreds_of_cgroups_lead_equally_and_idle_ones_leave(void **state)
{
	for (unsigned int seed = 0; seed < 24; seed++) {
		unsigned int nr, nr_busy;

		make_world(seed, 0);
		nr = 2 + below(seed % 3 ? 70 : MAX_DEMANDS - 2);
		nr_busy = 2 + below(nr - 1);
		check_queue(2 + below(nr_busy - 1), nr_busy, nr);
	}
	check_queue(300, 400, MAX_DEMANDS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plans_fit_and_hold_whole_groups),
		cmocka_unit_test(no_group_that_could_fit_starves),
		cmocka_unit_test(nothing_moves_while_everything_fits),
		cmocka_unit_test(shares_follow_the_room_that_others_leave),
		cmocka_unit_test(counters_kept_for_other_events_are_not_tried),
		cmocka_unit_test(a_leader_that_is_running_keeps_the_lead_once),
		cmocka_unit_test(hundreds_of_cgroups_lead_equally_and_idle_ones_leave),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
