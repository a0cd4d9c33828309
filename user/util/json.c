// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/json.h"
#include "util/util.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

json_t *json_read_file(const char *path, size_t limit, char *why, size_t why_size)
{
	FILE *file = fopen(path, "re");

	if (!file) {
		snprintf(why, why_size, "%m");
		return NULL;
	}

	char *text = xmalloc(limit + 1);
	size_t length = fread(text, 1, limit + 1, file);
	size_t skip = length >= 3 && !memcmp(text, BYTE_ORDER_MARK, 3) ? 3 : 0;
	json_t *root = NULL;
	json_error_t error;

	if (ferror(file)) {
		snprintf(why, why_size, "%m");
	} else if (length > limit) {
		snprintf(why, why_size, "larger than %zu bytes", limit);
	} else {
		root = json_loadb(text + skip, length - skip, 0, &error);
		if (!root)
			snprintf(why, why_size, "line %d, column %d: not JSON in UTF-8: %s",
				 error.line, error.column, error.text);
	}
	free(text);
	fclose(file);
	return root;
}
