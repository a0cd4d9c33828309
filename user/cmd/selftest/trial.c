// SPDX-License-Identifier: GPL-2.0
#include "cmd/selftest/trial.h"
#include "event/parse.h"

/* No PMU has this many counters. */
#define MAX_GROUP	64

static int take_cpu(void *ctx, const struct reply *reply)
{
	struct reply_cpu *cpu = ctx;

	if (reply->type == CGPERF_A_CPU && reply->cpu.id == cpu->id)
		*cpu = reply->cpu;
	return 0;
}

/* The numbers are zero if no session counts on the CPU. */
static int read_cpu(const struct selftest *test, struct reply_cpu *cpu)
{
	struct client *client = client_connect();

	*cpu = (struct reply_cpu){ .id = test->cpu };

	int ret = client ? client_dump(client, CGPERF_CMD_GET_CPUS, take_cpu, cpu) : -1;

	client_close(client);
	return ret;
}

/*
 * Few events have a known count on every CPU, so a group is made of copies of one.
 * Equal events would share a counter. The copies therefore differ in the top byte
 * of their config, which the CPUs' drivers ignore.
 */
static int add_copies(struct event_list *events, const char *name, size_t size)
{
	size_t leader = events->nr;
	struct event_error err;

	for (size_t i = leader; i < leader + size; i++) {
		if (event_list_parse(events, name, &err))
			return pr_err("%s", err.text);
		events->events[i].leader = leader;
		if (events->events[i].type != PERF_TYPE_SOFTWARE)
			events->events[i].config |= (u64)(i + 1) << 56;
	}
	return 0;
}

int trial_start(struct trial *trial, struct selftest *test, const char *first, const char *second,
		size_t size)
{
	*trial = (struct trial){ .cpus = { &test->cpu, 1 }, .size = size };
	if (add_copies(&trial->events, first, size) ||
	    (second && add_copies(&trial->events, second, size)))
		return -1;
	trial->run = run_new(&trial->events, &trial->cpus, SPLIT_NONE);
	for (size_t group = 0; group * size < trial->events.nr; group++) {
		const struct worker *worker = &test->workers[group];
		bool chosen[2 * MAX_GROUP] = {};

		memset(chosen + group * size, true, size);
		run_add_target(trial->run,
			       &(struct target_spec){ worker->cgroup, worker->dir, false, chosen });
	}
	if (run_start(trial->run))
		return -1;
	for (size_t i = 0; i < trial->events.nr; i += size)
		if (!trial->run->counters[i].supported)
			return pr_err("the module cannot count '%s'", i ? second : first);
	return read_cpu(test, &trial->before);
}

/* A group that fills the PMU may need a fixed counter, and that cannot be re-pointed. */
int trial_start_crowded(struct trial *trial, struct selftest *test, const char *first,
			const char *second, size_t size)
{
	int ret = trial_start(trial, test, first, second, size);

	if (ret || trial->before.way != CGPERF_WAY_TIMER || size == 1)
		return ret;
	trial_end(trial);
	ret = trial_start(trial, test, first, second, size - 1);
	if (ret || trial->before.way == CGPERF_WAY_SWITCH)
		return ret;
	trial_end(trial);
	return trial_start(trial, test, first, second, size);
}

void trial_end(struct trial *trial)
{
	run_free(trial->run);
	event_list_free(&trial->events);
}

int trial_work(struct trial *trial, const struct selftest *test, enum work work, u64 amount,
	       u64 duration)
{
	for (u64 end = monotonic_ns() + duration;
	     trial->rounds < ROUNDS || monotonic_ns() < end; trial->rounds++)
		if (worker_run(&test->workers[0], work, amount, test->signals) ||
		    worker_run(&test->workers[1], work, 2 * amount, test->signals))
			return -1;
	return run_read(trial->run) ?: read_cpu(test, &trial->after);
}

struct reading trial_read(const struct trial *trial, size_t event)
{
	const struct node *node = trial->run->targets[event / trial->size]->root;

	return node_read(node, &node->whole, event, (struct view){ SCOPE_INCLUSIVE, SPAN_TOTAL });
}

/* Another user of the PMU, however brief, makes them move by timer for a while. */
bool trial_swapped(const struct trial *trial)
{
	return trial->before.way == CGPERF_WAY_SWITCH && trial->after.way == CGPERF_WAY_SWITCH &&
	       trial->before.shared == trial->after.shared;
}

int trial_fill_pmu(struct selftest *test, const char *event, size_t *size, u32 *fast)
{
	for (*size = 0; *size < MAX_GROUP; ++*size) {
		struct reply_cpu without;
		struct trial trial;

		if (read_cpu(test, &without))
			return -1;

		int ret = trial_start(&trial, test, event, NULL, *size + 1);

		trial_end(&trial);
		if (ret || trial.before.way != CGPERF_WAY_FIXED)
			return ret;
		*fast = trial.before.fast - without.fast;
	}
	return 0;
}
