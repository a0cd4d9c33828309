/* SPDX-License-Identifier: GPL-2.0 */
/* An object is a file that processes run. It is read at once, and is not kept open. */
#ifndef CGPERF_ELF_OBJECT_H
#define CGPERF_ELF_OBJECT_H

#include "elf/elf.h"
#include "elf/symtab.h"
#include "profile/stacks.h"

/* What to read besides the functions. */
enum object_detail {
	DETAIL_NONE,
	DETAIL_LINES,
	DETAIL_CFI,
};

struct object {
	char *name;
	char *build_id;
	struct segments segments;
	struct symtab symbols;
	struct line_tables *lines;
	struct cfi *cfi;
	/* The frames of the branch ends so far, by their offsets. */
	struct intern ends;
	u32 *end_frames;
};

/* @file is NULL for an object that is not ELF, or could not be opened. */
void object_read(struct object *object, const char *name, const struct elf_file *file,
		 enum object_detail detail);
/* Both take an offset in the file. */
u32 object_frame(struct object *object, u64 offset, struct stacks *stacks);
u32 object_branch_end(struct object *object, u64 offset, struct stacks *stacks);
/* Call this before using another table of stacks. */
void object_forget_frames(struct object *object);
void object_free(struct object *object);

#endif
