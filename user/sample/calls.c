// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"
#include "sample/calls.h"

/* A stack as it is built, from its innermost frame outwards. */
struct climb {
	struct resolver *resolver;
	struct process *process;
	u32 *limit;
	u32 *outermost;
	u32 *end;
};

static void push(struct climb *climb, u32 frame)
{
	/* Code without frame pointers leaves junk, which must not make each stack new. */
	if (frame == INTERN_NONE) {
		frame = stacks_add_placeholder(climb->resolver->stacks, PROFILE_UNKNOWN);
		if (climb->outermost < climb->end && *climb->outermost == frame)
			return;
	}
	if (climb->outermost > climb->limit)
		*--climb->outermost = frame;
}

static u32 resolve(struct climb *climb, u64 context, u64 address)
{
	struct resolver *resolver = climb->resolver;

	if (context == PERF_CONTEXT_KERNEL)
		return kernel_symbols_frame(&resolver->kernel, address, resolver->stacks);
	if (context == PERF_CONTEXT_USER)
		return resolve_user_frame(resolver, climb->process, address);
	return INTERN_NONE;
}

static void push_chain(struct climb *climb, const struct sample *sample)
{
	u64 context = 0;
	bool is_caller = false;

	for (u64 i = 0; i < sample->depth; i++) {
		u64 address = sample->addresses[i];

		if (address >= PERF_CONTEXT_MAX) {
			context = address;
			is_caller = false;
			continue;
		}
		/* A chain of frame pointers may end in a zero. */
		if (!address)
			continue;
		if (!is_caller && climb->process && sample->mode == PERF_RECORD_MISC_USER)
			processes_ran(&climb->resolver->processes, climb->process, address);
		/* After a call that never returns, the return address is in the next function. */
		push(climb, resolve(climb, context, address - is_caller));
		is_caller = true;
	}
}

struct stack calls_stack(struct resolver *resolver, struct process *process,
			 const struct sample *sample, u32 *frames)
{
	u32 *end = frames + STACK_MAX_DEPTH;
	struct climb climb = { resolver, process, frames, end, end };
	bool in_guest = sample->mode == PERF_RECORD_MISC_GUEST_KERNEL ||
			sample->mode == PERF_RECORD_MISC_GUEST_USER;

	push_chain(&climb, sample);
	if (climb.outermost == end)
		push(&climb, in_guest ? stacks_add_placeholder(resolver->stacks, "[guest]") :
					INTERN_NONE);
	return (struct stack){ climb.outermost, end - climb.outermost };
}
