/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the functions of an ELF file, which may belong to a container. */
#ifndef CGPERF_SYMBOLS_ELF_H
#define CGPERF_SYMBOLS_ELF_H

#include "symbols/symtab.h"

/*
 * Opens a regular file, and nothing that could block or have side effects.
 * @root is a directory that stands for "/", or AT_FDCWD. Returns -1 on failure.
 */
int open_regular(int root, const char *path);

/*
 * Fills @table from the file open as @fd, with offsets in the file for
 * addresses. It is at @path under @root, where its separate debug file is sought
 * first. A file that is not ELF, or is damaged, gives few symbols or none.
 */
void elf_read_symbols(struct symtab *table, int fd, int root, const char *path);

/* Does the same for the vDSO that the kernel gave to this process. */
void elf_read_vdso(struct symtab *table);

#endif
