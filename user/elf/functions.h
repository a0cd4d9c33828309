/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the functions of an ELF file. */
#ifndef CGPERF_ELF_FUNCTIONS_H
#define CGPERF_ELF_FUNCTIONS_H

#include "elf/elf.h"
#include "elf/symtab.h"

/* Fills @table, with offsets in the file for addresses. A damaged file gives few or none. */
void read_functions(struct symtab *table, const struct elf_file *file);

#endif
