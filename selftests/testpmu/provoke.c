// SPDX-License-Identifier: GPL-2.0
/*
 * Writing a sequence's name to the parameter "provoke" drives three events
 * through it by hand, on CPU 0. Its mistakes are counted, but do not warn.
 */
#include <linux/module.h>

#include "testpmu.h"

/* A and B can use only the first counter, and C any. */
enum step {
	END, DISABLE, ENABLE, START, COMMIT, COMMIT_FAILS, CANCEL,
	PUT_A_ON, TAKE_A_OFF, ADD_A, ADD_B, ADD_C, ADD_B_FAILS, DEL_A, DEL_B, DEL_C, READ_A,
};

static const struct sequence {
	const char *name;
	enum step steps[16];
} sequences[] = {
	/* C must move over to make room for A. */
	{ "right_bare",		{ DISABLE, ADD_C, ADD_A, ADD_B_FAILS, ENABLE, READ_A,
				  DISABLE, DEL_C, DEL_A, ENABLE } },
	{ "right_txn",		{ DISABLE, START, ADD_B, COMMIT, DISABLE, DEL_B,
				  START, ADD_A, COMMIT, ENABLE, READ_A, TAKE_A_OFF } },
	{ "right_rollback",	{ PUT_A_ON, DISABLE, START, ADD_B, COMMIT_FAILS, DEL_B, CANCEL,
				  ENABLE, READ_A, TAKE_A_OFF } },
	/* The read shows that A stayed on. */
	{ "del_in_txn",		{ PUT_A_ON, START, DEL_A, COMMIT, READ_A, TAKE_A_OFF } },
	/* The commit ends the bracket. A gets a counter only when C does. */
	{ "add_enabled",	{ DISABLE, START, COMMIT, ADD_A, DISABLE, ADD_C, ENABLE,
				  DISABLE, DEL_C, DEL_A, ENABLE } },
	{ "del_unprogrammed",	{ DISABLE, ADD_A, DEL_A, ENABLE } },
	{ "read_off",		{ PUT_A_ON, TAKE_A_OFF, READ_A } },
	{ "destroy_listed",	{ PUT_A_ON } },
};

struct run {
	const struct sequence *sequence;
	struct perf_event *events[3];
	bool surprised;
};

/* Whether the driver answered as the step expects. */
static bool take_step(enum step step, struct perf_event **events)
{
	switch (step) {
	case DISABLE:
		testpmu.pmu_disable(&testpmu);
		break;
	case ENABLE:
		testpmu.pmu_enable(&testpmu);
		break;
	case START:
		testpmu.start_txn(&testpmu, PERF_PMU_TXN_ADD);
		break;
	case COMMIT:
	case COMMIT_FAILS:
		return !testpmu.commit_txn(&testpmu) == (step == COMMIT);
	case CANCEL:
		testpmu.cancel_txn(&testpmu);
		break;
	case PUT_A_ON:
	case TAKE_A_OFF:
		return take_step(DISABLE, events) &&
		       take_step(step == PUT_A_ON ? ADD_A : DEL_A, events) &&
		       take_step(ENABLE, events);
	case ADD_A ... ADD_C:
		return !testpmu.add(events[step - ADD_A], PERF_EF_START);
	case ADD_B_FAILS:
		return testpmu.add(events[1], PERF_EF_START);
	case DEL_A ... DEL_C:
		testpmu.del(events[step - DEL_A], 0);
		break;
	case READ_A:
		testpmu.read(events[0]);
		break;
	case END:
		break;
	}
	return true;
}

static void take_steps(void *data)
{
	struct run *run = data;

	for (const enum step *step = run->sequence->steps; *step != END; step++)
		run->surprised |= !take_step(*step, run->events);
}

static int run_sequence(const struct sequence *sequence)
{
	struct run run = { .sequence = sequence };
	unsigned int made;
	int ret = 0;

	for (made = 0; made < ARRAY_SIZE(run.events); made++) {
		struct perf_event_attr attr = {
			.type = testpmu.type,
			.size = sizeof(attr),
			.config = 1,
			.config1 = made < 2,
			.disabled = 1,
		};

		run.events[made] = perf_event_create_kernel_counter(&attr, 0, NULL, NULL, NULL);
		ret = PTR_ERR_OR_ZERO(run.events[made]);
		if (ret)
			goto release;
		testpmu_forgive(run.events[made]);
	}
	ret = smp_call_function_single(0, take_steps, &run, true);
	if (run.surprised)
		ret = -EIO;
release:
	while (made--)
		perf_event_release_kernel(run.events[made]);
	return ret;
}

static int provoke(const char *name, const struct kernel_param *param)
{
	/* The sequences count on two free counters. */
	if (!testpmu_is_registered() || testpmu_counters < 2 || atomic_long_read(&testpmu_stats.on))
		return -EBUSY;
	for (size_t i = 0; i < ARRAY_SIZE(sequences); i++)
		if (sysfs_streq(name, sequences[i].name))
			return run_sequence(&sequences[i]);
	return -EINVAL;
}

static const struct kernel_param_ops provoke_ops = { .set = provoke };

module_param_cb(provoke, &provoke_ops, NULL, 0200);
MODULE_PARM_DESC(provoke, "Run a right sequence of calls, or a mistaken one, by name");
