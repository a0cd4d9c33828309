/* SPDX-License-Identifier: GPL-2.0 */
/* A symbol table holds the functions of one object by address. */
#ifndef CGPERF_ELF_SYMTAB_H
#define CGPERF_ELF_SYMTAB_H

#include "util/intern.h"

/* Of the symbols at one address, the kind that comes first here names the function. */
enum symbol_kind {
	SYMBOL_GLOBAL,
	SYMBOL_LOCAL,
	/* These two kinds count only where no symbol of another kind lies. */
	SYMBOL_UNSIZED,		/* it ends where the next begins, at the latest */
	SYMBOL_NAMELESS,	/* only its bounds are known */
};

struct symbol {
	u64 start;
	u64 end;
	u32 name;	/* in symtab.names */
	u32 frame;	/* for the table's owner; INTERN_NONE at first */
	u32 module;	/* likewise; 0 at first */
	u8 kind;
	bool is_weak;	/* false at first */
	u16 underscores;
};

/* A zeroed table is empty. */
struct symtab {
	struct symbol *symbols;
	size_t count;
	struct intern names;
};

/* The result lasts until the next is added. */
struct symbol *symtab_add(struct symtab *table, const char *name, u64 start, u64 end,
			  enum symbol_kind kind);
/* Call this after adding and before finding. It leaves one symbol for each start address. */
void symtab_sort(struct symtab *table);
/* Returns the function that holds @address, or NULL. */
struct symbol *symtab_find(const struct symtab *table, u64 address);
const char *symtab_name(const struct symtab *table, const struct symbol *symbol);
void symtab_forget_frames(struct symtab *table);
void symtab_free(struct symtab *table);

#endif
