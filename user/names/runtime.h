/* SPDX-License-Identifier: GPL-2.0 */
/* Where the container runtimes keep names, and how their files are read into a roster. */
#ifndef CGPERF_NAMES_RUNTIME_H
#define CGPERF_NAMES_RUNTIME_H

#include "names/component.h"

#define RUNTIME_FILE_MAX	(64 << 20)

/* A source is one directory of a runtime. */
struct source {
	enum runtime runtime;
	u32 owner;
	char *dir;
	const char *file;	/* in each container's own directory; NULL if there is none */
	int fd;			/* of @dir while it is listed, or else AT_FDCWD */
	int watch;		/* for follow.c: of @dir, or of the nearest one above it */
	bool exists;
};

/* All zeros is a state with no sources. */
struct runtimes {
	struct roster roster;
	struct source **sources;
	size_t nr_sources;
	char *trouble[RUNTIMES];	/* the first file of each that could not be read, and why */
	char *text;			/* of the last file read */
	size_t text_size;
};

/* Tests set this. It goes before the path of every runtime's file. */
extern const char *runtime_root;

/* Adds the sources of the system, whose @owner is 0, or those in a user's home. */
void runtimes_add(struct runtimes *all, u32 owner);
void runtimes_free(struct runtimes *all);

/* Takes in one entry of the source's directory. Returns false if its file is yet to come. */
bool source_take(struct runtimes *all, struct source *source, const char *name);
/* Reads a container's file again, if it could have been renamed. */
void runtimes_refresh(struct runtimes *all, struct roster_entry *entry);

/* Notes that @path cannot be read, by errno. It is no trouble if it does not exist. */
void source_failed(struct runtimes *all, const struct source *source, const char *path);

#endif
