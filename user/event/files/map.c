// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "event/files/map.h"

/* A file is at most this far below its map, as in arm64/hisilicon/hip09/sys/. */
#define MAX_LEVELS	4

static bool has_map(const char *folder)
{
	char *path = xasprintf("%s/" MAP_FILE, folder);
	bool has = !access(path, F_OK);

	free(path);
	return has;
}

static char *real_join(const char *folder, const char *name)
{
	char *path = xasprintf("%s/%s", folder, name), *real = realpath(path, NULL);

	free(path);
	return real;
}

char *map_below(const char *path, const struct cpu_id *id)
{
	const char *within = id->arm ? "arch/arm64" : "arch/x86";
	const char *const names[] = { within, within + strlen("arch/"), "." };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *top = real_join(path, names[i]);

		if (top && has_map(top))
			return top;
		free(top);
	}
	return NULL;
}

/* A few architectures have standard entries, but no map. */
static bool is_arch(const char *folder)
{
	const char *name = strrchr(folder, '/');

	return name && name - folder >= 5 && !strncmp(name - 5, "/arch", 5);
}

char *map_above(const char *path)
{
	char *top = realpath(path, NULL);

	for (int level = 0; top && strchr(top, '/') && level < MAX_LEVELS; level++) {
		*strrchr(top, '/') = '\0';
		if (has_map(top) || is_arch(top))
			return top;
	}
	free(top);
	return NULL;
}

/* A row is PATTERN,VERSION,FOLDER,TYPE. The first that is for @id, or has @wanted, wins. */
static char *find_row(const char *top, const struct cpu_id *id, const char *wanted)
{
	char *path = xasprintf("%s/" MAP_FILE, top), *found = NULL;
	FILE *file = fopen(path, "re");
	char line[1024], pattern[256], name[256];

	while (file && !found && fgets(line, sizeof(line), file)) {
		if (sscanf(line, " %255[^#,],%*[^,], %255[^, \r\n]", pattern, name) != 2)
			continue;
		if (id && cpu_id_matches(id, pattern)) {
			found = real_join(top, name);
			break;
		}

		char *folder = wanted ? real_join(top, name) : NULL;

		if (folder && !strcmp(folder, wanted))
			found = folder;
		else
			free(folder);
	}
	if (file)
		fclose(file);
	free(path);
	return found;
}

char *map_folder(const char *top, const struct cpu_id *id)
{
	return find_row(top, id, NULL);
}

bool map_has_folder(const char *top, const char *folder)
{
	char *found = find_row(top, NULL, folder);
	bool has = found;

	free(found);
	return has;
}
