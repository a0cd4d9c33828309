// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"
#include "sample/frames.h"
#include "unwind/unwind.h"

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
	struct code code;

	if (context == PERF_CONTEXT_KERNEL)
		return kernel_symbols_frame(&resolver->kernel, address, false, resolver->stacks);
	if (context == PERF_CONTEXT_USER && climb->process &&
	    processes_locate(&resolver->processes, climb->process, address, &code))
		return resolve_code(resolver, climb->process, address, &code);
	return INTERN_NONE;
}

static void push_chain(struct climb *climb, const struct sample *sample, bool will_unwind)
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
		if (context == PERF_CONTEXT_USER && will_unwind)
			break;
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

static void push_unwound(struct climb *climb, const struct sample *sample)
{
	struct resolver *resolver = climb->resolver;
	enum unwind_result result = UNWIND_CALLER;
	struct thread_state thread;
	struct code code;

	unwind_start(&thread, sample->registers, sample->stack, sample->stack_size);
	/* The kernel's workers for io_uring belong to a process, but run none of its code. */
	if (!unwind_address(&thread))
		return;
	if (sample->mode == PERF_RECORD_MISC_USER)
		processes_ran(&resolver->processes, climb->process, unwind_address(&thread));
	while (result == UNWIND_CALLER && climb->outermost > climb->limit + 1) {
		u64 address = unwind_address(&thread);

		if (!processes_locate(&resolver->processes, climb->process, address, &code))
			break;
		push(climb, resolve_code(resolver, climb->process, address, &code));
		result = unwind_step(&thread, code.object, code.offset);
	}
	if (result == UNWIND_ENTRY)
		return;
	if (!thread.has_called && result == UNWIND_CALLER)
		push(climb, INTERN_NONE);
	push(climb, stacks_add_placeholder(resolver->stacks, PROFILE_TRUNCATED));
}

struct stack calls_stack(struct resolver *resolver, struct process *process,
			 const struct sample *sample, u32 *frames)
{
	u32 *end = frames + STACK_MAX_DEPTH;
	struct climb climb = { resolver, process, frames, end, end };
	bool in_guest = sample->mode == PERF_RECORD_MISC_GUEST_KERNEL ||
			sample->mode == PERF_RECORD_MISC_GUEST_USER;
	/* A 32-bit task has other registers, so its frame pointers are followed. */
	bool will_unwind = sample->registers && process && !in_guest;

	push_chain(&climb, sample, will_unwind);
	if (will_unwind)
		push_unwound(&climb, sample);
	if (climb.outermost == end)
		push(&climb, in_guest ? stacks_add_placeholder(resolver->stacks, "[guest]") :
					INTERN_NONE);
	return (struct stack){ climb.outermost, end - climb.outermost };
}
