/* SPDX-License-Identifier: GPL-2.0 */
/* A symbol table holds the functions of one object by address, and turns them into frames. */
#ifndef CGPERF_SYMBOLS_SYMTAB_H
#define CGPERF_SYMBOLS_SYMTAB_H

#include "profile/stacks.h"

struct symbol {
	u64 start;
	u64 end;
	u32 name;	/* in symtab.names */
	u32 object;	/* likewise */
	u32 frame;	/* INTERN_NONE until it is first sampled */
	u32 rank;	/* among aliases, the lowest names the function */
};

/* A zeroed table is empty. */
struct symtab {
	struct symbol *symbols;
	size_t count;
	struct intern names;
};

void symtab_add(struct symtab *table, const char *object, const char *name, u64 start, u64 end,
		bool global);
/* Call this after adding and before finding. It leaves one symbol for each start address. */
void symtab_sort(struct symtab *table);
/* Returns the frame of the function that holds @address, or INTERN_NONE. */
u32 symtab_frame(struct symtab *table, u64 address, struct stacks *stacks);
void symtab_free(struct symtab *table);

#endif
