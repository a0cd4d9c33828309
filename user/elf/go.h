/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the table of functions that Go's runtime needs, and that stripping leaves in place. */
#ifndef CGPERF_ELF_GO_H
#define CGPERF_ELF_GO_H

#include "elf/elf.h"
#include "elf/symtab.h"

/* Reads the tables of Go 1.16 and later, and adds nothing for any other file. */
void go_add_functions(struct symtab *table, const struct elf_file *file);

#endif
