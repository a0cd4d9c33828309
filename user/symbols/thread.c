// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "symbols/thread.h"

#define MAX_OPERANDS	16

bool thread_register(const struct thread *thread, u64 reg, u64 *value)
{
	if (reg >= CFI_REGISTERS || !(thread->known >> reg & 1))
		return false;
	*value = thread->regs[reg];
	return true;
}

bool thread_memory(const struct thread *thread, u64 address, u64 *value)
{
	u64 at = address - thread->stack_start;

	if (at >= thread->stack_size || thread->stack_size - at < sizeof(*value))
		return false;
	memcpy(value, thread->stack + at, sizeof(*value));
	return true;
}

/* Returns false for an operation that takes operands, or cannot give its value. */
static bool load(const struct thread *thread, const Dwarf_Op *op, u64 cfa, u64 *value)
{
	bool known = false;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*value = cfa;
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		known = thread_register(thread, op->atom - DW_OP_breg0, value);
		*value += op->number;
		return known;
	case DW_OP_bregx:
		known = thread_register(thread, op->number, value);
		*value += op->number2;
		return known;
	}
	return false;
}

/* These are what compilers, linkers and libraries' assembly use for frames. */
static bool combine(u8 operation, u64 *left, u64 right)
{
	switch (operation) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		return true;
	case DW_OP_ge:
		*left = (s64)*left >= (s64)right;
		return true;
	}
	return false;
}

static bool evaluate(const struct thread *thread, const Dwarf_Op *ops, size_t count, u64 cfa,
		     u64 *result)
{
	u64 operands[MAX_OPERANDS];
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		u64 value = 0;

		if (depth < MAX_OPERANDS && load(thread, op, cfa, &value))
			operands[depth++] = value;
		else if (depth && op->atom == DW_OP_plus_uconst)
			operands[depth - 1] += op->number;
		else if (depth && op->atom == DW_OP_deref &&
			 thread_memory(thread, operands[depth - 1], &value))
			operands[depth - 1] = value;
		else if (depth > 1 && combine(op->atom, &operands[depth - 2], operands[depth - 1]))
			depth--;
		else
			return false;
	}
	if (depth)
		*result = operands[depth - 1];
	return depth;
}

bool thread_cfa(const struct thread *thread, const struct cfi_recipe *recipe, u64 *cfa)
{
	return recipe->count && evaluate(thread, recipe->ops, recipe->count, 0, cfa);
}

bool thread_saved(const struct thread *thread, const struct cfi_recipe *recipe, u64 cfa, u64 *value)
{
	u64 address = 0;

	if (!recipe->count)
		return false;
	if (recipe->ops->atom == DW_OP_regx)
		return thread_register(thread, recipe->ops->number, value);
	if (recipe->ops[recipe->count - 1].atom == DW_OP_stack_value)
		return evaluate(thread, recipe->ops, recipe->count - 1, cfa, value);
	if (!evaluate(thread, recipe->ops, recipe->count, cfa, &address))
		return false;
	/* An epilogue has popped it already, but the rule still says where it was. */
	if (address < thread->stack_start)
		return thread_register(thread, recipe->reg, value);
	return thread_memory(thread, address, value);
}
