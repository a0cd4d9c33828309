/* SPDX-License-Identifier: GPL-2.0 */
/* Flame graphs, as SVG. They hold no script, so they show the same wherever an image can be. */
#ifndef CGPERF_PROFILE_FLAME_H
#define CGPERF_PROFILE_FLAME_H

#include <stdio.h>

#include "profile/view.h"

/* Cgroups are at the bottom, and on each stand the stacks of its own tasks. */
void flame_draw(FILE *out, const struct profile_view *view, const struct view_cgroup *cgroup);
/*
 * A box is as wide as the mean of its two shares, so what went shows as well as what came.
 * It is red if its share grew, and blue if it shrank. Both rankings are of @stacks.
 */
void flame_draw_change(FILE *out, const struct stacks *stacks, const struct ranking *old,
		       const struct ranking *new, const char *safe_title);

#endif
