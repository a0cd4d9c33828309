// SPDX-License-Identifier: GPL-2.0
/*
 * The checks of cgperf selftest. In each, two workers take turns on one CPU, and
 * the second does twice the work of the first, so a count that is charged to the
 * wrong cgroup shows.
 */
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/syscall.h>

#include "cmd/selftest/checks.h"
#include "event/parse.h"
#include "run/run.h"

#define ROUNDS			20
#define ROUND_FAULTS		500
#define ROUND_INSTRUCTIONS	5000000

/* NUMA balancing and reclaim add a few faults. */
#define FAULTS_TOLERANCE	0.01
/* Taking an order adds some instructions, and on x86 each interrupt adds one. */
#define EXACT_TOLERANCE		0.001
/* Scaling assumes an even speed, which an SMT sibling or a new clock rate upsets. */
#define SCALED_TOLERANCE	0.15
/* Moving the counters takes part of each slice, and in a virtual machine a large part. */
#define SWAPPED_COVERAGE	0.9
/* A scaled count needs many turns on the PMU to settle. */
#define TURNS			64
/* No PMU has this many counters. */
#define MAX_GROUP		64

/* A session in which each of the first workers' cgroups has a group of its own. */
struct trial {
	struct event_list events;
	struct cpu_list cpus;
	struct run *run;
	u64 rounds;
};

static void __printf(4, 5) say(struct selftest *test, enum verdict verdict, const char *check,
			       const char *format, ...)
{
	static const char *const words[] = { [PASS] = "PASS", [FAIL] = "FAIL", [SKIP] = "SKIP" };
	va_list args;

	test->verdicts[verdict]++;
	printf("%s  %-22s", words[verdict], check);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	fflush(stdout);
}

static enum verdict pass_if(bool right)
{
	return right ? PASS : FAIL;
}

static double error_of(u64 count, u64 truth)
{
	return ((double)count - truth) / truth;
}

static double coverage(struct reading reading)
{
	return reading.enabled ? (double)reading.running / reading.enabled : 0;
}

static int take_cpu(void *ctx, const struct reply *reply)
{
	struct reply_cpu *cpu = ctx;

	if (reply->type == CGPERF_A_CPU && reply->cpu.id == cpu->id)
		*cpu = reply->cpu;
	return 0;
}

/* The numbers are of all sessions, and are zero if none counts on the CPU. */
static int read_cpu(const struct selftest *test, struct reply_cpu *cpu)
{
	struct client *client = client_connect();

	*cpu = (struct reply_cpu){ .id = test->cpu };

	int ret = client ? client_dump(client, CGPERF_CMD_GET_CPUS, take_cpu, cpu) : -1;

	client_close(client);
	return ret;
}

/*
 * Only instructions have a known count on every CPU, so a group is made of copies
 * of one event. Equal events would share a counter. The copies therefore differ in
 * the top byte of their config, which the CPUs' drivers ignore.
 */
static int trial_start(struct trial *trial, struct selftest *test, const char *name,
		       size_t nr_groups, size_t size)
{
	struct event_error err;

	*trial = (struct trial){ .cpus = { &test->cpu, 1 } };
	for (size_t i = 0; i < nr_groups * size; i++) {
		if (event_list_parse(&trial->events, name, &err))
			return pr_err("%s", err.text);
		trial->events.events[i].leader = i - i % size;
		if (trial->events.events[i].type != PERF_TYPE_SOFTWARE)
			trial->events.events[i].config |= (u64)(i + 1) << 56;
	}
	trial->run = run_new(&trial->events, &trial->cpus, SPLIT_NONE);
	for (size_t group = 0; group < nr_groups; group++) {
		const struct worker *worker = &test->workers[group];
		bool chosen[2 * MAX_GROUP] = {};

		memset(chosen + group * size, true, size);
		run_add_target(trial->run,
			       &(struct target_spec){ worker->cgroup, worker->dir, false, chosen });
	}
	if (run_start(trial->run))
		return -1;
	return trial->run->counters[0].supported ? 0 : pr_err("the module cannot count '%s'", name);
}

/* The first worker does @amount in each round, for at least @duration ns. */
static int trial_work(struct trial *trial, const struct selftest *test, enum work work, u64 amount,
		      u64 duration)
{
	for (u64 end = monotonic_ns() + duration;
	     trial->rounds < ROUNDS || monotonic_ns() < end; trial->rounds++)
		if (worker_run(&test->workers[0], work, amount, test->signals) ||
		    worker_run(&test->workers[1], work, 2 * amount, test->signals))
			return -1;
	return run_read(trial->run);
}

static struct reading trial_read(const struct trial *trial, size_t group, size_t event)
{
	const struct node *node = trial->run->targets[group]->root;

	return node_read(node, &node->whole, event, (struct view){ SCOPE_INCLUSIVE, SPAN_TOTAL });
}

static void trial_end(struct trial *trial)
{
	run_free(trial->run);
	event_list_free(&trial->events);
}

/* Returns a descriptor, or a negative errno. The counter is pinned, so it is never scaled. */
static int perf_open(const struct event *event, pid_t pid)
{
	struct perf_event_attr attr = event_attr(event);

	attr.pinned = 1;

	int fd = syscall(SYS_perf_event_open, &attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static void compare_with_perf(struct selftest *test, const char *check, int fd, u64 count,
			      double tolerance)
{
	u64 theirs = 0;

	if (fd < 0)
		say(test, SKIP, check, "perf_event_open: %s", strerror(-fd));
	else if (read(fd, &theirs, sizeof(theirs)) != sizeof(theirs))
		say(test, SKIP, check, "no counter was free for perf_event_open");
	else
		say(test, pass_if(fabs(error_of(count, theirs)) <= tolerance), check,
		    "%llu against perf's %llu (%+.3f%%, limit %g%%)", count, theirs,
		    100 * error_of(count, theirs), 100 * tolerance);
}

static const struct known_work {
	const char *check, *perf_check;
	u64 amount;
	double tolerance;
} known[] = {
	[WORK_FAULTS] = { "faults", "faults, perf", ROUND_FAULTS, FAULTS_TOLERANCE },
	[WORK_INSTRUCTIONS] = { "instructions", "instructions, perf", ROUND_INSTRUCTIONS,
				EXACT_TOLERANCE },
};

static void judge_count(struct selftest *test, const struct known_work *work,
			struct reading reading, int perf)
{
	u64 truth = ROUNDS * work->amount, count = reading_scaled(reading);
	/* Other sessions may have made the event take turns. */
	bool whole = fabs(error_of(reading.count, truth)) <= work->tolerance ||
		     coverage(reading) > 1 - work->tolerance;
	double tolerance = whole ? work->tolerance : SCALED_TOLERANCE;

	if (whole)
		count = reading.count;
	if (reading_counted(reading))
		say(test, pass_if(fabs(error_of(count, truth)) <= tolerance), work->check,
		    "%llu of %llu%s (%+.3f%%, limit %g%%)", count, truth, whole ? "" : ", scaled",
		    100 * error_of(count, truth), 100 * tolerance);
	else
		say(test, FAIL, work->check, "not counted: no counter was free");
	compare_with_perf(test, work->perf_check, perf, count, tolerance);
}

static int check_count(struct selftest *test, enum work work, const char *event)
{
	struct trial trial;
	int ret = trial_start(&trial, test, event, 1, 1);
	int perf = ret ? -1 : perf_open(trial.events.events, test->workers[0].pid);

	ret = ret ?: trial_work(&trial, test, work, known[work].amount, 0);
	if (!ret)
		judge_count(test, &known[work], trial_read(&trial, 0, 0), perf);
	if (perf >= 0)
		close(perf);
	trial_end(&trial);
	return ret;
}

/*
 * Finds the largest group that fits beside the PMU's other users, by trying each
 * size. @fast is how many of its counters the module reads from their registers.
 */
static int fill_pmu(struct selftest *test, const char *event, size_t *size, u32 *fast)
{
	for (*size = 0; *size < MAX_GROUP; ++*size) {
		struct reply_cpu before, cpu;
		struct trial trial;

		if (read_cpu(test, &before))
			return -1;

		int ret = trial_start(&trial, test, event, 1, *size + 1) ?: read_cpu(test, &cpu);

		trial_end(&trial);
		if (ret || cpu.way != CGPERF_WAY_FIXED)
			return ret;
		*fast = cpu.fast - before.fast;
	}
	return 0;
}

static void judge_groups(struct selftest *test, const struct trial *trial, size_t size,
			 bool swapped)
{
	double tolerance = swapped ? EXACT_TOLERANCE : SCALED_TOLERANCE, worst = 0, covered[2];

	for (size_t i = 0; i < 2 * size; i++) {
		size_t group = i / size;
		struct reading reading = trial_read(trial, group, i);
		double error = error_of(swapped ? reading.count : reading_scaled(reading),
					(group + 1) * trial->rounds * ROUND_INSTRUCTIONS);

		covered[group] = coverage(reading);
		if (fabs(error) > fabs(worst))
			worst = error;
	}
	say(test, pass_if(fabs(worst) <= tolerance &&
			  (!swapped || fmin(covered[0], covered[1]) >= SWAPPED_COVERAGE)),
	    "two groups", "%zu events each, %s, on for %.1f%% and %.1f%% (%+.3f%%, limit %g%%)",
	    size, swapped ? "swapped" : "scaled", 100 * covered[0], 100 * covered[1], 100 * worst,
	    100 * tolerance);
}

static int check_groups(struct selftest *test, const char *event, size_t size)
{
	struct reply_cpu cpu;
	struct trial trial;
	u64 turn_us = 0;

	sysfs_read_u64(&turn_us, "module/cgperf/parameters/rotate_us");

	int ret = trial_start(&trial, test, event, 2, size) ?: read_cpu(test, &cpu) ?:
		  trial_work(&trial, test, WORK_INSTRUCTIONS, ROUND_INSTRUCTIONS,
			     cpu.way == CGPERF_WAY_TIMER ? TURNS * turn_us * 1000 : 0);

	if (!ret && cpu.way == CGPERF_WAY_FIXED)
		say(test, SKIP, "two groups", "both groups of %zu events fit on the PMU", size);
	else if (!ret)
		judge_groups(test, &trial, size, cpu.way == CGPERF_WAY_SWITCH);
	trial_end(&trial);
	return ret;
}

static bool has_fast_read(const char *pmu)
{
	return !strcmp(pmu, "cpu") || !strcmp(pmu, "cpu_core") || !strcmp(pmu, "cpu_atom") ||
	       !strncmp(pmu, "armv8_", 6) || !strncmp(pmu, "armv9_", 6);
}

/* The module falls back on the driver if a register disagrees with it, so no count shows that. */
static void check_fast_read(struct selftest *test, size_t size, u32 fast)
{
	char *enabled = sysfs_read("module/cgperf/parameters/fast_read");

	if (!enabled || *enabled != 'Y')
		say(test, SKIP, "fast read", "the parameter fast_read is off");
	else if (!has_fast_read(test->pmu->name))
		say(test, SKIP, "fast read", "the module has none for %s", test->pmu->name);
	else
		say(test, pass_if(fast == size), "fast read",
		    "%u of %zu counters are read from their registers%s", fast, size,
		    fast == size ? "" : "; the module rejected that read for the rest");
	free(enabled);
}

/* Skips the hardware checks from number @first on. */
static int skip_from(struct selftest *test, size_t first, const char *reason)
{
	static const char *const checks[] = {
		"instructions", "instructions, perf", "two groups", "fast read",
	};

	for (size_t i = first; i < ARRAY_SIZE(checks); i++)
		say(test, SKIP, checks[i], "%s", reason);
	return 0;
}

static int check_hardware(struct selftest *test, const char *event)
{
	size_t size = 0;
	u32 fast = 0;

	if (check_count(test, WORK_INSTRUCTIONS, event) || fill_pmu(test, event, &size, &fast))
		return -1;
	if (!size)
		return skip_from(test, 2, "other users leave no counter free");
	if (check_groups(test, event, size))
		return -1;
	check_fast_read(test, size, fast);
	return 0;
}

int checks_run(struct selftest *test)
{
	static const char *const aliases[] = { "instructions", "inst_retired" };

	/* A worker's first order also faults in its code and its stack. */
	if (worker_run(&test->workers[0], WORK_FAULTS, 1, test->signals) ||
	    check_count(test, WORK_FAULTS, "page-faults"))
		return -1;
	if (!test->pmu)
		return skip_from(test, 0, "the CPU has no PMU");

	/* The PMU's own name for the event picks the right one on a hybrid machine. */
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		char event[2 * EVENT_MAX_NAME];

		snprintf(event, sizeof(event), "%s/%s/u", test->pmu->name, aliases[i]);
		if (sysfs_exists(SYSFS_PMUS "/%s/events/%s", test->pmu->name, aliases[i]))
			return check_hardware(test, event);
	}
	return skip_from(test, 0, "the PMU does not count instructions");
}
