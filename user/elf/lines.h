/* SPDX-License-Identifier: GPL-2.0 */
/* Finds source lines in an object's debug data. */
#ifndef CGPERF_ELF_LINES_H
#define CGPERF_ELF_LINES_H

#include "elf/elf.h"

/* The names last as long as the struct line_tables. */
struct source_line {
	const char *file;
	u32 line;
	u32 step;		/* which of its function's lines with code it is, from 1 */
	const char *inlined;	/* that function, if it was inlined here; otherwise NULL */
};

/* Returns NULL if there is no debug data. The result needs no open file. */
struct line_tables *lines_read(const struct elf_file *file);
/* @address is the linker's. */
bool lines_find(struct line_tables *lines, u64 address, struct source_line *found);
/* @lines may be NULL. */
void lines_free(struct line_tables *lines);

#endif
