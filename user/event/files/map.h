/* SPDX-License-Identifier: GPL-2.0 */
/* In perf's tree, each architecture has a map file that says which folder is for which CPU. */
#ifndef CGPERF_EVENT_MAP_H
#define CGPERF_EVENT_MAP_H

#include "event/files/cpuid.h"

#define MAP_FILE	"mapfile.csv"

/* All of these return a real path, to be freed, or NULL if there is none. */

/* The folder with the map for @id's architecture, if @path is the tree or the top of a part. */
char *map_below(const char *path, const struct cpu_id *id);
/* The architecture's folder, if @path lies within one. */
char *map_above(const char *path);
/* The folder that the map in @top gives to @id. */
char *map_folder(const char *top, const struct cpu_id *id);

/* Whether the map in @top gives @folder, a real path, to any CPU. */
bool map_has_folder(const char *top, const char *folder);

#endif
