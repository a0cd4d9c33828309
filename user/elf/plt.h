/* SPDX-License-Identifier: GPL-2.0 */
/* Names the stubs through which a program calls its libraries. */
#ifndef CGPERF_ELF_PLT_H
#define CGPERF_ELF_PLT_H

#include "elf/elf.h"
#include "elf/symtab.h"

#define PLT_SUFFIX	"@plt"

/* Adds "NAME@plt" for each. @table must be sorted, and holds the file's other functions. */
void plt_add_stubs(struct symtab *table, const struct elf_file *file);

#endif
