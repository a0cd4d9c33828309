// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "elf/symtab.h"
#include "profile/stacks.h"

/* In a damaged file, each of millions of names can be as long as the file. */
#define MAX_NAME_BYTES	(1 << 30)
/* Assembly can have a few functions inside another. */
#define MAX_NESTED	8

struct symbol *symtab_add(struct symtab *table, const char *name, u64 start, u64 end,
			  enum symbol_kind kind)
{
	size_t length = table->names.bytes_used < MAX_NAME_BYTES ? strnlen(name, STACK_MAX_NAME) : 0;
	char *cut = name[length] ? xstrndup(name, length) : NULL;
	struct symbol *symbol = APPEND(table->symbols, table->count);

	*symbol = (struct symbol){
		.start = start,
		.end = end,
		.name = intern_add(&table->names, cut ?: name, length + 1),
		.frame = INTERN_NONE,
		.kind = kind,
		.underscores = strspn(cut ?: name, "_"),
	};
	free(cut);
	return symbol;
}

const char *symtab_name(const struct symtab *table, const struct symbol *symbol)
{
	return intern_key(&table->names, symbol->name);
}

/* So "write" wins over "__write" and "__GI___libc_write", and "memcmp" over "bcmp". */
static int by_start(const void *left, const void *right, void *table)
{
	const struct symbol *a = left;
	const struct symbol *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->kind, b->kind) ?:
	       COMPARE(a->underscores, b->underscores) ?: COMPARE(a->is_weak, b->is_weak) ?:
	       strcmp(symtab_name(table, a), symtab_name(table, b));
}

void symtab_sort(struct symtab *table)
{
	struct symbol *last = NULL;
	u64 covered = 0;
	size_t kept = 0;

	if (!table->count)
		return;
	qsort_r(table->symbols, table->count, sizeof(*table->symbols), by_start, table);
	for (size_t i = 0; i < table->count; i++) {
		struct symbol symbol = table->symbols[i];
		bool sized = symbol.kind < SYMBOL_UNSIZED;

		if ((last && symbol.start == last->start) || (!sized && symbol.start < covered))
			continue;
		if (last && last->kind == SYMBOL_UNSIZED && last->end > symbol.start)
			last->end = symbol.start;
		if (sized && symbol.end > covered)
			covered = symbol.end;
		last = &table->symbols[kept++];
		*last = symbol;
	}
	table->count = kept;
}

struct symbol *symtab_find(const struct symtab *table, u64 address)
{
	size_t low = 0;

	for (size_t high = table->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t back = 1; back <= low && back <= MAX_NESTED; back++)
		if (address < table->symbols[low - back].end)
			return &table->symbols[low - back];
	return NULL;
}

void symtab_forget_frames(struct symtab *table)
{
	for (size_t i = 0; i < table->count; i++)
		table->symbols[i].frame = INTERN_NONE;
}

void symtab_free(struct symtab *table)
{
	free(table->symbols);
	intern_free(&table->names);
	*table = (struct symtab){};
}
