/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the functions of an ELF file. */
#ifndef CGPERF_ELF_FUNCTIONS_H
#define CGPERF_ELF_FUNCTIONS_H

#include "elf/elf.h"
#include "elf/symtab.h"

#define PLT_SUFFIX	"@plt"

/* Fills @table, with offsets in the file for addresses. A damaged file gives few or none. */
void read_functions(struct symtab *table, const struct elf_file *file);

/* Reads the tables of Go 1.16 and later, and adds nothing for any other file. */
void go_add_functions(struct symtab *table, const struct elf_file *file);
/* Adds "NAME@plt" for each stub. @table must be sorted, and holds the file's other functions. */
void plt_add_stubs(struct symtab *table, const struct elf_file *file);

#endif
