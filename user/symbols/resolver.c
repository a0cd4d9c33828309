// SPDX-License-Identifier: GPL-2.0
#include "symbols/resolver.h"

u32 resolve_user_frame(struct resolver *resolver, struct process *process, u64 address)
{
	struct code code;

	if (!process || !processes_locate(&resolver->processes, process, address, &code))
		return INTERN_NONE;
	return object_frame(code.object, code.offset, resolver->stacks);
}

u32 resolve_branch_end(struct resolver *resolver, struct process *process, u64 address)
{
	struct code code;

	/* The kernel has the upper half of the addresses. */
	if (address >> 63)
		return kernel_symbols_branch_end(&resolver->kernel, address, resolver->stacks);
	if (!process || !processes_locate(&resolver->processes, process, address, &code))
		return INTERN_NONE;
	return object_branch_end(code.object, code.offset, resolver->stacks);
}

void resolver_free(struct resolver *resolver)
{
	kernel_symbols_free(&resolver->kernel);
	processes_free(&resolver->processes);
}
