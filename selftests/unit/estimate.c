// SPDX-License-Identifier: GPL-2.0
/* Seeded work, turns and snapshots go through the scaling, and are compared with the truth. */
#include "fake/exporter.h"

#define SEEDS	60

/* A PMU with @room for some of its @groups. The event is in group 0. */
static struct {
	unsigned int groups, room, turn, start;
	double left;
	bool long_turns;
} pmu;

/* A burst of work has a head, a middle and a tail. */
struct shape {
	double ns[3], rate[3];
};

static void make_pmu(unsigned int groups, unsigned int room)
{
	pmu = (typeof(pmu)){ .groups = groups, .room = room };
}

static void make_any_pmu(void)
{
	unsigned int groups = between(2, 5);

	make_pmu(groups, between(1, groups));
}

/* With no @cgroup, the time is somebody else's. */
static void pass(struct cgroup *cgroup, double ns, double rate)
{
	while (ns > 0) {
		if (pmu.left <= 0) {
			pmu.left = between(2 * MS, 6 * MS) * (pmu.long_turns ? world.run->turn_factor : 1);
			if (!(++pmu.turn % pmu.groups))
				pmu.start = between(0, pmu.groups);
		}

		double step = fmin(ns, pmu.left);

		if (cgroup)
			work(cgroup, step, rate, (pmu.turn + pmu.start) % pmu.groups < pmu.room);
		pmu.left -= step;
		ns -= step;
	}
}

/* Most of its events are at its ends, or else in its middle. */
static struct shape make_shape(double shortest, double longest)
{
	double ns = shortest * pow(longest / shortest, between(0, 1));
	double head = between(0.03, 0.2), tail = between(0.03, 0.2), ends = pow(10, between(-1, 2));

	return (struct shape){ { ns * head, ns * (1 - head - tail), ns * tail }, { ends, 1, ends } };
}

static void burst(struct cgroup *cgroup, const struct shape *shape)
{
	pass(NULL, between(0, 20 * MS), 0);
	for (size_t i = 0; i < 3; i++)
		pass(cgroup, shape->ns[i], shape->rate[i]);
}

static u64 total(const struct cgroup *cgroup)
{
	const struct path *path = path_of(cgroup);
	u64 sum = 0;

	for (size_t i = 0; path && i < path->nr_cpus; i++)
		sum += path->cpus[i] ? path->cpus[i]->total : 0;
	return sum;
}

/* Errors as shares of the truth. */
struct errors {
	double sum, squares, count;
};

static void add_error(struct errors *errors, double got, double truth)
{
	errors->sum += got / truth - 1;
	errors->squares += pow(got / truth - 1, 2);
	errors->count++;
}

static double bias(const struct errors *errors)
{
	return errors->sum / errors->count;
}

static double spread(const struct errors *errors)
{
	return sqrt(errors->squares / errors->count);
}

/* What scaling once gives, as stat does at its end. No total that is read meanwhile can beat it. */
static double scaled_once(const struct cgroup *cgroup)
{
	return cgroup->values[COUNT] * cgroup->values[ENABLED] / cgroup->values[RUNNING];
}

/* Checks what must hold of every interval. */
static void checked_snapshot(struct cgroup *cgroup)
{
	const struct view view = { SCOPE_INCLUSIVE, SPAN_INTERVAL };
	u64 before = total(cgroup);

	take_snapshot();

	struct reading reading = node_read(cgroup->node, &cgroup->node->whole, 0, view);

	assert_true(total(cgroup) >= before + reading.count);
	if (reading.running == reading.enabled)
		assert_int_equal(total(cgroup), before + reading.count);
	if (!reading.running && reading.enabled && cgroup->values[RUNNING])
		assert_true(total(cgroup) > before);
	run_mark(world.run);
}

/* A cgroup has two kinds of burst, from 0.2 to 200 ms, and a snapshot follows most of them. */
static void totals_of_bursts_have_no_bias_and_close_in(void **state)
{
	struct errors early = {}, late = {}, best = {};

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		struct cgroup *root = begin_world(seed, seed % 2 ? SPLIT_CPU : SPLIT_NONE);
		struct cgroup *cgroup = make_cgroup(root);
		struct shape shapes[] = { make_shape(0.2 * MS, 200 * MS), make_shape(0.2 * MS, 200 * MS) };
		double first = between(0.5, 1), scraped = between(0.5, 1.5);

		run_expect_reads(world.run, *(u64 *)*state);
		make_any_pmu();
		pmu.long_turns = true;
		for (int i = 1; i <= 3000; i++) {
			burst(cgroup, &shapes[between(0, 1) > first]);
			if (between(0, 1) < scraped || i == 200 || i == 3000)
				checked_snapshot(cgroup);
			if (i == 200) {
				add_error(&early, total(cgroup), cgroup->truth);
				add_error(&best, scaled_once(cgroup), cgroup->truth);
			}
		}
		add_error(&late, total(cgroup), cgroup->truth);
		assert_near(total(cgroup), cgroup->truth, 0.08);
		assert_int_equal(total(root), total(cgroup));
		end_world();
	}
	assert_near(1 + bias(&early), 1, 0.02);
	assert_near(1 + bias(&late), 1, 0.01);
	assert_true(spread(&early) < 1.25 * spread(&best));
	assert_true(spread(&late) < spread(&early) / 2);
}

/* Each job has a pod of its own, beside a service that counts at quite another rate. */
static void brief_jobs_add_up_and_none_has_done_nothing(void **state)
{
	struct errors errors = {}, best = {};

	for (unsigned int seed = 0; seed < SEEDS; seed++) {
		struct cgroup *root = begin_world(seed, seed % 2 ? SPLIT_CPU : SPLIT_NONE);
		struct cgroup *service = make_cgroup(root), all = {};
		struct shape shape = make_shape(0.2 * MS, 60 * MS);
		double scraped = pow(10, between(-2, 0)), sum = 0;

		run_expect_reads(world.run, *(u64 *)*state);
		make_any_pmu();
		pass(service, 100 * MS, 3);
		for (int i = 0; i < 150; i++) {
			burst(make_cgroup(make_cgroup(root)), &shape);
			pass(service, 10 * MS, 3);
			if (between(0, 1) < scraped)
				snapshot();
		}
		snapshot();
		for (struct cgroup *job = service + 2; job < root + world.nr_cgroups; job += 2) {
			assert_true(total(job) > 0);
			assert_int_equal(total(job - 1), total(job));
			if (job->values[RUNNING] == job->values[ENABLED])
				assert_int_equal(total(job), llround(job->truth));
			sum += total(job);
			all.truth += job->truth;
			for (size_t i = 0; i < VALUES; i++)
				all.values[i] += job->values[i];
		}
		assert_int_equal(total(root), sum + total(service));
		assert_near(total(service), service->truth, 0.001);
		add_error(&errors, sum, all.truth);
		add_error(&best, scaled_once(&all), all.truth);
		end_world();
	}
	assert_near(1 + bias(&errors), 1, 0.02);
	assert_true(spread(&errors) < 1.25 * spread(&best));
}

/* Returns the estimate of an interval that has these ns with and without a counter. */
static struct estimate interval(struct cgroup *cgroup, double running, double missed, double rate)
{
	work(cgroup, running, rate, true);
	work(cgroup, missed, rate, false);
	take_snapshot();

	struct estimate estimate = node_estimate(cgroup->node, &cgroup->node->whole, 0, SCOPE_OWN);

	run_mark(world.run);
	return estimate;
}

static void a_sliver_does_not_stand_for_a_burst(void **state)
{
	struct cgroup *root = begin_world(0, SPLIT_NONE), *cgroup = make_cgroup(root);

	interval(cgroup, 100 * MS, 0, 1);
	work(cgroup, 0.001 * MS, 100, true);
	assert_near(interval(cgroup, 0, 5 * MS, 1).count, 5.1 * MS, 0.05);

	cgroup = make_cgroup(root);
	work(cgroup, 0.001 * MS, 100, true);
	assert_near(interval(cgroup, 0, 5 * MS, 1).count, 5.1 * MS, 0.05);
	end_world();
}

static void a_change_of_rate_shows_at_once_where_it_was_measured(void **state)
{
	struct cgroup *cgroup = make_cgroup(begin_world(0, SPLIT_NONE));

	for (int i = 0; i < 100; i++) {
		double running = between(20 * MS, 40 * MS), rate = i / 10 % 2 ? 0.01 : 1;

		assert_near(interval(cgroup, running, 100 * MS - running, rate).count, 100 * MS * rate,
			    running < 32 * MS ? 0.04 : 1e-4);
	}
	end_world();
}

static void without_counters_a_total_goes_on_at_its_last_rate(void **state)
{
	struct cgroup *cgroup = make_cgroup(begin_world(0, SPLIT_NONE));

	interval(cgroup, 5000 * MS, 100 * MS, 7);
	interval(cgroup, 5000 * MS, 0, 2);
	assert_true(interval(cgroup, 0, 500 * MS, 2).known);
	for (int i = 0; i < 240; i++)
		assert_false(interval(cgroup, 0, 15000 * MS, 2).known);
	assert_near(total(cgroup), cgroup->truth, 1e-9);
	/* The hour is not priced again. */
	assert_int_equal(interval(cgroup, 5000 * MS, 10000 * MS, 9).count, 9 * 15000 * MS);
	end_world();
}

static void what_was_never_measured_is_unknown(void **state)
{
	struct cgroup *root = begin_world(0, SPLIT_NONE), *cgroup = make_cgroup(root);

	snapshot();
	assert_false(tally_is_unknown(path_of(cgroup)->cpus[0]));
	assert_false(interval(cgroup, 0, MS, 1).known);
	assert_true(tally_is_unknown(path_of(cgroup)->cpus[0]));
	assert_true(tally_is_unknown(path_of(root)->cpus[0]));
	interval(cgroup, MS, MS, 1);
	assert_false(tally_is_unknown(path_of(cgroup)->cpus[0]));
	assert_int_equal(total(cgroup), 3 * MS);
	end_world();
}

static void idle_is_scaled_apart(void **state)
{
	struct cgroup *root = begin_world(0, SPLIT_NONE);

	memcpy(root->idle, (double[]){ 1000 * MS, 100 * MS, 100 }, sizeof(root->idle));
	assert_int_equal(interval(root, 100 * MS, 0, 1).count, 100 * MS + 1000);
	root->idle[ENABLED] += 1000 * MS;
	assert_int_equal(interval(root, 0, 100 * MS, 1).count, 100 * MS + 1000);
	end_world();
}

static void a_total_stops_at_the_largest_number(void **state)
{
	struct cgroup *root = begin_world(0, SPLIT_NONE);

	assert_int_equal(interval(root, 40 * MS, 0, 1e11).count, 4e18);
	interval(root, 0, 400 * MS, 1e11);
	assert_int_equal(total(root), ~0ULL);
	end_world();
}

int main(void)
{
	/* A run that is seldom read has longer turns, unless cgroups are being made. */
	u64 often = NSEC_PER_SEC, seldom = 10 * NSEC_PER_SEC;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(totals_of_bursts_have_no_bias_and_close_in, &often),
		cmocka_unit_test_prestate(totals_of_bursts_have_no_bias_and_close_in, &seldom),
		cmocka_unit_test_prestate(brief_jobs_add_up_and_none_has_done_nothing, &often),
		cmocka_unit_test_prestate(brief_jobs_add_up_and_none_has_done_nothing, &seldom),
		cmocka_unit_test(a_sliver_does_not_stand_for_a_burst),
		cmocka_unit_test(a_change_of_rate_shows_at_once_where_it_was_measured),
		cmocka_unit_test(without_counters_a_total_goes_on_at_its_last_rate),
		cmocka_unit_test(what_was_never_measured_is_unknown),
		cmocka_unit_test(idle_is_scaled_apart),
		cmocka_unit_test(a_total_stops_at_the_largest_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
