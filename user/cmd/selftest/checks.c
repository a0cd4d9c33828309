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
#include <sys/param.h>
#include <sys/syscall.h>

#include "cmd/selftest/checks.h"
#include "cmd/selftest/trial.h"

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
/* Rounds of a few instructions make many switches in this time. */
#define SWITCHING_NS		(100 * NSEC_PER_MSEC)
/* A leak would add to a rare event in every round. It may count once in this many. */
#define ROUNDS_PER_STRAY	100
/* Rounds of this many instructions switch about as often as a busy server does. */
#define COST_INSTRUCTIONS	200000

#define NO_COUNTER		"other users leave no counter free"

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
	int ret = trial_start(&trial, test, event, NULL, 1);
	int perf = ret ? -1 : perf_open(trial.events.events, test->workers[0].pid);

	ret = ret ?: trial_work(&trial, test, work, known[work].amount, 0);
	if (!ret)
		judge_count(test, &known[work], trial_read(&trial, 0), perf);
	if (perf >= 0)
		close(perf);
	trial_end(&trial);
	return ret;
}

static bool beside_other_sessions(const struct trial *trial)
{
	return trial->before.wanted > trial->events.nr;
}

/* The length of @count turns in ns, if the trial's groups may take turns; or else 0. */
static u64 time_for_turns(const struct trial *trial, unsigned int count)
{
	u64 turn_us = 0;

	sysfs_read_u64(&turn_us, "module/cgperf/parameters/rotate_us");
	if (trial->before.way == CGPERF_WAY_TIMER || beside_other_sessions(trial))
		return count * turn_us * 1000;
	return 0;
}

static void judge_groups(struct selftest *test, const struct trial *trial)
{
	double covered[] = { coverage(trial_read(trial, 0)), coverage(trial_read(trial, trial->size)) };
	double least = fmin(covered[0], covered[1]);
	/* Without its fixed counter, a group may have to take turns with another session's. */
	bool swapped = trial_swapped(trial) &&
		       (!beside_other_sessions(trial) || least > 1 - EXACT_TOLERANCE);
	double tolerance = swapped ? EXACT_TOLERANCE : SCALED_TOLERANCE, worst = 0;

	for (size_t i = 0; i < trial->events.nr; i++) {
		size_t group = i / trial->size;
		struct reading reading = trial_read(trial, i);
		double error = error_of(swapped ? reading.count : reading_scaled(reading),
					(group + 1) * trial->rounds * ROUND_INSTRUCTIONS);

		if (fabs(error) > fabs(worst))
			worst = error;
	}
	say(test, pass_if(fabs(worst) <= tolerance && (!swapped || least >= SWAPPED_COVERAGE)),
	    "two groups", "%zu events each, %s, on for %.1f%% and %.1f%% (%+.3f%%, limit %g%%)",
	    trial->size, swapped ? "swapped" : "scaled", 100 * covered[0], 100 * covered[1],
	    100 * worst, 100 * tolerance);
}

static int check_groups(struct selftest *test, const char *event, size_t size)
{
	struct trial trial;
	int ret = trial_start_crowded(&trial, test, event, event, size) ?:
		  trial_work(&trial, test, WORK_INSTRUCTIONS, ROUND_INSTRUCTIONS,
			     time_for_turns(&trial, TURNS));

	if (!ret && trial.before.way == CGPERF_WAY_FIXED)
		say(test, SKIP, "two groups", "both groups of %zu events fit on the PMU", size);
	else if (!ret)
		judge_groups(test, &trial);
	test->repoint_ns = trial.after.repoint_ns;
	trial_end(&trial);
	return ret;
}

static bool is_arm(const char *pmu)
{
	return !strncmp(pmu, "armv8_", 6) || !strncmp(pmu, "armv9_", 6);
}

/* The PMU's own name for an event picks the right one on a hybrid machine. NULL if it has none. */
static const char *find_alias(const struct selftest *test, const char *x86, const char *arm)
{
	if (sysfs_exists(SYSFS_PMUS "/%s/events/%s", test->pmu->name, x86))
		return x86;
	return sysfs_exists(SYSFS_PMUS "/%s/events/%s", test->pmu->name, arm) ? arm : NULL;
}

/* Whether @event stays at 0 while it has a counter to itself; or -1, after a message. */
static int stays_at_zero(struct selftest *test, const char *event)
{
	struct trial trial;
	int ret = trial_start(&trial, test, event, NULL, 1) ?:
		  trial_work(&trial, test, WORK_INSTRUCTIONS, COST_INSTRUCTIONS, 0);

	if (!ret)
		ret = trial_read(&trial, 0).running && !trial_read(&trial, 0).count;
	trial_end(&trial);
	return ret;
}

/*
 * Names an event that never happens in @rare, and returns as stays_at_zero(). It should count
 * in the kernel, where the swap is made: a cycle that retires 255 instructions, or Arm's software
 * increment. Failing that, it is one that leaves out both the user and the kernel. On Intel, events
 * are swapped only with those that treat guests alike, so all have :H.
 */
static int find_rare(struct selftest *test, const char *instructions, char *rare, size_t size)
{
	const char *pmu = test->pmu->name;
	int found = 0;

	if (is_arm(pmu)) {
		snprintf(rare, size, "%s/event=0/H", pmu);
		found = stays_at_zero(test, rare);
	} else if (sysfs_exists(SYSFS_PMUS "/%s/format/cmask", pmu)) {
		snprintf(rare, size, "%s/%s,cmask=255/H", pmu, instructions);
		found = stays_at_zero(test, rare);
	}
	if (found)
		return found;
	snprintf(rare, size, "%s/%s/hH", pmu, instructions);
	return stays_at_zero(test, rare);
}

static void judge_rare(struct selftest *test, const struct trial *trial, const char *frequent)
{
	u64 limit = trial->rounds / ROUNDS_PER_STRAY, beside = trial_read(trial, 0).count, most = 0;

	for (size_t i = trial->size; i < trial->events.nr; i++)
		most = MAX(most, trial_read(trial, i).count);
	if (!beside || !trial_read(trial, trial->size).running)
		say(test, FAIL, "rare event", "not counted: %s",
		    beside ? "no counter was free" : "the frequent event stood still");
	else
		say(test, pass_if(most <= limit), "rare event",
		    "%llu beside %llu %s, %s, in %llu rounds (limit %llu)", most, beside, frequent,
		    trial_swapped(trial) ? "swapped" : "by timer", trial->rounds, limit);
}

static int check_rare(struct selftest *test, const char *instructions)
{
	const char *alias = find_alias(test, "cpu-cycles", "cpu_cycles") ?: instructions;
	char frequent[2 * EVENT_MAX_NAME], rare[2 * EVENT_MAX_NAME];
	int found = find_rare(test, instructions, rare, sizeof(rare));
	size_t sizes[2] = {};
	struct trial trial;
	u32 fast = 0;

	snprintf(frequent, sizeof(frequent), "%s/%s/H", test->pmu->name, alias);
	if (found < 0 || trial_fill_pmu(test, frequent, &sizes[0], &fast) ||
	    trial_fill_pmu(test, rare, &sizes[1], &fast))
		return -1;
	if (!found || !sizes[0] || !sizes[1]) {
		say(test, SKIP, "rare event", "%s", found ? NO_COUNTER : "no event stays at 0 here");
		return 0;
	}

	int ret = trial_start_crowded(&trial, test, frequent, rare, MIN(sizes[0], sizes[1])) ?:
		  trial_work(&trial, test, WORK_INSTRUCTIONS, 2,
			     MAX(SWITCHING_NS, time_for_turns(&trial, TURNS / 4)));

	if (!ret && trial.before.way == CGPERF_WAY_FIXED)
		say(test, SKIP, "rare event", "both groups of %zu events fit on the PMU", trial.size);
	else if (!ret)
		judge_rare(test, &trial, alias);
	trial_end(&trial);
	return ret;
}

static bool has_fast_read(const char *pmu)
{
	return !strcmp(pmu, "cpu") || !strcmp(pmu, "cpu_core") || !strcmp(pmu, "cpu_atom") ||
	       is_arm(pmu);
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
		"instructions", "instructions, perf", "two groups", "rare event", "fast read",
	};

	for (size_t i = first; i < ARRAY_SIZE(checks); i++)
		say(test, SKIP, checks[i], "%s", reason);
	return 0;
}

static int check_hardware(struct selftest *test, const char *alias, const char *event)
{
	size_t size = 0;
	u32 fast = 0;

	if (check_count(test, WORK_INSTRUCTIONS, event) || trial_fill_pmu(test, event, &size, &fast))
		return -1;
	if (!size)
		return skip_from(test, 2, NO_COUNTER);
	if (check_groups(test, event, size) || check_rare(test, alias))
		return -1;
	check_fast_read(test, size, fast);
	return 0;
}

/* No cost is wrong, so this gives no verdict. A round has four switches: to each worker and back. */
static int print_cost(struct selftest *test, const char *event)
{
	struct trial trial;
	int ret = trial_start(&trial, test, event, event, 1) ?:
		  trial_work(&trial, test, WORK_INSTRUCTIONS, COST_INSTRUCTIONS, SWITCHING_NS);

	if (!ret) {
		const struct reply_header *header = &trial.run->header;

		putchar('\n');
		if (trial.after.read_ns)
			printf("Read:    %u ns%s\n", trial.after.read_ns, trial.after.traps ?
			       "; it traps, so swap=auto goes by timer, and --max-overhead applies" : "");
		if (test->repoint_ns)
			printf("Swap:    %u ns to re-point a counter\n", test->repoint_ns);
		printf("Cost:    %.3f%% of the CPU, for one event at about %.0f switches a second\n",
		       100.0 * header->spent / header->elapsed,
		       4.0 * trial.rounds * NSEC_PER_SEC / header->elapsed);
	}
	trial_end(&trial);
	return ret;
}

int checks_run(struct selftest *test)
{
	const char *alias = test->pmu ? find_alias(test, "instructions", "inst_retired") : NULL;
	char event[2 * EVENT_MAX_NAME] = "page-faults";

	/* A worker's first order also faults in its code and its stack. */
	if (worker_run(&test->workers[0], WORK_FAULTS, 1, test->signals) ||
	    check_count(test, WORK_FAULTS, event))
		return -1;
	if (!alias) {
		skip_from(test, 0, test->pmu ? "the PMU does not count instructions" :
					       "the CPU has no PMU");
		return print_cost(test, event);
	}
	snprintf(event, sizeof(event), "%s/%s/u", test->pmu->name, alias);
	return check_hardware(test, alias, event) ?: print_cost(test, event);
}
