// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <libiberty/demangle.h>
#undef ARRAY_SIZE

#include "symbols/symtab.h"

void symtab_add(struct symtab *table, const char *object, const char *name, u64 start, u64 end,
		bool global)
{
	*APPEND(table->symbols, table->count) = (struct symbol){
		.start = start,
		.end = end,
		.name = intern_add_text(&table->names, name),
		.object = intern_add_text(&table->names, object),
		.frame = INTERN_NONE,
		/* So "write" wins over "__write" and "__GI___libc_write". */
		.rank = !global << 16 | strspn(name, "_"),
	};
}

static int by_start(const void *left, const void *right, void *names)
{
	const struct symbol *a = left;
	const struct symbol *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->rank, b->rank) ?:
	       strcmp(intern_key(names, a->name), intern_key(names, b->name));
}

void symtab_sort(struct symtab *table)
{
	size_t kept = 1;

	if (!table->count)
		return;
	qsort_r(table->symbols, table->count, sizeof(*table->symbols), by_start, &table->names);
	for (size_t i = 1; i < table->count; i++)
		if (table->symbols[i].start != table->symbols[kept - 1].start)
			table->symbols[kept++] = table->symbols[i];
	table->count = kept;
}

/* Drops what a compiler or linker appends, since that differs from build to build. */
static void cut_suffixes(char *name)
{
	static const char *const numbered[] = { ".isra.", ".constprop.", ".llvm.", ".lto_priv." };

	name[strcspn(name + 1, "@") + 1] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(numbered); i++) {
		char *suffix = strstr(name + 1, numbered[i]);

		if (suffix && isdigit((u8)suffix[strlen(numbered[i])]))
			*suffix = '\0';
	}
}

static u32 add_frame(const struct symtab *table, const struct symbol *symbol, struct stacks *stacks)
{
	char *name = xstrndup(intern_key(&table->names, symbol->name), STACK_MAX_NAME);

	cut_suffixes(name);

	/* Older Rust names are also valid C++ ones, with a hash that changes at each build. */
	char *demangled = rust_demangle(name, DMGL_NO_OPTS) ?: cplus_demangle_v3(name, DMGL_NO_OPTS);

	if (demangled)
		demangled[strnlen(demangled, STACK_MAX_NAME)] = '\0';

	u32 frame = stacks_add_frame(stacks, (struct frame){
		.object = intern_key(&table->names, symbol->object),
		.symbol = demangled ?: name,
	});

	free(demangled);
	free(name);
	return frame;
}

u32 symtab_frame(struct symtab *table, u64 address, struct stacks *stacks)
{
	size_t low = 0;

	for (size_t high = table->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address >= table->symbols[low - 1].end)
		return INTERN_NONE;

	struct symbol *symbol = &table->symbols[low - 1];

	if (symbol->frame == INTERN_NONE)
		symbol->frame = add_frame(table, symbol, stacks);
	return symbol->frame;
}

void symtab_free(struct symtab *table)
{
	free(table->symbols);
	intern_free(&table->names);
	*table = (struct symtab){};
}
