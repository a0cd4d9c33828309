/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Frames and call stacks, each stored once and known by its number. Profiles
 * that share one such table have equal numbers for equal stacks.
 */
#ifndef CGPERF_STACKS_H
#define CGPERF_STACKS_H

#include "util/intern.h"

/* This is more addresses than fit in one of the kernel's sample records. */
#define STACK_MAX_DEPTH		8192
/* A name is cut to this many bytes, before it is made safe text. */
#define STACK_MAX_NAME		16384

/* A zeroed table is empty. */
struct stacks {
	struct intern names;
	struct intern frames;
	struct intern chains;
	/* Keep only what two builds would share: no offsets, directories or library versions. */
	bool portable;
};

/* The names are safe text, and last until the table grows. */
struct frame {
	const char *object;
	const char *symbol;	/* empty if there is none */
	u64 offset;		/* in the object's file, without a symbol; 0 if unknown */
};

/* The outermost frame comes first. */
struct stack {
	const u32 *frames;
	size_t depth;
};

/* @frame's names may be any bytes. */
u32 stacks_add_frame(struct stacks *stacks, struct frame frame);
u32 stacks_add(struct stacks *stacks, struct stack stack);

struct frame stacks_frame(const struct stacks *stacks, u32 number);
struct stack stacks_get(const struct stacks *stacks, u32 number);

void stacks_free(struct stacks *stacks);

bool frame_in_kernel(struct frame frame);
/* Returns "symbol", or else "object+0xoffset". The caller frees it. */
char *frame_name(struct frame frame);
/* Returns the same, but with the object after a symbol. The caller frees it. */
char *frame_label(struct frame frame);

#endif
