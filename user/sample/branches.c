// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "profile/profile.h"
#include "sample/frames.h"

/* Hardware keeps 16 to 64. */
#define MAX_BRANCHES	256

/* A branch that stands for all its passes in a folded loop. */
struct branch {
	u64 from;
	u64 to;
	u32 cycles;	/* the sum over the passes that have a count */
	u32 timed;
};

/* Whether the last @length branches before @end are the same as those @period before them. */
static bool repeats(const struct branch *end, size_t length, size_t period)
{
	for (const struct branch *branch = end - 1; branch >= end - length; branch--)
		if (branch->from != (branch - period)->from || branch->to != (branch - period)->to)
			return false;
	return true;
}

/* Adds those to the ones that they repeat, and returns @length. */
static size_t merge(struct branch *end, size_t length, size_t period)
{
	for (struct branch *branch = end - length; branch < end; branch++) {
		(branch - period)->cycles += branch->cycles;
		(branch - period)->timed += branch->timed;
	}
	return length;
}

/* If the branches end with a second pass of a loop, this drops it. Returns how many went. */
static size_t fold_pass(struct branch *branches, size_t count)
{
	for (size_t period = 1; 2 * period <= count; period++)
		if (repeats(branches + count, period, period))
			return merge(branches + count, period, period);
	return 0;
}

/* The hardware's memory ends anywhere, so the oldest pass of a loop is seldom whole. */
static size_t fold_cut_pass(struct branch *branches, size_t count)
{
	size_t best = 0, best_period = 0;

	for (size_t period = 1; period < count; period++) {
		while (best < period && best + period < count &&
		       repeats(branches + count, best + 1, period)) {
			best++;
			best_period = period;
		}
	}
	return merge(branches + count, best, best_period);
}

/* The newest branch comes first, and inner loops are folded before those around them. */
static size_t fold_loops(struct branch *branches, const struct sample *sample)
{
	size_t count = 0;

	for (u64 i = 0; i < sample->branch_count && count < MAX_BRANCHES; i++) {
		const struct perf_branch_entry *entry = &sample->branches[i];

		if (!entry->from && !entry->to)
			continue;
		branches[count++] = (struct branch){ entry->from, entry->to, entry->cycles,
						     !!entry->cycles };
		count -= fold_pass(branches, count);
	}
	return count - fold_cut_pass(branches, count);
}

static u32 end_frame(struct resolver *resolver, struct process *process, u64 address)
{
	struct code code;

	/* The kernel has the upper half of the addresses. */
	if (address >> 63)
		return kernel_symbols_frame(&resolver->kernel, address, true, resolver->stacks);
	if (!process || !processes_locate(&resolver->processes, process, address, &code))
		return stacks_add_placeholder(resolver->stacks, PROFILE_UNKNOWN);
	if (code.is_generated)
		return resolve_code(resolver, process, address, &code);
	return object_branch_end(code.object, code.offset, resolver->stacks);
}

struct stack branches_stack(struct resolver *resolver, struct process *process,
			    const struct sample *sample, u32 *frames, u64 *cycles)
{
	struct branch branches[MAX_BRANCHES];
	size_t count = fold_loops(branches, sample);
	size_t depth = 0;
	double sum = 0;

	if (process && count && !(branches->to >> 63))
		processes_ran(&resolver->processes, process, branches->to);
	while (count--) {
		frames[depth++] = end_frame(resolver, process, branches[count].from);
		frames[depth++] = end_frame(resolver, process, branches[count].to);
		if (branches[count].timed)
			sum += (double)branches[count].cycles / branches[count].timed;
	}
	/* The filter may have let none through. */
	while (depth < 2)
		frames[depth++] = stacks_add_placeholder(resolver->stacks, "[none]");
	*cycles = llround(sum);
	return (struct stack){ frames, depth };
}
